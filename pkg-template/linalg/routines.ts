// Moves stacks of matrices through the routines of src/side/linalg, which computes in float64.
import {refuse} from '../core/errors.js';
import {sizeOf} from '../core/shape.js';
import type {Tensor} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import {packed} from '../generated/side/linalg.js';
import {sideModule} from '../runtime/side.js';

export type Routine =
  | ('solve' | 'inv' | 'det' | 'slogdet')
  | ('solve_lower' | 'solve_upper' | 'cholesky')
  | ('eigh' | 'svd' | 'pinv' | 'lstsq');

type Functions = Record<Routine, (count: number, m: number, n: number, k: number, epsilon: number) => number> & {
  reserve(length: number): number;
};

const withModule = sideModule<Functions>(packed);

/** Small matrices cross in groups of about this many numbers, so that a batch is never held twice. */
const GROUP_LENGTH = 1 << 16;
/** The longest array of float64 that a 32-bit module can hold. */
const MAX_LENGTH = 2 ** 28 - 1;

const NO_MEMORY = 'is too large: its factorisation does not fit in the limit of 2 GiB';
/** What is wrong with which operand, in the order of Rust's `Failure`. */
const FAILURES = [
  ['a', NO_MEMORY],
  ['a', 'holds NaN or an infinity'],
  ['b', 'holds NaN or an infinity'],
  ['a', 'is singular; lstsq and pinv take such a matrix'],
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
 * Neither is empty, and the results have the float dtype of the last operand.
 */
export function compute(routine: Routine, operands: [a: Tensor, b?: Tensor], shapes: number[][]): Tensor[] {
  const [a, b = a] = operands;
  const [batch, [m, n]] = [a.shape.slice(0, -2), a.shape.slice(-2)];
  const count = sizeOf(batch);
  const inputs = operands as Tensor[];
  const results = shapes.map((shape) => allocate([...batch, ...shape], b.dtype));
  const length = [...inputs, ...results].reduce((sum, {size}) => sum + size / count, 0);
  const group = Math.min(count, Math.ceil(GROUP_LENGTH / length));
  const epsilon = a.dtype === 'float32' ? 2 ** -23 : Number.EPSILON;

  withModule((side) => {
    const address = (length <= MAX_LENGTH && side.reserve(group * length) >>> 0) || refuse(`a ${NO_MEMORY}`);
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
      const status = side[routine](taken, m, n, b.shape[b.rank - 1], epsilon);
      if (status) refuseMatrix(status, first, a);
      for (const {here, there} of results.map(next)) here.set(there);
    }
  });
  return results;
}
