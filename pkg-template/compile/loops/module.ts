// The generated functions of a fused loop, as a wasm module. Plans for different lengths mostly generate the same functions, so all
// plans share them, and with them the engine's optimised code.
import {viewOf} from '../../core/heap.js';
import * as wasm from '../../generated/wasm.js';
import {callbacks} from '../../runtime/callbacks.js';
import {runtime} from '../../runtime/loader.js';
import {uploadRaw} from '../raw.js';
import {moduleOf} from './assembler.js';

export interface Module {
  /** Its place in each thread's table, which an earlier module may have had, and what tells it from that one. */
  readonly slot: number;
  readonly id: number;
  /** That of its bytes, from which a worker instantiates it. */
  readonly handle: number;
  readonly key: string;
  users: number;
}

/** The host will not compile wasm now. */
export class HostRefusal extends Error {}

const byKey = new Map<string, Module>();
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

function compile(bytes: Uint8Array<ArrayBuffer>): WebAssembly.Module {
  try {
    return new WebAssembly.Module(bytes);
  } catch (error) {
    // An invalid module is a fault of ours, which must not hide behind the fallback.
    throw WebAssembly.validate(bytes) ? new HostRefusal() : error;
  }
}

function create(key: string, bytes: Uint8Array<ArrayBuffer>): Module {
  callbacks.linkModule = (slot, id, address, length) =>
    link(slot, id, () => new WebAssembly.Module((viewOf('uint8', address, length) as Uint8Array).slice()));
  const compiled = compile(bytes);
  const handle = uploadRaw(bytes, 'uint8');
  const module = {slot: freeSlots.pop() ?? slotCount++, id: ++lastId, handle, key, users: 0};
  link(module.slot, module.id, () => compiled);
  return module;
}

/** The modules that one plan uses. */
export class Modules {
  canGenerate = true;
  readonly #used: Module[] = [];

  /** The module of these functions' bodies. If the host refuses, it throws a `HostRefusal` and generates no more. */
  add(bodies: readonly number[][]): Module {
    const key = bodies.join(';');
    try {
      if (!byKey.has(key)) byKey.set(key, create(key, Uint8Array.from(moduleOf(bodies, runtime().shared))));
    } catch (error) {
      this.canGenerate &&= !(error instanceof HostRefusal);
      throw error;
    }
    const module = byKey.get(key)!;
    module.users++;
    this.#used.push(module);
    return module;
  }

  release(): void {
    for (const module of this.#used.splice(0)) {
      if (--module.users > 0) continue;
      wasm.release(module.handle);
      freeSlots.push(module.slot);
      byKey.delete(module.key);
    }
  }
}
