// onnxruntime's weights of a few bits each, with a scale for each block of a row.
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {plain, reshaped} from '../values/layout.js';
import {smallScalar} from '../values/small.js';
import {shapeOf, upTo, type Value} from '../values/value.js';
import {gathered} from './indexing.js';
import {COUNT, IGNORED, oneOf, operator, optional, type Settings} from './operator.js';
import {flipped, plusAny, product, type Factor} from './products.js';
import {blockedFactor, dequantized, rowsOf, type Blocks} from './quantized-weights.js';
import {cut} from './slicing.js';

/** The integers of `bits` each that the bytes along the last axis hold, lowest bits first. */
function unpacked(bytes: Value, bits: number): Value {
  if (bits === 8) return bytes;
  const [packed, mask] = [plain(bytes), tf.scalar(2 ** bits - 1, 'uint8')];
  const fields = upTo(8 / bits).map((at) => tf.bitwiseAnd(tf.rightShift(packed, tf.scalar(at * bits, 'uint8')), mask));
  return tf.reshape(tf.stack(fields, packed.rank), [...packed.shape.slice(0, -1), (packed.shape.at(-1)! * 8) / bits]);
}

function asRows(x: Value, rows: number, name: string): Value {
  return x.size % rows === 0
    ? reshaped(x, [rows, x.size / rows])
    : refuse(`${name} [${x.shape}] must have ${rows} rows`);
}

const N_BITS = {
  K: COUNT,
  N: COUNT,
  accuracy_level: IGNORED,
  bits: oneOf(4, 8, 2),
  block_size: COUNT,
  weight_prepacked: oneOf(0),
};

/** onnxruntime's packed integers count from the middle of their range unless they have zero points. */
function blocksOf(bits: number, size: number, values: Value, scales: Value, packedZeros?: Value): Blocks {
  const isPacked = packedZeros?.dtype === 'uint8';
  const given = isPacked ? cut(unpacked(packedZeros, bits), 1, 0, scales.shape[1]!) : packedZeros;
  return {
    values,
    middle: bits <= 4 ? 8 : undefined,
    size,
    scales,
    zeroPoints: given ?? smallScalar(2 ** (bits - 1), 'uint8'),
  };
}

function packedFactor(
  p: Settings<typeof N_BITS>,
  bytes: Value,
  scales: Value,
  zeroPoints?: Value,
  groups?: Value,
): Factor {
  const values = cut(unpacked(asRows(bytes, p.N, 'B'), p.bits), 1, 0, p.K);
  const blocks = blocksOf(
    p.bits,
    p.block_size,
    values,
    asRows(scales, p.N, 'scales'),
    zeroPoints && asRows(zeroPoints, p.N, 'zero_points'),
  );
  if (!groups) return blockedFactor(blocks);
  const ofEach = (x?: Value) => x && (x.size === 1 ? x : gathered(x, cut(groups, 0, 0, p.K), 1));
  return flipped(dequantized(values, ofEach(blocks.scales)!, ofEach(blocks.zeroPoints)));
}

/** What each code of bitsandbytes's four-bit float stands for, and each of its "normal float". */
const FP4 = [0, 1 / 192, 2 / 3, 1, 1 / 3, 1 / 2, 1 / 6, 1 / 4];
const CODE_BOOKS = [
  [...FP4, ...FP4.map((value) => -value)],
  [
    -1, -0.6961928, -0.52507305, -0.39491749, -0.28444138, -0.18477343, -0.09105004, 0, 0.0795803, 0.1609302, 0.2461123,
    0.33791524, 0.44070983, 0.562617, 0.72295684, 1,
  ],
];

const BNB4 = {K: COUNT, N: COUNT, block_size: COUNT, quant_type: oneOf(0, 1), training_mode: IGNORED, transB: oneOf(1)};

/** Here the high half of a byte comes first, and blocks run on from row to row. */
function codedFactor(p: Settings<typeof BNB4>, bytes: Value, peaks: Value): Factor {
  const book = CODE_BOOKS[p.quant_type];
  const pairs: Tensor = tf.tensor(upTo(256).map((byte) => [book[byte >> 4], book[byte & 15]]));
  const values = cut(tf.reshape(tf.gather(pairs, plain(bytes)), [-1]), 0, 0, p.N * p.K);
  return flipped(reshaped(dequantized(values, peaks, undefined, 0, p.block_size), [p.N, p.K]));
}

export const BLOCKS = {
  'com.microsoft.MatMulNBits': operator('A B scales zero_points? g_idx? bias?', N_BITS, (p, node) => {
    node.prepare([1, 2, 3, 4], `blocks ${JSON.stringify(p)}`, (bytes, scales, ...rest) =>
      packedFactor(p, bytes, scales, ...rest),
    );
    return (a: Value, b: Factor, ...[, , , bias]: Value[]) => plusAny(product(a, b), bias);
  }),
  'com.microsoft.MatMulBnb4': operator('A B absmax', BNB4, (p, node) => {
    node.prepare([1, 2], `codes ${JSON.stringify(p)}`, (bytes, peaks) => codedFactor(p, bytes, peaks));
    return product;
  }),
  'com.microsoft.GatherBlockQuantized': operator(
    'data indices scales zero_points?',
    {bits: oneOf(4, 8, 2), block_size: optional(COUNT, 128), gather_axis: oneOf(0), quantize_axis: oneOf(1, -1)},
    ({bits, block_size: size}, node) => {
      const type = node.storedType(0);
      node.prepare([0, 2, 3], `table ${bits} ${size}`, (data, scales, zeroPoints) => {
        shapeOf(data, 'data', 2);
        if (type !== 'int4' && type !== 'uint4')
          return blockedFactor(blocksOf(bits, size, unpacked(data, bits), scales, zeroPoints));
        return blockedFactor({values: data, middle: type === 'int4' ? 0 : 8, size, scales, zeroPoints});
      });
      return rowsOf;
    },
  ),
};
