// A compiled function: its signatures, and the choice between recording, replaying and running as it is.
import {Refusal, describe} from '../core/errors.js';
import {recording} from '../core/recording.js';
import {closeScope, openScope} from '../core/scope.js';
import type {Tensor} from '../core/tensor.js';
import * as wasm from '../generated/wasm.js';
import {runtime} from '../runtime/loader.js';
import {makePlan, type Plan} from './plan.js';
import {Recorder} from './record.js';
import {Signature, mapLeaves, type Described, type TensorTests} from './structure.js';

/** The function that `compile` gives. */
export interface Compiled<Args extends unknown[], Result> {
  (...args: Args): Result;
  /** The steps for the latest arguments, what was fused and the peak of memory, or why the function runs uncompiled. */
  explain(): string;
  /** Frees the plans and the tensors that they captured. */
  dispose(): void;
  [Symbol.dispose](): void;
}

/** @internal State outside the arguments that a function reads and writes, as it was found in one recording. */
export interface Effects {
  /** Its new values, which are outputs of the plan after the function's own results. */
  outputs: readonly Tensor[];
  /** Why this run may differ from the next, which then is recorded too. */
  unsettled: string | undefined;
  /** Whether the state that it writes, or that is at one of these indices, has been disposed of since, or its settings changed. */
  isOutdated(indices: readonly number[]): boolean;
  /** The present value of the state with this index: the same tensor, until that changes. */
  read(index: number): Tensor;
  write(values: readonly Tensor[]): void;
}

/** @internal How an entry's tensors, of type `T`, relate to ours. */
export interface Entry<T extends Described> extends TensorTests<T> {
  /** Why no plan can run at the moment. */
  hindrance(): string | undefined;
  tidy<R>(body: () => R): R;
  /** The tensor that holds the data, and one that the present scope owns for it. */
  unwrap(tensor: T): Tensor;
  wrap(tensor: Tensor): T;
  /** Runs `body` while watching for effects. Each piece of state that it may read is first passed to `addInput`. */
  watch(body: () => void, addInput: (tensor: Tensor) => void): Effects;
  /** A new tensor with the data of `tensor`, so that a recording can tell its uses from those of any other. */
  alias(tensor: T): T;
}

/** The signatures that one function keeps. */
const MOST_SIGNATURES = 8;
/** A first call often sets things up, such as an optimizer's state. A function that is still unsettled after these never settles. */
const MOST_RECORDINGS = 3;
/** Recording is slower than running uncompiled, so more recordings than this with no replay between them get a warning. */
const MOST_MISSES = 100;

/** Where a result's structure holds a tensor. */
const HOLE = Symbol();

interface Replay {
  plan: Plan;
  /** By the id of an input node, its index among the arguments' tensors and then the pieces of state. */
  sources: ReadonlyMap<number, number>;
  /** The indices of the state that the plan reads. */
  state: readonly number[];
  effects: Effects;
  template: unknown;
}

/** What is known about one signature. */
interface Version {
  tokens: readonly unknown[];
  recordings: number;
  replay?: Replay;
  /** Why it runs uncompiled, for good if `isFinal`. */
  reason?: string;
  isFinal?: boolean;
}

function replay<T extends Described>(
  entry: Entry<T>,
  {plan, sources, effects, template}: Replay,
  tensors: T[],
): unknown {
  const outer = openScope();
  let result: unknown;
  try {
    const outputs = plan.run((id) => {
      const source = sources.get(id)!;
      return source < tensors.length ? entry.unwrap(tensors[source]) : effects.read(source - tensors.length);
    });
    let next = 0;
    result = mapLeaves(template, (leaf) => (leaf === HOLE ? entry.wrap(outputs[next++]) : leaf));
    if (next < outputs.length) effects.write(outputs.slice(next));
    return result;
  } finally {
    closeScope(outer, result);
  }
}

