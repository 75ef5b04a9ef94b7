import {asTensors, operand} from '../../core/convert.js';
import type {DataType} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {checkSize} from '../../core/upload.js';
import {upcastType} from '../../utilities/environment.js';
import {mul} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {reshape, transpose} from '../layout/shape.js';
import {sum} from '../reduce/reductions.js';
import {reduceTerms} from '../reduce/terms.js';
import {diagonal} from './diagonal.js';
import {parseEquation} from './equation.js';
import {matMul} from './matmul.js';

/** A tensor with a label for each axis. */
interface Term {
  tensor: Tensor;
  labels: string[];
}

/** Below this many terms, a batch of dot products is faster as a product and a sum than as matrices of one row. */
const LONG_DOT = 64;

const lengthOf = ({tensor, labels}: Term, label: string) => tensor.shape[labels.indexOf(label)];

/** Sums over the axes whose labels are not `needed`, in the result's `dtype`. */
function reduce(term: Term, needed: string[], dtype: DataType): Term {
  const axes = term.labels.flatMap((label, axis) => (needed.includes(label) ? [] : [axis]));
  if (!axes.length) return term;
  const promoted = (part: Tensor) => cast(part, dtype);
  return {
    tensor: promoted(reduceTerms(sum, [term.tensor], promoted, axes)),
    labels: term.labels.filter((label) => needed.includes(label)),
  };
}

/** Takes the diagonal of the axes that share a label. */
function withoutRepeats(term: Term): Term {
  const {tensor, labels} = term;
  const second = labels.findIndex((label, axis) => labels.indexOf(label) < axis);
  if (second < 0) return term;
  const pair = [labels.indexOf(labels[second]), second];
  const [rows, columns] = pair.map((axis) => tensor.shape[axis]);
  if (rows !== columns) refuse(`label '${labels[second]}' has lengths ${rows} and ${columns} in one tensor`);
  const others = [...labels.keys()].filter((axis) => !pair.includes(axis));
  return withoutRepeats({
    tensor: diagonal(transpose(tensor, [...others, ...pair])),
    labels: [...others, second].map((axis) => labels[axis]),
  });
}

/** Drops the axes of length 1 that stretch to meet those of `other`, as a label that only `other` has does the same. */
function withoutStretched(term: Term, other: Term): Term {
  const labels = term.labels.filter((label) => lengthOf(term, label) !== 1 || (lengthOf(other, label) ?? 1) === 1);
  return {
    tensor: reshape(
      term.tensor,
      labels.map((label) => lengthOf(term, label)),
    ),
    labels,
  };
}

function arrange({tensor, labels}: Term, order: string[]): Tensor {
  return transpose(
    tensor,
    order.map((label) => labels.indexOf(label)),
  );
}

/** The term as a batch of matrices, and whether those are stored transposed, which saves moving them. */
function asMatrices(term: Term, batch: string[], rows: string[], columns: string[]): [Tensor, boolean] {
  const transposed =
    rows.length > 0 && columns.length > 0 && term.labels.join() === [...batch, ...columns, ...rows].join();
  const groups = transposed ? [batch, columns, rows] : [batch, rows, columns];
  const shape = groups.map((group) => group.reduce((size, label) => size * lengthOf(term, label), 1));
  return [reshape(arrange(term, groups.flat()), shape), transposed];
}

function multiply(left: Tensor, right: Tensor, transposeA: boolean, transposeB: boolean, dtype: DataType): Tensor {
  const [count, rows, depth] = left.shape;
  const areDots = rows === 1 && right.shape[2] === 1 && !transposeA && !transposeB;
  if (!areDots || (depth >= LONG_DOT && dtype === 'float32')) return matMul(left, right, transposeA, transposeB);
  return cast(reduceTerms(sum, [left, reshape(right, [count, 1, depth])], mul, 2), dtype);
}

/** Multiplies two terms, summing over the labels that both have and `output` lacks. */
function contract(a: Term, b: Term, output: string[], dtype: DataType): Term {
  const shared = a.labels.filter((label) => b.labels.includes(label));
  for (const label of shared) {
    const [first, second] = [lengthOf(a, label), lengthOf(b, label)];
    const name = /\d/.test(label) ? `an axis of '...'` : `label '${label}'`;
    if (first !== second) refuse(`${name} has length ${first} in one tensor and ${second} in the other`);
  }
  const batch = shared.filter((label) => output.includes(label));
  const summed = shared.filter((label) => !output.includes(label));
  const [rows, columns] = [a, b].map(({labels}) => labels.filter((label) => !shared.includes(label)));
  const [left, transposeA] = asMatrices(a, batch, rows, summed);
  const [right, transposeB] = asMatrices(b, batch, summed, columns);
  const product = summed.length ? multiply(left, right, transposeA, transposeB, dtype) : mul(left, right);
  const labels = [...batch, ...rows, ...columns];
  const shape = labels.map((label) => lengthOf(columns.includes(label) ? b : a, label));
  return {tensor: reshape(product, shape), labels};
}

/**
 * Einstein summation over one or two tensors: multiplies along axes with the same letter, and sums over the letters that
 * the result lacks. As in NumPy, `...` stands for the other axes, a letter twice in one tensor takes a diagonal, and without
 * `->` the result has the letters that come once, in alphabetical order.
 * @example
 * tf.einsum('ij,kj->ik', [[1, 2]], [[3, 4], [5, 6]]).print();
 */
export const einsum = op('einsum', (equation: string, ...tensors: TensorInput[]): Tensor => {
  const operands = asTensors(tensors, 'tensors', operand);
  const {inputs, output} = parseEquation(equation, operands);
  const dtype = upcastType(operands[0].dtype, operands.at(-1)!.dtype);
  const terms = operands.map((tensor, i) => withoutRepeats({tensor, labels: inputs[i]}));
  if (terms.length === 1) return arrange(reduce(terms[0], output, dtype), output);
  const pair = terms.map((term, i) => withoutStretched(term, terms[1 - i]));
  checkSize(
    output.map((label) => lengthOf(pair[0], label) ?? lengthOf(pair[1], label)),
    dtype,
  );
  const [a, b] = pair.map((term, i) => reduce(term, [...output, ...pair[1 - i].labels], dtype));
  return arrange(contract(a, b, output, dtype), output);
});
