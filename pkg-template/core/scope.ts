// Lifetimes. Every new tensor goes on one stack. Closing a scope frees those made since it opened; the rest slide down
// to the enclosing scope. Those still there when the turn ends are left to the garbage collector's care.
import * as wasm from '../generated/wasm.js';
import {Tensor} from './tensor.js';

const stack: Tensor[] = [];
/** Where the innermost open scope begins. */
let base = 0;
let compactAt = 1024;
let handOverQueued = false;
let collector: FinalizationRegistry<number> | undefined;
let live = 0;

export const liveTensors = (): number => live;

export function track(tensor: Tensor): void {
  live++;
  stack.push(tensor);
  if (!handOverQueued) {
    handOverQueued = true;
    void Promise.resolve().then(handOver);
  }
}

/** Registering costs more than a small op, so it waits until it is clear which tensors outlive the turn. */
function handOver(): void {
  handOverQueued = false;
  collector ??= new FinalizationRegistry(release);
  for (const tensor of stack.splice(0)) {
    if (tensor.isDisposed) continue;
    collector.register(tensor, tensor.handle, tensor);
    tensor.collectable = true;
  }
}

function release(handle: number): void {
  live--;
  wasm.release(handle);
}

export function free(tensor: Tensor): void {
  if (tensor.isDisposed) return;
  release(tensor.handle);
  tensor.handle = 0;
  if (tensor.collectable) collector?.unregister(tensor);
  else if (stack.length > base && stack[stack.length - 1] === tensor) stack.pop();
}

/** Opens a scope, and returns what `closeScope` needs. */
export function openScope(): number {
  const outer = base;
  base = stack.length;
  return outer;
}

/** Frees the tensors made in the innermost scope, but for the kept ones and those within `result`. */
export function closeScope(outer: number, result: unknown): void {
  if (stack.length > base + 1 || (stack.length > base && stack[base] !== result)) {
    const isContainer = typeof result === 'object' && !(result instanceof Tensor);
    let wanted: Set<Tensor> | undefined;
    retain(
      base,
      (tensor) => tensor === result || tensor.kept || (isContainer && (wanted ??= tensorsIn(result)).has(tensor)),
    );
  }
  base = outer;
  // A long loop that disposes of its tensors out of order must not grow the stack for ever.
  if (stack.length > compactAt) {
    retain(base, () => true);
    compactAt = 1024 + 2 * stack.length;
  }
}

function retain(from: number, stays: (tensor: Tensor) => boolean | undefined): void {
  let end = from;
  for (let i = from; i < stack.length; i++) {
    const tensor = stack[i];
    if (tensor.isDisposed) continue;
    if (stays(tensor)) {
      stack[end++] = tensor;
    } else {
      release(tensor.handle);
      tensor.handle = 0;
    }
  }
  while (stack.length > end) stack.pop();
}

/** Whether the innermost scope made `tensor`. */
export function madeInScope(tensor: Tensor): boolean {
  return stack.length > base && tensor.id >= stack[base].id;
}

/** Every tensor within arrays, maps, sets and objects, however they nest. */
export function tensorsIn(container: unknown): Set<Tensor> {
  const [tensors, seen] = [new Set<Tensor>(), new Set([container])];
  for (const value of seen) {
    if (value instanceof Tensor) {
      tensors.add(value);
    } else if (typeof value === 'object' && value !== null && !ArrayBuffer.isView(value)) {
      // Unlike `instanceof`, the tag knows those of other realms.
      const tag = (value as Set<unknown>)[Symbol.toStringTag];
      const items = tag === 'Map' || tag === 'Set' ? (value as Set<unknown>).values() : Object.values(value);
      for (const item of items) if (typeof item === 'object') seen.add(item);
    }
  }
  return tensors;
}
