// The kernels that a postponed convolution can take on, as the steps that compile/graph/epilogue.ts has the rules for.
import type {ClipByValueAttrs, LeakyReluAttrs} from '@tensorflow/tfjs-core';
import {fold, followerOf, type Follower, type Product} from '../../compile/graph/epilogue.js';
import {rowCode} from '../../compile/graph/primitives.js';
import type {Tensor} from '../../core/tensor.js';
import {scalar} from '../../ops/create/values.js';
import type {Chain} from './chain.js';

/** What a kernel does to the convolution's result. `other` is its other operand, in float32, if it has one. */
type Describe = (other: Tensor | undefined, attrs: never, chain: Chain) => Follower<Tensor> | undefined;

const numberOf = (x: Tensor): number => x.view()[0] as number;

const row =
  (name: string): Describe =>
  (other) =>
    followerOf(name, other, numberOf) ?? (other ? undefined : {row: rowCode(name)});

const EITHER = [
  ['b', 'a'],
  ['a', 'b'],
];
const EITHER_ITEM = [
  ['1', '0'],
  ['0', '1'],
];
const ALONE = [['x']];

/** For each kernel: the names that the convolution's result and any other operand may have among its inputs, and what it does. */
export const folds: Record<string, [roles: string[][], describe: Describe]> = {
  Add: [EITHER, row('add')],
  AddN: [EITHER_ITEM, row('add')],
  Multiply: [EITHER, row('mul')],
  Maximum: [EITHER, row('maximum')],
  Minimum: [EITHER, row('minimum')],
  Prelu: [[['x', 'alpha']], row('prelu')],
  Relu: [ALONE, row('relu')],
  Relu6: [ALONE, row('relu6')],
  Elu: [ALONE, row('elu')],
  Sigmoid: [ALONE, row('sigmoid')],
  Tanh: [ALONE, row('tanh')],
  ClipByValue: [
    ALONE,
    (_, {clipValueMin: low, clipValueMax: high}: ClipByValueAttrs) => (low <= high ? {clamp: [low, high]} : undefined),
  ],
  LeakyRelu: [ALONE, (_, {alpha}: LeakyReluAttrs, chain) => ({slopes: chain.hold(scalar(alpha))})],
};

/** The convolution that also does the job of the kernel `name`, if there is one. */
export function folded(
  name: string,
  chain: Chain,
  other: Tensor | undefined,
  attrs: never,
): Product<Tensor> | undefined {
  const follower = folds[name][1](other, attrs, chain);
  return follower && fold(chain.last.fused, chain.shape, follower);
}
