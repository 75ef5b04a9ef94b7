// Turns the inlined text back into the module's bytes. scripts/build/pack.mjs explains the form.

export interface Packed {
  /** The streams, one after another, and where each starts. */
  text: string;
  starts: number[];
  /** This character and the next one each select a further page of 128 in `bytes`. */
  firstEscape: number;
  bytes: number[];
  streamOfState: number[];
  /** At `256 * state + byte`, the next state. */
  transitions: number[];
  /** Where each part of the module ends, and the state in which it begins. */
  parts: number[][];
}

/** Engines optimise a function between calls sooner than within one. */
const BATCH = 4096;

export function unpack({text, starts, firstEscape, bytes, streamOfState, transitions, parts}: Packed) {
  const module = new Uint8Array(parts.at(-1)![0]);
  const cursors = [...starts];
  function fill(from: number, to: number, state: number): number {
    for (let at = from; at < to; at++) {
      const stream = streamOfState[state];
      let code = text.charCodeAt(cursors[stream]++);
      if (code >= firstEscape) code = 128 * (code - firstEscape + 1) + text.charCodeAt(cursors[stream]++);
      state = transitions[256 * state + (module[at] = bytes[code])];
    }
    return state;
  }
  let at = 0;
  for (const [end, first] of parts) {
    for (let state = first; at < end;) state = fill(at, (at = Math.min(at + BATCH, end)), state);
  }
  return module;
}
