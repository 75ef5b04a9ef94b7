import type {TypedArray} from '../core/dtype.js';
import {Refusal, expected} from '../core/errors.js';
import {op} from '../core/op.js';
import type {ScalarLike, Tensor, TensorInput} from '../core/tensor.js';
import {seededGenerator} from '../ops/random/seed.js';
import * as batching from './batching.js';
import {callable, countOrAll, flag, named, optionsOf, positive} from './checks.js';
import {collate, collatePadded, type CollateOptions, type PaddingOptions} from './collate.js';
import {discard, tensorsOf} from './element.js';
import {END, Pass, readWhile, type Step} from './pass.js';
import {requeuedBatch} from './requeue.js';
import * as steps from './steps.js';

type Plain = ScalarLike | TypedArray | readonly Plain[];

/** An element's structure with a tensor for each component. An array of plain values is one component. */
export type Batched<T> = T extends Tensor | Plain ? Tensor : {-readonly [K in keyof T]: Batched<T[K]>};

/** An element's structure with a tensor, or values that make one, for each component. */
export type BatchedInput<T> = T extends Tensor | Plain ? TensorInput : {readonly [K in keyof T]: BatchedInput<T[K]>};

export interface BatchOptions extends CollateOptions {
  /** Whether a last batch of fewer elements is given, as it is by default. */
  smallLastBatch?: boolean;
}

export interface PaddedBatchOptions extends BatchOptions, PaddingOptions {}

export interface SlidingWindowOptions {
  /** How many elements apart windows start. By default 1. */
  shift?: number;
  /** How many elements apart the elements of one window are. By default 1. */
  stride?: number;
}

export interface RequeueableBatch<T> {
  batch: Batched<T>;
  /** Puts rows ahead of the input. They are laid out like `batch`, and their tensors stay the caller's. */
  enqueue(rows: BatchedInput<T>): void;
}

type Size = number | null;

/**
 * A sequence of elements that is computed as it is read, and can be read any number of times. Whoever receives an element
 * from `for await` or `toArray` disposes of its tensors.
 */
export class Dataset<T = unknown> implements AsyncIterable<T> {
  /** The number of elements, which is Infinity if they never end, or null if it is not known. */
  readonly size: number;
  readonly #start: () => Step;
  /** The two that `concatenate` joined, last first. */
  #parts?: Dataset[];

  /** @internal */
  constructor(start: () => Step, size: Size) {
    if (typeof start !== 'function') throw new Refusal('datasets come from tf.data.array() and the like', 'Dataset');
    this.#start = start;
    // tfjs's `fitDataset` takes only a dataset whose type leaves the null out, as that of its own does.
    this.size = size as number;
  }

  /** @internal Nothing is read or allocated until the first `next`. */
  open(): Pass {
    return new Pass(this.#start());
  }

  /** @internal A dataset that reads from this one. `resize` is given a known size only. */
  through<U>(step: (source: Pass) => Step, resize: (size: number) => Size = (size) => size): Dataset<U> {
    const start = (): Step => {
      const source = this.open();
      return {close: () => source.close(), ...step(source)};
    };
    return new Dataset(start, this.size === null ? null : resize(this.size));
  }

  #grouped<U>(batchSize: number, smallLastBatch: boolean, combine: (group: unknown[]) => unknown): Dataset<U> {
    positive(batchSize, 'batchSize');
    const round = flag(smallLastBatch, 'smallLastBatch') ? Math.ceil : Math.floor;
    return this.through(
      (source) => batching.batch(source, batchSize, smallLastBatch, combine),
      (size) => round(size / batchSize),
    );
  }

