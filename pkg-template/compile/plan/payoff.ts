// Whether a plan is likely to repay the time that making it takes. Times are rough, in microseconds (Node 20, Zen 5).
import type {ExportName} from '../../generated/exports.js';
import {bytesOf, operandsOf} from '../raw.js';
import {isCall, type Trace} from '../tracing/trace.js';

/** The planner runs too seldom for the engine to optimise it, and so do new loops at first. */
const PLANNING = {fixed: 1200, perCall: 25};
/** For a new structure. Each call needs a dry run, a place in the tree, and its last use found. */
const TRACING = {fixed: 10, perCall: 3};
/** For a call of a small op. */
const CALLING = 0.25;
/** What a plan saves on each call of a known trace, beside the memory. */
const INTERPRETING = 0.6;
/** To write a byte and read it again, while it fits the second-level cache and when it does not. */
const MOVING = {near: 4e-5, far: 8e-5, nearBytes: 1 << 19};
/** The exports whose results a fused loop or an epilogue can do without. */
const FUSIBLE = new Set<ExportName>([
  ...(['unary', 'binary', 'select', 'power', 'clip_by_value', 'convert', 'normalise_batch'] as const),
  ...(['broadcast_to', 'tile', 'transpose', 'slice', 'split', 'split_evenly', 'unstack', 'reverse'] as const),
  'softmax',
]);

/**
 * While a function has few traces, one that has come twice is likely to come often, and gets a plan at once. It may get this many
 * in turn, as changing numbers and weights outdate the first.
 */
const EARLY_PLANS = 4;
const FEW_TRACES = 12;

const movingTime = (bytes: number): number => bytes * (bytes > MOVING.nearBytes ? MOVING.far : MOVING.near);

export class Payoff {
  /** What tracing it for the first time takes, as a share of running it. */
  readonly tracingShare: number;
  readonly #cost: number;
  /** What a plan saves on each run, if it keeps no value; and by value, how much less if it must. */
  readonly #saving: number;
  readonly #savings: number[] = [];
  /** The runs that earlier plans have claimed. */
  #claimedRuns = 0;
  #earlyPlans = 0;

  constructor(trace: Trace) {
    const bytes: number[] = [];
    let [calls, running, saving] = [0, 0, 0];
    for (const entry of trace) {
      const isFusible = isCall(entry) && FUSIBLE.has(entry.exported.name);
      for (const result of entry.results) {
        bytes.push(bytesOf(result));
        this.#savings.push(isFusible ? movingTime(bytesOf(result)) : 0);
        saving += this.#savings.at(-1)!;
      }
      if (!isCall(entry)) continue;
      const touched = [...operandsOf(entry), entry.firstValue].map((value) => bytes[value] ?? 0);
      calls++;
      running += CALLING + movingTime(touched.reduce((most, each) => Math.max(most, each)));
    }
    this.tracingShare = calls && (TRACING.fixed + calls * TRACING.perCall) / running;
    this.#cost = PLANNING.fixed + calls * PLANNING.perCall;
    this.#saving = saving + calls * INTERPRETING;
  }

  /** A plan is made once it would have paid for itself over the runs so far. If it says yes, the plan counts as made. */
  isWorthPlanning(outputs: readonly number[], runs: number, traces: number): boolean {
    const saving = outputs.reduce((left, value) => left - this.#savings[value], this.#saving);
    if (saving * (runs - this.#claimedRuns) >= this.#cost) {
      this.#claimedRuns = runs;
      return true;
    }
    const isEarly = runs > 1 && saving > 0 && traces <= FEW_TRACES && this.#earlyPlans < EARLY_PLANS;
    if (isEarly) this.#earlyPlans++;
    return isEarly;
  }
}
