// Writes every attribute of every kernel in each loose form that JavaScript allows. A form is one that programs may rely on if, in
// every call of a kernel, the cpu backend gives for it what it gives for the well-formed value. Ours must then do the same.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {inspect} from 'node:util';
import {kernelCalls} from './kernel-calls.mjs';
import {loadExtras, random, test, tf} from './support.mjs';

await loadExtras();

const SEEDS = [0, 1, 2, 3, 4, 5];

/** For each type of value, functions that give a loose form of it, and what that stands for if not the value itself. */
const FORMS = {
  number: {
    'a list of one': (value) => [[value]],
    'a string': (value) => [String(value)],
    'a list of one string': (value) => [[String(value)]],
    'null for 0': () => [null, 0],
    'true for 1': () => [true, 1],
    'a half more': (value) => [value + 0.5],
    'a half less': (value) => [value - 0.5],
    Infinity: () => [Infinity, 1000],
    '-Infinity': () => [-Infinity, -1000],
  },
  boolean: {
    'a number': (value) => [Number(value)],
    'a string': (value) => [value ? 'yes' : ''],
    'null for false': () => [null, false],
  },
  string: {
    null: () => [null],
    'upper case': (value) => [value.toUpperCase()],
  },
  list: {
    strings: (value) => [value.map((item) => (typeof item === 'number' ? String(item) : item))],
    'a typed array': (value) => [typeof value[0] === 'number' ? Float64Array.from(value) : value],
    'an item too many': (value) => [[...value, value.at(-1)]],
    'two ones too many': (value) => [[...value, 1, 1]],
    'its last item left out': (value) => [value.slice(0, -1)],
    'its one item': (value) => [value.length === 1 ? value[0] : value],
    null: () => [null],
  },
};

const STILL_REFUSED = [
  // tfjs's ops refuse these before a kernel sees them.
  /^(Tile's reps|Transpose's perm) as .* too many/,
  // Numbers among names.
  /^RaggedTensorToTensor's rowPartitionTypes as two ones too many/,
  // The cpu backend's loops survive a fraction only in these kernels, not in their forward or 2-D kin.
  /^(DepthwiseConv2dNativeBackprop\w+'s dilations|\w+Pool3D's filterSize) as .*a half less/,
];

/** Each loose form of `value`, and of each item within it, as `{form, loose, meant}`. */
function* loosenings(value) {
  for (const [form, loosen] of Object.entries(FORMS[Array.isArray(value) ? 'list' : typeof value] ?? {})) {
    const [loose, meant = value] = loosen(value);
    yield {form, loose, meant};
  }
  for (const [at, item] of Array.isArray(value) ? value.entries() : []) {
    for (const {form, loose, meant} of loosenings(item)) {
      yield {form: `an item as ${form}`, loose: value.with(at, loose), meant: value.with(at, meant)};
    }
  }
}

/** Whether the cpu backend might loop for ever, or nearly so. */
function isEndless(key, loose) {
  const items = [loose].flat(3);
  const isBound = /^(begin|end|maxOutputSize|clipValue...|\w+Threshold)$/.test(key);
  if (items.some((item) => Math.abs(item) === Infinity)) return !isBound;
  return /^(strides|step)$/.test(key) && items.includes(null);
}

/** The shapes and values of a kernel's results, or the error that it threw. */
function outcome({name, inputs, attrs}, key, value) {
  const {scopeStack} = tf.engine().state;
  const depth = scopeStack.length;
  tf.engine().startScope();
  try {
    const results = [tf.engine().runKernel(name, inputs, {...attrs, [key]: value})].flat();
    return results.flatMap((x) => [x.rank, ...Array.from(x.shape, Number), ...x.dataSync()]);
  } catch (error) {
    return error;
  } finally {
    while (scopeStack.length > depth) tf.engine().endScope();
  }
}

function agree(got, want, tolerance = 0) {
  if (!Array.isArray(got) || !Array.isArray(want) || got.length !== want.length) return false;
  return want.every((need, i) => got[i] === need || Math.abs(got[i] - need) <= tolerance * Math.max(1, Math.abs(need)));
}