/** Runs `fn`, and leaves in `version` a plan or the reason that there is none. */
function record<T extends Described>(
  entry: Entry<T>,
  fn: (...args: unknown[]) => unknown,
  args: unknown[],
  version: Version,
): unknown {
  runtime();
  const recorder = new Recorder();
  const sources = new Map<number, number>();
  const addInput = (tensor: Tensor, isState = true) =>
    void sources.set(recorder.addInput(tensor, isState).id, sources.size);
  let effects!: Effects;
  let argumentCount = 0;

  function run(): unknown {
    const originals = new Map<unknown, unknown>();
    const aliases = mapLeaves(args, (leaf) => {
      const alias = entry.isInput(leaf) ? entry.alias(leaf) : leaf;
      if (entry.isInput(alias)) addInput(entry.unwrap(alias), false);
      originals.set(alias, leaf);
      return alias;
    });
    argumentCount = sources.size;
    let result: unknown;
    effects = entry.watch(() => (result = fn(...(aliases as unknown[]))), addInput);
    if (result instanceof Promise) {
      // It is about to fail, as its arguments are freed. This error says why.
      result.catch(() => {});
      throw new Refusal('fn must not return a promise; compile the parts between its awaits', 'compile');
    }
    // `fn` was given copies and aliases, so what it did to them has not reached the caller.
    mapLeaves(aliases, (leaf) => {
      if (entry.isTensor(leaf) && !originals.has(leaf))
        throw new Refusal('fn puts a tensor into one of its arguments; return it instead', 'compile');
    });
    for (const [alias, original] of originals) {
      if (!entry.isTensor(alias) || !alias.isDisposed) continue;
      recorder.giveUp('it disposes of an argument');
      (original as T).dispose();
    }
    // As after a replay, each result is a tensor of its own, even one that `fn` captured.
    return mapLeaves(result, (leaf) => (entry.isTensor(leaf) ? entry.alias(leaf) : leaf));
  }

  function conclude(result: unknown): void {
    const tensors: Tensor[] = [];
    const template = mapLeaves(result, (leaf) => {
      if (entry.isTensor(leaf)) return tensors.push(entry.unwrap(leaf)) && HOLE;
      if (Object(leaf) === leaf)
        recorder.giveUp(`it returns ${describe(leaf)}, which is not a tensor, an array or a plain object`);
      return leaf;
    });
    tensors.push(...effects.outputs);
    const outputs = tensors.map((tensor) => recorder.nodeOf(tensor));
    const kept = recorder.hasSurvivor(new Set(tensors)) ? 'it keeps a tensor' : undefined;
    version.reason = recorder.obstacle ?? effects.unsettled ?? kept;
    version.isFinal = !!recorder.obstacle || (!!version.reason && ++version.recordings >= MOST_RECORDINGS);
    if (version.reason) return;
    const isSteady = effects.outputs.length === 0;
    const plan = recorder.unobserved(() => makePlan(recorder.graph, outputs, recorder.freshStates, isSteady));
    const state = plan.inputs.map((id) => sources.get(id)! - argumentCount).filter((index) => index >= 0);
    version.replay = {plan, sources, state, effects, template};
  }

  try {
    return recorder.run(() => {
      const result = entry.tidy(run);
      try {
        conclude(result);
      } catch (error) {
        // The result stands, although there was no memory to plan for the next call.
        if (!(error instanceof Refusal)) throw error;
        version.reason = error.reason;
      }
      return result;
    });
  } finally {
    for (const handle of recorder.graph.handles) wasm.release(handle);
  }
}

function dropAll(versions: Version[]): void {
  for (const version of versions.splice(0)) version.replay?.plan.dispose();
}

let collector: FinalizationRegistry<Version[]> | undefined;

/** @internal */
export function compileFor<T extends Described, Args extends unknown[], Result>(
  entry: Entry<T>,
  fn: (...args: Args) => Result,
): Compiled<Args, Result> {
  if (typeof fn !== 'function') throw new Refusal(`fn must be a function, got ${describe(fn)}`, 'compile');
  /** The most recently used comes first. */
  const versions: Version[] = [];
  let [isDisposed, hasWarned] = [false, false];
  let hindrance: string | undefined;
  let misses = 0;

  function versionFor(signature: Signature<T>): Version {
    let at = 0;
    while (at < versions.length && !signature.matches(versions[at].tokens)) at++;
    if (at > 0 || versions.length === 0)
      versions.unshift(versions.splice(at, 1)[0] ?? {tokens: signature.tokens, recordings: 0});
    if (versions.length > MOST_SIGNATURES) versions.pop()!.replay?.plan.dispose();
    return versions[0];
  }

  function warn(message: string): void {
    if (!hasWarned) console.warn(`tilewise: a compiled function ${message}`);
    hasWarned = true;
  }

  function compiled(...args: Args): Result {
    if (isDisposed) throw new Refusal('the compiled function is disposed', 'compile');
    // Within another recording, its steps become part of that one.
    if (recording.listener || (hindrance = entry.hindrance())) return entry.tidy(() => fn(...args));
    const signature = new Signature(args, entry);
    const version = versionFor(signature);
    if (version.replay) {
      const {effects, state} = version.replay;
      if (!effects.isOutdated(state)) {
        misses = 0;
        return replay(entry, version.replay, signature.tensors) as Result;
      }
      version.replay.plan.dispose();
      version.replay = undefined;
    }
    if (signature.opaque)
      Object.assign(version, {reason: `the contents of its ${signature.opaque} argument can change`, isFinal: true});
    const result = version.isFinal ? entry.tidy(() => fn(...args)) : record(entry, fn as never, args, version);
    // `fn` may have disposed of this very function.
    if (isDisposed) dropAll([version]);
    if (version.isFinal) warn(`runs uncompiled, because ${version.reason}`);
    else if (++misses > MOST_MISSES)
      warn('is recorded on every call, because its arguments or its learning rate keep changing');
    return result as Result;
  }

  function explain(): string {
    const [latest] = versions;
    if (hindrance || latest?.isFinal) return `Runs uncompiled, because ${hindrance ?? latest.reason}`;
    if (latest?.reason) return `The next call is recorded again, because ${latest.reason}`;
    return latest?.replay?.plan.description ?? (isDisposed ? 'Disposed' : 'No call has been recorded');
  }

  function dispose(): void {
    isDisposed = true;
    dropAll(versions);
  }

  (collector ??= new FinalizationRegistry(dropAll)).register(compiled, versions);
  return Object.assign(compiled, {
    explain,
    dispose,
    [Symbol.dispose ?? Symbol.for('Symbol.dispose')]: dispose,
  }) as Compiled<Args, Result>;
}
