// Reads the equation of `einsum`. A label is a letter, or for an axis of `...` a number that counts from its last axis.
import {expected, refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';

const ELLIPSIS = '...';
const SUBSCRIPTS = /^[a-z]*(\.\.\.[a-z]*)?$/i;

const lettersOf = (subscripts: string): string[] => [...subscripts.replace(ELLIPSIS, '')];

/** The labels of `subscripts`, whose ellipsis, if it has one, covers `count` axes. */
function labelsOf(subscripts: string, count: number): string[] {
  const [before, after] = subscripts.split(ELLIPSIS);
  const covered = Array.from({length: after === undefined ? 0 : count}, (_, axis) => `${count - axis}`);
  return [...before, ...covered, ...(after ?? '')];
}

/** A label for each axis of each tensor, and of the result. */
export function parseEquation(equation: unknown, tensors: Tensor[]): {inputs: string[][]; output: string[]} {
  const text = typeof equation === 'string' ? equation.replace(/\s/g, '') : '?';
  const [left, right, ...extra] = text.split('->');
  const parts = left.split(',');
  if (extra.length || ![...parts, right ?? ''].every((part) => SUBSCRIPTS.test(part))) {
    expected('equation', `letters for each tensor's axes, then '->' and the result's, as in 'ij,jk->ik'`, equation);
  }
  if (parts.length !== tensors.length) refuse(`'${text}' names ${parts.length} tensors, got ${tensors.length}`);
  if (tensors.length > 2) refuse(`takes one or two tensors, got ${tensors.length}; nest calls for more`);
  // tfjs's specs demand an error for this one spelling.
  if (/^(\w)\1->$/.test(text)) refuse(`as in tfjs, '${text}' is not supported; write '${left}', or call trace`);

  const spare = tensors.map(({rank, shape}, i) => {
    const count = rank - lettersOf(parts[i]).length;
    const fits = parts[i].includes(ELLIPSIS) ? count >= 0 : count === 0;
    return fits ? count : refuse(`'${parts[i]}' does not name the axes of shape [${shape}]`);
  });
  const letters = parts.flatMap(lettersOf);
  const singles = letters.filter((letter) => letters.indexOf(letter) === letters.lastIndexOf(letter));
  const result = right ?? ELLIPSIS + singles.sort().join('');
  const named = lettersOf(result);
  if (named.some((letter, at) => named.indexOf(letter) < at || !letters.includes(letter))) {
    refuse(`the result's labels must each come once, and from the tensors', got '${text}'`);
  }
  if (Math.max(...spare) && !result.includes(ELLIPSIS)) refuse(`the result must have '...' too, got '${text}'`);
  return {inputs: parts.map((part, i) => labelsOf(part, spare[i])), output: labelsOf(result, Math.max(...spare))};
}
