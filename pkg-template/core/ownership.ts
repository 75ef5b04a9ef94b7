// Who frees a tensor's handle. Every new tensor goes on one stack, from which `dispose` or a closing scope (scope.ts) frees it.
// Those still on the stack at the next microtask are handed to the garbage collector.
import * as wasm from '../generated/wasm.js';
import {NO_HANDLE, noteCollection, pressCollector} from './pressure.js';
import {tracing} from './tracing.js';

/** The part of a `Tensor` that is needed to free it. */
interface Owner {
  readonly isDisposed: boolean;
  handle: number;
  collectable: boolean;
}

/** The stack, oldest first. It may still list tensors that have been disposed of. */
export const recent: Owner[] = [];
/** Where in `recent` the innermost open scope begins. */
export const innermostScope = {start: 0};

let handOverQueued = false;
let collector: FinalizationRegistry<number> | undefined;
let live = 0;

export const liveTensors = (): number => live;

export function track(tensor: Owner): void {
  live++;
  recent.push(tensor);
  if (!handOverQueued) {
    handOverQueued = true;
    void Promise.resolve().then(handOver);
  }
}

/** Registering with the collector costs more than a small op, so only tensors that outlive the running code pay for it. */
function handOver(): void {
  handOverQueued = false;
  collector ??= new FinalizationRegistry(collect);
  for (const tensor of recent.splice(0)) {
    if (tensor.isDisposed) continue;
    collector.register(tensor, tensor.handle, tensor);
    tensor.collectable = true;
  }
  pressCollector(collector);
}

function collect(handle: number): void {
  if (handle === NO_HANDLE) return;
  release(handle);
  noteCollection();
}

export function release(handle: number): void {
  live--;
  if (handle > 0 && !tracing.tracer?.takesOver(handle)) wasm.release(handle);
}

export function free(tensor: Owner): void {
  if (tensor.isDisposed) return;
  release(tensor.handle);
  tensor.handle = 0;
  if (tensor.collectable) collector?.unregister(tensor);
  else if (recent.length > innermostScope.start && recent[recent.length - 1] === tensor) recent.pop();
}
