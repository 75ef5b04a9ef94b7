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
  #largest = 0;

  /** Whether to run a call, whose tensor arguments have this many elements, untraced. */
  skips(elements: number): boolean {
    // Larger arguments may make an intermediate that only a plan avoids.
    if (this.#toSkip === 0 || elements > 2 * this.#largest) return false;
    this.#toSkip--;
    return true;
  }

  noteTraced(elements: number, parts: readonly Part[]): void {
    const isMiss = parts.length > 0 && parts.every(({known}) => known.runs === 1);
    this.#misses = isMiss ? this.#misses + 1 : 0;
    this.#largest = isMiss ? Math.max(this.#largest, elements) : 0;
    this.#toSkip = 0;
    if (this.#misses <= PATIENCE) return;
    const wasted = Math.min(...parts.map(({known}) => known.payoff.tracingShare));
    this.#toSkip = Math.min(Math.floor(wasted / WASTED_SHARE), MOST_SKIPPED);
  }
}
