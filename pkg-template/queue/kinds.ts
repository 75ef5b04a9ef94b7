import {count} from '../core/arguments.js';
import type {DataType} from '../core/dtype.js';
import {expected} from '../core/errors.js';
import {optionsOf, positive} from '../data/checks.js';
import {seededGenerator} from '../ops/random/seed.js';
import {Queue} from './queue.js';
import {signatureOf, type Signature} from './signature.js';
import {fifoStore, priorityStore, shuffleStore} from './stores.js';

export interface QueueOptions {
  /** How many elements the queue holds before enqueues wait. By default, or at -1, there is no bound. */
  capacity?: number;
  /** The dtype of each component. */
  dtypes: readonly DataType[];
  /** The shape of each component. Without them any shapes are accepted, but the queue cannot make batches. */
  shapes?: readonly (readonly number[])[];
}

export interface RandomShuffleQueueOptions extends QueueOptions {
  /** How many elements must stay while the queue is open, so that each is drawn from many. By default 0. */
  minAfterDequeue?: number;
  /** Makes the order repeatable. */
  seed?: string | number;
}

const COMMON = ['capacity', 'dtypes', 'shapes'] as const;

/** The capacity and signature. `leading` are components that the options leave out. */
function layoutOf(
  {capacity, dtypes, shapes}: Omit<QueueOptions, 'shapes'> & {shapes?: unknown},
  padded = false,
  leading: Signature = [],
): [number, Signature] {
  const signature = [...leading, ...signatureOf(dtypes, shapes, padded)];
  if (!signature.length) expected('dtypes', 'a list of at least one dtype', dtypes);
  const unbounded = capacity == null || capacity === -1 || capacity === Infinity;
  return [unbounded ? Infinity : positive(capacity, 'capacity'), signature];
}

/**
 * A queue whose elements leave in the order in which they came.
 * @example
 * const queue = new tf.queue.FIFOQueue({capacity: 8, dtypes: ['float32'], shapes: [[2]]});
 * await queue.enqueueMany([tf.tensor([[1, 2], [3, 4]])]);
 * (await queue.dequeue())[0].print();
 */
export class FIFOQueue extends Queue {
  constructor(options: QueueOptions) {
    super('FIFOQueue', () => [...layoutOf(optionsOf(options, ...COMMON)), fifoStore()]);
  }
}

/** A FIFO queue whose shapes may hold -1 or null. Batches are padded with zeros to the longest element on those axes. */
export class PaddingFIFOQueue extends Queue {
  constructor(options: Omit<QueueOptions, 'shapes'> & {shapes: readonly (readonly (number | null)[])[]}) {
    super('PaddingFIFOQueue', () => [...layoutOf(optionsOf(options, ...COMMON), true), fifoStore()]);
  }
}

/**
 * A queue whose elements leave smallest priority first, and in the order in which they came where that is equal. The priority
 * is an int64 scalar in front of each element's components; `dtypes` and `shapes` leave it out.
 */
export class PriorityQueue extends Queue {
  constructor(options: QueueOptions) {
    const priority: Signature = [{dtype: 'int64', shape: []}];
    super('PriorityQueue', () => [...layoutOf(optionsOf(options, ...COMMON), false, priority), priorityStore()]);
  }
}

/** A queue whose elements leave in random order. */
export class RandomShuffleQueue extends Queue {
  constructor(options: RandomShuffleQueueOptions) {
    super('RandomShuffleQueue', () => {
      const {minAfterDequeue = 0, seed} = optionsOf(options, ...COMMON, 'minAfterDequeue', 'seed');
      const [capacity, signature] = layoutOf(options);
      if (count(minAfterDequeue, 'minAfterDequeue') >= capacity) {
        expected('minAfterDequeue', `less than the capacity of ${capacity}`, minAfterDequeue);
      }
      return [capacity, signature, shuffleStore(minAfterDequeue, seededGenerator(seed))];
    });
  }
}
