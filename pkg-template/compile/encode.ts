// Writes steps as the numbers and lists that `replay` reads (src/bindings/compile.rs), and decides when each value is freed.
import {tensorsOf} from './calls.js';
import {bytesOf, handleOf, type Node, type Shape} from './graph.js';
import type {Step} from './steps.js';

export interface Encoded {
  numbers: number[];
  lists: number[];
  /** The inputs that it takes, in order, and the handles of the constants that it names. */
  inputs: Node[];
  handles: Set<number>;
  /** Where the items of each of `freshStates` start among the lists. */
  freshAt: number[];
  /** The most bytes that its own values take at once. */
  peakBytes: number;
}

export function encode(steps: readonly Step[], outputs: readonly Node[], freshStates: ReadonlySet<Shape>): Encoded {
  const lastUses = new Map<Node, number>();
  steps.forEach(({call}, at) => tensorsOf(call).forEach((node) => lastUses.set(node, at)));
  for (const node of outputs) lastUses.set(node, Infinity);
  const inputs = [...lastUses.keys()].filter(({form}) => form.kind === 'input');
  const encoded: Encoded = {
    numbers: [0, steps.length],
    lists: [],
    inputs,
    handles: new Set(),
    freshAt: [],
    peakBytes: 0,
  };
  const {numbers, lists, handles} = encoded;

  const slots = new Map(inputs.map((node, slot) => [node, slot]));
  const freeSlots: number[] = [];
  let slotCount = inputs.length;
  const nameOf = (node: Node): number => {
    if (slots.has(node)) return ~slots.get(node)!;
    handles.add(handleOf(node));
    return handleOf(node);
  };
  const longLists = new Map<Shape, number>();
  const pushList = (items: Shape): void => {
    // The turns of an unrolled loop share one program.
    numbers.push(longLists.get(items) ?? lists.length);
    if (longLists.has(items)) return;
    if (items.length > 32) longLists.set(items, lists.length);
    if (freshStates.has(items)) encoded.freshAt.push(lists.length + 1);
    lists.push(items.length);
    for (const item of items) lists.push(item);
  };

  /** A reshaped value shares the buffer of its source. */
  const buffers = new Map<Node, {bytes: number; users: number}>();
  let liveBytes = 0;
  steps.forEach(({call, results}, at) => {
    const {op, args} = call;
    numbers.push(op.index);
    args.forEach((argument, i) => {
      if (op.kinds[i] === 'n') numbers.push(argument as number);
      else if (op.kinds[i] === 't') numbers.push(argument ? nameOf(argument as Node) : 0);
      else pushList(op.kinds[i] === 'l' ? (argument as Shape) : (argument as Node[]).map(nameOf));
    });
    for (const node of results) {
      slots.set(node, freeSlots.pop() ?? slotCount++);
      const buffer = op.name === 'reshape' ? buffers.get(args[0] as Node) : {bytes: bytesOf(node), users: 0};
      if (buffer && buffers.set(node, buffer) && buffer.users++ === 0) liveBytes += buffer.bytes;
    }
    encoded.peakBytes = Math.max(encoded.peakBytes, liveBytes);
    pushList(results.map((node) => slots.get(node)!));
    const freed = [];
    for (const node of tensorsOf(call).concat(results)) {
      if (!slots.has(node) || (lastUses.get(node) ?? at) !== at) continue;
      freed.push(slots.get(node)!);
      freeSlots.push(slots.get(node)!);
      slots.delete(node);
      const buffer = buffers.get(node);
      if (buffer && --buffer.users === 0) liveBytes -= buffer.bytes;
    }
    pushList(freed);
  });
  pushList(outputs.map(nameOf));
  numbers[0] = slotCount;
  return encoded;
}
