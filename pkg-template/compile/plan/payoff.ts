// Whether a plan is likely to repay the time that making it takes. Times are rough, in microseconds (Node 20, Zen 5).
import type {ExportName} from '../../generated/exports.js';
import {bytesOf, operandsOf} from '../raw.js';
import {isCall, type Trace} from '../tracing/trace.js';

const PLANNING = {fixed: 300, perCall: 10};
/** For each call of a new structure: its dry run, its place in the tree, and finding its last use. */
const TRACING = 2;
/** For a call of a small op. */
const CALLING = 0.25;
/** To write a byte and read it again, while it fits the second-level cache and when it does not. */
const MOVING = {near: 4e-5, far: 1.2e-4, nearBytes: 1 << 19};
/** The exports whose results a fused loop or an epilogue can do without. */
const FUSIBLE = new Set<ExportName>([
  ...(['unary', 'binary', 'select', 'power', 'clip_by_value', 'convert', 'normalise_batch'] as const),
  ...(['broadcast_to', 'tile', 'transpose', 'slice', 'split', 'split_evenly', 'unstack', 'reverse'] as const),
  'softmax',
]);

/** The time that a function may spend on plans merely because their traces have come twice. */
export class Allowance {
  left = 100_000;
}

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
    this.tracingShare = calls && (calls * TRACING) / running;
    this.#cost = PLANNING.fixed + calls * PLANNING.perCall;
    this.#saving = saving + calls * CALLING;
  }

  /** A plan is made once it would have paid for itself over the runs so far. If it says yes, the plan counts as made. */
  isWorthPlanning(outputs: readonly number[], runs: number, allowance: Allowance): boolean {
    const saving = outputs.reduce((left, value) => left - this.#savings[value], this.#saving);
    const isRepaid = saving * (runs - this.#claimedRuns) >= this.#cost;
    const isAllowed = runs > 1 && saving > 0 && allowance.left >= this.#cost;
    if (isRepaid) this.#claimedRuns = runs;
    else if (isAllowed) allowance.left -= this.#cost;
    return isRepaid || isAllowed;
  }
}
