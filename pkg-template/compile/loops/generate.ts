// Writes the wasm function for one instruction of a tile: a loop over its rows and columns with every value in a register.
//
// The function takes its own index, the address of the tile's pointers, and the tile's rows and columns. A row is covered by
// several vectors at a time, then by single vectors, then by single elements, which are spread over all lanes.
import type {DataType} from '../../core/dtype.js';
import {COLUMNS, PACKED, ROWS} from '../../generated/shared.js';
import {widthOf} from '../raw.js';
import {Code, I32, PARAMETERS, Scalar, V128, functionBody} from './assembler.js';
import {OPCODES} from './formulas.js';
import type {Instruction, Place, Pointer, Value} from './schedule.js';
import type {Axis, Tiling} from './tiling.js';

const [POINTERS, ROW_COUNT, COLUMN_COUNT] = [1, 2, 3];

/** By an element's width, the SIMD opcodes that move one element, and a whole vector of them. */
const MOVES: Record<number, Record<'splat' | 'loadLane' | 'storeLane' | 'load', number>> = {
  1: {splat: 0x07, loadLane: 0x54, storeLane: 0x58, load: 0x5c},
  4: {splat: 0x09, loadLane: 0x56, storeLane: 0x5a, load: 0x00},
  8: {splat: 0x0a, loadLane: 0x57, storeLane: 0x5b, load: 0x00},
};
const STORE = 0x0b;
const [WIDEN_8, WIDEN_16, NARROW_32, NARROW_16] = [0x89, 0xa9, 0x85, 0x65];

/** A local that holds the address of the present row, for all places that move alike. Its steps are in bytes. */
interface Cursor {
  local: number;
  pointer: Pointer | undefined;
  rowStep: number;
  step: number;
  /** The least offset of those places, as an instruction cannot subtract from an address. */
  start: number;
}

/** The registers of the values that have been loaded or computed. */
type Registers = Map<Value, number>;

/** The lengths that tiles have along an axis. */
const tileLengths = ({length, tileLength}: Axis): number[] => [tileLength, length % tileLength || tileLength];

class Generator {
  readonly #code = new Code();
  readonly #prologue = new Code();
  readonly #locals: number[] = [];
  readonly #constants = new Map<string, number>();
  readonly #cursors: Cursor[] = [];
  readonly #cursorOf = new Map<Value, Cursor>();
  readonly #column = this.#local(I32);
  readonly #rowsLeft = this.#local(I32);
  readonly #lanes: number;
  /** Otherwise the loop is one row, whichever way that lies in the tile. */
  readonly #hasRows: boolean;
  /** The lengths that a row can have. */
  readonly #lengths: number[];
  readonly #operands: Value[];
  readonly #reductions: Value[];
  readonly #unroll: number;

  constructor(
    readonly instruction: Instruction,
    readonly tiling: Tiling,
    readonly pointers: readonly Pointer[],
  ) {
    const {values, extent} = instruction;
    this.#lanes = values[0].dtype === 'float64' ? 2 : 4;
    this.#reductions = values.filter(({identity}) => identity !== undefined);
    this.#hasRows = this.#reductions.length > 0 || (extent === (ROWS | COLUMNS) && !tiling.isFlat);
    const [heights, widths] = [
      this.#hasRows || !(extent & ROWS) ? [1] : tileLengths(tiling.rows),
      extent & COLUMNS ? tileLengths(tiling.columns) : [1],
    ];
    this.#lengths = heights.flatMap((height) => widths.map((width) => height * width));
    this.#operands = [...new Set(values.flatMap(({inputs}) => inputs))].filter(
      (input) => input.instruction !== instruction,
    );
    // Unrolling hides the wait for each running result, and spreads a long sum over more lanes. Registers limit it.
    const reductions = this.#reductions.length;
    this.#unroll = values.length <= 6 && reductions < 2 ? 4 : values.length <= 16 && reductions < 3 ? 2 : 1;
    for (const value of [...this.#operands, ...values]) if (value.place) this.#addCursor(value, value.place);
  }

  body(): number[] {
    const code = this.#code;
    const {extent} = this.instruction;
    if (!this.#hasRows) {
      (extent & ROWS ? code.get(ROW_COUNT) : code.int(1)).get(COLUMN_COUNT);
      (extent & COLUMNS ? code.op(Scalar.mul) : code.op(0x1a)).set(COLUMN_COUNT);
    }
    for (const {local, pointer, start} of this.#cursors) {
      const index = pointer ? 1 + this.pointers.indexOf(pointer) : 0;
      code
        .get(POINTERS)
        .op(0x28)
        .at(4 * index)
        .int(start)
        .op(Scalar.add)
        .set(local);
    }
    const single = this.#load(new Map(), (cursor) => !cursor.step && !cursor.rowStep);
    if (this.#reductions.length && !this.tiling.columns.isReduced) this.#downColumns(single);
    else this.#forRows(() => this.#alongRow(single));
    return functionBody(this.#locals, this.#prologue.bytes.concat(code.bytes));
  }

  #local(type: number): number {
    return PARAMETERS + this.#locals.push(type) - 1;
  }

  #addCursor(value: Value, {pointer, offset, rowStride, columnStride}: Place): void {
    const width = widthOf(value.dtype);
    const step = width * (this.#hasRows || this.instruction.extent & COLUMNS ? columnStride : rowStride);
    const rowStep = !this.#hasRows ? 0 : rowStride === PACKED ? PACKED : width * rowStride;
    let cursor = this.#cursors.find(
      (each) => each.pointer === pointer && each.step === step && each.rowStep === rowStep,
    );
    if (!cursor) this.#cursors.push((cursor = {local: this.#local(I32), pointer, step, rowStep, start: offset}));
    cursor.start = Math.min(cursor.start, offset);
    this.#cursorOf.set(value, cursor);
  }

  /** Pushes the bytes from one row to the next. */
  #rowStep({rowStep, step}: Cursor): Code {
    return rowStep === PACKED ? this.#code.get(COLUMN_COUNT).int(step).op(Scalar.mul) : this.#code.int(rowStep);
  }

