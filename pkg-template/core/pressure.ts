// The garbage collector cannot see wasm memory, so forgotten tensors would fill it before a collection was due. As the tensors
// that outlive their turn grow, the collector is handed buffers of the same size, which it does count. Nothing writes to those,
// so they take addresses but no memory. Code that disposes of its tensors stays level, and makes none.
import * as wasm from '../generated/wasm.js';

const MIB = 2 ** 20;
/** Less growth than this waits. */
const STEP = 8 * MIB;
/** One buffer this large makes a collection due. A peak is also forgotten as far as it lies this much above the present. */
const MOST = 128 * MIB;

export const NO_HANDLE = 0;

/** The bytes of tensors that the collector has been told of. */
let counted = 0;

/** A registered buffer lasts just as long as a forgotten tensor does. Collecting it releases `NO_HANDLE`. */
export function pressCollector(collector: FinalizationRegistry<number>): void {
  const bytes = wasm.buffer_bytes();
  counted = Math.min(counted, bytes + MOST);
  if (bytes - counted < STEP) return;
  try {
    collector.register(new ArrayBuffer(Math.min(bytes - counted, MOST)), NO_HANDLE);
  } catch {
    // An engine collects all that it can before it refuses a buffer.
  }
  counted = bytes;
}

/** After the collector has freed a tensor, any growth is new. */
export function noteCollection(): void {
  counted = Math.min(counted, wasm.buffer_bytes());
}
