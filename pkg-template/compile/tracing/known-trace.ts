// A trace that has been met, what its calls have shown to vary, and its plans.
import {Refusal} from '../../core/errors.js';
import {Payoff} from '../plan/payoff.js';
import {Plan, type Occasion} from '../plan/plan.js';
import {differences, sameInts, type Changes, type Entry, type Frame, type Trace} from './trace.js';

/** Plans differ in their outputs, which seldom change once a function has run twice. */
const MOST_PLANS = 3;
/** Weights are often loaded after a first call. A large input that changes more often than this is not folded again. */
const MOST_RELOADS = 1;

export class KnownTrace {
  readonly payoff: Payoff;
  /** Where the trace ends at a read: the values that the rest of the function has been seen to use. */
  readonly usedLater = new Set<number>();
  runs = 0;
  isDisposed = false;
  /** The entries whose loose arguments have differed between calls. Plans take those anew each time. */
  readonly #varying = new Set<Entry>();
  /** By value: how often an input that a plan relied on has changed. */
  readonly #reloads = new Map<number, number>();
  #changes: Changes | undefined;
  #plans: Plan[] = [];

  constructor(
    readonly trace: Trace,
    /** All the traces that its function has. */
    readonly fellows: {readonly size: number},
  ) {
    this.payoff = new Payoff(trace);
  }

  /**
   * New handles for `outputs`, unless there is no plan worth having or it fails; the caller then runs the trace op by op.
   * A run that is timed gets a plan in any case.
   */
  runPlan(frame: Frame, outputs: readonly number[], occasion: Occasion): number[] | undefined {
    if (this.runs++ > 0 && (frame.changes || this.#changes)) this.#vary(differences(frame.changes, this.#changes));
    this.#changes = frame.changes;
    let plan: Plan | undefined;
    try {
      plan = this.#planFor(frame, outputs, !!occasion.timings);
      return plan?.run(frame, occasion);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (plan?.isEvicted) this.#retire(plan, plan.foldedInputs);
    }
  }

  #vary(entries: readonly Entry[]): void {
    const {size} = this.#varying;
    for (const entry of entries) this.#varying.add(entry);
    if (this.#varying.size > size) this.#dropPlans();
  }

  /** The steps of its plan for `outputs`, or of the one that it would get. */
  explain(outputs: readonly number[]): string {
    const known = this.#plans.find((plan) => sameInts(plan.outputs, outputs));
    if (known) return known.explain();
    const frame = {inputs: [], handles: [], changes: this.#changes, isSteady: () => false};
    const plan = new Plan(this.trace, outputs, frame, this.#varying);
    plan.dispose();
    return `${plan.explain()}\nThis plan is not in use yet, so the ops ran one by one.`;
  }

  dispose(): void {
    this.isDisposed = true;
    this.#dropPlans();
  }

  #planFor(frame: Frame, outputs: readonly number[], isForced: boolean): Plan | undefined {
    const known = this.#plans.find((plan) => sameInts(plan.outputs, outputs));
    const changed = known?.changedInputs(frame);
    if (known && !changed) return known;
    if (known) this.#retire(known, changed!);
    if (this.isDisposed || !(isForced || this.payoff.isWorthPlanning(outputs, this.runs, this.fellows.size))) return;
    const {inputs, handles, changes} = frame;
    const isSteady = (value: number) => this.#isStillSteady(value, inputs[value]!.size) && frame.isSteady(value);
    const plan = new Plan(this.trace, outputs, {inputs, handles, changes, isSteady}, this.#varying);
    this.#plans.unshift(plan);
    if (this.#plans.length > MOST_PLANS) this.#plans.pop()!.dispose();
    return plan;
  }

  #isStillSteady(value: number, size: number): boolean {
    return (this.#reloads.get(value) ?? 0) <= (size > 1 ? MOST_RELOADS : 0);
  }

  #retire(plan: Plan, changed: readonly number[]): void {
    for (const value of changed) this.#reloads.set(value, (this.#reloads.get(value) ?? 0) + 1);
    this.#plans = this.#plans.filter((each) => each !== plan);
    plan.dispose();
  }

  #dropPlans(): void {
    for (const plan of this.#plans.splice(0)) plan.dispose();
  }
}