  #forRows(body: () => void, cursors = this.#cursors): void {
    const code = this.#code;
    if (!this.#hasRows) return body();
    code.get(ROW_COUNT).set(this.#rowsLeft);
    code.repeat(
      () => {
        body();
        for (const cursor of cursors) if (cursor.rowStep) code.increase(cursor.local, () => this.#rowStep(cursor));
      },
      () => code.increase(this.#rowsLeft, () => code.int(-1)).get(this.#rowsLeft),
    );
  }

  /** Covers a row. `body` gets the first lane of each vector in one turn, and how many lanes those have. */
  #forColumns(body: (firsts: number[], lanes: number) => void, beforeElements?: () => void): void {
    const code = this.#code.int(0).set(this.#column);
    let remainders = this.#lengths;
    for (const [vectors, lanes] of [
      [this.#unroll, this.#lanes],
      [1, this.#lanes],
      [1, 1],
    ]) {
      const turn = vectors * lanes;
      if (lanes === 1) beforeElements?.();
      if (remainders.every((length) => length < turn)) continue;
      remainders = remainders.map((length) => length % turn);
      code.while(
        () => code.get(this.#column).int(turn).op(Scalar.add).get(COLUMN_COUNT).op(Scalar.lessOrEqual),
        () => {
          body(
            Array.from({length: vectors}, (_, vector) => vector * lanes),
            lanes,
          );
          code.increase(this.#column, () => code.int(turn));
        },
      );
    }
  }

  /** One row. Each reduction has a running result for each vector of a turn, and those are joined at the end. */
  #alongRow(single: Registers): void {
    const ofRow = this.#load(single, (cursor) => !cursor.step && !!cursor.rowStep);
    const totals = Array.from({length: this.#unroll}, () => this.#startTotals());
    this.#forColumns(
      (firsts, lanes) => firsts.forEach((first, vector) => this.#compute(new Map(ofRow), totals[vector], first, lanes)),
      () => {
        for (const value of this.#reductions) {
          const total = totals[0].get(value)!;
          for (const others of totals.slice(1)) this.#combine(value, total, others.get(value)!);
          for (let bytes = 8; bytes >= 16 / this.#lanes; bytes /= 2) {
            const turned = this.#local(V128);
            this.#code
              .get(total)
              .get(total)
              .simd(0x0d)
              .op(...Array.from({length: 16}, (_, byte) => byte ^ bytes))
              .set(turned);
            this.#combine(value, total, turned);
          }
        }
      },
    );
    for (const [value, total] of totals[0]) this.#store(value, total, 0, 1);
  }

  /** Reductions down the columns, whose running results stay in registers while the rows go by. */
  #downColumns(single: Registers): void {
    const code = this.#code;
    this.#forColumns((firsts, lanes) => {
      const ofColumn = firsts.map((first) =>
        this.#load(single, (cursor) => !!cursor.step && !cursor.rowStep, first, lanes),
      );
      const totals = firsts.map(() => this.#startTotals());
      this.#forRows(() => {
        const ofRow = this.#load(new Map(), (cursor) => !cursor.step && !!cursor.rowStep);
        firsts.forEach((first, vector) =>
          this.#compute(new Map([...ofColumn[vector], ...ofRow]), totals[vector], first, lanes),
        );
      });
      for (const cursor of this.#cursors.filter(({rowStep}) => rowStep)) {
        code.get(cursor.local).get(ROW_COUNT);
        this.#rowStep(cursor).op(Scalar.mul, Scalar.sub).set(cursor.local);
      }
      firsts.forEach((first, vector) =>
        totals[vector].forEach((total, value) => this.#store(value, total, first, lanes)),
      );
    });
  }

  #startTotals(): Registers {
    const totals: Registers = new Map();
    for (const value of this.#reductions) {
      totals.set(value, this.#local(V128));
      this.#code.get(this.#constant(value.identity!, value.dtype)).set(totals.get(value)!);
    }
    return totals;
  }

  #combine({formula, dtype}: Value, total: number, next: number): void {
    this.#evaluate(formula!, dtype, [total, next]).set(total);
  }

  /** Computes and stores one vector of every value. */
  #compute(registers: Registers, totals: Registers, first: number, lanes: number): void {
    for (const value of this.instruction.values) {
      for (const input of value.inputs)
        if (!registers.has(input)) registers.set(input, this.#read(input, first, lanes));
      const operands = value.inputs.map((input) => registers.get(input)!);
      if (totals.has(value)) {
        this.#combine(value, totals.get(value)!, operands[0]);
        continue;
      }
      registers.set(value, this.#local(V128));
      this.#evaluate(value.formula!, value.inputs.at(-1)!.dtype, operands).set(registers.get(value)!);
      if (value.place) this.#store(value, registers.get(value)!, first, lanes);
    }
  }

  #evaluate(formula: string, dtype: DataType, operands: readonly number[]): Code {
    const kind = dtype === 'float32' ? 0 : dtype === 'float64' ? 1 : 2;
    for (const word of formula.split(' ')) {
      const opcodes = OPCODES[word];
      if (opcodes) this.#code.simd(opcodes[kind] ?? opcodes[0]);
      else this.#code.get(word < 'a' ? this.#constant(+word, dtype) : operands['abc'.indexOf(word)]);
    }
    return this.#code;
  }

  /** V8 would build a literal vector again on every turn, so each is joined with a zero that it cannot foresee. */
  #constant(value: number, dtype: DataType): number {
    const lanes =
      dtype === 'float64' ? new Float64Array(2) : dtype === 'float32' ? new Float32Array(4) : new Int32Array(4);
    const bytes = new Uint8Array(lanes.fill(value).buffer);
    if (!this.#constants.has(`${bytes}`)) {
      this.#constants.set(`${bytes}`, this.#local(V128));
      this.#prologue
        .simd(0x0c)
        .op(...bytes)
        .get(ROW_COUNT)
        .int(31)
        .op(Scalar.shiftRight)
        .simd(0x11)
        .simd(OPCODES.or[0]);
      this.#prologue.set(this.#constants.get(`${bytes}`)!);
    }
    return this.#constants.get(`${bytes}`)!;
  }

  /** `known`, and the operands whose cursors are `wanted`. */
  #load(known: Registers, wanted: (cursor: Cursor) => boolean, first = 0, lanes = 1): Registers {
    const registers = new Map(known);
    for (const value of this.#operands)
      if (wanted(this.#cursorOf.get(value)!)) registers.set(value, this.#read(value, first, lanes));
    return registers;
  }

  /** Pushes an address, and returns the offset from it, of the element that is `lane` columns on from the present one. */
  #address(value: Value, lane: number): number {
    const {local, step, start} = this.#cursorOf.get(value)!;
    const offset = value.place!.offset - start + lane * step;
    this.#code.get(local);
    if (step) this.#code.get(this.#column).int(step).op(Scalar.mul, Scalar.add);
    if (offset < 0) this.#code.int(offset).op(Scalar.add);
    return Math.max(0, offset);
  }

  #read(value: Value, first: number, lanes: number): number {
    const [code, width, register] = [this.#code, widthOf(value.dtype), this.#local(V128)];
    const {splat, load, loadLane} = MOVES[width];
    const isWhole = lanes > 1 && this.#cursorOf.get(value)!.step === width;
    const offset = this.#address(value, first);
    code
      .simd(isWhole ? load : splat)
      .at(offset)
      .set(register);
    for (let lane = 1; !isWhole && lane < lanes; lane++) {
      const offset = this.#address(value, first + lane);
      code.get(register).simd(loadLane).at(offset).op(lane).set(register);
    }
    if (width === 1) {
      code.get(register).simd(WIDEN_8).simd(WIDEN_16);
      (value.dtype === 'bool' ? code.simd(OPCODES.neg[2]) : code).set(register);
    }
    return register;
  }

  #store(value: Value, register: number, first: number, lanes: number): void {
    const [code, width] = [this.#code, widthOf(value.dtype)];
    if (width === 1) {
      code
        .get(register)
        .simd(OPCODES.neg[2])
        .set((register = this.#local(V128)));
      for (const narrow of [NARROW_32, NARROW_16]) code.get(register).get(register).simd(narrow).set(register);
    }
    const isWhole = lanes > 1 && this.#cursorOf.get(value)!.step === width;
    for (let lane = 0; lane < (isWhole ? 1 : lanes); lane++) {
      const offset = this.#address(value, first + lane);
      // A vector's four bools are one lane of 32 bits.
      if (isWhole && width > 1) code.get(register).simd(STORE).at(offset);
      else
        code
          .get(register)
          .simd(MOVES[isWhole ? 4 : width].storeLane)
          .at(offset)
          .op(lane);
    }
  }
}

export function generate(instruction: Instruction, tiling: Tiling, pointers: readonly Pointer[]): number[] {
  return new Generator(instruction, tiling, pointers).body();
}
