// Which elementwise kernels a fused convolution can take on.
import type {ClipByValueAttrs, LeakyReluAttrs} from '@tensorflow/tfjs-core';
import {sameShape} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import {scalar} from '../../ops/create/values.js';
import {add, mul} from '../../ops/elementwise/arithmetic.js';
import {reshape} from '../../ops/layout/shape.js';
import type {Chain, Fused} from './chain.js';

/** The arguments with which the convolution also does this kernel's job, if there are any. `other` is a float32 operand. */
export type Fold = (fused: Fused, chain: Chain, other: Tensor, attrs: never) => Fused | false;

const isLinear = (fused: Fused): boolean => fused.activation === 'linear';

/** Whether `x` has one value, or one for each channel, and so leaves the result's shape as it is. */
export const isPerChannel = ({shape, size}: Tensor, result: number[]): boolean =>
  shape.length <= 4 && (size === 1 || (size === result[3] && size === shape[shape.length - 1]));

const isConstant = (x: Tensor, value: number): boolean => x.size === 1 && x.rank <= 4 && x.view()[0] === value;

const addResidual: Fold = (fused, {shape, isDepthwise}, residual) =>
  isLinear(fused) && !isDepthwise && !fused.residual && sameShape(residual.shape, shape) && {...fused, residual};

const addBias: Fold = (fused, chain, other) =>
  isLinear(fused) &&
  isPerChannel(other, chain.shape) && {...fused, bias: fused.bias ? chain.hold(add(fused.bias, other)) : other};

/** Only a depthwise filter is small enough to be scaled on every call. Moving a scale that is not finite would change the sums. */
const scaleFilter: Fold = (fused, chain, scale) => {
  const {filter, bias} = fused;
  if (!chain.isDepthwise || !isLinear(fused) || bias || !isPerChannel(scale, chain.shape)) return false;
  const values = scale.view() as Float32Array;
  if ([Infinity, -Infinity, NaN].some((value) => values.includes(value))) return false;
  return {...fused, filter: chain.hold(mul(filter, reshape(scale, scale.size === 1 ? [] : filter.shape.slice(2))))};
};

const relu = (fused: Fused): Fused | false =>
  isLinear(fused) ? {...fused, activation: 'relu'} : fused.activation !== 'prelu' && fused;

const relu6 = (fused: Fused): Fused | false => fused.activation !== 'prelu' && {...fused, activation: 'relu6'};

const prelu = (fused: Fused, chain: Chain, slopes: Tensor): Fused | false =>
  isLinear(fused) &&
  isPerChannel(slopes, chain.shape) && {...fused, activation: 'prelu', preluActivationWeights: slopes};

const EITHER = [
  ['b', 'a'],
  ['a', 'b'],
];
const ALONE = [['x']];

/** For each kernel: the names that the convolution's result and any other operand may have among its inputs, and its fold. */
export const folds: Record<string, [roles: string[][], fold: Fold]> = {
  Add: [
    EITHER,
    (fused, chain, other, attrs) => addBias(fused, chain, other, attrs) || addResidual(fused, chain, other, attrs),
  ],
  AddN: [
    [
      ['1', '0'],
      ['0', '1'],
    ],
    addResidual,
  ],
  Multiply: [EITHER, scaleFilter],
  Maximum: [EITHER, (fused, _, bound) => isConstant(bound, 0) && relu(fused)],
  Minimum: [EITHER, (fused, _, bound) => isConstant(bound, 6) && !isLinear(fused) && relu6(fused)],
  Relu: [ALONE, relu],
  Relu6: [ALONE, relu6],
  ClipByValue: [
    ALONE,
    (fused, _, __, {clipValueMin, clipValueMax}: ClipByValueAttrs) =>
      clipValueMin === 0 && clipValueMax === 6 && relu6(fused),
  ],
  Prelu: [[['x', 'alpha']], prelu],
  LeakyRelu: [ALONE, (fused, chain, _, {alpha}: LeakyReluAttrs) => prelu(fused, chain, chain.hold(scalar(alpha)))],
};
