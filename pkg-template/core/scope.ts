// Scopes, which `tidy` and every op open. A scope is the top part of the stack of recent tensors. Closing it frees the tensors
// in that part, except for the survivors, which then belong to the enclosing scope.
import {innermostScope, recent, release} from './ownership.js';
import {Tensor} from './tensor.js';

const stack = recent as Tensor[];
let compactAt = 1024;

/** Opens a scope, and returns what `closeScope` needs. */
export function openScope(): number {
  const outer = innermostScope.start;
  innermostScope.start = stack.length;
  return outer;
}

/** Frees the tensors made in the innermost scope, except for the kept ones and those within `result`. */
export function closeScope(outer: number, result: unknown): void {
  const {start} = innermostScope;
  if (stack.length > start + 1 || (stack.length > start && stack[start] !== result)) {
    if (typeof result === 'object' && !(result instanceof Tensor)) retainWithin(start, result);
    else retain(start, result, undefined);
  }
  innermostScope.start = outer;
  // A long loop that disposes of its tensors out of order must not grow the stack for ever.
  if (stack.length > compactAt) {
    retain(outer, undefined, () => true);
    compactAt = 1024 + 2 * stack.length;
  }
}

/** Going through such a list is much quicker than collecting its tensors. */
export function isShortListOfTensors(container: unknown): container is Tensor[] {
  return Array.isArray(container) && container.length <= 16 && container.every((item) => item instanceof Tensor);
}

function retainWithin(from: number, container: unknown): void {
  if (isShortListOfTensors(container)) return retain(from, undefined, (tensor) => container.includes(tensor));
  let wanted: Set<Tensor> | undefined;
  retain(from, undefined, (tensor) => (wanted ??= tensorsIn(container)).has(tensor));
}

/** Frees the tensors from this place on, but for `result`, the kept ones and those that `stay`. */
function retain(from: number, result: unknown, stays: ((tensor: Tensor) => boolean) | undefined): void {
  let end = from;
  for (let i = from; i < stack.length; i++) {
    const tensor = stack[i];
    if (tensor.isDisposed) continue;
    if (tensor === result || tensor.kept || stays?.(tensor)) {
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
  const {start} = innermostScope;
  return stack.length > start && tensor.id >= stack[start].id;
}

/** Every tensor within arrays, maps, sets and objects, however they nest. */
export function tensorsIn(container: unknown): Set<Tensor> {
  const [tensors, seen] = [new Set<Tensor>(), new Set([container])];
  for (const value of seen) {
    if (value instanceof Tensor) {
      tensors.add(value);
    } else if (typeof value === 'object' && value !== null && !ArrayBuffer.isView(value)) {
      // Unlike `instanceof`, the tag also recognises maps and sets from other realms, such as iframes.
      const tag = (value as Set<unknown>)[Symbol.toStringTag];
      const items = tag === 'Map' || tag === 'Set' ? (value as Set<unknown>).values() : Object.values(value);
      for (const item of items) if (typeof item === 'object') seen.add(item);
    }
  }
  return tensors;
}
