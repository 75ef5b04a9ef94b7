// Seeded random programs, and the check that a compiled one gives what it gives uncompiled.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {REALS, seeded, sizeOf} from '../support/index.mjs';

/** On both sides of the unrolled axes, the vectors, the tiles and the longest axis that one tile reduces. */
const LENGTHS = [1, 1, 2, 3, 3, 4, 5, 7, 8, 16, 19, 33, 64, 130, 1030, 4100];
const SPECIALS = [NaN, Infinity, -Infinity, 0, -0];

const UNARY =
  'abs neg square sqrt rsqrt reciprocal relu relu6 round ceil floor sign exp tanh log sin isNaN logicalNot bitwiseNot';
const BINARY = `add add sub mul mul div floorDiv mod maximum minimum squaredDifference prelu pow less lessEqual greater equal
  notEqual logicalAnd logicalOr logicalXor bitwiseAnd bitwiseOr bitwiseXor`;

/**
 * Each draws one step for the value `x`. `other()` draws the index of a value that broadcasts with it. A step that is
 * `exact` may jump with the last bit of an operand, so it takes none that a reordered sum has `rounded`.
 */
const STEPS = [
  [6, ({pick}) => ((name) => ({exact: true, run: (x) => tf[name](x)}))(pick(UNARY.split(' ')))],
  [
    12,
    ({pick}, _, other) =>
      ((name) => ({exact: true, others: [other()], run: (a, b) => tf[name](a, b)}))(pick(BINARY.split(/\s+/))),
  ],
  [
    6,
    ({pick}, _, other) =>
      ((name) => ({others: [other()], run: (a, b) => tf[name](a, b)}))(pick(['add', 'sub', 'maximum'])),
  ],
  [
    3,
    ({pick}) =>
      ((name, by) => ({exact: true, run: (x) => tf[name](x, by)}))(
        pick(['mul', 'div', 'add', 'pow', 'step', 'leakyRelu']),
        pick([1, 2, 3, 0.5, -1, 6]),
      ),
  ],
  [1, () => ({run: (x) => tf.clipByValue(x, -0.25, 2.5)})],
  [
    3,
    ({pick}) =>
      ((dtype) => ({exact: true, run: (x) => tf.cast(x, dtype)}))(
        pick([...REALS, 'float32', 'float32', 'int32', 'bool']),
      ),
  ],
  [
    2,
    (_, __, other) => ({exact: true, others: [other(), other()], run: (x, a, b) => tf.where(tf.greater(x, 0), a, b)}),
  ],
  [2, ({int}, {rank}) => ((axis) => ({run: (x) => tf.expandDims(x, axis)}))(int(0, Math.min(rank, 5)))],
  [
    2,
    ({next}, {shape}) =>
      ((order) => ({run: (x) => tf.transpose(x, order)}))([...shape.keys()].sort(() => next() - 0.5)),
  ],
  [1, ({int}, {rank}) => ((axis) => ({run: (x) => tf.reverse(x, axis)}))(int(-rank, rank - 1))],
  [
    3,
    ({int, pick}, {shape}) => {
      const sizes = shape.map((length) =>
        pick([length, length, Math.max(length - 2, 0) || length, Math.min(length, 1)]),
      );
      const begin = shape.map((length, axis) => int(0, length - sizes[axis]));
      return {run: (x) => tf.slice(x, begin, sizes)};
    },
  ],
  [
    2,
    ({int, pick}, {shape, size}) => {
      const cut = int(0, shape.length);
      const target = pick([[size], [sizeOf(shape.slice(0, cut)), ...shape.slice(cut)], [...shape].reverse()]);
      return {run: (x) => tf.reshape(x, target)};
    },
  ],
  [
    1,
    ({pick}, {shape}) =>
      ((target) => ({run: (x) => tf.broadcastTo(x, target)}))(
        shape.map((length) => (length === 1 ? pick([1, 3, 9]) : length)),
      ),
  ],
  [
    2,
    ({int, pick}, {shape}) => {
      const axis = pick([shape.length - 1, int(0, shape.length - 1)]);
      const count = shape[axis] < 6 ? shape[axis] : 2;
      return {run: (x) => tf.split(x, count, axis).reduce((a, b) => tf.maximum(tf.neg(a), b))};
    },
  ],
  [
    2,
    ({int, pick}, {rank}, other) =>
      ((name, axis) => ({others: [other()], run: (a, b) => tf[name]([tf.abs(a), b, a], axis)}))(
        pick(['concat', 'stack']),
        int(-1, rank - 1),
      ),
  ],
  [
    7,
    ({int, pick, next}, {shape}) => {
      const axes = pick([-1, -1, int(0, shape.length - 1), [...shape.keys()].filter(() => next() < 0.6), undefined]);
      const [name, keeps] = [pick(['sum', 'sum', 'mean', 'min', 'max', 'any', 'all']), next() < 0.7];
      return {rounds: name === 'sum' || name === 'mean', run: (x) => tf[name](x, axes, keeps)};
    },
  ],
  [
    2,
    ({int, pick}, {rank}) =>
      ((name, axis) => ({run: (x) => tf.sub(x, tf[name](tf.abs(x), axis, true))}))(
        pick(['max', 'min']),
        int(-1, rank - 1),
      ),
  ],
  [1, ({int}, {rank}) => ((axis) => ({exact: true, run: (x) => tf.prod(tf.sign(x), axis)}))(int(-1, rank - 1))],
  [
    2,
    ({int, pick}, {rank}) =>
      ((name, axis) => ({exact: true, run: (x) => tf[name](x, axis)}))(pick(['argMax', 'argMin']), int(-1, rank - 1)),
  ],
  [1, () => ({exact: true, run: (x) => tf.cumsum(x, -1)})],
].flatMap(([weight, draw]) => Array(weight).fill(draw));