  /**
   * Stacks each `batchSize` consecutive elements along a new first axis, component by component. As in tfjs, the second
   * argument may be just `smallLastBatch`.
   * @example
   * await tf.data.array([1, 2, 3, 4, 5]).batch(2).forEachAsync((batch) => batch.print());
   */
  batch(batchSize: number, options: boolean | BatchOptions = true): Dataset<Batched<T>> {
    return named('batch', () => {
      const given = typeof options === 'object' ? options : {smallLastBatch: options};
      const {smallLastBatch = true, ...rest} = optionsOf(given, 'dtype', 'smallLastBatch');
      return this.#grouped(
        batchSize,
        smallLastBatch,
        op('batch', (group: unknown[]) => collate(group, rest)),
      );
    });
  }

  /**
   * Like `batch`, for elements of different lengths, which are padded at the end of each axis.
   * @example
   * await tf.data.array([[1], [2, 3], [4, 5, 6]]).paddedBatch(3).forEachAsync((batch) => batch.print());
   */
  paddedBatch(batchSize: number, options: PaddedBatchOptions = {}): Dataset<Batched<T>> {
    return named('paddedBatch', () => {
      const {smallLastBatch = true, ...padding} = optionsOf(
        options,
        'paddedShapes',
        'paddingValues',
        'dtype',
        'smallLastBatch',
      );
      const combine = op('paddedBatch', (group: unknown[]) => collatePadded(group, padding));
      return this.#grouped(batchSize, smallLastBatch, combine);
    });
  }

  /**
   * Like `paddedBatch`, but each batch comes with an `enqueue` that puts unfinished rows ahead of the input. It ends when a
   * batch is asked for while the input is spent and no rows wait.
   */
  prependFromQueueAndPaddedBatch(batchSize: number, options: PaddingOptions = {}): Dataset<RequeueableBatch<T>> {
    return named('prependFromQueueAndPaddedBatch', () => {
      positive(batchSize, 'batchSize');
      const padding = {...optionsOf(options, 'paddedShapes', 'paddingValues', 'dtype')};
      return this.through((source) => requeuedBatch(source, batchSize, padding), endlessOrUnknown);
    });
  }

  /** Splits each element into its rows along the first axis. */
  unbatch(): Dataset<Batched<T>> {
    return this.through((source) => batching.unbatch(source, 'unbatch'), endlessOrUnknown);
  }

  /** Stacks windows of `size` elements. Window `k` holds those at `k * shift + j * stride`; incomplete ones are dropped. */
  slidingWindow(size: number, options: SlidingWindowOptions = {}): Dataset<Batched<T>> {
    return named('slidingWindow', () => {
      const {shift = 1, stride = 1} = optionsOf(options, 'shift', 'stride');
      const span = (positive(size, 'size') - 1) * positive(stride, 'stride') + 1;
      positive(shift, 'shift');
      return this.through(
        (source) => batching.slidingWindow(source, size, shift, stride),
        (length) => Math.max(0, Math.floor((length - span) / shift) + 1),
      );
    });
  }

  /** Replaces each element. `transform` runs inside `tidy`, and the input's tensors that it does not return are freed. */
  map<U>(transform: (element: T) => U): Dataset<U> {
    named('map', () => callable(transform, 'transform'));
    return this.through((source) => steps.map(source, transform as steps.Callback));
  }

  /** Like `map`, for a `transform` that waits. No `tidy` can span that, so it disposes of its own intermediates. */
  mapAsync<U>(transform: (element: T) => U | PromiseLike<U>): Dataset<U> {
    named('mapAsync', () => callable(transform, 'transform'));
    return this.through((source) => steps.mapAsync(source, transform as steps.Callback));
  }

  /** Keeps the elements for which `predicate`, which runs inside `tidy`, is true. */
  filter(predicate: (element: T) => unknown): Dataset<T> {
    named('filter', () => callable(predicate, 'predicate'));
    return this.through((source) => steps.filter(source, predicate as steps.Callback), endlessOrUnknown);
  }

  /** The first `count` elements, or all if it is missing or negative. A fraction is rounded up, as in `skip`. */
  take(count?: number): Dataset<T> {
    const most = named('take', () => countOrAll(count));
    return this.through(
      (source) => steps.take(source, most),
      (size) => Math.min(size, most),
    );
  }

  /** All but the first `count` elements, or none if it is missing or negative. */
  skip(count?: number): Dataset<T> {
    const skipped = named('skip', () => countOrAll(count));
    return this.through(
      (source) => steps.skip(source, skipped),
      (size) => (size > skipped ? size - skipped : 0),
    );
  }

  /** The elements `count` times over, or for ever if it is missing or negative. An empty pass ends it. */
  repeat(count?: number): Dataset<T> {
    const passes = named('repeat', () => countOrAll(count));
    const start = (): Step => {
      let left = passes;
      return steps.chain((lastWasEmpty) => (left-- > 0 && !lastWasEmpty ? this.open() : undefined));
    };
    if (passes === 0 || this.size === 0) return new Dataset(start, 0);
    return new Dataset(start, this.size !== null ? this.size * passes : passes === Infinity ? Infinity : null);
  }

  /** These elements, then those of `dataset`. */
  concatenate<U = T>(dataset: Dataset<U>): Dataset<T | U> {
    named('concatenate', () => dataset instanceof Dataset || expected('dataset', 'a dataset', dataset));
    const start = (): Step => {
      // Nested joins are unfolded, so that thousands of them cost an element no more than one does.
      const parts: Dataset[] = [joined];
      return steps.chain(() => {
        let part = parts.pop();
        for (; part && part.#parts; part = parts.pop()) parts.push(...part.#parts);
        return part?.open();
      });
    };
    const total = (this.size ?? 0) + (dataset.size ?? 0);
    const known = this.size !== null && dataset.size !== null;
    const joined = new Dataset<T | U>(start, known ? total : endlessOrUnknown(total));
    joined.#parts = [dataset, this];
    return joined;
  }

  /**
   * Draws each element at random from the next `bufferSize`. A `seed` makes the orders repeatable. Each pass has a new
   * order, unless `reshuffleEachIteration` is false.
   */
  shuffle(bufferSize: number, seed?: string | number, reshuffleEachIteration: boolean = true): Dataset<T> {
    return named('shuffle', () => {
      positive(bufferSize, 'bufferSize');
      flag(reshuffleEachIteration, 'reshuffleEachIteration');
      const seeds = seededGenerator(seed);
      const first = seeds();
      return this.through((source) =>
        steps.shuffle(source, bufferSize, seededGenerator(reshuffleEachIteration ? seeds() : first)),
      );
    });
  }

  /** Reads up to `bufferSize` elements ahead, so that a source that waits does so while the consumer works. */
  prefetch(bufferSize: number): Dataset<T> {
    named('prefetch', () => positive(bufferSize, 'bufferSize'));
    return this.through((source) => steps.prefetch(source, bufferSize));
  }

  async #readAll(take: (element: T) => boolean | Promise<boolean>): Promise<void> {
    await outsideTidy();
    const pass = this.open();
    try {
      await readWhile(pass, take as (element: unknown) => boolean);
    } finally {
      await pass.close();
    }
  }

  /** Calls `callback` with each element, waits if it returns a promise, and then disposes of the element. */
  async forEachAsync(callback: (element: T) => unknown): Promise<void> {
    named('forEachAsync', () => callable(callback, 'callback'));
    await this.#readAll(async (element) => {
      const tensors = tensorsOf(element);
      try {
        await callback(element);
      } finally {
        discard(tensors);
      }
      return true;
    });
  }

  /** Every element. Their tensors are the caller's to dispose of. */
  async toArray(): Promise<T[]> {
    if (this.size === Infinity) throw new Refusal('the dataset never ends; limit it with take', 'toArray');
    const elements: T[] = [];
    try {
      await this.#readAll((element) => elements.push(element) > 0);
    } catch (error) {
      elements.forEach(discard);
      throw error;
    }
    return elements;
  }

  /** Starts a pass, to be read with `next`. Its `return` frees what a pass that is left unfinished holds. */
  async iterator(): Promise<AsyncIterableIterator<T>> {
    return this[Symbol.asyncIterator]();
  }

  async *[Symbol.asyncIterator](): AsyncIterableIterator<T> {
    const pass = this.open();
    try {
      for (;;) {
        await outsideTidy();
        const element = await pass.next();
        if (element === END) return;
        yield element as T;
      }
    } finally {
      await pass.close();
    }
  }
}

const endlessOrUnknown = (size: number): Size => (size === Infinity ? Infinity : null);

/** Waiting for this leaves any `tidy` that the caller is in, which would free the tensors that the steps hold. */
const outsideTidy = (): Promise<void> => Promise.resolve();
