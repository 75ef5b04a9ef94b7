import type * as tfjs from '@tensorflow/tfjs-core';
import type {Tensor} from '../../core/tensor.js';
import * as activations from '../../ops/elementwise/activations.js';
import {addN} from '../../ops/elementwise/add-n.js';
import * as arithmetic from '../../ops/elementwise/arithmetic.js';
import {batchNorm} from '../../ops/elementwise/batch-norm.js';
import {bitwiseAnd} from '../../ops/elementwise/bitwise.js';
import {cast} from '../../ops/elementwise/cast.js';
import * as comparison from '../../ops/elementwise/comparison.js';
import {complex, imag, real} from '../../ops/elementwise/complex.js';
import * as math from '../../ops/elementwise/math.js';
import {where} from '../../ops/elementwise/select.js';
import {reshape} from '../../ops/layout/shape.js';
import type {Kernel, Kernels} from '../kernel.js';

/** The kernels whose name is not that of their op with a capital. */
const RENAMED: Record<string, string> = {mul: 'Multiply', div: 'RealDiv', isNaN: 'IsNan'};

/** A kernel for each op, which takes `x`, or `a` and `b`. */
function byName(ops: object): Kernels {
  const kernels = Object.entries(ops).map(([name, apply]: [string, (...operands: Tensor[]) => Tensor]) => {
    const kernel: Kernel = ({x, a, b}) => (x ? apply(x) : apply(a, b));
    return [RENAMED[name] ?? name[0].toUpperCase() + name.slice(1), kernel];
  });
  return Object.fromEntries(kernels);
}

/**
 * As on tfjs's cpu backend, floats are divided in float64 and give int32, with 0 for what is not finite. Apps rely on that:
 * tfjs has made floats of both operands of `indices.floorDiv(2)` before a kernel sees them.
 */
function wholeQuotient(a: Tensor, b: Tensor): Tensor {
  if (a.dtype !== 'float32' && b.dtype !== 'float32') return arithmetic.floorDiv(a, b);
  const quotient = arithmetic.floorDiv(cast(a, 'float64'), b);
  return cast(where(math.isFinite(quotient), quotient, 0), 'int32');
}

export const elementwise: Kernels = {
  ...byName({...activations, ...arithmetic, ...comparison, ...math, bitwiseAnd}),
  // The rest replace those whose inputs have other names, that have attributes, or that give another dtype.
  FloorDiv: ({a, b}) => wholeQuotient(a, b),
  ClipByValue: ({x}, {clipValueMin, clipValueMax}: tfjs.ClipByValueAttrs) =>
    math.clipByValue(x, clipValueMin, clipValueMax),
  LeakyRelu: ({x}, {alpha}: tfjs.LeakyReluAttrs) => activations.leakyRelu(x, alpha),
  Step: ({x}, {alpha}: tfjs.StepAttrs) => activations.step(x, alpha),
  ComplexAbs: ({x}) => math.abs(x),
  // Where elu gave a negative y, its slope is y + 1.
  EluGrad: ({dy, y}) => arithmetic.mul(dy, arithmetic.add(arithmetic.minimum(y, 0), 1)),
  AddN: (inputs) => addN(Object.values(inputs)),
  Prelu: ({x, alpha}) => arithmetic.prelu(x, alpha),
  // A vector of conditions picks whole rows.
  Select: ({condition, t, e}) =>
    where(
      condition.rank === 1 && t.rank > 1
        ? reshape(
            condition,
            t.shape.map((n, axis) => (axis ? 1 : n)),
          )
        : condition,
      t,
      e,
    ),
  FusedBatchNorm: ({x, mean, variance, offset, scale}, {varianceEpsilon}: tfjs.FusedBatchNormAttrs) =>
    batchNorm(x, mean, variance, offset, scale, varianceEpsilon),
  Cast: ({x}, {dtype}: tfjs.CastAttrs) => cast(x, dtype),
  Complex: (parts) => complex(parts.real, parts.imag),
  Real: ({input}) => real(input),
  Imag: ({input}) => imag(input),
};
