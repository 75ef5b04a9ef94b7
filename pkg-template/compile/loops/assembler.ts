// The little of wasm's binary format that generated loops need.

export const I32 = 0x7f;
export const V128 = 0x7b;

/** Opcodes for i32. */
export const Scalar = {load: 0x28, add: 0x6a, sub: 0x6b, mul: 0x6c, shiftRight: 0x76, lessOrEqual: 0x4d} as const;

/** What follows the SIMD prefix. */
export const Vector = {
  store: 0x0b,
  constant: 0x0c,
  shuffle: 0x0d,
  splat32: 0x11,
  narrow16: 0x65,
  narrow32: 0x85,
  widen8: 0x89,
  widen16: 0xa9,
} as const;

function unsigned(bytes: number[], value: number): void {
  for (; value > 127; value >>>= 7) bytes.push((value & 127) | 128);
  bytes.push(value);
}

/** A run of instructions. */
export class Code {
  readonly bytes: number[] = [];

  op(...bytes: number[]): this {
    for (const byte of bytes) this.bytes.push(byte);
    return this;
  }

  /** An opcode followed by an index, a count or a SIMD opcode. */
  #with(opcode: number, immediate: number): this {
    this.bytes.push(opcode);
    unsigned(this.bytes, immediate);
    return this;
  }

  get(local: number): this {
    return this.#with(0x20, local);
  }

  set(local: number): this {
    return this.#with(0x21, local);
  }

  simd(opcode: number): this {
    return this.#with(0xfd, opcode);
  }

  /** `i32.const`. */
  int(value: number): this {
    this.bytes.push(0x41);
    for (; value < -64 || value > 63; value >>= 7) this.bytes.push((value & 127) | 128);
    return this.op(value & 127);
  }

  /** The immediate of a load or a store, which promises no alignment. */
  at(offset: number): this {
    return this.#with(0, offset);
  }

  /** Adds what `amount` pushes to a local. */
  increase(local: number, amount: () => unknown): this {
    this.get(local);
    amount();
    return this.op(Scalar.add).set(local);
  }

  /** Runs `body` once, and again as long as what `condition` pushes is not 0. */
  repeat(body: () => unknown, condition: () => unknown): this {
    this.op(0x03, 0x40);
    body();
    condition();
    return this.op(0x0d, 0, 0x0b);
  }

  /** Like `repeat`, but `body` may not run at all. */
  while(condition: () => unknown, body: () => unknown): this {
    condition();
    return this.op(0x04, 0x40).repeat(body, condition).op(0x0b);
  }
}

function counted(count: number, items: readonly number[]): number[] {
  const bytes: number[] = [];
  unsigned(bytes, count);
  return bytes.concat(items);
}

const sized = (bytes: readonly number[]): number[] => counted(bytes.length, bytes);
const vector = (items: readonly (readonly number[])[]): number[] => counted(items.length, items.flat());

/** A function's body, from the types of its locals. */
export function functionBody(locals: readonly number[], code: readonly number[]): number[] {
  return vector(locals.map((type) => [1, type])).concat(code, 0x0b);
}

/** Each function takes this many i32s and returns nothing. */
export const PARAMETERS = 4;

/** A module that imports `m.m` as its memory. Its export `f` calls the function whose index is the first argument. */
export function moduleOf(bodies: readonly number[][], isMemoryShared: boolean): number[] {
  const [m, f, count] = [sized([0x6d]), sized([0x66]), bodies.length];
  const limits = isMemoryShared ? [3, 0, ...counted(65536, [])] : [0, 0];
  const dispatch = new Code().get(0).get(1).get(2).get(3).get(0).op(0x11, 0, 0);
  const sections: [id: number, items: number[][]][] = [
    [1, [[0x60, ...sized(Array(PARAMETERS).fill(I32)), 0]]],
    [2, [[...m, ...m, 2, ...limits]]],
    [3, Array(count + 1).fill([0])],
    [4, [[0x70, 0, ...counted(count, [])]]],
    [7, [[...f, 0, ...counted(count, [])]]],
    [9, [[0, 0x41, 0, 0x0b].concat(vector(bodies.map((_, index) => counted(index, []))))]],
    [10, [...bodies, functionBody([], dispatch.bytes)].map(sized)],
  ];
  return sections.reduce(
    (bytes, [id, items]) => bytes.concat(id, sized(vector(items))),
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  );
}
