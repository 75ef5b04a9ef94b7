// Computes a small value on the side, so that reading it does not end the trace. Models do arithmetic on shapes this way.
import {operandsOf} from '../raw.js';
import {interpret} from './interpret.js';
import type {Segment} from './segment.js';
import {isCall, type Entry} from './trace.js';

const MOST_CALLS = 16;
const MOST_ELEMENTS = 16;

/** The calls that `value` comes from and the known values that they read, if those are few and small. */
function smallAncestry(segment: Segment, value: number): {calls: Entry[]; sources: number[]} | undefined {
  const missing = new Set([value]);
  const [calls, sources]: [Entry[], number[]] = [[], []];
  for (let entry = segment.branch; missing.size; entry = entry.parent!) {
    const wanted = entry.results.filter((_, i) => missing.delete(entry.firstValue + i));
    if (!wanted.length || !isCall(entry)) continue;
    if (calls.length === MOST_CALLS || entry.results.some(({size}) => size > MOST_ELEMENTS)) return;
    calls.unshift(entry);
    for (const operand of operandsOf(entry)) {
      if (!segment.handles[operand]) missing.add(operand);
      else if ((segment.inputs[operand]?.size ?? 0) > MOST_ELEMENTS) return;
      else sources.push(operand);
    }
  }
  return {calls, sources};
}

/** Teaches the segment a value that it lacks, unless that is much work or fails. Gives the known values that it came from. */
export function glanceAt(segment: Segment, value: number): number[] | undefined {
  const ancestry = smallAncestry(segment, value);
  if (!ancestry) return;
  const [handle] = interpret(ancestry.calls, segment, [value]).handles;
  if (!handle) return;
  segment.learn(value, handle);
  segment.hasShownDraw ||= ancestry.calls.some(({exported}) => exported?.randomStates);
  return ancestry.sources;
}
