// Random ops that take a tensor.
import {count, float, intArray} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor1D, Tensor2D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {add, div, mul} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {floor} from '../elementwise/math.js';
import {softmax} from '../reduce/softmax.js';
import {randomUniform} from './distributions.js';
import {stateFor} from './seed.js';

/**
 * Draws `numSamples` outcomes from a vector of logits, or from each row of a matrix. With `normalized`, they are probabilities.
 * @example
 * tf.multinomial([0.75, 0.25], 10, 42, true).print();
 */
export const multinomial = op(
  'multinomial',
  (
    logits: TensorInput,
    numSamples: number,
    seed?: number | string,
    normalized: boolean = false,
  ): Tensor1D | Tensor2D => {
    const x = asTensor(logits, 'logits');
    const weights = normalized || !x.rank ? x : softmax(x);
    return rust.multinomial(weights, count(numSamples, 'numSamples'), stateFor(seed));
  },
);

/** A null stands for the length of that axis of `x`. */
function noiseShapeFor({shape}: Tensor, given: readonly (number | null)[]): readonly number[] {
  const skipped = shape.length - given.length;
  const fits = Array.isArray(given) && skipped >= 0;
  const lengths = intArray(fits ? given.map((length, axis) => length ?? shape[skipped + axis]) : given, 'noiseShape');
  if (fits && lengths.every((length, axis) => length === 1 || length === shape[skipped + axis])) return lengths;
  expected('noiseShape', `a shape that broadcasts to [${shape}]`, given);
}

/**
 * Zeroes each element with a chance of `rate`, and scales the rest so that the expected sum stays the same. Elements share
 * their fate along the axes on which `noiseShape` broadcasts.
 * @example
 * tf.dropout(tf.ones([2, 4]), 0.5).print();
 */
export const dropout = op(
  'dropout',
  (x: TensorInput, rate: number, noiseShape?: readonly (number | null)[] | null, seed?: number | string): Tensor => {
    const input = asTensor(x, 'x');
    if (!input.dtype.startsWith('float')) refuse(`x must hold floats, got dtype ${input.dtype}`);
    if (!(float(rate, 'rate') >= 0 && rate < 1)) expected('rate', 'from 0 up to but not including 1', rate);
    const shape = noiseShapeFor(input, noiseShape ?? input.shape);
    if (rate === 0) return input;
    const kept = floor(add(randomUniform(shape, 0, 1, 'float32', seed), 1 - rate));
    return mul(input, div(cast(kept, input.dtype), 1 - rate));
  },
);
