// A compiled function, for either entry.
import {setTracer} from '../core/calls.js';
import {Refusal, describe} from '../core/errors.js';
import {tracing} from '../core/tracing.js';
import {runtime} from '../runtime/loader.js';
import type {NotAsync} from '../utilities/lifetimes.js';
import type {Host, HostTensor} from './host.js';
import {Pacing} from './pacing.js';
import type {Timing} from './plan/plan.js';
import {Recordings} from './pure/recordings.js';
import type {Observer} from './pure/observer.js';
import {leavesOf, mapLeaves} from './structure.js';
import {Tracer, type Part} from './tracing/tracer.js';
import {TraceTree} from './tracing/tree.js';

export type {Timing};

export interface CompileOptions {
  /**
   * A promise that the function depends only on its arguments and on variables. Once two of its traces for the same shapes and
   * other arguments agree, its JavaScript is skipped.
   */
  pure?: boolean;
}

/** The function that `compile` gives. */
export interface Compiled<Args extends unknown[], Result> {
  (...args: Args): Result;
  /** The steps of the latest call: what was fused, and the peak of memory. */
  explain(): string;
  /** Makes one call, by a plan, and times each of its steps. */
  profile(...args: Args): {result: Result; steps: Timing[]};
  /** Frees the plans. */
  dispose(): void;
  [Symbol.dispose](): void;
}

/** `compile` for tensors of type `T`. The first form makes that the type of a parameter that has none; the second suits generic code. */
export interface Compile<T> {
  <F extends (...args: never[]) => unknown = (...args: T[]) => unknown>(
    fn: F & NotAsync<ReturnType<F>>,
    options?: CompileOptions,
  ): Compiled<Parameters<F>, ReturnType<F>>;
  <Args extends unknown[], Result>(
    fn: ((...args: Args) => Result) & NotAsync<Result>,
    options?: CompileOptions,
  ): Compiled<Args, Result>;
}

type Body = (...args: unknown[]) => unknown;

/** What a compiled function keeps between calls. It does not refer to the function, so that the collector can dispose of it. */
class Memory<T extends HostTensor> {
  readonly tree = new TraceTree();
  readonly pacing = new Pacing();
  readonly recordings: Recordings<T> | undefined;
  /** The traces of the latest call, or why it had none. */
  latest: readonly Part[] | string = 'The function has not been called';
  isDisposed = false;
  isTracing = false;

  constructor(host: Host<T>, isPure: boolean) {
    this.recordings = isPure ? new Recordings(host) : undefined;
  }

  dispose(): void {
    this.isDisposed = true;
    this.latest = 'Disposed';
    // A function that disposes of itself still needs its traces until it returns.
    if (this.isTracing) return;
    this.recordings?.clear();
    this.tree.clear();
  }
}

/** Calls `fn` in a scope, and makes each of its results a tensor that only the caller has. */
function callPlainly<T extends HostTensor>(host: Host<T>, fn: Body, self: unknown, args: unknown[]): unknown {
  const firstId = host.nextId();
  return host.tidy(() => {
    const result = fn.apply(self, args);
    if (result instanceof Promise) {
      // It is about to fail, as its tensors are freed. This error says why.
      result.catch(() => {});
      throw new Refusal('fn must not return a promise; compile the parts between its awaits', 'compile');
    }
    const isNew = (tensor: T) => tensor.id >= firstId && (!tensor.kept || host.isVariable(tensor));
    if (host.isTensor(result)) return isNew(result) || result.isDisposed ? result : host.clone(result);
    const returned = new Set<T>();
    return mapLeaves(result, (leaf) => {
      if (!host.isTensor(leaf) || leaf.isDisposed) return leaf;
      const isOwn = isNew(leaf) && !returned.has(leaf);
      returned.add(leaf);
      return isOwn ? leaf : host.clone(leaf);
    });
  });
}

function callTraced<T extends HostTensor>(
  host: Host<T>,
  call: () => unknown,
  tracer: Tracer,
  observer: Observer<T> | undefined,
): unknown {
  const firstId = host.nextId();
  let result: unknown;
  setTracer(tracer);
  try {
    try {
      result = call();
      observer?.observe(tracer, result);
    } finally {
      // The ops before an error have their effects too. If one of them fails, its error came first.
      tracer.finish();
    }
    return result;
  } catch (error) {
    host.disposeMadeSince(result, firstId);
    throw error;
  } finally {
    setTracer(undefined);
    if (tracer.hasFailed) host.disposeEmptyVariables();
  }
}