function drawInput(random, {shape, dtype}, hasSpecials) {
  const x = random.tensor(shape, dtype);
  if (!hasSpecials || !dtype.startsWith('float')) return x;
  const rate = Math.min(0.2, 4 / x.size);
  return tf.tensor(
    x.dataSync().map((value) => (random.next() < rate ? random.pick(SPECIALS) : value)),
    shape,
    dtype,
  );
}

function drawShape({int, pick, next}, mostElements) {
  for (;;) {
    const shape = Array.from({length: pick([0, 1, 2, 2, 2, 3, 3, 4, int(5, 6)])}, () =>
      next() < 0.005 ? 0 : pick(LENGTHS),
    );
    if (sizeOf(shape) <= mostElements && sizeOf(shape.filter(Boolean)) < 2 ** 31) return shape;
  }
}

/** A function of several tensors that gives several, and a function that draws its arguments. */
function drawProgram(seed, mostElements) {
  const random = seeded(seed);
  const {int, pick, next} = random;
  const whole = drawShape(random, mostElements);
  const usual = pick(['float32', 'float32', 'float32', 'float32', 'float64', 'int32']);
  const types = Array.from({length: int(1, 4)}, () => ({
    shape: whole.map((length) => (next() < 0.25 ? 1 : length)).slice(next() < 0.2 ? int(0, whole.length) : 0),
    dtype: next() < 0.8 ? usual : pick(REALS),
  }));
  const hasSpecials = next() < 0.3;
  const drawArguments = () => types.map((type) => drawInput(random, type, hasSpecials));

  // The steps are tried as they are drawn, and those that an op refuses are left out.
  const values = drawArguments();
  const [steps, rounded] = [[], new Set()];
  for (let attempts = pick([4, 10, 20, 40, 120]); attempts > 0; attempts--) {
    const first = Math.max(0, values.length - pick([1, 1, 1, 2, 3, int(1, values.length)]));
    const fits = ({shape}) =>
      shape.every(
        (length, axis) => [length, 1].includes(values[first].shape.at(axis - shape.length) ?? 1) || length === 1,
      );
    const other = () => pick([...values.keys()].filter((index) => fits(values[index])));
    const {run, others = [], exact, rounds} = pick(STEPS)(random, values[first], other);
    const operands = [first, ...others];
    const takesRounded = operands.some((index) => rounded.has(index));
    if (exact && takesRounded) continue;
    try {
      const result = run(...operands.map((index) => values[index]));
      if (result.size > 2 * mostElements || result.rank > 6) continue;
      if (takesRounded || (rounds && result.dtype.startsWith('float'))) rounded.add(values.length);
      values.push(result);
      steps.push({run, operands});
    } catch (error) {
      assert.equal(error.name, 'Error');
    }
  }
  const outputs = [values.length - 1, ...Array.from({length: int(0, 3)}, () => int(0, values.length - 1))];
  const everyValue = (...inputs) =>
    steps.reduce((all, {run, operands}) => [...all, run(...operands.map((index) => all[index]))], inputs);
  const fn = (...inputs) => ((all) => outputs.map((index) => all[index]))(everyValue(...inputs));
  return {fn, drawArguments, everyValue, isRounded: outputs.map((index) => rounded.has(index))};
}

