// The bias and the activation of a fused op.
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {leakyRelu} from '../../ops/elementwise/activations.js';
import {add, prelu} from '../../ops/elementwise/arithmetic.js';
import {reshape} from '../../ops/layout/shape.js';
import {unchanged, type Call} from '../rule.js';
import {SLOPES_AT_RESULT} from './rows.js';

export type Epilogue = [bias: Tensor | undefined, activation: string, slopes: Tensor | undefined, alpha: number];

/** What comes before the epilogue. */
interface Product {
  operands: [Tensor, Tensor];
  compute(a: Tensor, b: Tensor): Tensor;
  rule(call: Call): void;
  channelsFirst?: boolean;
}

export function passFused(call: Call, product: Product, [bias, activation, slopes, alpha]: Epilogue): void {
  const slope = SLOPES_AT_RESULT[activation];
  if (!product.channelsFirst && (slope || activation === 'linear')) {
    const sums = slope ? call.first([call.result], slope) : call;
    product.rule(sums);
    sums.pass(bias, [], unchanged);
    sums.ignore(slopes);
    return;
  }
  // The other activations need their input, which the op did not keep.
  const perChannel = (x: Tensor) => (product.channelsFirst && x.rank === 1 ? reshape(x, [x.size, 1, 1]) : x);
  call.sameAs([...product.operands, bias, slopes], (a, b, bias, slopes) => {
    const sums = bias ? add(product.compute(a, b), perChannel(bias)) : product.compute(a, b);
    if (activation === 'linear') return sums;
    if (activation === 'prelu') return prelu(sums, perChannel(slopes!));
    return activation === 'leakyrelu' ? leakyRelu(sums, alpha) : rust.unary(rust.find_elementwise(activation), sums);
  });
}
