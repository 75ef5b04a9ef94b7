// One pass over a dataset is a chain of steps, each pulling from the one before. A step answers with a promise only when it
// has to wait, so a batch of elements that are at hand costs one promise rather than several for each element.
import {Refusal} from '../core/errors.js';
import {discard} from './element.js';

export const END = Symbol('end');

export type Eventually<T> = T | Promise<T>;

export interface Step {
  /** The next element, which the caller then owns, or `END`. Calls never overlap, and none follows `END` or an error. */
  next(): Eventually<unknown>;
  /** Disposes of the elements that the step holds. It may be called more than once. */
  release?(): void;
  /** Ends whatever the step reads from. */
  close?(): Eventually<unknown>;
}

export type Source = Pick<Step, 'next'>;

/** Unlike `instanceof`, this knows the promises of other realms and libraries, as `await` does. */
export const isPromise = (value: unknown): value is Promise<unknown> =>
  typeof value === 'object' && typeof (value as Promise<unknown> | null)?.then === 'function';

export function after<T, U>(value: Eventually<T>, then: (value: T) => Eventually<U>): Eventually<U> {
  return isPromise(value) ? Promise.resolve(value).then(then) : then(value);
}

/** Calls `body` until it gives false, waiting only when it gives a promise. */
export function repeatWhile(body: () => Eventually<boolean>): Eventually<void> {
  const finish = async (waiting: Promise<boolean>): Promise<void> => {
    for (let more: Eventually<boolean> = waiting; isPromise(more) ? await more : more;) more = body();
  };
  for (let more = body(); more; more = body()) if (isPromise(more)) return finish(more);
}

/** Hands elements to `take` until it gives false or there are no more. */
export function readWhile(source: Source, take: (element: unknown) => Eventually<boolean>): Eventually<void> {
  const offer = (element: unknown): Eventually<boolean> => element !== END && take(element);
  return repeatWhile(() => after(source.next(), offer));
}

/**
 * Runs a step. If it is closed while waiting for an element, that element is disposed of on arrival and the wait rejects.
 */
export class Pass {
  readonly #step: Step;
  #ended = false;
  #closed = false;

  constructor(step: Step) {
    this.#step = step;
  }

  next(): Eventually<unknown> {
    if (this.#closed) this.#abandon();
    if (this.#ended) return END;
    const element = this.#step.next();
    if (!isPromise(element)) return this.#arrived(element);
    return Promise.resolve(element).then(
      (value) => this.#arrived(value),
      (error) => (this.#closed ? this.#abandon() : Promise.reject(error)),
    );
  }

  #arrived(element: unknown): unknown {
    if (this.#closed) this.#abandon(element);
    this.#ended = element === END;
    return element;
  }

  #abandon(element?: unknown): never {
    discard(element);
    this.#step.release?.();
    throw new Refusal('the iteration has ended');
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#step.release?.();
    await this.#step.close?.();
  }
}
