// Moves stacks of matrices through the routines of src/side/linalg, which computes in float64.
import {floatsAmong} from '../core/convert.js';
import {isBigInt} from '../core/dtype.js';
import {refuse} from '../core/errors.js';
import {sizeOf} from '../core/shape.js';
import type {Tensor} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import {packed} from '../generated/side/linalg.js';
import {cast} from '../ops/elementwise/cast.js';
import {sideModule} from '../runtime/side.js';

export type Routine =
  | ('solve' | 'inv' | 'det' | 'slogdet')
  | ('solve_lower' | 'solve_upper' | 'cholesky')
  | ('eigh' | 'eig' | 'svd' | 'pinv' | 'lstsq');

type Functions = Record<Routine, (count: number, m: number, n: number, k: number, epsilon: number) => number> & {
  reserve(length: number): number;
};

const withModule = sideModule<Functions>(packed);

/** Small matrices cross in groups of about this many numbers, so that a batch is never held twice. */
const GROUP_LENGTH = 1 << 16;

/** The float64s that a routine may hold. The rest of the module's 4 GiB is for padding and for faer's small buffers. */
const MAX_NUMBERS = 480e6;
/** What each routine holds, as measured: copies of `a`, and squares of its shorter side. */
const COPIES: Record<Routine, [ofMatrix: number, ofSquare?: number]> = {
  solve: [2],
  solve_lower: [2],
  solve_upper: [2],
  det: [2],
  slogdet: [2],
  inv: [4],
  cholesky: [4],
  eigh: [7],
  eig: [8],
  svd: [4, 10],
  pinv: [4, 10],
  lstsq: [4, 10],
};
const COPIES_OF_RIGHT = 4;

/** Refuses matrices that `routine` has no room for, with this many right-hand `columns` for each. */
export function checkRoom(routine: Routine, a: Tensor, columns = 0): void {
  const [[m, n], [ofMatrix, ofSquare = 0]] = [a.shape.slice(-2), COPIES[routine]];
  const numbers = ofMatrix * m * n + ofSquare * Math.min(m, n) ** 2 + COPIES_OF_RIGHT * Math.max(m, n) * columns;
  if (numbers <= MAX_NUMBERS) return;
  const job = `a matrix of ${m} by ${n}${columns ? ` with ${columns} right-hand columns` : ''}`;
  refuse(`${job} needs room for ${numbers} numbers, which is past the limit of ${MAX_NUMBERS}`);
}

/** The precision of the elements. Integers are exact, but a factorisation itself rounds to float64. */
export const epsilonOf = (a: Tensor): number => (a.dtype === 'float32' ? 2 ** -23 : Number.EPSILON);

const NO_MEMORY = 'is too large: out of memory for its factorisation';
/** What is wrong with which operand, in the order of Rust's `Failure`. */
const FAILURES = [
  ['a', NO_MEMORY],
  ['a', 'holds NaN or an infinity'],
  ['b', 'holds NaN or an infinity'],
  ['a', 'is singular at the precision of its dtype; lstsq and pinv take such a matrix'],
  ['a', 'is not positive definite'],
  ['a', 'could not be factorised: the iteration did not converge'],
];

function refuseMatrix(status: number, first: number, a: Tensor): never {
  const [name, problem] = FAILURES[(status & 0xff) - 1];
  const batch = name === 'a' ? a.shape.slice(0, -2) : [];
  const position = first + (status >>> 8);
  const index = batch.map((length, axis) => Math.floor(position / sizeOf(batch.slice(axis + 1))) % length);
  refuse(`${name}${batch.length ? `[${index}]` : ''} ${problem}`);
}

/**
 * The results of `routine`, which have the batch axes of `a` and then `shapes`. `b` holds a matrix for each one of `a`.
 * Neither is empty, and both are real.
 */
export function compute(routine: Routine, operands: [a: Tensor, b?: Tensor], shapes: number[][]): Tensor[] {
  const [a, b = a] = operands;
  const [batch, [m, n]] = [a.shape.slice(0, -2), a.shape.slice(-2)];
  const count = sizeOf(batch);
  const inputs = (operands as Tensor[]).map((x) => (isBigInt(x.dtype) ? cast(x, 'float64') : x));
  const results = shapes.map((shape) => allocate([...batch, ...shape], floatsAmong(a, b)));
  const length = [...inputs, ...results].reduce((sum, {size}) => sum + size / count, 0);
  const group = Math.min(count, Math.ceil(GROUP_LENGTH / length));

  withModule((side) => {
    const address = side.reserve(group * length) >>> 0 || refuse(`a ${NO_MEMORY}`);
    for (let first = 0; first < count; first += group) {
      const taken = Math.min(group, count - first);
      let at = address;
      /** This group's matrices in `x`, and their place in the arena, which follows that of the tensor before. */
      const next = (x: Tensor) => {
        const each = x.size / count;
        const there = new Float64Array(side.memory.buffer, at, taken * each);
        at += there.byteLength;
        return {here: (x.view() as Float64Array).subarray(first * each, (first + taken) * each), there};
      };
      for (const {here, there} of inputs.map(next)) there.set(here);
      const status = side[routine](taken, m, n, b.shape[b.rank - 1], epsilonOf(a));
      if (status) refuseMatrix(status, first, a);
      for (const {here, there} of results.map(next)) here.set(there);
    }
  });
  return results;
}
