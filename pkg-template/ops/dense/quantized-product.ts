import {asTensor} from '../../core/convert.js';
import {quantizedArguments, type QuantizedMatrix} from '../../core/quantized-matrix.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {fusionArguments} from './epilogue.js';

/** @internal `matMul` with a quantized `b`, and the epilogue that `fusionArguments` gave. */
export function quantizedProduct<T extends Tensor>(
  a: unknown,
  b: QuantizedMatrix,
  transposeA: unknown,
  transposeB: unknown,
  fusion = fusionArguments({}),
): T {
  return rust.quantized_mat_mul(asTensor(a, 'a'), ...quantizedArguments(b, 'b'), !!transposeA, !!transposeB, ...fusion);
}
