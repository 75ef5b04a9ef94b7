// How a generated loop moves its values between memory and registers.
import {PACKED} from '../../generated/shared.js';
import {widthOf} from '../raw.js';
import {I32, Scalar, Vector, type Code} from './assembler.js';
import {OPCODES} from './formulas.js';
import {COLUMN_COUNT, POINTERS, ROW_COUNT, type Frame} from './frame.js';
import type {Pointer, Value} from './schedule.js';

/** By an element's width, the SIMD opcodes that move one element, and a whole vector of them. */
const MOVES: Record<number, Record<'splat' | 'loadLane' | 'storeLane' | 'load', number>> = {
  1: {splat: 0x07, loadLane: 0x54, storeLane: 0x58, load: 0x5c},
  4: {splat: 0x09, loadLane: 0x56, storeLane: 0x5a, load: 0x00},
  8: {splat: 0x0a, loadLane: 0x57, storeLane: 0x5b, load: 0x00},
};
const LANES = [0, 1, 2, 3];

/** The bytes from one row of a place to the next, and from one column to the next. */
export interface Steps {
  rowStep: number;
  step: number;
}

/** A local that holds the address of the present row, for all places that move alike. */
interface Cursor extends Steps {
  local: number;
  pointer: Pointer | undefined;
  /** The least offset of those places, as an instruction cannot subtract from an address. */
  start: number;
}

/** The columns that one register stands for: `count` of them, the `first` counted from the present column. */
export interface Span {
  first: number;
  count: number;
}

/** The registers of the values that have been loaded or computed. */
export type Registers = Map<Value, number>;

const offsetOf = (value: Value): number => value.place!.offset;

export class Memory {
  /** The local that holds the present column. */
  readonly column: number;
  readonly #code: Code;
  readonly #cursors: Cursor[] = [];
  readonly #cursorOf = new Map<Value, Cursor>();
  /** Values that lie side by side, as a pixel's channels do, are moved together and sorted in registers. */
  readonly #recordOf = new Map<Value, Value[]>();

  constructor(
    readonly frame: Frame,
    loaded: readonly Value[],
    stored: readonly Value[],
    stepsOf: (value: Value) => Steps,
  ) {
    this.#code = frame.code;
    this.column = frame.local(I32);
    for (const value of [...loaded, ...stored]) this.#addCursor(value, stepsOf(value));
    const read = this.#records(loaded);
    // A store may not touch its neighbours, so it takes only a record without gaps.
    const written = this.#records(stored).filter((record) => 4 * record.length === this.stepsOf(record[0]).step);
    for (const record of [...read, ...written]) {
      for (const value of record) this.#recordOf.set(value, record);
    }
  }

  stepsOf(value: Value): Steps {
    return this.#cursorOf.get(value)!;
  }

  /** Points every cursor at the tile's first row. */
  start(pointers: readonly Pointer[]): void {
    for (const {local, pointer, start} of this.#cursors) {
      const index = pointer ? 1 + pointers.indexOf(pointer) : 0;
      this.#code.get(POINTERS).op(Scalar.load);
      this.#code.at(4 * index);
      this.#code.int(start).op(Scalar.add).set(local);
    }
  }

  nextRow(): void {
    for (const cursor of this.#cursors) {
      if (cursor.rowStep) this.#code.increase(cursor.local, () => this.#pushRowStep(cursor));
    }
  }

  /** Goes back to the first row, from past the last. */
  rewind(): void {
    for (const cursor of this.#cursors.filter(({rowStep}) => rowStep)) {
      this.#code.get(cursor.local).get(ROW_COUNT);
      this.#pushRowStep(cursor).op(Scalar.mul, Scalar.sub).set(cursor.local);
    }
  }

