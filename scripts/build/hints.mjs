// Sets the alignment hint of every plain load and store to 0, so that the hints compress to nothing. A hint never changes what
// an instruction does, and x86 and 64-bit Arm have one instruction for aligned and unaligned addresses alike.
import {BinaryReader, BinaryReaderState} from 'wasmparser';

const SIMD_PREFIX = 0xfd;
/** An atomic access must state its true alignment. */
const ATOMIC_PREFIX = 0xfe;

export function withoutAlignmentHints(bytes) {
  const [reader, cleared] = [new BinaryReader(), new Uint8Array(bytes)];
  reader.setData(new Uint8Array(bytes).buffer, 0, bytes.length);
  for (let start = 0; reader.read(); start = reader.position) {
    if (reader.state !== BinaryReaderState.CODE_OPERATOR || !reader.result.memoryAddress) continue;
    // The hint follows the opcode, which for every vector load and store is one byte after the prefix.
    if (bytes[start] !== ATOMIC_PREFIX) cleared[start + (bytes[start] === SIMD_PREFIX ? 2 : 1)] = 0;
  }
  return cleared;
}
