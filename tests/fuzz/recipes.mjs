// Makes arguments from forms. A *recipe* is source text that calls ingredients.mjs, so a fault prints as the call to repeat.
import {REALS, sizeOf} from '../support/index.mjs';

const DTYPES = [...REALS, 'complex64', 'complex128', 'string'];
const HUGE = [46341, 65536, 2 ** 28, 2 ** 30, 2 ** 31 - 1];
const NUMBERS = [-1, -2, -7, 0, 0.5, -0.5, 7, 33, 255, ...HUGE, -(2 ** 31), 2 ** 31, 2 ** 32 + 1, 1e300];
export const EXTREMES = [...NUMBERS, NaN, Infinity, -Infinity];
const STRINGS = ['', ' ', ',', 'é', '(', 'utf-8', 'ij,jk->ik', 'ii', '...i,i', '1 2\n3 4', '"1";\n#', 'ROW_SPLITS'];
const WRONG =
  `undefined; null; true; 'text'; ''; {}; []; [[]]; [[1], [2, 3]]; [null]; 1n; Symbol(); [Symbol()]; (() => 1);
  Array(3); Array(4294967295); Object.create(null); new Float64Array(2); new DataView(new ArrayBuffer(4)); {length: 2};
  {length: 4294967296}; disposed(); [disposed()]; detached(); [detached()]; cyclic(); [65536, 65536]; [0, 1073741824]; [-1, -1];
  Array(17).fill(1); Array(3000).fill(1); 'a'.repeat(3000); make('float32', Array(16).fill(1)); make('float32', [0, 1073741824]); make('int32', [1073741824, 0]);
  make('string', [1073741824, 0]); make('float32', [32768, 32768, 1, 0])`.split(/;\s+/);

