// The steps that select, reorder or transform elements one by one.
import {Refusal, isTfjsTensor} from '../core/errors.js';
import {tensorsIn} from '../core/scope.js';
import {Tensor, nextTensorId} from '../core/tensor.js';
import {tidy} from '../utilities/lifetimes.js';
import {named} from './checks.js';
import {Deque} from './deque.js';
import {claim, discard, tensorsOf} from './element.js';
import {END, after, isPromise, readWhile, repeatWhile, type Eventually, type Pass, type Step} from './pass.js';
import {takeRandom} from './random.js';

export type Callback = (element: unknown) => unknown;

/**
 * Tracks ownership around a callback that may use, return or dispose of the tensors of `element`. `accept` takes over the
 * callback's result, sharing any tensor that belongs to someone else, and `disposeUnused` frees the inputs not in it.
 */
function transformer(name: string, element: unknown) {
  const firstNewId = nextTensorId();
  const inputs = new Set(tensorsOf(element));
  return {
    accept(result: unknown): unknown {
      const output = named(name, () => claim(result, (tensor) => tensor.id < firstNewId && !inputs.has(tensor)));
      if (inputs.size)
        for (const tensor of output instanceof Tensor ? [output] : tensorsIn(output)) inputs.delete(tensor);
      return output;
    },
    disposeUnused: () => inputs.forEach((tensor) => tensor.dispose()),
  };
}

/** Refuses what an async callback returned. Nobody will wait for it, so its own failure must not go unhandled. */
function refusePromise(promise: Promise<unknown>, name: string): never {
  Promise.resolve(promise)
    .then(discard)
    .catch(() => {});
  throw new Refusal('the callback returned a promise; do asynchronous work in mapAsync', name);
}

function eachElement(source: Pass, apply: Callback): Step {
  const applyUnlessEnded = (element: unknown): unknown => (element === END ? END : apply(element));
  return {next: () => after(source.next(), applyUnlessEnded)};
}

export function map(source: Pass, transform: Callback): Step {
  return eachElement(source, (element) => {
    const {accept, disposeUnused} = transformer('map', element);
    try {
      return tidy(() => {
        const result = transform(element);
        return isPromise(result) ? refusePromise(result, 'map') : accept(result);
      });
    } finally {
      disposeUnused();
    }
  });
}

export function mapAsync(source: Pass, transform: Callback): Step {
  return eachElement(source, async (element) => {
    const {accept, disposeUnused} = transformer('mapAsync', element);
    try {
      return accept(await transform(element));
    } finally {
      disposeUnused();
    }
  });
}

/** Gives the elements that `wanted` accepts, and disposes of the others. */
function select(source: Pass, wanted: (element: unknown) => boolean): Step {
  let found: unknown;
  const reject = (element: unknown): boolean => {
    let accepted = false;
    try {
      accepted = wanted(element);
    } finally {
      if (accepted) found = element;
      else discard(element);
    }
    return !accepted;
  };
  return {
    next() {
      found = END;
      return after(readWhile(source, reject), () => found);
    },
  };
}

export function filter(source: Pass, predicate: Callback): Step {
  return select(source, (element) =>
    tidy(() => {
      const verdict = predicate(element);
      if (isPromise(verdict)) refusePromise(verdict, 'filter');
      if (verdict instanceof Tensor || isTfjsTensor(verdict))
        throw new Refusal('predicate returned a tensor; read it with dataSync', 'filter');
      return Boolean(verdict);
    }),
  );
}

export function skip(source: Pass, count: number): Step {
  return count === Infinity ? {next: () => END} : select(source, () => count-- <= 0);
}

export function take(source: Pass, count: number): Step {
  return {next: () => (count-- > 0 ? source.next() : END)};
}

export function shuffle(source: Pass, bufferSize: number, random: () => number): Step {
  const buffer: unknown[] = [];
  const add = (element: unknown): boolean => buffer.push(element) < bufferSize;
  const draw = (): unknown => (buffer.length ? takeRandom(buffer, random) : END);
  return {next: () => after(readWhile(source, add), draw), release: () => buffer.splice(0).forEach(discard)};
}

/** Reads passes end to end, until `open` gives none. It is told whether the last one was empty. */
export function chain(open: (lastWasEmpty: boolean) => Pass | undefined): Step {
  let [current, element] = [open(false), END as unknown];
  let [empty, closed] = [true, false];
  const moveOnIfEnded = (next: unknown): Eventually<boolean> => {
    element = next;
    if (next !== END) return (empty = false);
    return current!.close().then(() => {
      current = closed ? undefined : open(empty);
      return (empty = true);
    });
  };
  const read = (): Eventually<boolean> => current !== undefined && after(current.next(), moveOnIfEnded);
  return {
    next: () => after(repeatWhile(read), () => element),
    close() {
      closed = true;
      return current?.close();
    },
  };
}

/** Reads ahead while the consumer is busy. An error waits its turn behind the elements that came before it. */
export function prefetch(source: Pass, bufferSize: number): Step {
  const buffer = new Deque<unknown>();
  let reading: Promise<void> | undefined;
  let failure: {error: unknown} | undefined;
  let ended = false;

  async function read(): Promise<void> {
    try {
      const element = await source.next();
      if (element === END) ended = true;
      else buffer.push(element);
    } catch (error) {
      [ended, failure] = [true, {error}];
    }
  }
  function readAhead(): void {
    if (reading || ended || buffer.length >= bufferSize) return;
    reading = read().then(() => {
      reading = undefined;
      readAhead();
    });
  }
  const release = (): void => buffer.drain().forEach(discard);
  return {
    async next() {
      readAhead();
      while (!buffer.length && reading) await reading;
      if (!buffer.length) return failure ? Promise.reject(failure.error) : END;
      const element = buffer.shift();
      readAhead();
      return element;
    },
    release,
    async close() {
      ended = true;
      await source.close();
      // A pending read gets until the next timer to finish. It may never finish, and waiting for it would then hang a
      // `break`.
      if (reading) await Promise.race([reading.then(release), new Promise((resolve) => setTimeout(resolve))]);
      release();
    },
  };
}