/** A rough measure of the work that an argument brings. A number may be a length. */
function sizeOf<T extends HostTensor>(host: Host<T>, argument: unknown): number {
  if (host.isTensor(argument)) return argument.size;
  if (Array.isArray(argument) || ArrayBuffer.isView(argument)) return (argument as unknown[]).length;
  return typeof argument === 'number' ? Math.abs(argument) : 0;
}

function callCompiled<T extends HostTensor>(
  host: Host<T>,
  memory: Memory<T>,
  fn: Body,
  self: unknown,
  args: unknown[],
  timings?: Timing[],
): unknown {
  if (memory.isDisposed) throw new Refusal('the compiled function is disposed', 'compile');
  const call = () => callPlainly(host, fn, self, args);
  // Within another compiled function, its ops join that one's trace.
  if (tracing.tracer) return call();
  const hindrance = host.prepare(args);
  if (hindrance) {
    memory.latest = `Runs uncompiled, because ${hindrance}`;
    return call();
  }
  const signature = host.isWatched() ? undefined : memory.recordings?.signatureOf(self, args);
  const replayed = signature && memory.recordings!.replay(signature, timings);
  if (replayed) {
    memory.latest = replayed.parts;
    return replayed.result;
  }
  const sizes = args.map((argument) => sizeOf(host, argument));
  if (!timings && memory.pacing.skips(sizes)) return call();

  runtime();
  const findArguments = () => leavesOf(args).map((leaf) => (host.isTensor(leaf) ? host.valueOf(leaf) : undefined));
  const tracer = new Tracer(memory.tree, findArguments, timings);
  const observer = signature && memory.recordings!.observerFor(signature, tracer);
  memory.isTracing = true;
  try {
    const result = callTraced(host, call, tracer, observer);
    if (observer) memory.recordings!.learn(observer, tracer.parts);
    memory.pacing.noteTraced(sizes, tracer.parts);
    memory.latest = tracer.parts;
    return result;
  } finally {
    observer?.release();
    memory.isTracing = false;
    if (memory.isDisposed) memory.dispose();
  }
}

function explain(latest: readonly Part[] | string): string {
  if (typeof latest === 'string') return latest;
  const plans = latest.map(({known, outputs}) => known.explain(outputs));
  return plans.join('\nThen, once values have been read: ') || '0 steps, with a peak of 0 bytes';
}

let collector: FinalizationRegistry<{dispose(): void}> | undefined;

/** @internal */
export function compileFor<T extends HostTensor, Args extends unknown[], Result>(
  host: Host<T>,
  fn: (...args: Args) => Result,
  options: CompileOptions | undefined,
): Compiled<Args, Result> {
  if (typeof fn !== 'function') throw new Refusal(`fn must be a function, got ${describe(fn)}`, 'compile');
  const {pure = false} = options ?? {};
  if (typeof (options ?? {}) !== 'object')
    throw new Refusal(`options must be an object, got ${describe(options)}`, 'compile');
  if (typeof pure !== 'boolean') throw new Refusal(`pure must be true or false, got ${describe(pure)}`, 'compile');
  const memory = new Memory(host, pure);

  function compiled(this: unknown, ...args: unknown[]): unknown {
    return callCompiled(host, memory, fn as Body, this, args);
  }

  function profile(this: unknown, ...args: unknown[]) {
    const steps: Timing[] = [];
    const self = this === compiled ? undefined : this;
    return {result: callCompiled(host, memory, fn as Body, self, args, steps), steps};
  }

  const dispose = () => memory.dispose();
  (collector ??= new FinalizationRegistry((forgotten) => forgotten.dispose())).register(compiled, memory);
  return Object.assign(compiled, {
    explain: () => explain(memory.latest),
    profile,
    dispose,
    [Symbol.dispose ?? Symbol.for('Symbol.dispose')]: dispose,
  }) as unknown as Compiled<Args, Result>;
}
