import type * as tfjs from '@tensorflow/tfjs-core';
import {einsum} from '../../ops/dense/einsum.js';
import * as fused from '../../ops/dense/fused.js';
import {matMul} from '../../ops/dense/matmul.js';
import type {Kernels} from '../kernel.js';

export const dense: Kernels = {
  BatchMatMul: ({a, b}, {transposeA, transposeB}: tfjs.BatchMatMulAttrs) => matMul(a, b, transposeA, transposeB),
  _FusedMatMul: ({a, b, bias, preluActivationWeights}, attrs: tfjs._FusedMatMulAttrs) =>
    fused.matMul({a, b, bias, preluActivationWeights, ...attrs}),
  Einsum: (inputs, {equation}: tfjs.EinsumAttrs) => einsum(equation, ...Object.values(inputs)),
};
