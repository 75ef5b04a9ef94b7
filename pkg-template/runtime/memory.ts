// Asks for the largest memory that the engine will give.
import {Refusal} from './refusal.js';

export interface Grant {
  memory: WebAssembly.Memory;
  /** Whether workers can use the memory. */
  shared: boolean;
  maximumPages: number;
}

/** From 4 GiB down to 256 MiB. */
const MAXIMUM_PAGES = [65536, 32768, 16384, 8192, 4096];

/** An engine may reserve addresses for the whole maximum of a shared memory, which a phone can be too short of. */
export function requestMemory(initial: number): Grant {
  let cause: unknown;
  // Browsers hide SharedArrayBuffer from pages that are not cross-origin isolated.
  for (const shared of typeof SharedArrayBuffer === 'function' ? [true, false] : [false]) {
    for (const maximum of MAXIMUM_PAGES) {
      try {
        const memory = new WebAssembly.Memory({initial, maximum, shared});
        // Short of addresses, V8 may reserve just the initial size, and say nothing until the memory has to grow.
        memory.grow(1);
        return {memory, shared, maximumPages: maximum};
      } catch (error) {
        cause = error;
      }
    }
  }
  throw new Refusal(`out of memory: the engine gives no WebAssembly memory (${cause})`);
}
