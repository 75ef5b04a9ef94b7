import {handle} from '../../core/convert.js';
import {quantizedArguments, type QuantizedMatrix} from '../../core/quantized-matrix.js';
import {adopt} from '../../core/results.js';
import type {Tensor} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';
import {fusionArguments} from './epilogue.js';

/** @internal `matMul` with a quantized `b`, and the epilogue that `fusionArguments` gave. */
export function quantizedProduct<T extends Tensor>(
  a: unknown,
  b: QuantizedMatrix,
  transposeA: unknown,
  transposeB: unknown,
  fusion = fusionArguments({}),
): T {
  return adopt(
    wasm.quantized_mat_mul(handle(a, 'a'), ...quantizedArguments(b, 'b'), !!transposeA, !!transposeB, ...fusion),
  );
}
