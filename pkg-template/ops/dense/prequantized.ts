// Makes a `QuantizedMatrix` of weights that a file has quantized already, without rounding them again. In both kinds, a weight
// stands for `(value - zero point) * scale`. No entry exports these.
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {QuantizedMatrix, type QuantizedFormat} from '../../core/quantized-matrix.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {scalar} from '../create/values.js';
import {sub} from '../elementwise/arithmetic.js';
import {bitwiseAnd, bitwiseXor, rightShift} from '../elementwise/bitwise.js';
import {cast} from '../elementwise/cast.js';
import {stack} from '../layout/join.js';
import {broadcastTo, reshape, slice} from '../layout/shape.js';

/** Bytes as int8. Those that are unsigned are lowered by 128, which keeps their differences. */
function signed(x: Tensor, name: string): Tensor {
  if (x.dtype !== 'int8' && x.dtype !== 'uint8') expected(`the dtype of ${name}`, 'int8 or uint8', x.dtype);
  return x.dtype === 'int8' ? x : cast(bitwiseXor(x, scalar(128, 'uint8')), 'int8');
}

/** The first `length` four-bit values of each row of uint8s, low half first, lowered by 8. */
function signedNibbles(bytes: Tensor, rows: number, length: number, name: string): Tensor {
  if (bytes.dtype !== 'uint8') expected(`the dtype of ${name}`, 'uint8', bytes.dtype);
  const flat = reshape(bytes, [bytes.size]);
  const halves = stack([bitwiseAnd(flat, scalar(15, 'uint8')), rightShift(flat, scalar(4, 'uint8'))], 1);
  const values = slice(reshape(halves, [rows, rows && halves.size / rows]), 0, [rows, length]);
  return sub(cast(values, 'int8'), scalar(8, 'int8'));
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
 * @internal A matrix of shape `[channels, depth]`, quantized along axis 0, from the inputs of ONNX's MatMulNBits. `packed` has each
 * channel's whole blocks in turn, two values to a uint8 with the low half first. `scales` has one for each block. `zeroPoints` is
 * packed likewise, with each channel padded to whole bytes; they are 8 unless given. `blockSize` is a power of two from 16 to 256.
 */
export const fromQuantizedNibbles = op(
  'fromQuantizedNibbles',
  (
    packed: Tensor,
    [channels, depth]: readonly [number, number],
    blockSize: number,
    scales: Tensor,
    zeroPoints?: Tensor,
  ): QuantizedMatrix => {
    const blocks = Math.ceil(depth / blockSize);
    return pack(
      signedNibbles(packed, channels, depth, 'the weights'),
      [0, 4, blockSize, zeroPoints ? 1 : 0],
      reshape(scales, [channels, blocks]),
      zeroPoints && signedNibbles(zeroPoints, channels, blocks, 'the zero points'),
    );
  },
);
