import {handle} from '../../core/convert.js';
import {op} from '../../core/op.js';
import {adopt} from '../../core/results.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';

/**
 * A complex64 tensor from real and imaginary parts of one shape.
 * @example
 * tf.complex([1, 2], [3, 4]).print();
 */
export const complex = op('complex', <T extends Tensor>(real: TensorInput<T>, imag: TensorInput<T>): T =>
  adopt(wasm.complex(handle(real, 'real'), handle(imag, 'imag'))),
);

/** The real parts. A tensor that is not complex is its own. */
export const real = op('real', <T extends Tensor>(input: TensorInput<T>): T =>
  adopt(wasm.real(handle(input, 'input'))),
);

/** The imaginary parts, which are zeros for a tensor that is not complex. */
export const imag = op('imag', <T extends Tensor>(input: TensorInput<T>): T =>
  adopt(wasm.imag(handle(input, 'input'))),
);