  /** Adds `value` to `registers`, with the rest of its record. */
  read(value: Value, span: Span, registers: Registers): void {
    const record = span.count > 1 && this.#recordOf.get(value);
    if (record) this.#readRecord(record, span, registers);
    else registers.set(value, this.#readOne(value, span));
  }

  /** Stores `value` from `registers`. A record waits for the last of its values. */
  write(value: Value, span: Span, registers: Registers): void {
    const record = span.count > 1 && this.#recordOf.get(value);
    if (!record) this.#writeOne(value, span, registers.get(value)!);
    else if (record.every((member) => registers.has(member))) this.#writeRecord(record, span, registers);
  }

  #addCursor(value: Value, {rowStep, step}: Steps): void {
    const {pointer, offset} = value.place!;
    let cursor = this.#cursors.find(
      (each) => each.pointer === pointer && each.step === step && each.rowStep === rowStep,
    );
    if (!cursor) {
      cursor = {local: this.frame.local(I32), pointer, step, rowStep, start: offset};
      this.#cursors.push(cursor);
    }
    cursor.start = Math.min(cursor.start, offset);
    this.#cursorOf.set(value, cursor);
  }

  /** The sets of two or more values whose elements for one column fit in one vector, each in the order of memory. */
  #records(values: readonly Value[]): Value[][] {
    const records: Value[][] = [];
    const ordered = values.filter(({dtype}) => widthOf(dtype) === 4).sort((a, b) => offsetOf(a) - offsetOf(b));
    for (const value of ordered) {
      const cursor = this.#cursorOf.get(value)!;
      const reach = Math.min(16, cursor.step);
      const record = records.find(
        ([head]) => this.#cursorOf.get(head) === cursor && offsetOf(value) - offsetOf(head) < reach,
      );
      if (record) record.push(value);
      else records.push([value]);
    }
    return records.filter((record) => offsetOf(record.at(-1)!) > offsetOf(record[0]));
  }

  #pushRowStep({rowStep, step}: Cursor): Code {
    return rowStep === PACKED ? this.#code.get(COLUMN_COUNT).int(step).op(Scalar.mul) : this.#code.int(rowStep);
  }

  /** Pushes an address, and returns the offset from it of the element that is `column` columns on, plus `bytes`. */
  #pushAddress(value: Value, column: number, bytes = 0): number {
    const {local, step, start} = this.#cursorOf.get(value)!;
    const offset = offsetOf(value) - start + column * step + bytes;
    this.#code.get(local);
    if (step) this.#code.get(this.column).int(step).op(Scalar.mul, Scalar.add);
    if (offset < 0) this.#code.int(offset).op(Scalar.add);
    return Math.max(0, offset);
  }

  #isContiguous(value: Value, {count}: Span): boolean {
    return count > 1 && this.stepsOf(value).step === widthOf(value.dtype);
  }

  #readOne(value: Value, span: Span): number {
    const code = this.#code;
    const width = widthOf(value.dtype);
    const {splat, load, loadLane} = MOVES[width];
    const isContiguous = this.#isContiguous(value, span);
    const offset = this.#pushAddress(value, span.first);
    code.simd(isContiguous ? load : splat).at(offset);
    const register = this.frame.keep();
    for (let lane = 1; !isContiguous && lane < span.count; lane++) {
      const offset = this.#pushAddress(value, span.first + lane);
      code.get(register).simd(loadLane).at(offset).op(lane).set(register);
    }
    if (width === 1) code.get(register).simd(Vector.widen8).simd(Vector.widen16).set(register);
    if (value.dtype === 'bool') code.get(register).simd(OPCODES.neg[2]).set(register);
    return register;
  }

  #readRecord(record: readonly Value[], {first}: Span, registers: Registers): void {
    const [head] = record;
    const indexOf = (value: Value) => (offsetOf(value) - offsetOf(head)) / 4;
    const columns = LANES.map((column) => {
      // The last load ends with the record, as the tensor may end there.
      const shift = column === 3 ? 3 - indexOf(record.at(-1)!) : 0;
      const offset = this.#pushAddress(head, first + column, -4 * shift);
      this.#code.simd(MOVES[4].load).at(offset);
      return {register: this.frame.keep(), shift};
    });
    const wanted = record.map((value) =>
      columns.map(({register, shift}) => ({register, index: indexOf(value) + shift})),
    );
    this.frame.rearrange(wanted).forEach((register, at) => registers.set(record[at], register));
  }

  #writeOne(value: Value, span: Span, register: number): void {
    const code = this.#code;
    const width = widthOf(value.dtype);
    if (width === 1) register = this.#narrowed(register);
    if (this.#isContiguous(value, span)) {
      const offset = this.#pushAddress(value, span.first);
      code.get(register);
      // A vector's four bools are one lane of 32 bits.
      if (width === 1) code.simd(MOVES[4].storeLane).at(offset).op(0);
      else code.simd(Vector.store).at(offset);
      return;
    }
    for (let lane = 0; lane < span.count; lane++) {
      const offset = this.#pushAddress(value, span.first + lane);
      code.get(register).simd(MOVES[width].storeLane).at(offset).op(lane);
    }
  }

  /** Turns four masks into four bytes of 0 or 1. */
  #narrowed(masks: number): number {
    this.#code.get(masks).simd(OPCODES.neg[2]);
    const register = this.frame.keep();
    for (const narrow of [Vector.narrow32, Vector.narrow16]) {
      this.#code.get(register).get(register).simd(narrow).set(register);
    }
    return register;
  }

  #writeRecord(record: readonly Value[], {first}: Span, registers: Registers): void {
    const elements = LANES.flatMap((index) => record.map((value) => ({register: registers.get(value)!, index})));
    const wanted = record.map((_, vector) => elements.slice(4 * vector, 4 * vector + 4));
    this.frame.rearrange(wanted).forEach((register, vector) => {
      const offset = this.#pushAddress(record[0], first, 16 * vector);
      this.#code.get(register).simd(Vector.store).at(offset);
    });
  }
}
