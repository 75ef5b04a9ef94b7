// Decodes protobuf messages by a table of their fields. Bytes are views of the file, so no weights are copied here.
import {BinaryReader, WireType} from '@bufbuild/protobuf/wire';
import {Refusal, refuse} from '../../core/errors.js';

/** A field of two bytes becomes an object of a hundred, and an engine that runs out of heap ends the process. */
const MAX_FIELDS = 2 ** 22;
const MAX_DEPTH = 100;

/** How each kind of field is read. The `encoded` kinds are left as bytes, for long lists of numbers. */
const KINDS = {
  int: {wire: WireType.Varint, read: (reader: BinaryReader) => Number(reader.int64())},
  int64: {wire: WireType.Varint, read: (reader: BinaryReader) => BigInt(reader.int64())},
  float: {wire: WireType.Bit32, read: (reader: BinaryReader) => reader.float()},
  text: {wire: WireType.LengthDelimited, read: (reader: BinaryReader) => reader.string()},
  bytes: {wire: WireType.LengthDelimited, read: (reader: BinaryReader) => reader.bytes()},
};

type Kind = keyof typeof KINDS | 'encoded' | (() => Fields<unknown>);

/** A message's fields by name: the number, the kind or the fields of a nested message, and whether it repeats. */
export type Fields<Message> = {[Name in keyof Message]-?: readonly [number, Kind, 'repeated'?]};

interface Field {
  name: string;
  kind: Kind;
  repeats: boolean;
}

const tables = new Map<Fields<unknown>, Field[]>();

function byNumber(fields: Fields<unknown>): Field[] {
  let table = tables.get(fields);
  if (!table) {
    tables.set(fields, (table = []));
    for (const [name, [number, kind, repeats]] of Object.entries(fields as Fields<Record<string, unknown>>))
      table[number] = {name, kind, repeats: !!repeats};
  }
  return table;
}

/** The message in `bytes`. A field that it lacks is undefined, even one that repeats. */
export function decode<Message>(bytes: Uint8Array, fields: Fields<Message>): Message {
  const reader = new BinaryReader(bytes);
  let fieldsRead = 0;

  /** Reads a length, and gives the place where that many bytes end. */
  function endOfPart(): number {
    const end = reader.uint32() + reader.pos;
    if (end > reader.len) throw new RangeError(`a part ends at byte ${end}`);
    return end;
  }

  function readValue(kind: Kind, wire: WireType, depth: number): unknown {
    if (++fieldsRead > MAX_FIELDS) refuse(`the model has more than the limit of ${MAX_FIELDS} fields`);
    if (kind === 'encoded') return wire === WireType.LengthDelimited ? reader.bytes() : reader.skip(wire);
    const isMessage = typeof kind === 'function';
    if (wire !== (isMessage ? WireType.LengthDelimited : KINDS[kind].wire)) throw new Error('a field has another type');
    return isMessage ? readMessage(kind(), endOfPart(), depth + 1) : KINDS[kind].read(reader);
  }

  function readMessage(own: Fields<unknown>, end: number, depth: number): unknown {
    if (depth > MAX_DEPTH) refuse(`the model's parts nest deeper than the limit of ${MAX_DEPTH}`);
    const table = byNumber(own);
    const message: Record<string, unknown> = {};
    while (reader.pos < end) {
      const [number, wire] = reader.tag();
      const field = table[number];
      if (!field) reader.skip(wire, number);
      else if (field.repeats) readItems(field.kind, wire, depth, (message[field.name] ??= []) as unknown[]);
      else message[field.name] = readValue(field.kind, wire, depth);
    }
    if (reader.pos > end) throw new Error('a field runs past the end of its part');
    return message;
  }

  /** Numbers that repeat may be packed into one field. */
  function readItems(kind: Kind, wire: WireType, depth: number, items: unknown[]): void {
    const itemWire = typeof kind === 'function' || kind === 'encoded' ? wire : KINDS[kind].wire;
    if (wire === WireType.LengthDelimited && itemWire !== wire) {
      for (const end = endOfPart(); reader.pos < end;) items.push(readValue(kind, itemWire, depth));
    } else {
      items.push(readValue(kind, wire, depth));
    }
  }

  return reading(bytes, () => readMessage(fields, bytes.length, 0) as Message);
}

/** Passes each number in the pieces of an `encoded` field of integers to `visit`. */
export function forEachVarint(pieces: readonly Uint8Array[], visit: (value: bigint) => void): void {
  for (const piece of pieces) {
    const reader = new BinaryReader(piece);
    reading(piece, () => {
      while (reader.pos < reader.len) visit(BigInt(reader.int64()));
    });
  }
}

function reading<T>(bytes: Uint8Array, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const cause = error instanceof RangeError ? 'is cut short, or' : 'is damaged, or';
    refuse(`the file ${cause} is no ONNX model (of ${bytes.length} bytes, ${(error as Error).message})`);
  }
}
