// The generated functions of one plan, and the places that such modules take in each thread's function table.
import {viewOf} from '../../core/heap.js';
import {callbacks} from '../../runtime/callbacks.js';
import {runtime} from '../../runtime/loader.js';
import {Table} from '../table.js';
import {moduleOf} from './assembler.js';

/** By slot: this thread's table index, and the id of the module that is there. A worker does the same (runtime/workers.ts). */
const linked: {index: number; id?: number}[] = [];
const freeSlots: number[] = [];
let [slotCount, lastId] = [0, 0];

function link(slot: number, id: number, compiled: () => WebAssembly.Module): number {
  const {memory, table} = runtime();
  const entry = (linked[slot] ??= {index: table.grow(1)});
  if (entry.id !== id) {
    table.set(entry.index, new WebAssembly.Instance(compiled(), {m: {m: memory}}).exports.f);
    entry.id = id;
  }
  return entry.index;
}

export class GeneratedModule {
  readonly slot = freeSlots.pop() ?? slotCount++;
  readonly id = ++lastId;
  readonly #bodies: number[][] = [];
  readonly #indices = new Table<number>();

  /** Returns the function's index. Equal functions are kept once. */
  add(body: number[]): number {
    return this.#indices.get(body, () => this.#bodies.push(body) - 1);
  }

  get isEmpty(): boolean {
    return this.#bodies.length === 0;
  }

  /** Compiles it for this thread and returns its bytes, or nothing if the host refuses to compile wasm now. */
  compile(): Uint8Array | undefined {
    callbacks.linkModule = (slot, id, address, length) =>
      link(slot, id, () => new WebAssembly.Module((viewOf('uint8', address, length) as Uint8Array).slice()));
    const bytes = Uint8Array.from(moduleOf(this.#bodies, runtime().shared));
    let module: WebAssembly.Module;
    try {
      module = new WebAssembly.Module(bytes);
    } catch (error) {
      // An invalid module is a fault of ours, which must not hide behind the fallback.
      if (WebAssembly.validate(bytes)) return;
      throw error;
    }
    link(this.slot, this.id, () => module);
    return bytes;
  }

  release(): void {
    freeSlots.push(this.slot);
  }
}
