// Makes a `QuantizedMatrix` of weights that a file has quantized already, without rounding them again. In both kinds, a weight
// stands for `(value - zero point) * scale`. No entry exports these.
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {QuantizedMatrix, type QuantizedFormat} from '../../core/quantized-matrix.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {scalar} from '../create/values.js';
import {bitwiseXor} from '../elementwise/bitwise.js';
import {cast} from '../elementwise/cast.js';
import {broadcastTo, reshape} from '../layout/shape.js';

/** Bytes as int8. Those that are unsigned are lowered by 128, which keeps their differences. */
function signed(x: Tensor, name: string): Tensor {
  if (x.dtype !== 'int8' && x.dtype !== 'uint8') expected(`the dtype of ${name}`, 'int8 or uint8', x.dtype);
  return x.dtype === 'int8' ? x : cast(bitwiseXor(x, scalar(128, 'uint8')), 'int8');
}

function pack(values: Tensor, format: QuantizedFormat, scales: Tensor, zeroPoints?: Tensor): QuantizedMatrix {
  const panels = rust.quantize(values, format, cast(scales, 'float32'), zeroPoints && cast(zeroPoints, 'int32'));
  return new QuantizedMatrix(values.shape, format, panels);
}

/**
 * @internal `values` is an int8 or uint8 matrix, with channels along `axis`. `scales`, and `zeroPoints` of the values' dtype, hold one
 * element or one for each channel. Zero points are 0 unless given.
 */
export const fromQuantizedBytes = op(
  'fromQuantizedBytes',
  (values: Tensor, axis: 0 | 1, scales: Tensor, zeroPoints?: Tensor): QuantizedMatrix => {
    const perChannel = (x: Tensor) => broadcastTo(reshape(x, [x.size]), [values.shape[axis]!]);
    const zeros = signed(zeroPoints ?? scalar(0, values.dtype), 'the zero points');
    return pack(signed(values, 'the weights'), [axis, 8, 0, 0], perChannel(scales), perChannel(zeros));
  },
);

/**
 * @internal `values` is a matrix of whole numbers from -8 to 7, with a channel in each row. `scales`, and any `zeroPoints`, have a row for
 * each channel and a column for each block. `blockSize` is a power of two from 16 to 256.
 */
export const fromQuantizedBlocks = op(
  'fromQuantizedBlocks',
  (values: Tensor, blockSize: number, scales: Tensor, zeroPoints?: Tensor): QuantizedMatrix => {
    const perBlock = (x: Tensor) => reshape(x, [values.shape[0], Math.ceil(values.shape[1]! / blockSize)]);
    return pack(values, [0, 4, blockSize, zeroPoints ? 1 : 0], perBlock(scales), zeroPoints && perBlock(zeroPoints));
  },
);
