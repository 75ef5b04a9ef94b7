// Products of complex numbers along axes, in a logarithmic number of elementwise steps, and in double precision.
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {tidy} from '../../utilities/lifetimes.js';
import {ones} from '../create/values.js';
import {mul} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {resolveAxis} from '../layout/axes.js';
import {concat} from '../layout/join.js';
import {reverse} from '../layout/shape.js';
import {sliceAlong} from '../layout/spans.js';

function productAlong(z: Tensor, axis: number): Tensor {
  const length = z.shape[axis];
  if (length === 1) return z;
  const half = length >> 1;
  const pairs = mul(sliceAlong(z, axis, 0, half), sliceAlong(z, axis, half, half));
  const product = productAlong(pairs, axis);
  return length % 2 ? mul(product, sliceAlong(z, axis, length - 1, 1)) : product;
}

export function complexProd<T extends Tensor>(z: Tensor, axes: readonly number[], keepDims: boolean): T {
  // A sum checks the axes, and has the shape of the product.
  const {shape} = rust.sum(z, axes, keepDims);
  if (z.size === 0) return ones(shape, z.dtype) as T;
  let product = cast(z, 'complex128');
  for (const axis of axes) product = productAlong(product, resolveAxis(z, axis));
  return rust.reshape(cast(product, z.dtype), shape);
}

function runningProducts(z: Tensor, axis: number): Tensor {
  const length = z.shape[axis];
  let products = cast(z, 'complex128');
  // Each step doubles the number of factors that every element has taken in.
  for (let reach = 1; reach < length; reach *= 2) {
    const earlier = products;
    const part = (start: number, count: number) => sliceAlong(earlier, axis, start, count);
    products = tidy(() => concat([part(0, reach), mul(part(0, length - reach), part(reach, length - reach))], axis));
    earlier.dispose();
  }
  return cast(products, z.dtype);
}

export function complexCumprod<T extends Tensor>(z: Tensor, given: number, exclusive: boolean, isReversed: boolean): T {
  const axis = resolveAxis(z, given);
  if (z.size === 0) return z as T;
  if (isReversed) return reverse(complexCumprod<T>(reverse(z, axis), axis, exclusive, false), axis);
  if (!exclusive) return runningProducts(z, axis) as T;
  const first = ones(sliceAlong(z, axis, 0, 1).shape, z.dtype);
  return runningProducts(concat([first, sliceAlong(z, axis, 0, z.shape[axis] - 1)], axis), axis) as T;
}
