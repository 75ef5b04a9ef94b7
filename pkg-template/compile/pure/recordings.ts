// The recordings of a pure function, by signature.
import type {Host, HostTensor} from '../host.js';
import type {Timing} from '../plan/plan.js';
import type {Part, Tracer} from '../tracing/tracer.js';
import {Observer} from './observer.js';
import {Recording} from './recording.js';
import {Signature} from './signature.js';

/** Past either, those that have gone unused longest are forgotten. A model of text has a signature for each length. */
const MOST_SIGNATURES = 512;
const MOST_HELD_BYTES = 64 << 20;

export class Recordings<T extends HostTensor> {
  /** The most recently used comes first. */
  readonly #known: {tokens: readonly unknown[]; recording: Recording<T>}[] = [];

  constructor(readonly host: Host<T>) {}

  /** There is none for arguments that can change unseen. */
  signatureOf(self: unknown, args: readonly unknown[]): Signature<T> | undefined {
    const signature = new Signature(this.host, self, args);
    return signature.isComplete ? signature : undefined;
  }

  replay(
    signature: Signature<T>,
    timings: Timing[] | undefined,
  ): {result: unknown; parts: readonly Part[]} | undefined {
    const recording = this.#find(signature);
    const replayed = recording?.isConfirmed ? recording.replay(signature.values, timings) : undefined;
    return replayed && {result: replayed.result, parts: recording!.parts};
  }

  observerFor(signature: Signature<T>, tracer: Tracer): Observer<T> {
    return new Observer(this.host, signature, tracer);
  }

  /** The call that `observer` watched has succeeded, with these traces. */
  learn(observer: Observer<T>, parts: readonly Part[]): void {
    const {signature, observation} = observer;
    const known = parts.length === 1 ? parts[0].known : undefined;
    const old = this.#find(signature);
    if (known && observation && old?.confirm(known, observation)) return;
    if (old) this.#known.shift()!.recording.dispose();
    if (!known || !observation) return;
    observer.observation = undefined;
    this.#known.unshift({tokens: signature.tokens, recording: new Recording(this.host, known, observation)});
    while (this.#isOverfull()) this.#known.pop()!.recording.dispose();
  }

  clear(): void {
    for (const {recording} of this.#known.splice(0)) recording.dispose();
  }

  #isOverfull(): boolean {
    const heldBytes = this.#known.reduce((sum, {recording}) => sum + recording.uploadedBytes, 0);
    return this.#known.length > MOST_SIGNATURES || heldBytes > MOST_HELD_BYTES;
  }

  /** Also moves it to the front. */
  #find(signature: Signature<T>): Recording<T> | undefined {
    const known = this.#known;
    let at = 0;
    while (at < known.length && !signature.matches(known[at].tokens)) at++;
    if (at === known.length) return;
    if (at > 0) known.unshift(...known.splice(at, 1));
    return known[0].recording;
  }
}
