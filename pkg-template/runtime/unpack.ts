// Turns the inlined text back into the module's bytes. scripts/build/pack.mjs explains the form.
import {compileModule} from './host.js';

export interface Packed {
  /** The streams, one after another, and where each starts. */
  text: string;
  starts: number[];
  /** This character and the next one each select a further page of 128 in `bytes`. */
  firstEscape: number;
  /** For each stream, three pages that give the byte for each character. */
  bytes: number[];
  streamOfState: number[];
  /** At `256 * state + byte`, the next state. */
  transitions: number[];
  /** Where each part of the module ends, and the state in which it begins. */
  parts: number[][];
  /** unpack.wat, assembled. */
  unpacker: number[];
}

const PAGE = 1 << 16;

export function unpack(packed: Packed): Uint8Array<ArrayBuffer> {
  const {text, starts, firstEscape, parts} = packed;
  const size = parts.at(-1)![0];
  // The first page holds the cursors and the tables, and the text and the module follow it.
  const [textAt, moduleAt] = [PAGE, PAGE + text.length];
  const pages = Math.ceil((moduleAt + size) / PAGE);
  // Without a maximum, the engine would reserve addresses that the module's own memory may need.
  const memory = new WebAssembly.Memory({initial: pages, maximum: pages});
  const heap = new Uint8Array(memory.buffer);
  new Uint32Array(memory.buffer).set(starts.map((start) => textAt + start));
  let free = starts.length * Uint32Array.BYTES_PER_ELEMENT;
  const tables = [packed.bytes, packed.streamOfState, packed.transitions].map((table) => {
    heap.set(table, free);
    return (free += table.length) - table.length;
  });
  new TextEncoder().encodeInto(text, heap.subarray(textAt));

  const unpacker = compileModule(Uint8Array.from(packed.unpacker));
  const fill = new WebAssembly.Instance(unpacker, {'': {memory}}).exports.fill as (...values: number[]) => void;
  let at = moduleAt;
  for (const [end, state] of parts) fill(at, (at = moduleAt + end), state, firstEscape, ...tables);
  return heap.subarray(moduleAt, at);
}
