import {nonEmptyList} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {add} from './arithmetic.js';

/** The sum of tensors of one shape and dtype. */
export const addN = op('addN', <T extends Tensor>(tensors: readonly TensorInput<T>[]): T =>
  (nonEmptyList(tensors) as T[]).reduce((sum, x, i) => {
    const [have, want] = [x, sum].map(({dtype, shape}) => `${dtype} [${shape}]`);
    if (have !== want) refuse(`tensors[${i}] is ${have}, but tensors[0] is ${want}`);
    const next = add<T>(sum, x);
    if (i > 1) sum.dispose();
    return next;
  }),
);
