import {asTensor, floatsAmong} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {numericTensor} from '../reduce/arguments.js';
import {atan2} from './math.js';

/**
 * A complex tensor from real and imaginary parts of one shape: complex128 if either needs float64, and else complex64.
 * @example
 * tf.complex([1, 2], [3, 4]).print();
 */
export const complex = op('complex', <T extends Tensor>(real: TensorInput<T>, imag: TensorInput<T>): T => {
  const plain = floatsAmong(real, imag);
  return rust.complex(asTensor(real, 'real', plain), asTensor(imag, 'imag', plain));
});

/** The real parts. A tensor that is not complex is its own. */
export const real = op('real', <T extends Tensor>(input: TensorInput<T>): T => rust.real(asTensor(input, 'input')));

/** The imaginary parts, which are zeros for a tensor that is not complex. */
export const imag = op('imag', <T extends Tensor>(input: TensorInput<T>): T => rust.imag(asTensor(input, 'input')));

/** The complex conjugates. A tensor that is not complex is its own. */
export const conj = op('conj', <T extends Tensor>(input: TensorInput<T>): T =>
  rust.conjugate(numericTensor(input, 'input')),
);

/**
 * The angle of each number from the positive real axis, from -π to π.
 * @example
 * tf.angle(tf.complex([1, 0], [0, 2])).print(); // → [0, 1.5707964]
 */
export const angle = op('angle', <T extends Tensor>(input: TensorInput<T>): T => {
  const z = asTensor(input, 'input');
  return atan2(imag(z), real(z));
});
