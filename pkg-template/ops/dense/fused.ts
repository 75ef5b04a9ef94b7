import {operand, partnerAmong} from '../../core/convert.js';
import {op} from '../../core/op.js';
import {QuantizedMatrix} from '../../core/quantized-matrix.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {fusionArguments, type Fusion} from './epilogue.js';
import {quantizedProduct} from './quantized-product.js';

interface MatMulOptions extends Fusion {
  a: TensorInput;
  b: TensorInput | QuantizedMatrix;
  transposeA?: boolean;
  transposeB?: boolean;
}

/**
 * `activation(matMul(a, b) + bias)`.
 * @example
 * tf.fused.matMul({a: [[1, 2]], b: [[1, -2], [3, -4]], bias: [1, 1], activation: 'relu'}).print();
 */
export const matMul = op('fused.matMul', (options: MatMulOptions): Tensor => {
  const fusion = fusionArguments(options);
  const {a, b, transposeA, transposeB} = options;
  if (b instanceof QuantizedMatrix) return quantizedProduct(a, b, transposeA, transposeB, fusion);
  const partner = partnerAmong([a, b, options.bias]);
  const [left, right] = [operand(a, 'a', partner), operand(b, 'b', partner)];
  return rust.fused_mat_mul(left, right, !!transposeA, !!transposeB, ...fusion);
});
