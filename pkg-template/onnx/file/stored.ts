// Makes tensors of those that a model stores.
import {intArray} from '../../core/arguments.js';
import {isBigInt} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import {allocate} from '../../core/upload.js';
import {bytesIn} from '../../files/bytes.js';
import {widenHalves} from '../../files/halves.js';
import {bitsOf, computedIn, elementType, type ElementType} from '../element-types.js';
import * as tf from '../tf.js';
import type {TensorProto} from './model.js';
import {forEachVarint} from './protobuf.js';
import type {ExternalData} from './sources.js';

/** A tensor of the little-endian elements in `bytes`, which are as many as `shape` needs. */
export function fromBytes(type: ElementType, shape: readonly number[], bytes: Uint8Array): Tensor {
  const tensor = allocate(shape, computedIn(type));
  const out = bytesIn(tensor.view());
  if (type === 'float16' || type === 'bfloat16') widenHalves(bytes, type, out);
  else if (type === 'int4' || type === 'uint4') widenNibbles(bytes, type === 'int4', out);
  // A stored bool may be any byte, while a tensor's is 0 or 1.
  else if (type === 'bool') for (let i = 0; i < out.length; i++) out[i] = bytes[i] && 1;
  else out.set(bytes);
  return tensor;
}

/** The low half of a byte comes first. */
function widenNibbles(bytes: Uint8Array, isSigned: boolean, out: Uint8Array): void {
  const sign = isSigned ? 8 : 0;
  for (let i = 0; i < out.length; i++) out[i] = (((bytes[i >> 1] >> (4 * (i & 1))) & 15) ^ sign) - sign;
}

export const byteLengthOf = (type: ElementType, size: number): number => Math.ceil((size * bitsOf(type)) / 8);

const totalLength = (pieces: readonly Uint8Array[]): number => pieces.reduce((sum, {length}) => sum + length, 0);

function joined(pieces: readonly Uint8Array[]): Uint8Array {
  if (pieces.length === 1) return pieces[0];
  const bytes = new Uint8Array(totalLength(pieces));
  pieces.reduce((offset, piece) => (bytes.set(piece, offset), offset + piece.length), 0);
  return bytes;
}

/** Each varint holds an integer, the bits of a 16-bit float, or a byte of two four-bit integers. */
function fromVarints(type: ElementType, pieces: readonly Uint8Array[]): Uint8Array {
  const width = Math.ceil(bitsOf(type) / 8);
  const bytes = new Uint8Array(totalLength(pieces) * width + 8);
  const view = new DataView(bytes.buffer);
  const isWide = isBigInt(computedIn(type));
  let end = 0;
  // The high bytes of each are overwritten by the next.
  forEachVarint(pieces, (value) => {
    if (isWide) view.setBigInt64(end, value, true);
    else view.setInt32(end, Number(value), true);
    end += width;
  });
  return bytes.subarray(0, end);
}

function storedBytes(proto: TensorProto, type: ElementType, length: number, external: ExternalData): Uint8Array {
  if (proto.isExternal) {
    const entry = (key: string) => proto.external?.find((each) => each.key === key)?.value;
    const stated = Number(entry('length') ?? 0);
    if (stated !== 0 && stated !== length) refuse(`it takes ${length} bytes, but its external data has ${stated}`);
    return external.read(entry('location') ?? '', Number(entry('offset') ?? 0), length);
  }
  if (proto.raw) return proto.raw;
  if (type === 'float32' || type === 'float64')
    return joined((type === 'float32' ? proto.floats : proto.doubles) ?? []);
  return fromVarints(type, proto.int32s ?? proto.int64s ?? proto.uint64s ?? []);
}

const MAX_BYTES = 2 ** 31 - 1;

export function readStored(proto: TensorProto, external: ExternalData): Tensor {
  const [type, shape] = [elementType(proto.type ?? 0), intArray(proto.dims ?? [], 'its shape')];
  if (shape.some((length) => length < 0)) refuse(`its shape [${shape}] has a negative length`);
  if (type === 'string') return tf.tensor(proto.texts ?? [], shape, 'string');
  const length = byteLengthOf(type, sizeOf(shape));
  if (length > MAX_BYTES) refuse(`${type} [${shape}] takes ${length} bytes, past the limit of ${MAX_BYTES}`);
  const bytes = storedBytes(proto, type, length, external);
  if (bytes.length !== length) refuse(`${type} [${shape}] takes ${length} bytes, but ${bytes.length} are stored`);
  return fromBytes(type, shape, bytes);
}