/** The cases in which the current backend takes a loose form for what it stands for, and does so in every call. */
function reliableCases(calls) {
  const [cases, unreliable] = [[], new Set()];
  for (const [index, call] of calls.entries()) {
    for (const [key, value] of Object.entries(call.attrs)) {
      // An attribute that is not read at all, such as the format of a depthwise convolution, may be anything.
      if (agree(outcome(call, key, Symbol()), outcome(call, key, value)) && typeof value !== 'boolean') continue;
      for (const {form, loose, meant} of loosenings(value)) {
        const kind = `${call.name}'s ${key} as ${form}`;
        if (unreliable.has(kind) || isEndless(key, loose)) continue;
        const want = outcome(call, key, meant);
        if (want instanceof Error) continue;
        if (agree(outcome(call, key, loose), want)) cases.push({kind, index, key, loose, meant});
        else unreliable.add(kind);
      }
    }
  }
  return cases.filter(({kind}) => !unreliable.has(kind));
}

test('every kernel takes the loose attributes that it does on the cpu backend', async () => {
  await tf.setBackend('cpu');
  const calls = SEEDS.flatMap(kernelCalls);
  const declarations = createRequire(import.meta.url).resolve('@tensorflow/tfjs-core/dist/kernel_names.d.ts');
  const withAttributes = [...readFileSync(declarations, 'utf8').matchAll(/interface (\w+)Attrs \{\n +\w/g)];
  const isMissed = (name) => tf.getKernel(name, 'cpu') && !calls.some((call) => call.name === name);
  // Draw's attributes are a canvas and its options.
  assert.deepEqual(withAttributes.map(([, name]) => name).filter(isMissed), ['Draw']);
  const cases = reliableCases(calls);
  assert.ok(cases.length > 2000, `${cases.length} cases`);
  // A kernel of the cpu backend that throws may keep its inputs alive, so ours get new ones.
  const fresh = SEEDS.flatMap(kernelCalls);

  await tf.setBackend('tilewise');
  const faults = new Map();
  for (const {kind, index, key, loose, meant} of cases) {
    const [got, want] = [loose, meant].map((value) => outcome(fresh[index], key, value));
    if (want instanceof Error || agree(got, want) || STILL_REFUSED.some((pattern) => pattern.test(kind))) continue;
    faults.set(kind, `${inspect(loose)} gave ${got}`);
  }
  tf.dispose([...calls, ...fresh].map(({inputs}) => inputs));
  assert.deepEqual(faults, new Map());
});

test('loose arguments reach the kernels through ops and their gradients', () => {
  const [matrix, image] = [random([3, 4], 1), random([1, 6, 7, 2], 2)];
  const filter = random([2, 2, 2, 3], 3);
  const slope = (apply) => tf.grad((x) => tf.sum(tf.square(apply(x))))(image);
  const pairs = [
    [matrix.argMax([-1]), matrix.argMax(-1)],
    [tf.cumsum(matrix, [1]), tf.cumsum(matrix, 1)],
    [tf.concat([matrix, matrix], null), tf.concat([matrix, matrix])],
    [tf.conv2d(image, filter, [1, 1, 1, 1], 'same').relu(), tf.conv2d(image, filter, 1, 'same').relu()],
    [slope((x) => tf.maxPool(x, [2, 2, 1], [2, 2, 1], 'valid')), slope((x) => tf.maxPool(x, 2, 2, 'valid'))],
    [tf.image.resizeBilinear(image, ['3', '4']), tf.image.resizeBilinear(image, [3, 4])],
    [tf.stridedSlice(matrix, [1, 0], [Infinity, Infinity], [1, 2]), tf.stridedSlice(matrix, [1, 0], [3, 4], [1, 2])],
  ];
  for (const [loose, meant] of pairs) assert.deepEqual(loose.arraySync(), meant.arraySync());
});

test('a crop that starts on half a pixel is rounded down, as on the webgl backend', () => {
  const frame = random([2, 5, 3], 1);
  const begin = [0, 5 / 2 - 2 / 2, 0];
  const want = frame.slice([0, 1, 0], [2, 2, 3]).arraySync();
  assert.deepEqual(frame.slice(begin, [2, 2, 3]).arraySync(), want);
  assert.deepEqual(frame.stridedSlice(begin, [2, 3.5, 3], [1, 1, 1]).arraySync(), want);
  assert.deepEqual(begin, [0, 1.5, 0]);
});

test('what stands for no number is still refused, and text stays text', () => {
  assert.throws(() => tf.tile([1], ['two']), /^Error: Tile: reps must be .* got \['two'\]/);
  assert.throws(() => tf.tile([1], ['']), /^Error: Tile: reps must be/);
  assert.throws(() => tf.argMax([[1]], [0, 1]), /^Error: ArgMax: axis must be/);
  assert.deepEqual(tf.fill([1], '2').arraySync(), ['2']);
});