export function largestFinite(tensors) {
  let largest = 1;
  for (const x of tensors)
    for (const value of x.dataSync())
      if (Number.isFinite(Number(value))) largest = Math.max(largest, Math.abs(Number(value)));
  return largest;
}

/** The sign of a zero is not compared, as it depends on the order of a reduction. `label` may be a function that gives it. */
export function assertSame(got, want, tolerance, label) {
  const fail = (problem) => assert.fail(`${typeof label === 'function' ? label() : label}: ${problem}`);
  const [gotType, wantType] = [got, want].map(({dtype, shape}) => `${dtype} [${shape}]`);
  if (gotType !== wantType) fail(`got ${gotType}, want ${wantType}`);
  const [have, need] = [got.dataSync(), want.dataSync()];
  for (let i = 0; i < need.length; i++) {
    if (have[i] === need[i] || Object.is(have[i], need[i]) || (tolerance && Math.abs(have[i] - need[i]) <= tolerance))
      continue;
    fail(`element ${i} is ${have[i]}, want ${need[i]}`);
  }
}

/** The names of the steps in an explanation, without what they give. */
export const stepsIn = (explanation) => explanation.match(/(?<=^\d+\. ).*(?= ->)/gm) ?? [];

/** Fails unless the function's latest call ran by plans alone. */
export function assertPlanned(compiled) {
  assert.match(compiled.explain(), /^\d+ steps?/);
  assert.doesNotMatch(compiled.explain(), /not in use/);
}

/** Runs the program op by op and then by a plan, each time on new values, and returns the plan's explanation. */
export function checkProgram(seed, mostElements) {
  return tf.tidy(() => {
    const {fn, drawArguments, everyValue, isRounded} = drawProgram(seed, mostElements);
    const compiled = tf.compile(fn);
    function compare(call, inputs) {
      const [got, want] = [call(...inputs), fn(...inputs)];
      const tolerance = isRounded.includes(true) ? 1e-4 * largestFinite(everyValue(...inputs)) : 0;
      const label = (i) => `seed ${seed}, result ${i} of\n${compiled.explain()}\n`;
      want.forEach((x, i) => assertSame(got[i], x, isRounded[i] && tolerance, () => label(i)));
    }
    try {
      // One tensor for several arguments must not make a plan take them for one.
      const first = drawArguments();
      const aliased = first.map((x) => first.find(({shape, dtype}) => `${shape}${dtype}` === `${x.shape}${x.dtype}`));
      compare(compiled, aliased);
      compare((...inputs) => compiled.profile(...inputs).result, drawArguments());
      return compiled.explain();
    } finally {
      compiled.dispose();
    }
  });
}

/** Runs `body` as on a host that compiles wasm only at start-up. */
export function withoutNewModules(body) {
  tf.memory();
  const {Module} = WebAssembly;
  WebAssembly.Module = function () {
    throw new WebAssembly.CompileError('code generation is disallowed');
  };
  try {
    body();
  } finally {
    WebAssembly.Module = Module;
  }
}