const NUMBER = /(?<![\w.'"+]|Array\(|Buffer\(|repeat\()-?\d+(?![\w.'"])/g;
const DTYPE = new RegExp(`'(${DTYPES.join('|')})'`, 'g');
const SHAPE = /(?<=make\('\w+', \[)[\d, ]+(?=\])/g;

/** With `keepsTypes`, only numbers, shapes, dtypes and elements are hostile. */
export function recipes({int, pick, next}, keepsTypes) {
  const listOf = (length, item) => `[${Array.from({length}, item).join(', ')}]`;
  /** The arguments of one call draw on few lengths, ranks and dtypes, so that they often fit each other. */
  let lengths, rank, common, isTame;
  const often = (usual, other) => (next() < (isTame ? 0.9 : 0.5) ? usual : other);

  function newMood() {
    isTame = next() < 0.6;
    lengths = isTame ? [pick([1, 2, 2, 3, 4])] : [int(1, 4), int(1, 4), pick([0, 1, 1, 2, 5, 9, 17, 33])];
    [rank, common] = [int(1, 5), pick(['float32', 'float32', 'int32', pick(DTYPES)])];
  }

  function shape() {
    const chosen = Array.from({length: often(rank, pick([0, 1, 1, 2, int(0, 6)]))}, () => pick(lengths));
    return sizeOf(chosen) > 2000 ? shape() : `[${chosen.join(', ')}]`;
  }

  const dtype = () => `'${often(common, pick(['float32', 'int32', pick(DTYPES)]))}'`;
  const contents = () => `${dtype()}, ${shape()}, '${often('small', pick(['small', 'sorted', 'extreme']))}'`;
  const tensor = () => `make(${contents()})`;
  const number = () => `${often(pick([0, 1, 1, lengths[0]]), next() < 0.8 ? int(-1, 5) : pick(EXTREMES))}`;
  const values = () => `${pick(['nested', 'nested', 'flat'])}(${contents()})`;
  const anything = () =>
    pick([tensor, tensor, values, number, () => listOf(2, anything), () => `{a: ${anything()}}`])();

  function dataset() {
    const element = anything();
    const source = pick([
      `tf.data.array(${listOf(int(0, 5), () => often(element, anything()))})`,
      `tf.data.tensorSlices(${tensor()})`,
      `tf.data.generator(returning([${element}, ${element}]))`,
    ]);
    return source + pick(['', '', '', '.batch(2)', '.prefetch(2)', '.shuffle(3, "seed")', '.map((x) => [x, x])']);
  }

  const makers = {
    tensor: () => often(tensor, pick([tensor, tensor, tensor, values]))(),
    values,
    number,
    dtype,
    dataset,
    anything,
    string: () => JSON.stringify(pick(STRINGS)),
    bytes: () => `flat('uint8', ${shape()})`,
    canvas: () => `canvas(${number()}, ${number()})`,
    buffer: () => `(${tensor()}).bufferSync()`,
    signal: () => pick(['AbortSignal.abort()', 'new AbortController().signal']),
    literal: ({text}) => text,
    optional: ({form}) => (next() < (isTame ? 0.6 : 0.25) ? 'undefined' : recipe(form)),
    union: ({members}) => recipe(pick(members)),
    tuple: ({items}) => `[${items.map(recipe).join(', ')}]`,
    list: ({item}) => listOf(often(rank, int(0, 4)), () => recipe(item)),
    object: ({fields}) => `{${Object.entries(fields).map(([name, form]) => `${name}: ${recipe(form)}`)}}`,
    function: ({result}) => pick([`returning(${recipe(result)})`, `returning(${anything()})`, '(...all) => all']),
  };
  const recipe = (form) => makers[form.kind](form);

  const matches = (args, pattern) => args.flatMap((text) => text.match(pattern) ?? []);
  const everywhere = (args, pattern, change) => args.map((text) => text.replace(pattern, change));

  /** Changes one match of `pattern` in all the arguments. */
  function once(args, pattern, change) {
    let before = int(0, matches(args, pattern).length - 1);
    return everywhere(args, pattern, (old) => (before-- ? old : change(old)));
  }

  /** Changes equal matches alike, so that lengths or dtypes that had to agree still do. */
  function alike(args, pattern, replacement) {
    const chosen = pick(matches(args, pattern));
    return everywhere(args, pattern, (old) => (old === chosen ? replacement : old));
  }

  const replaced = (args, at, text) => Array.from(Object.assign([...args], {[at]: text}), String);

  function hollow(text) {
    const axes = text.split(',');
    [axes[int(0, axes.length - 1)], axes[int(0, axes.length - 1)]] = [pick(HUGE), 0];
    return axes.join(', ');
  }

  const wrongTypes = [
    (args, at) => replaced(args, at, pick(WRONG)),
    (args, at) => replaced(args, at, pick(WRONG)),
    (args) => once(args, /make\([^()]*\)|(?<=\w: )[\w']+(?=[,}])/g, () => pick(WRONG)),
  ];
  const mutations = [
    ...(keepsTypes ? [] : wrongTypes),
    (args, at, form) => replaced(args, at, recipe(form)),
    (args, at, form) => replaced(args, at, recipe(form)),
    (args) => once(args, NUMBER, () => pick(EXTREMES)),
    (args) => once(args, NUMBER, () => pick(HUGE)),
    (args) => once(args, NUMBER, () => int(0, 9)),
    (args) => alike(args, NUMBER, pick([0, int(1, 9), int(1, 70)])),
    (args) => alike(alike(args, NUMBER, 0), NUMBER, pick(HUGE)),
    (args) => once(args, SHAPE, hollow),
    (args) => once(args, DTYPE, () => `'${pick(DTYPES)}'`),
    (args) => alike(args, DTYPE, `'${pick(DTYPES)}'`),
    (args) => once(args, /'small'|'sorted'/g, () => "'extreme'"),
  ];

  return {
    /** Arguments that have the right types, and so get past the wrapper. */
    plausible(forms) {
      newMood();
      return forms.map(recipe);
    },
    mutated(forms, args) {
      newMood();
      const at = int(0, Math.max(0, forms.length - 1));
      return pick(mutations)(args, at, forms[at] ?? {kind: 'anything'});
    },
  };
}
