import {expected, refuse} from '../core/errors.js';
import {nextTensorId, type Tensor} from '../core/tensor.js';
import {unbatch} from './batching.js';
import {callable, named} from './checks.js';
import {rowCount} from './components.js';
import {Dataset, type Batched} from './dataset.js';
import {claim, deeper, discard, isRecord, mapTensors, share} from './element.js';
import {END, after, repeatWhile, type Eventually, type Pass, type Step} from './pass.js';

/** Gives copies of `elements` whose tensors share the originals' data. */
function lend(elements: ArrayLike<unknown>, name: string): Step {
  let index = 0;
  /** The tensors of a copy that an error has left unfinished. */
  const partial: Tensor[] = [];
  const shareNoted = (tensor: Tensor): Tensor => partial[partial.push(share(tensor)) - 1];
  function copyNext(): unknown {
    const copy = mapTensors(elements[index++], shareNoted);
    while (partial.length) partial.pop();
    return copy;
  }
  return {next: () => (index < elements.length ? named(name, copyNext) : END), release: () => discard(partial)};
}

/**
 * A dataset of the given elements. Their tensors stay the caller's, and must be alive while the dataset is read.
 * @example
 * const pairs = tf.data.array([{xs: [1, 2], ys: 0}, {xs: [3, 4], ys: 1}]);
 * await pairs.batch(2).forEachAsync(({xs}) => xs.print());
 */
export function array<T>(elements: ArrayLike<T>): Dataset<T> {
  const isList = Array.isArray(elements) || (ArrayBuffer.isView(elements) && elements.length >= 0);
  named('data.array', () => isList || expected('elements', 'an array', elements));
  return new Dataset(() => lend(elements, 'data.array'), elements.length);
}

/**
 * A dataset of the rows of a tensor, or of a list or object of tensors that have as many rows. They stay the caller's, and
 * must be alive while the dataset is read.
 * @example
 * await tf.data.tensorSlices(tf.tensor([[1, 2], [3, 4]])).forEachAsync((row) => row.print());
 */
export function tensorSlices<T>(structure: T): Dataset<Batched<T>> {
  const name = 'data.tensorSlices';
  const size = named(name, () => rowCount(structure));
  const whole = new Dataset(() => lend([structure], name), 1);
  return whole.through(
    (source) => unbatch(source, name),
    () => size,
  );
}

type Elements<T> = Iterator<T> | AsyncIterator<T> | Iterable<T> | AsyncIterable<T>;
type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>;

function iteratorOf(elements: unknown): AnyIterator {
  const candidate = Object(elements);
  if (typeof candidate.next === 'function') return candidate;
  const iterate = candidate[Symbol.asyncIterator] ?? candidate[Symbol.iterator];
  return iterate ? iterate.call(elements) : expected('what fn returns', 'an iterator or an iterable', elements);
}

function generate(fn: () => unknown): Step {
  const name = 'data.generator';
  let iterator: AnyIterator | undefined;
  let state: 'idle' | 'waiting' | 'over' = 'idle';
  let firstNewId = 0;

  function unwrap(result: IteratorResult<unknown>): unknown {
    if (Object(result) !== result) named(name, () => expected('what next returns', 'an object', result));
    if (result.done) {
      state = 'over';
      return END;
    }
    return after(result.value, (value) => {
      if (state === 'waiting') state = 'idle';
      return named(name, () => claim(value, (tensor) => tensor.id < firstNewId));
    });
  }
  function read(): Eventually<unknown> {
    if (state === 'over') return END;
    state = 'waiting';
    return after(iterator!.next(), unwrap);
  }
  return {
    next() {
      if (iterator) return read();
      firstNewId = nextTensorId();
      return after(fn(), (elements) => {
        iterator = named(name, () => iteratorOf(elements));
        return read();
      });
    },
    async close() {
      const was = state;
      state = 'over';
      if (was === 'over' || typeof iterator?.return !== 'function') return;
      const returned = Promise.resolve(iterator.return());
      // An async generator's `return` waits for its pending `next`, which may never settle, so then it is not awaited.
      if (was === 'waiting') returned.catch(() => {});
      else await returned;
    },
  };
}

/**
 * A dataset of what an iterator gives. `fn`, which may be async or a generator function, is called for each pass. The dataset
 * takes over the tensors that are made after that call; older ones stay their owner's.
 * @example
 * const naturals = tf.data.generator(function* () { for (let i = 0; ; i++) yield i; });
 * console.log(await naturals.take(3).toArray());
 */
export function generator<T>(fn: () => Elements<T> | Promise<Elements<T>>): Dataset<T> {
  named('data.generator', () => callable(fn, 'fn'));
  return new Dataset(() => generate(fn), null);
}

export type DatasetStructure = Dataset | readonly DatasetStructure[] | {readonly [key: string]: DatasetStructure};

/** A structure of datasets with each replaced by its element. */
export type Zipped<S> = S extends Dataset<infer T> ? T : {-readonly [K in keyof S]: Zipped<S[K]>};

/** Adds the datasets within `structure` to `found`, and gives what lays out one element of each in the same way. */
function layoutOf(structure: unknown, found: Dataset[], depth = 0): (elements: unknown[]) => unknown {
  if (structure instanceof Dataset) {
    const index = found.push(structure) - 1;
    return (elements) => elements[index];
  }
  if (!Array.isArray(structure) && !isRecord(structure))
    expected('datasets', 'a list or object of datasets', structure);
  const children = Object.entries(structure).map(
    ([key, child]) => [key, layoutOf(child, found, deeper(depth))] as const,
  );
  return Array.isArray(structure)
    ? (elements) => children.map(([, layOut]) => layOut(elements))
    : (elements) => Object.fromEntries(children.map(([key, layOut]) => [key, layOut(elements)]));
}

function readTogether(passes: Pass[], layOut: (elements: unknown[]) => unknown): Step {
  const elements: unknown[] = [];
  const add = (element: unknown): boolean => element !== END && elements.push(element) < passes.length;
  const readNext = (): Eventually<boolean> => after(passes[elements.length].next(), add);
  const finish = (): unknown => (elements.length === passes.length ? layOut(elements.splice(0)) : END);
  return {
    next: () => after(repeatWhile(readNext), finish),
    release: () => elements.splice(0).forEach(discard),
    close: () => Promise.all(passes.map((pass) => pass.close())),
  };
}

/**
 * Reads a list or object of datasets side by side, giving lists or objects of their elements until the shortest ends.
 * @example
 * console.log(await tf.data.zip({xs: tf.data.array([1, 2]), ys: tf.data.array(['a', 'b'])}).toArray());
 */
export function zip<const S extends DatasetStructure>(datasets: S): Dataset<Zipped<S>> {
  return named('data.zip', () => {
    const found: Dataset[] = [];
    const layOut = layoutOf(datasets, found);
    if (!found.length) refuse('datasets must hold at least one dataset');
    const size = found.reduce<number | null>(
      (least, {size}) => (least === null || size === null ? null : Math.min(least, size)),
      Infinity,
    );
    const open = (): Pass[] => found.map((dataset) => dataset.open());
    return new Dataset(() => readTogether(open(), layOut), size);
  });
}
