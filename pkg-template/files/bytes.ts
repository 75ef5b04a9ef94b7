import {expected} from '../core/errors.js';

/** The contents of a file, such as a Node `Buffer` or what `Response.arrayBuffer` gives. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

/** @internal */
export const bytesIn = ({buffer, byteOffset, byteLength}: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** @internal */
export function asBytes(bytes: unknown, name = 'bytes'): Uint8Array {
  try {
    if (ArrayBuffer.isView(bytes)) return bytesIn(bytes);
    return bytesIn(new DataView(bytes as ArrayBuffer));
  } catch {
    expected(name, "a file's contents in a Uint8Array or an ArrayBuffer", bytes);
  }
}
