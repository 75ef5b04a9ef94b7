// Makes arguments for a function from its types. A *recipe* is source text, so that a failure prints as the call to repeat.
import ts from 'typescript';
import {REALS, sizeOf} from '../support/index.mjs';

const NUMBERS = [
  -1,
  -2,
  -7,
  0,
  0.5,
  -0.5,
  7,
  33,
  255,
  65536,
  46341,
  2 ** 30,
  2 ** 31 - 1,
  -(2 ** 31),
  2 ** 31,
  2 ** 32 + 1,
  1e300,
];
const EXTREMES = [...NUMBERS, NaN, Infinity, -Infinity];
const WRONG = [
  ...[
    'undefined',
    'null',
    'true',
    "'text'",
    "''",
    '{}',
    '[]',
    '[[]]',
    '[[1], [2, 3]]',
    '[null]',
    '1n',
    'Symbol()',
    '() => 1',
  ],
  ...['Array(3)', 'Object.create(null)', 'new Float64Array(2)', 'new DataView(new ArrayBuffer(4))', '{length: 2}'],
  ...[
    'disposed()',
    '[disposed()]',
    'detached()',
    'cyclic()',
    '[65536, 65536]',
    '[0, 2 ** 30]',
    '[-1, -1]',
    'Array(17).fill(1)',
  ],
  ...[
    'tf.zeros([0, 2 ** 30])',
    'tf.zeros([2 ** 30, 0])',
    'tf.zeros([2 ** 15, 2 ** 15, 1, 0])',
    'tf.ones(Array(16).fill(1))',
  ],
];

export function recipes(checker, random) {
  const {int, pick, next} = random;
  const listOf = (length, item) => `[${Array.from({length}, item).join(', ')}]`;
  const number = () => `${next() < 0.9 ? pick([0, 1, 1, 1, 2, 2, 3, 4, -1]) : pick(EXTREMES)}`;
  /** Tensors of one call draw on few lengths and ranks, so that they often fit each other. */
  let lengths, rank, common;

  function tensor() {
    const shape = Array.from({length: pick([rank, rank, int(0, 2), int(0, 5)])}, () => pick(lengths));
    if (sizeOf(shape) > 2000) return tensor();
    const dtype = pick([common, common, 'float32', 'int32', pick([...REALS, 'complex64', 'string'])]);
    const kind = next() < 0.85 ? pick(['small', 'small', 'sorted']) : 'extreme';
    return `make('${dtype}', [${shape}], '${kind}', ${int(0, 9)})`;
  }

  function ofType(type, depth) {
    const name = checker.typeToString(type);
    if (/^(Tensor|TensorInput)( \| undefined)?$/.test(name) || depth > 4) return tensor();
    if (type.isUnion()) return ofType(pick(type.types), depth + 1);
    if (type.isLiteral() || /^(true|false|undefined|null)$/.test(name))
      return type.isNumberLiteral() ? `${type.value}` : name;
    if (name === 'number') return number();
    if (name === 'bigint') return '3n';
    if (name === 'string') return pick(["''", "' '", "'ij,jk->ik'", "'ii'", "'...i,i'", "'1 2\\n3 4'", "'é'"]);
    if (/^\w+Array\b/.test(name) && globalThis[name.split('<')[0]]) return `new ${name.split('<')[0]}(${int(0, 8)})`;
    if (checker.isTupleType(type)) return `[${checker.getTypeArguments(type).map((item) => ofType(item, depth + 1))}]`;
    if (checker.isArrayType(type)) {
      return listOf(pick([rank, rank, int(0, 4)]), () => ofType(checker.getTypeArguments(type)[0], depth + 1));
    }
    if (type.getCallSignatures().length) return `() => ${pick([number(), tensor(), `[${tensor()}]`])}`;
    const fields = type.flags & ts.TypeFlags.Object ? type.getProperties().slice(0, 12) : [];
    const named = fields.filter((field) => /^\w+$/.test(field.name));
    if (!named.length) return pick([tensor(), listOf(2, tensor)]);
    return `{${named.map((field) => `${field.name}: ${ofType(checker.getTypeOfSymbol(field), depth + 1)}`)}}`;
  }

  function reset() {
    lengths = [pick([1, 2, 3, 4]), pick([1, 2, 3, 4]), pick([0, 1, 1, 2, 2, 5, 9, 17])];
    [rank, common] = [int(1, 5), pick(['float32', 'float32', 'int32', pick(REALS)])];
  }

  return {
    /** Arguments that have the right types, and so get past the wrapper. */
    plausible(types) {
      reset();
      return types.map((type) => ofType(type, 0));
    },
    /** `args` with one of them, or one number within it, replaced. */
    mutated(types, args) {
      const at = int(0, Math.max(0, types.length - 1));
      const numbers = [...(args[at] ?? '').matchAll(/(?<![\w.'])-?\d+(?![\w.'])/g)];
      const roll = next();
      let replacement = roll < 0.25 || !types.length ? pick(WRONG) : ofType(types[at], 0);
      if (roll > 0.55 && numbers.length) {
        const {index, 0: old} = pick(numbers);
        const inTensor = args[at].includes('make(');
        replacement = `${args[at].slice(0, index)}(${inTensor ? int(0, 6) : pick(EXTREMES)})${args[at].slice(index + old.length)}`;
      } else if (roll > 0.45 && args[at]?.includes("'small'")) {
        replacement = args[at].replace("'small'", "'extreme'");
      }
      return Object.assign([...args], {[at]: replacement});
    },
  };
}

/** The functions that recipes call. */
export function ingredients(tf) {
  function make(dtype, shape, kind, seed) {
    const value = (i) => {
      const noise = (Math.imul(i + 1 + 31 * seed, 2654435761) >>> 12) % 1000;
      return {
        small: noise % (2 + (seed % 3)),
        sorted: i,
        extreme: noise % 3 ? noise % 2 : EXTREMES[noise % EXTREMES.length],
      }[kind];
    };
    const values = Float64Array.from({length: sizeOf(shape)}, (_, i) => value(i));
    if (dtype === 'string') return tf.tensor(Array.from(values, String), shape, dtype);
    return tf.tensor(values, shape).cast(dtype);
  }
  function disposed() {
    const x = tf.ones([2]);
    x.dispose();
    return x;
  }
  function detached() {
    const values = new Float32Array(2);
    structuredClone(values, {transfer: [values.buffer]});
    return values;
  }
  function cyclic() {
    const list = [];
    list.push(list);
    return list;
  }
  return {tf, make, disposed, detached, cyclic};
}
