// Writes steps as the numbers and lists that `replay` reads (src/bindings/compile.rs), and decides when each value is freed.
import type {Ints} from '../../core/calls.js';
import {LAST_UPDATE} from '../../generated/shared.js';
import type {Node} from '../graph/graph.js';
import {bytesOf, encodeArguments, operandsOf} from '../raw.js';
import type {CallEntry} from '../tracing/trace.js';
import type {Step} from './steps.js';

/** Where a loose argument of an entry goes: its place among the numbers, or that of its first item among the lists. */
export interface Patch {
  entry: CallEntry;
  parameter: number;
  at: number;
}

export interface Encoded {
  numbers: number[];
  lists: number[];
  /** The values of the inputs that it takes, in order. */
  inputs: number[];
  patches: Patch[];
  /** Whether a step may write into a tensor that it is the last to read. */
  writesInPlace: boolean;
  /** The most bytes that its own values take at once. */
  peakBytes: number;
}

/** A list of more items than this is a loop's program, which the turns of an unrolled loop share. */
const LONG_LIST = 32;

/** The places in which `replay` keeps tensors. */
class Slots {
  count = 0;
  readonly #byNode = new Map<Node, number>();
  readonly #free: number[] = [];

  of(node: Node): number | undefined {
    return this.#byNode.get(node);
  }

  fill(node: Node): number {
    const slot = this.#free.pop() ?? this.count++;
    this.#byNode.set(node, slot);
    return slot;
  }

  empty(node: Node): number {
    const slot = this.#byNode.get(node)!;
    this.#byNode.delete(node);
    this.#free.push(slot);
    return slot;
  }
}

/** Counts the bytes that are alive. A reshaped or overwritten value shares the buffer of its source. */
class Meter {
  peak = 0;
  #live = 0;
  readonly #buffers = new Map<Node, {bytes: number; users: number}>();

  add(node: Node, source: Node | undefined): void {
    const buffer = source ? this.#buffers.get(source) : {bytes: bytesOf(node), users: 0};
    if (!buffer) return;
    this.#buffers.set(node, buffer);
    if (buffer.users === 0) this.#live += buffer.bytes;
    buffer.users++;
    this.peak = Math.max(this.peak, this.#live);
  }

  remove(node: Node): void {
    const buffer = this.#buffers.get(node);
    if (!buffer) return;
    buffer.users--;
    if (buffer.users === 0) this.#live -= buffer.bytes;
  }
}

class Lists {
  readonly words: number[] = [];
  readonly #long = new Map<Ints, number>();

  /** Gives the list's offset. */
  readonly place = (items: Ints): number => {
    const known = this.#long.get(items);
    if (known !== undefined) return known;
    const offset = this.words.length;
    if (items.length > LONG_LIST) this.#long.set(items, offset);
    this.words.push(items.length);
    for (const item of items) this.words.push(item);
    return offset;
  };
}

function patchesOf({varying, call}: Step, encoded: readonly number[], firstNumber: number): Patch[] {
  if (!varying) return [];
  const {kinds, loose} = call.exported;
  return kinds.flatMap((kind, parameter) => {
    const at = kind === 'list' ? encoded[parameter] + 1 : firstNumber + parameter;
    return loose & (1 << parameter) ? [{entry: varying as CallEntry, parameter, at}] : [];
  });
}

/** `literalHandle` gives the handle of a tensor that holds a literal. */
export function encode(
  steps: readonly Step[],
  outputs: readonly Node[],
  literalHandle: (node: Node) => number,
): Encoded {
  const operands = steps.map(({call}) => operandsOf(call));
  const lastUses = new Map<Node, number>();
  operands.forEach((nodes, at) => nodes.forEach((node) => lastUses.set(node, at)));
  for (const node of outputs) lastUses.set(node, Infinity);

  const [slots, meter, lists] = [new Slots(), new Meter(), new Lists()];
  const inputs: number[] = [];
  for (const node of lastUses.keys()) {
    if (node.form.kind !== 'input') continue;
    slots.fill(node);
    inputs.push(node.form.value);
  }
  const nameOf = (node: Node): number => {
    if (node.form.kind === 'constant') return node.form.handle;
    return node.form.kind === 'literal' ? literalHandle(node) : ~slots.of(node)!;
  };

  const numbers = [0, steps.length];
  const patches: Patch[] = [];
  let writesInPlace = false;
  steps.forEach((step, at) => {
    const {call, results} = step;
    const [first] = operands[at];
    const isLastUpdate =
      call.exported.name === 'slice_update' && slots.of(first) !== undefined && lastUses.get(first) === at;
    writesInPlace ||= isLastUpdate;
    numbers.push(isLastUpdate ? LAST_UPDATE : call.exported.index);
    const encoded = encodeArguments(call, nameOf, lists.place);
    patches.push(...patchesOf(step, encoded, numbers.length));
    numbers.push(...encoded);
    numbers.push(lists.place(results.map((node) => slots.fill(node))));
    for (const node of results) meter.add(node, isLastUpdate || call.exported.name === 'reshape' ? first : undefined);
    const freed: number[] = [];
    for (const node of operands[at].concat(results)) {
      if (slots.of(node) === undefined || (lastUses.get(node) ?? at) !== at) continue;
      freed.push(slots.empty(node));
      meter.remove(node);
    }
    numbers.push(lists.place(freed));
  });
  numbers.push(lists.place(outputs.map(nameOf)));
  numbers[0] = slots.count;
  return {numbers, lists: lists.words, inputs, patches, writesInPlace, peakBytes: meter.peak};
}
