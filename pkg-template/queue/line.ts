// Calls that wait, served in the order in which they came.
import {expected} from '../core/errors.js';
import {optionsOf} from '../data/checks.js';
import {QueueError, coded} from '../data/queue-error.js';

export interface Attempt<T> {
  /** Does what can be done now, and gives the result once the call is complete. Throwing fails the call. */
  advance(): T | undefined;
  /** Undoes or frees the unfinished work of a call that fails with `error`. */
  abandon(error: unknown): void;
}

interface Waiter {
  before?: Waiter;
  behind?: Waiter;
  /** Whether the call ended. */
  serve(): boolean;
  cancel(reason: string): void;
}

export function signalOf(options: {signal?: AbortSignal}, call: string): AbortSignal | undefined {
  const {signal} = optionsOf(options, 'signal');
  if (signal == null) return undefined;
  if (typeof signal.addEventListener !== 'function') expected('signal', 'an AbortSignal', signal);
  if (signal.aborted) throw abortError(signal, call);
  return signal;
}

function abortError(signal: AbortSignal, call: string): QueueError {
  const error = new QueueError('Cancelled', 'the signal aborted the call', call);
  return Object.assign(error, {name: 'AbortError', cause: signal.reason});
}

/** A linked list, so that an aborted call leaves from anywhere in constant time. */
export class Line {
  #first?: Waiter;
  #last?: Waiter;
  readonly #afterAbort: () => void;

  constructor(afterAbort: () => void) {
    this.#afterAbort = afterAbort;
  }

  get isEmpty(): boolean {
    return !this.#first;
  }

  join<T>(call: string, attempt: Attempt<T>, signal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        signal?.removeEventListener('abort', abort);
        this.#unlink(waiter);
      };
      const fail = (error: unknown): void => {
        leave();
        attempt.abandon(error);
        reject(error);
      };
      const abort = (): void => {
        fail(abortError(signal!, call));
        this.#afterAbort();
      };
      const waiter: Waiter = {
        before: this.#last,
        serve() {
          try {
            // One signal may abort several calls, and this one's listener may not have run yet.
            if (signal?.aborted) throw abortError(signal, call);
            const result = attempt.advance();
            if (result === undefined) return false;
            leave();
            resolve(result);
          } catch (error) {
            fail(coded(error, call));
          }
          return true;
        },
        cancel: (reason) => fail(new QueueError('Cancelled', reason, call)),
      };
      if (this.#last) this.#last.behind = waiter;
      else this.#first = waiter;
      this.#last = waiter;
      signal?.addEventListener('abort', abort);
    });
  }

  #unlink({before, behind}: Waiter): void {
    if (before) before.behind = behind;
    else this.#first = behind;
    if (behind) behind.before = before;
    else this.#last = before;
  }

  /** Serves calls from the front until one has to wait. */
  serve(): void {
    while (this.#first?.serve());
  }

  cancelAll(reason: string): void {
    while (this.#first) this.#first.cancel(reason);
  }
}
