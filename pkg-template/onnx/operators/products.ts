// Matrix products.
import {refuse} from '../../core/errors.js';
import {QuantizedMatrix} from '../../core/quantized-matrix.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {arranged, converted, elementwise, plain, transposed} from '../values/layout.js';
import {Permuted, shapeOf, upTo, type Value} from '../values/value.js';
import {activationNamed} from './activations.js';
import {add} from './arithmetic.js';
import {NUMBER, TEXT, operator, optional} from './operator.js';
import {squeezed, unsqueezed} from './shapes.js';

/** The right operand of a product. The channels of a quantized one give the result's columns. */
export type Factor = Value | QuantizedMatrix;

const lastTwoSwapped = (rank: number): number[] => [...upTo(rank - 2), rank - 1, rank - 2];

export const flipped = (x: Value): Value => transposed(x, lastTwoSwapped(x.shape.length));

/** `x` as `matMul` takes it, and whether that is transposed. A transposition that it can absorb is not made. */
function operandOf(x: Value): [Tensor, boolean] {
  const rank = x.shape.length;
  const isFlipped = x instanceof Permuted && x.order[rank - 1] === rank - 2 && x.shape[rank - 2] > 1;
  return isFlipped ? [arranged(x, lastTwoSwapped(rank)), true] : [plain(x), false];
}

/** NumPy's `matmul`, which also takes vectors. */
export function product(a: Value, b: Factor): Value {
  if (shapeOf(a, 'A', 1, Infinity).length === 1) {
    const row = product(unsqueezed(a, [0]), b);
    return squeezed(row, [b.shape.length === 1 ? -1 : -2]);
  }
  if (b instanceof QuantizedMatrix) return tf.matMul(plain(a), b, false, b.axis === 0);
  if (b.shape.length === 1) return squeezed(product(a, unsqueezed(b, [1])), [-1]);
  const [[left, flipsLeft], [right, flipsRight]] = [operandOf(a), operandOf(b)];
  return tf.matMul(left, right, flipsLeft, flipsRight);
}

export const scaledBy = (x: Value, factor: number): Value =>
  factor === 1 ? x : elementwise((tensor) => converted(tf.mul(tensor, factor), x.dtype), x);

export const plusAny = (x: Value, bias: Value | undefined): Value => (bias ? add(x, bias) : x);

export const GEMM = {alpha: 1, beta: 1, transA: 0, transB: 0};

export function gemm(p: Record<keyof typeof GEMM, number>, a: Value, b: Factor, c?: Value): Value {
  shapeOf(a, 'A', 2);
  const right = b instanceof QuantizedMatrix || (shapeOf(b, 'B', 2) && !p.transB) ? b : flipped(b);
  const sum = scaledBy(product(p.transA ? flipped(a) : a, right), p.alpha);
  return c && p.beta !== 0 ? add(sum, scaledBy(c, p.beta)) : sum;
}

/** Moves the first axis to just before the last. */
function batchInside(x: Value): Value {
  const rank = shapeOf(x, 'each operand', 3, Infinity).length;
  return transposed(x, [...upTo(rank - 1, 1), 0, rank - 1]);
}

/** `einsum` takes two tensors at a time. Each partial result keeps the labels that are still to be met. */
function einsum(equation: string, operands: readonly Tensor[]): Tensor {
  const [left, right] = equation.replace(/\s/g, '').split('->');
  const terms = left.split(',');
  if (terms.length !== operands.length) refuse(`'${equation}' names ${terms.length} tensors, got ${operands.length}`);
  const labelsIn = (text: string): string[] => text.match(/\.\.\.|\w/g) ?? [];
  const all = labelsIn(left);
  const singles = all.filter((label) => label !== '...' && all.indexOf(label) === all.lastIndexOf(label));
  const result = right ?? (all.includes('...') ? '...' : '') + singles.sort().join('');
  if (terms.length === 1) return tf.einsum(right === '' ? left + (singles.length ? '->' : '') : equation, operands[0]);
  let [term, partial] = [terms[0], operands[0]];
  for (let next = 1; next < terms.length; next++) {
    const later = labelsIn(terms.slice(next + 1) + result);
    const kept = [...new Set(labelsIn(`${term},${terms[next]}`))].filter((label) => later.includes(label));
    const labels = next === terms.length - 1 ? result : kept.join('');
    partial = tf.einsum(`${term},${terms[next]}->${labels}`, partial, operands[next]);
    term = labels;
  }
  return partial;
}

export const PRODUCTS = {
  MatMul: operator('A B', {}, () => product),
  Gemm: operator('A B C?', GEMM, (p) => (a: Value, b: Factor, c?: Value) => gemm(p, a, b, c)),
  Einsum: operator(
    'inputs...',
    {equation: TEXT},
    (p) =>
      (...operands) =>
        einsum(p.equation, operands.map(plain)),
  ),
  'com.microsoft.FusedMatMul': operator(
    'A B',
    {alpha: 1, transA: 0, transB: 0, transBatchA: 0, transBatchB: 0},
    (p) => (a, b) => {
      const upright = (x: Value, movesBatch: number, flips: number) => {
        const moved = movesBatch ? batchInside(x) : x;
        return flips && x.shape.length > 1 ? flipped(moved) : moved;
      };
      return scaledBy(product(upright(a, p.transBatchA, p.transA), upright(b, p.transBatchB, p.transB)), p.alpha);
    },
  ),
  'com.microsoft.FusedGemm': operator(
    'A B C?',
    {
      ...GEMM,
      activation: TEXT,
      activation_alpha: optional(NUMBER),
      activation_beta: optional(NUMBER),
      activation_gamma: optional(NUMBER),
    },
    (p) => {
      const parameters = [p.activation_alpha, p.activation_beta ?? p.activation_gamma];
      const activation = activationNamed(p.activation, (place) => parameters[place]);
      return (a, b, c) => elementwise(activation, gemm(p, a, b, c));
    },
  ),
};
