// The routines with their gradient rules. They run outside the main module, so they tell the tape of their calls themselves.
import {Refusal} from '../core/errors.js';
import type {Tensor} from '../core/tensor.js';
import type {Call} from '../gradients/rule.js';
import {currentTape} from '../gradients/tape.js';
import {eye} from '../ops/create/grids.js';
import {range, zerosLike} from '../ops/create/values.js';
import {bandPart} from '../ops/dense/linalg.js';
import {matMul} from '../ops/dense/matmul.js';
import {add, div, divNoNan, mul, sub} from '../ops/elementwise/arithmetic.js';
import {cast} from '../ops/elementwise/cast.js';
import {equal} from '../ops/elementwise/comparison.js';
import {complex, conj, imag, real} from '../ops/elementwise/complex.js';
import {neg, square} from '../ops/elementwise/math.js';
import {where} from '../ops/elementwise/select.js';
import {swapWithLast} from '../ops/layout/axes.js';
import {concat} from '../ops/layout/join.js';
import {expandDims, reshape, split} from '../ops/layout/shape.js';
import {argMax, cumprod, max, sum} from '../ops/reduce/reductions.js';
import {compute, type Routine} from './routines.js';

/** `compute`, recorded for a gradient if one is being taken. */
export function run(routine: Routine, operands: [a: Tensor, b?: Tensor], shapes: number[][]): Tensor[] {
  const results = compute(routine, operands, shapes);
  const [a, b = a] = operands;
  currentTape()?.derive(routine, operands as Tensor[], results, (call) => RULES[routine]?.(call, a, b));
  return results;
}

type Rule = (call: Call<Tensor[]>, a: Tensor, b: Tensor) => void;

const transposed = (x: Tensor): Tensor => swapWithLast(x, x.rank - 2);
const asRow = (x: Tensor): Tensor => expandDims(x, -2);
const asColumn = (x: Tensor): Tensor => expandDims(x, -1);
const asMatrix = (x: Tensor): Tensor => reshape(x, [...x.shape, 1, 1]);
const diagonalOf = (x: Tensor): Tensor => mul(eye(x.shape.at(-1)!, undefined, [], x.dtype), asRow(x));

const solved = (routine: Routine, a: Tensor, b: Tensor): Tensor => run(routine, [a, b], [b.shape.slice(-2)])[0];
const inverse = (a: Tensor, routine: Routine = 'inv'): Tensor => run(routine, [a], [a.shape.slice(-2).reverse()])[0];

/** For a routine that reads a symmetric matrix from its lower triangle, where each element stands for two. */
const foldedDown = (x: Tensor): Tensor => sub(bandPart(add(x, transposed(x)), -1, 0), bandPart(x, 0, 0));

/** Element `[i, j]` of `x` over `values[j] - values[i]`, and 0 where those are equal. */
const overGaps = (x: Tensor, values: Tensor): Tensor => divNoNan(x, sub(asRow(values), asColumn(values)));

/** `adjoint` solves with the transposed matrix, and `band` is the part of `a` that is read. */
const solving =
  (adjoint: Routine, ...band: [lower: number, upper: number]): Rule =>
  (call, a, b) => {
    const forB = call.first([a], ([dx], a) => solved(adjoint, transposed(a), dx));
    forB.pass(b, [], (db) => reshape(db, b.shape));
    forB.pass(a, [call.result[0]], (db, x) => neg(bandPart(matMul(db, x, false, true), ...band)));
  };

function cofactors(a: Tensor, determinant: Tensor): Tensor {
  try {
    return mul(asMatrix(determinant), transposed(inverse(a)));
  } catch (error) {
    if (!(error instanceof Refusal && error.reason.includes('singular'))) throw error;
  }
  const size = a.shape.at(-1)!;
  const [u, s, vt] = run('svd', [a], [[size, size], [size], [size, size]]);
  const others = mul(cumprod(s, -1, true), cumprod(s, -1, true, true));
  const [sign] = run('det', [matMul(u, vt)], [[]]);
  return mul(asMatrix(sign), matMul(mul(u, asRow(others)), vt));
}

/** Holds as long as the rank of `a` does not change. `p` is its pseudo-inverse. */
function pinvGradient(dp: Tensor, a: Tensor, p: Tensor): Tensor {
  const direct = matMul(matMul(p, dp, true), p, false, true);
  const left = matMul(dp, matMul(p, p, false, true), true);
  const right = matMul(p, matMul(p, dp, false, true), true);
  const outside = add(sub(left, matMul(a, matMul(p, left))), sub(right, matMul(right, matMul(p, a))));
  return sub(outside, direct);
}

