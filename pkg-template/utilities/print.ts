import {asTensor} from '../core/convert.js';
import {op} from '../core/op.js';
import type {TensorInput} from '../core/tensor.js';

/** Logs the values of `x`. `verbose` adds the dtype, rank and shape. */
export const print = op('print', (x: TensorInput, verbose: boolean = false): void => asTensor(x, 'x').print(verbose));
