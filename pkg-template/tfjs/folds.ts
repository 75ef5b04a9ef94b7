// Which elementwise kernels a fused convolution can take on. It computes activation(x * filter + bias + residual).
import type {ClipByValueAttrs, LeakyReluAttrs} from '@tensorflow/tfjs-core';
import type {Tensor} from '../core/tensor.js';
import {sameShape} from '../core/shape.js';
import {add, mul} from '../ops/arithmetic.js';
import {scalar} from '../ops/create.js';
import {reshape} from '../ops/layout.js';
import type {Chain, Fused} from './chain.js';

/** What changes in the convolution's arguments, if it can do this kernel's job. `other` is a second, float32 operand. */
export type Fold = (chain: Chain, other: Tensor, attrs: never) => Partial<Fused> | false;

const isLinear = (chain: Chain): boolean => chain.last.fused.activation === 'linear';

/** Whether `x` has one value, or one for each channel, and so leaves the result's shape as it is. */
const isPerChannel = ({shape, size}: Tensor, chain: Chain): boolean =>
  shape.length <= 4 && (size === 1 || (size === chain.shape[3] && size === shape[shape.length - 1]));

const isConstant = (x: Tensor, value: number): boolean => x.size === 1 && x.rank <= 4 && x.view()[0] === value;

const addResidual: Fold = (chain, residual) =>
  isLinear(chain) &&
  !chain.isDepthwise &&
  !chain.last.fused.residual &&
  sameShape(residual.shape, chain.shape) && {residual};

const addBias: Fold = (chain, other) => {
  const {bias} = chain.last.fused;
  return isLinear(chain) && isPerChannel(other, chain) && {bias: bias ? add(bias, other) : other};
};

/** Only a depthwise filter is small enough to be scaled on every call. An infinite scale would turn sums into NaN. */
const scaleFilter: Fold = (chain, scale) => {
  const {filter, bias} = chain.last.fused;
  if (!chain.isDepthwise || !isLinear(chain) || bias || !isPerChannel(scale, chain)) return false;
  const values = scale.view() as Float32Array;
  if (values.includes(Infinity) || values.includes(-Infinity)) return false;
  return {filter: mul(filter, reshape(scale, scale.size === 1 ? [] : filter.shape.slice(2)))};
};

function relu(chain: Chain): Partial<Fused> | false {
  const {activation} = chain.last.fused;
  return activation !== 'prelu' && {activation: activation === 'linear' ? 'relu' : activation};
}

const relu6 = (chain: Chain): Partial<Fused> | false => relu(chain) && {activation: 'relu6'};

const prelu = (chain: Chain, slopes: Tensor): Partial<Fused> | false =>
  isLinear(chain) && isPerChannel(slopes, chain) && {activation: 'prelu', preluActivationWeights: slopes};

/** By kernel. Those with two operands are symmetric, but for Prelu. */
export const folds: Record<string, Fold> = {
  Add: (...args) => addBias(...args) || addResidual(...args),
  AddN: addResidual,
  Multiply: scaleFilter,
  Relu: relu,
  Relu6: relu6,
  Maximum: (chain, bound) => isConstant(bound, 0) && relu(chain),
  Minimum: (chain, bound) => isConstant(bound, 6) && !isLinear(chain) && relu6(chain),
  ClipByValue: (chain, _, {clipValueMin, clipValueMax}: ClipByValueAttrs) =>
    clipValueMin === 0 && clipValueMax === 6 && relu6(chain),
  Prelu: prelu,
  LeakyRelu: (chain, _, {alpha}: LeakyReluAttrs) => prelu(chain, scalar(alpha)),
};