function svdGradient([du, ds, dvt]: Tensor[], ...[u, s, vt]: Tensor[]): Tensor {
  const [turnOfU, turnOfV] = [matMul(u, du, true), matMul(vt, dvt, false, true)];
  const skew = (turn: Tensor) => overGaps(sub(turn, transposed(turn)), square(s));
  const core = add(add(mul(skew(turnOfU), asRow(s)), mul(skew(turnOfV), asColumn(s))), diagonalOf(ds));
  // What leaves the span of the vectors, if the matrix is not square.
  const pastU = divNoNan(sub(du, matMul(u, turnOfU)), asRow(s));
  const pastV = divNoNan(sub(dvt, matMul(turnOfV, vt, true)), asColumn(s));
  return add(matMul(add(matMul(u, core), pastU), vt), matMul(u, pastV));
}

/** The real part of the `x` for which `a x = b`, where both are complex. */
function realSolution(a: Tensor, b: Tensor): Tensor {
  const [re, im] = [real(a), imag(a)];
  const blocks = concat([concat([re, neg(im)], -1), concat([im, re], -1)], -2);
  return split(solved('solve', blocks, concat([real(b), imag(b)], -2)), 2, -2)[0];
}

/** The gradient for eigenvectors, without what would change their lengths or turn their largest elements off the real axis. */
function withinConstraints(dVectors: Tensor, vectors: Tensor): Tensor {
  const along = sum(mul(dVectors, vectors), -2, true);
  const candidates = where(equal(imag(vectors), 0), real(vectors), 0);
  const isLargest = equal(asColumn(range(0, vectors.shape.at(-1)!, 1, 'int32')), asRow(argMax(candidates, -2)));
  const turn = where(isLargest, div(imag(along), max(candidates, -2, true)), 0);
  return sub(sub(dVectors, mul(real(along), conj(vectors))), complex(zerosLike(turn), turn));
}

/** The routine gives real and imaginary parts. Joined, their gradients are carried as conjugates, as on the tape. */
function eigGradient(gradients: Tensor[], ...parts: Tensor[]): Tensor {
  const [values, vectors] = [0, 2].map((at) => complex(parts[at], parts[at + 1]));
  const [dValues, dVectors] = [0, 2].map((at) => complex(gradients[at], neg(gradients[at + 1])));
  const core = add(diagonalOf(dValues), overGaps(matMul(vectors, withinConstraints(dVectors, vectors), true), values));
  return realSolution(transposed(vectors), matMul(core, vectors, false, true));
}

const RULES: Partial<Record<Routine, Rule>> = {
  solve: solving('solve', -1, -1),
  solve_lower: solving('solve_upper', -1, 0),
  solve_upper: solving('solve_lower', 0, -1),
  inv: (call, a) => call.pass(a, [call.result[0]], ([dy], y) => neg(matMul(matMul(y, dy, true), y, false, true))),
  det: (call, a) => call.pass(a, [a, call.result[0]], ([dy], a, y) => mul(asMatrix(dy), cofactors(a, y))),
  slogdet: (call, a) => call.pass(a, [a], ([, dLog], a) => mul(asMatrix(dLog), transposed(inverse(a)))),
  cholesky: (call, a) =>
    call.pass(a, [call.result[0]], ([dl], l) => {
      const turn = matMul(l, dl, true);
      const halved = sub(bandPart(turn, -1, 0), mul(bandPart(turn, 0, 0), 0.5));
      const upper = transposed(l);
      return foldedDown(solved('solve_upper', upper, transposed(solved('solve_upper', upper, halved))));
    }),
  eigh: (call, a) =>
    call.pass(a, call.result, ([dValues, dVectors], ...[values, vectors]: Tensor[]) => {
      const core = add(diagonalOf(dValues), overGaps(matMul(vectors, dVectors, true), values));
      return foldedDown(matMul(matMul(vectors, core), vectors, false, true));
    }),
  eig: (call, a) => call.pass(a, call.result, eigGradient),
  svd: (call, a) => call.pass(a, call.result, svdGradient),
  pinv: (call, a) => call.pass(a, [a, call.result[0]], ([dp], a, p) => pinvGradient(dp, a, p)),
  lstsq(call, a, b) {
    const shared = call.first([a], ([dx], a) => ({dx, a, p: cast(inverse(a, 'pinv'), dx.dtype)}));
    shared.pass(b, [], ({dx, p}) => reshape(matMul(p, dx, true), b.shape));
    shared.pass(a, [b], ({dx, a, p}, b) => {
      const right = reshape(b, [...a.shape.slice(0, -1), b.shape.at(-1)!]);
      return pinvGradient(matMul(dx, right, false, true), a, p);
    });
  },
};
