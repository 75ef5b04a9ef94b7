// The gradient of the QR factorisation of matrices whose leading columns are independent.
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {eye} from '../../ops/create/grids.js';
import {range, zeros} from '../../ops/create/values.js';
import {diagonal} from '../../ops/dense/diagonal.js';
import {bandPart} from '../../ops/dense/linalg.js';
import {matMul} from '../../ops/dense/matmul.js';
import {add, div, floorDiv, sub} from '../../ops/elementwise/arithmetic.js';
import {equal, less, logicalAnd} from '../../ops/elementwise/comparison.js';
import {swapWithLast} from '../../ops/layout/axes.js';
import {concat} from '../../ops/layout/join.js';
import {expandDims, split} from '../../ops/layout/shape.js';
import {masked} from './rows.js';

/** The inverse of each upper triangle. Each round joins the inverses of neighbouring blocks on the diagonal. */
function invertUpper(r: Tensor): Tensor {
  const size = r.shape.at(-1)!;
  const indices = range(0, size, 1, 'int32');
  let inverse = div(eye(size, size, [], r.dtype), expandDims(diagonal(r), -1));
  for (let width = 1; width < size; width *= 2) {
    const [block, pair] = [floorDiv(indices, width), floorDiv(indices, 2 * width)];
    const isBetween = logicalAnd(equal(expandDims(pair, 1), pair), less(expandDims(block, 1), block));
    inverse = sub(inverse, matMul(matMul(inverse, masked(r, isBetween)), inverse));
  }
  return inverse;
}

/** For a square `r`. */
function tallGradient(q: Tensor, r: Tensor, dq: Tensor, dr: Tensor): Tensor {
  const mixed = sub(matMul(r, dr, false, true), matMul(dq, q, true));
  const lower = bandPart(mixed, -1, 0);
  const symmetric = add(lower, swapWithLast(sub(lower, bandPart(mixed, 0, 0)), mixed.rank - 2));
  return matMul(add(dq, matMul(q, symmetric)), invertUpper(r), false, true);
}

export function qrGradient(x: Tensor, q: Tensor, r: Tensor, dq: Tensor, dr = zeros(r.shape, r.dtype)): Tensor {
  const [rows, columns] = r.shape.slice(-2);
  if (x.size === 0) return zeros(x.shape, q.dtype);
  if (rows > columns) refuse('linalg.qr has no gradient for a tall matrix with fullMatrices, as its q is not unique');
  if (rows === columns) return tallGradient(q, r, dq, dr);
  // The columns past the square are `q` times theirs of `r`.
  const [[square], [, rest], [dSquare, dRest]] = [r, x, dr].map((each) => split(each, [rows, columns - rows], -1));
  return concat([tallGradient(q, square, add(dq, matMul(rest, dRest, false, true)), dSquare), matMul(q, dRest)], -1);
}
