// A call does its work synchronously, perhaps inside the user's `tidy`, and there it may also complete calls that others
// are waiting on. That `tidy` must not free their results, so every tensor is exempt from it until its promise has
// resolved.
import {count} from '../core/arguments.js';
import {refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {flag, optionsOf} from '../data/checks.js';
import {Rows, rowCount} from '../data/components.js';
import {discard, held, share} from '../data/element.js';
import {QueueError, withCodes} from '../data/queue-error.js';
import {Line, signalOf, type Attempt} from './line.js';
import {checkedElement, stackElements, type Signature} from './signature.js';
import type {Store} from './stores.js';

/** A tensor, or plain values, for each component. A lone tensor stands for a list of one. */
export type QueueElement = Tensor | readonly TensorInput[];

export interface WaitOptions {
  /** Ends the wait with an `AbortError` whose code is Cancelled and whose cause is the signal's reason. */
  signal?: AbortSignal;
}

/** Limited because each tensor, even an empty one, takes about a hundred bytes or more of the JavaScript heap. */
const MAX_ELEMENTS = 2 ** 22;

/** Runs `make` as an op, so that an error frees what it had made, and exempts the result from `tidy`. */
const makeHeld = op('queue', (make: () => Tensor[]): Tensor[] => held(make()));

/** What an enqueue has yet to put in. */
type Supply = Pick<Rows<Tensor[]>, 'left' | 'taken' | 'take' | 'dispose'>;

function supplyOfOne(element: Tensor[]): Supply {
  return {
    left: 1,
    taken: 0,
    take() {
      Object.assign(this, {left: 0, taken: 1});
      return element;
    },
    dispose: () => discard(element),
  };
}

/**
 * Passes elements, each a list of tensors, from producers to consumers. Enqueued tensors stay the caller's, who may dispose
 * of them as soon as the call returns. Dequeued ones are the receiver's to dispose of.
 */
export class Queue {
  readonly #kind: string;
  readonly #capacity: number;
  readonly #signature: Signature;
  readonly #store: Store;
  readonly #producers = new Line(() => this.#serve());
  readonly #consumers = new Line(() => this.#serve());
  #closed = false;

  /** @internal */
  constructor(kind: string, configure: () => [capacity: number, Signature, Store]) {
    this.#kind = kind;
    [this.#capacity, this.#signature, this.#store] = withCodes(kind, configure);
  }

  /** The number of elements in the queue, without those that a waiting `dequeueMany` has already taken. */
  size(): number {
    return this.#store.length;
  }

  /** Adds one element, once there is room for it. */
  enqueue(element: QueueElement, options: WaitOptions = {}): Promise<void> {
    return this.#put('enqueue', options, () =>
      supplyOfOne(makeHeld(() => checkedElement(this.#signature, element, false))),
    );
  }

  /** Adds the rows of `batch`, each once there is room for it, so that there may be more than the capacity. */
  enqueueMany(batch: QueueElement, options: WaitOptions = {}): Promise<void> {
    const checkedBatch = (): Tensor[] => {
      const tensors = checkedElement(this.#signature, batch, true);
      const rows = rowCount(tensors);
      if (Math.min(this.size() + rows, this.#capacity) > MAX_ELEMENTS) {
        refuse(`${rows} more rows would pass the limit of ${MAX_ELEMENTS} elements; give the queue a lower capacity`);
      }
      return tensors;
    };
    return this.#put('enqueueMany', options, () => new Rows(makeHeld(checkedBatch)));
  }

  /** Removes the next element, once there is one. */
  dequeue(options: WaitOptions = {}): Promise<Tensor[]> {
    return this.#get('dequeue', 1, options);
  }

  /** Removes `n` elements as one batch. If the queue closes with fewer, they stay and the call fails with OutOfRange. */
  dequeueMany(n: number, options: WaitOptions = {}): Promise<Tensor[]> {
    return this.#get('dequeueMany', n, options);
  }

  /** Like `dequeueMany`, but a closed queue gives what it has left, unless that is nothing. */
  dequeueUpTo(n: number, options: WaitOptions = {}): Promise<Tensor[]> {
    return this.#get('dequeueUpTo', n, options);
  }

  /** Makes later enqueues fail. Those that wait still finish, unless they are cancelled, and the contents stay readable. */
  close(options: {cancelPendingEnqueues?: boolean} = {}): void {
    const call = `${this.#kind}.close`;
    withCodes(call, () => {
      const {cancelPendingEnqueues = false} = optionsOf(options, 'cancelPendingEnqueues');
      if (flag(cancelPendingEnqueues, 'cancelPendingEnqueues')) this.#producers.cancelAll('the queue was closed');
      else if (this.#closed) throw new QueueError('Cancelled', 'the queue is already closed', call);
    });
    this.#closed = true;
    this.#serve();
  }

  /** Closes the queue, cancels every call that waits and frees the contents. */
  dispose(): void {
    this.#closed = true;
    for (const line of [this.#producers, this.#consumers]) line.cancelAll('the queue was disposed of');
    while (this.size()) discard(this.#store.take());
  }

  /** No element will come any more. */
  get #sealed(): boolean {
    return this.#closed && this.#producers.isEmpty;
  }

  #serve(): void {
    let size;
    do {
      this.#producers.serve();
      size = this.size();
      this.#consumers.serve();
    } while (this.size() < size && !this.#producers.isEmpty);
  }

  async #put(method: string, options: WaitOptions, prepare: () => Supply): Promise<void> {
    const call = `${this.#kind}.${method}`;
    const [signal, supply] = withCodes(call, () => [signalOf(options, call), prepare()] as const);
    if (this.#closed || !supply.left) {
      supply.dispose();
      if (supply.left) throw new QueueError('Cancelled', 'the queue is closed', call);
      return;
    }
    const attempt: Attempt<true> = {
      advance: () => {
        while (supply.left && this.size() < this.#capacity) this.#store.add(makeHeld(() => supply.take()));
        return supply.left ? undefined : true;
      },
      abandon(error) {
        supply.dispose();
        if (error instanceof QueueError) error.enqueued = supply.taken;
      },
    };
    const done = this.#producers.join(call, attempt, signal);
    this.#serve();
    await done;
  }

  async #get(method: 'dequeue' | 'dequeueMany' | 'dequeueUpTo', n: number, options: WaitOptions): Promise<Tensor[]> {
    const call = `${this.#kind}.${method}`;
    const signal = withCodes(call, () => {
      if (count(n, 'n') > MAX_ELEMENTS) refuse(`n is past the limit of ${MAX_ELEMENTS} elements, got ${n}`);
      if (method !== 'dequeue' && !this.#signature.every(({shape}) => shape))
        refuse('the queue needs shapes to make batches');
      return signalOf(options, call);
    });
    const taken: Tensor[][] = [];
    const deliver = (): Tensor[] => {
      const result = makeHeld(() =>
        method === 'dequeue' ? taken[0].map(share) : stackElements(this.#signature, taken),
      );
      discard(taken);
      return result;
    };
    const attempt: Attempt<Tensor[]> = {
      advance: () => {
        const fewest = method === 'dequeueUpTo' ? 1 : n;
        const available = taken.length + this.size();
        if (this.#sealed && available < fewest) {
          throw new QueueError('OutOfRange', `the queue is closed with ${available} of ${n} elements left`, call);
        }
        while (taken.length < n && (this.#sealed ? this.size() : this.#store.offers(n - taken.length))) {
          taken.push(this.#store.take());
        }
        return taken.length === n || this.#sealed ? deliver() : undefined;
      },
      abandon: () => taken.reverse().forEach((element) => this.#store.restore(element)),
    };
    const done = n === 0 ? withCodes(call, deliver) : this.#consumers.join(call, attempt, signal);
    this.#serve();
    const tensors = await done;
    for (const tensor of tensors) tensor.kept = false;
    return tensors;
  }
}
