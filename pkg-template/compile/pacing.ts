// Tracing a new structure costs a few microseconds an op, which only a plan earns back. A function of small ops whose structure
// never repeats would lose by it, so most of its calls are left untraced.
import type {Part} from './tracing/tracer.js';

/** This many calls in a row may have a new structure before any is skipped. */
const PATIENCE = 4;
/** The share of a function's time that may go into traces that come to nothing. */
const WASTED_SHARE = 0.02;
const MOST_SKIPPED = 256;

export class Pacing {
  #misses = 0;
  #toSkip = 0;
  /** For each argument, its largest size in the present run of misses. */
  #largest: readonly number[] = [];

  /** Whether to run a call, whose arguments have these sizes, untraced. */
  skips(sizes: readonly number[]): boolean {
    // Larger arguments may make an intermediate that only a plan avoids.
    if (this.#toSkip === 0 || sizes.some((size, at) => size > 2 * (this.#largest[at] ?? 0))) return false;
    this.#toSkip--;
    return true;
  }

  noteTraced(sizes: readonly number[], parts: readonly Part[]): void {
    const isMiss = parts.length > 0 && parts.every(({known}) => known.runs === 1);
    this.#misses = isMiss ? this.#misses + 1 : 0;
    this.#largest = isMiss ? sizes.map((size, at) => Math.max(size, this.#largest[at] ?? 0)) : [];
    this.#toSkip = 0;
    if (this.#misses <= PATIENCE) return;
    const wasted = Math.min(...parts.map(({known}) => known.payoff.tracingShare));
    this.#toSkip = Math.min(Math.floor(wasted / WASTED_SHARE), MOST_SKIPPED);
  }
}
