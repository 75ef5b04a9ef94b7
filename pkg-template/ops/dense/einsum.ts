import {asTensors, operand} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {upcastType} from '../../utilities/environment.js';
import {mul} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {reshape, transpose} from '../layout/shape.js';
import {sum} from '../reduce/reductions.js';
import {matMul} from './matmul.js';

/** A tensor with a label for each axis. */
interface Term {
  tensor: Tensor;
  labels: string[];
}

const repeats = (labels: string[]) => new Set(labels).size < labels.length;
const lengthOf = ({tensor, labels}: Term, label: string) => tensor.shape[labels.indexOf(label)];

function parse(equation: unknown, tensors: Tensor[]): {terms: Term[]; output: string[]} {
  const text = typeof equation === 'string' ? equation.replace(/\s/g, '') : '';
  if (!/^[a-z,]*->[a-z]*$/i.test(text)) {
    expected('equation', `letters for each tensor's axes, then '->' and the result's, as in 'ij,jk->ik'`, equation);
  }
  const [left, right] = text.split('->');
  const [inputs, output] = [left.split(','), [...right]];
  if (inputs.length !== tensors.length) refuse(`'${text}' names ${inputs.length} tensors, got ${tensors.length}`);
  if (tensors.length > 2) refuse(`takes one or two tensors, got ${tensors.length}; nest calls for more`);
  const terms = tensors.map((tensor, i) => ({tensor, labels: [...inputs[i]]}));
  for (const {tensor, labels} of terms) {
    if (labels.length !== tensor.rank) refuse(`'${labels.join('')}' does not name the axes of shape [${tensor.shape}]`);
    if (repeats(labels)) refuse(`'${labels.join('')}' repeats a label; diagonals and traces are not supported`);
  }
  if (repeats(output) || output.some((label) => !left.includes(label))) {
    refuse(`the result's labels must each come once, and from the tensors', got '${text}'`);
  }
  return {terms, output};
}

/** Sums over the axes whose labels are not `needed`. */
function reduce(term: Term, needed: string[]): Term {
  const axes = term.labels.flatMap((label, axis) => (needed.includes(label) ? [] : [axis]));
  if (!axes.length) return term;
  return {
    tensor: cast(sum(term.tensor, axes), term.tensor.dtype),
    labels: term.labels.filter((label) => needed.includes(label)),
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

/** Multiplies two terms, summing over the labels that both have and `output` lacks. */
function contract(a: Term, b: Term, output: string[]): Term {
  const shared = a.labels.filter((label) => b.labels.includes(label));
  for (const label of shared) {
    const [first, second] = [lengthOf(a, label), lengthOf(b, label)];
    if (first !== second) refuse(`label '${label}' has length ${first} in one tensor and ${second} in the other`);
  }
  const batch = shared.filter((label) => output.includes(label));
  const summed = shared.filter((label) => !output.includes(label));
  const [rows, columns] = [a, b].map(({labels}) => labels.filter((label) => !shared.includes(label)));
  const [left, transposeA] = asMatrices(a, batch, rows, summed);
  const [right, transposeB] = asMatrices(b, batch, summed, columns);
  const product = summed.length ? matMul(left, right, transposeA, transposeB) : mul(left, right);
  const labels = [...batch, ...rows, ...columns];
  const shape = labels.map((label) => lengthOf(columns.includes(label) ? b : a, label));
  return {tensor: reshape(product, shape), labels};
}

/**
 * Einstein summation over one or two tensors: multiplies along axes with the same letter, and sums over the letters that
 * the result lacks. As in tfjs, the equation needs its `->`, and has no ellipsis and no letter twice in one tensor.
 * @example
 * tf.einsum('ij,kj->ik', [[1, 2]], [[3, 4], [5, 6]]).print();
 */
export const einsum = op('einsum', (equation: string, ...tensors: TensorInput[]): Tensor => {
  const operands = asTensors(tensors, 'tensors', operand);
  const promoted = operands.map((x) => cast(x, upcastType(operands[0].dtype, operands.at(-1)!.dtype)));
  const {terms, output} = parse(equation, promoted);
  if (terms.length === 1) return arrange(reduce(terms[0], output), output);
  const [a, b] = terms.map((term, i) => reduce(term, [...output, ...terms[1 - i].labels]));
  return arrange(contract(a, b, output), output);
});
