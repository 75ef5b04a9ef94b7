// Writes the wasm function for one instruction of a tile: a loop over its rows and columns with every value in a register.
//
// A row is covered by several vectors at a time, then by single vectors. The last of those overlaps the one before it, which is
// sound because no result shares memory with an operand. Where it cannot, single elements follow, spread over all lanes.
import {COLUMNS, PACKED, ROWS} from '../../generated/shared.js';
import {widthOf} from '../raw.js';
import {I32, Scalar} from './assembler.js';
import {COLUMN_COUNT, Frame, ROW_COUNT} from './frame.js';
import {Memory, type Registers, type Span, type Steps} from './memory.js';
import type {Instruction, Pointer, Value} from './schedule.js';
import type {Axis, Tiling} from './tiling.js';

/** x86 has 16 vector registers, and the engine and the formulas need a few. */
const FREE_REGISTERS = 12;
const ONE_ELEMENT: Span = {first: 0, count: 1};

/** One of the vectors of a turn. */
interface Strand {
  span: Span;
  registers: Registers;
  /** The running results of the reductions. */
  totals: Registers;
}

/** The lengths that tiles have along an axis. */
const tileLengths = ({length, tileLength}: Axis): number[] => [tileLength, length % tileLength || tileLength];
const isReduction = ({identity}: Value): boolean => identity !== undefined;

class Generator {
  readonly #frame = new Frame();
  readonly #code = this.#frame.code;
  readonly #memory: Memory;
  readonly #rowsLeft = this.#frame.local(I32);
  readonly #lanes: number;
  /** Otherwise the loop is one row, whichever way that lies in the tile. */
  readonly #hasRows: boolean;
  /** The lengths that a row can have. */
  readonly #lengths: number[];
  readonly #operands: Value[];
  readonly #reductions: Value[];
  /** How many vectors one turn takes. Their steps alternate, so that each runs while the others wait for their results. */
  readonly #unroll: number;

  constructor(
    readonly instruction: Instruction,
    readonly tiling: Tiling,
  ) {
    const {values, extent} = instruction;
    this.#lanes = values[0].dtype === 'float64' ? 2 : 4;
    this.#reductions = values.filter(isReduction);
    this.#hasRows = this.#reductions.length > 0 || (extent === (ROWS | COLUMNS) && !tiling.isFlat);
    const heights = this.#hasRows || !(extent & ROWS) ? [1] : tileLengths(tiling.rows);
    const widths = extent & COLUMNS ? tileLengths(tiling.columns) : [1];
    this.#lengths = heights.flatMap((height) => widths.map((width) => height * width));
    const inputs = new Set(values.flatMap((value) => value.inputs));
    this.#operands = [...inputs].filter((input) => input.instruction !== instruction);
    const stored = values.filter(({place}) => place);
    this.#memory = new Memory(this.#frame, this.#operands, stored, (value) => this.#stepsOf(value));
    const needed = this.#registersOfStrand();
    this.#unroll = [4, 2].find((vectors) => vectors * needed <= FREE_REGISTERS) ?? 1;
  }

  body(pointers: readonly Pointer[]): number[] {
    const {extent} = this.instruction;
    if (!this.#hasRows && extent & ROWS) {
      this.#code.get(ROW_COUNT);
      if (extent & COLUMNS) this.#code.get(COLUMN_COUNT).op(Scalar.mul);
      this.#code.set(COLUMN_COUNT);
    } else if (!this.#hasRows && !extent) {
      this.#code.int(1).set(COLUMN_COUNT);
    }
    this.#memory.start(pointers);
    const ofTile = this.#load(new Map(), ({step, rowStep}) => !step && !rowStep);
    if (this.#reductions.length === 0) this.#forRows(() => this.#mapRow(ofTile));
    else if (this.tiling.columns.isReduced) this.#forRows(() => this.#reduceRow(ofTile));
    else this.#reduceColumns(ofTile);
    return this.#frame.body();
  }

  #stepsOf({place, dtype}: Value): Steps {
    const {rowStride, columnStride} = place!;
    const width = widthOf(dtype);
    if (!this.#hasRows)
      return {rowStep: 0, step: width * (this.instruction.extent & COLUMNS ? columnStride : rowStride)};
    return {rowStep: rowStride === PACKED ? PACKED : width * rowStride, step: width * columnStride};
  }

  /** The most registers that one vector of a turn holds at once. */
  #registersOfStrand(): number {
    const isShared = (value: Value) => this.#operands.includes(value) && !this.#memory.stepsOf(value).step;
    const live = new Set<Value>();
    let most = 1;
    for (const value of [...this.instruction.values].reverse()) {
      live.delete(value);
      for (const input of value.inputs) if (!isShared(input)) live.add(input);
      most = Math.max(most, live.size);
    }
    return most + this.#reductions.length;
  }

  #forRows(body: () => void): void {
    const code = this.#code;
    if (!this.#hasRows) return body();
    code.get(ROW_COUNT).set(this.#rowsLeft);
    code.repeat(
      () => {
        body();
        this.#memory.nextRow();
      },
      () => code.increase(this.#rowsLeft, () => code.int(-1)).get(this.#rowsLeft),
    );
  }

  /** Goes on along the row for as long as a whole turn of `vectors` spans of `count` columns fits. */
  #forTurns(vectors: number, count: number, body: (spans: Span[]) => void): void {
    const code = this.#code;
    const {column} = this.#memory;
    const turn = vectors * count;
    code.while(
      () => code.get(column).int(turn).op(Scalar.add).get(COLUMN_COUNT).op(Scalar.lessOrEqual),
      () => {
        body(Array.from({length: vectors}, (_, vector) => ({first: vector * count, count})));
        code.increase(column, () => code.int(turn));
      },
    );
  }

  /** Covers the whole vectors of a row, and leaves out the loops that no tile would enter. */
  #forVectors(body: (spans: Span[]) => void): void {
    const turn = this.#unroll * this.#lanes;
    this.#code.int(0).set(this.#memory.column);
    if (this.#lengths.some((length) => length >= turn)) this.#forTurns(this.#unroll, this.#lanes, body);
    if (this.#lengths.some((length) => length % turn >= this.#lanes)) this.#forTurns(1, this.#lanes, body);
  }

  #hasRemainder(): boolean {
    return this.#lengths.some((length) => length % this.#lanes);
  }

  /** Covers a row whose columns do not depend on each other. */
  #forColumns(body: (spans: Span[]) => void): void {
    const code = this.#code;
    const {column} = this.#memory;
    const count = this.#lanes;
    const shortest = Math.min(...this.#lengths);
    if (shortest >= count && shortest <= this.#unroll * count && shortest === Math.max(...this.#lengths)) {
      // A row of one turn needs no loop.
      const spanOf = (vector: number) => ({first: Math.min(vector * count, shortest - count), count});
      code.int(0).set(column);
      return body(Array.from({length: Math.ceil(shortest / count)}, (_, vector) => spanOf(vector)));
    }
    this.#forVectors(body);
    if (!this.#hasRemainder()) return;
    if (shortest < count) return this.#forTurns(1, 1, body);
    code.get(COLUMN_COUNT).int(count).op(Scalar.sub).set(column);
    body([{first: 0, count}]);
  }

  #mapRow(ofTile: Registers): void {
    const ofRow = this.#loadRow(ofTile);
    this.#forColumns((spans) => {
      this.#compute(spans.map((span) => ({span, registers: new Map(ofRow), totals: new Map()})));
    });
  }

  /** Each reduction has a running result for each vector of a turn, and those are joined at the end. */
  #reduceRow(ofTile: Registers): void {
    const ofRow = this.#loadRow(ofTile);
    const totals = Array.from({length: this.#unroll}, () => this.#startTotals());
    const body = (spans: Span[]) =>
      this.#compute(spans.map((span, at) => ({span, registers: new Map(ofRow), totals: totals[at]})));
    this.#forVectors(body);
    for (const value of this.#reductions) this.#join(value, totals);
    if (this.#hasRemainder()) this.#forTurns(1, 1, body);
    for (const value of this.#reductions) this.#memory.write(value, ONE_ELEMENT, totals[0]);
  }

  /** Leaves the result of all the running ones in every lane of the first. */
  #join(value: Value, totals: readonly Registers[]): void {
    const [total, ...others] = totals.map((each) => each.get(value)!);
    for (const other of others) this.#combine(value, total, other);
    for (const distance of this.#lanes === 4 ? [2, 1] : [2]) {
      const swapped = [0, 1, 2, 3].map((index) => ({register: total, index: index ^ distance}));
      this.#combine(value, total, this.#frame.shuffle(swapped));
    }
  }

  /** Reductions down the columns, whose running results stay in registers while the rows go by. */
  #reduceColumns(ofTile: Registers): void {
    this.#forColumns((spans) => {
      const strands = spans.map((span) => ({
        span,
        registers: this.#load(ofTile, ({step, rowStep}) => step !== 0 && !rowStep, span),
        totals: this.#startTotals(),
      }));
      this.#forRows(() => {
        const ofRow = this.#loadRow(new Map());
        this.#compute(strands.map((strand) => ({...strand, registers: new Map([...strand.registers, ...ofRow])})));
      });
      this.#memory.rewind();
      for (const {span, totals} of strands) {
        const finished: Registers = new Map();
        for (const [value, total] of totals) this.#memory.write(value, span, finished.set(value, total));
      }
    });
  }

  #startTotals(): Registers {
    const totals: Registers = new Map();
    for (const value of this.#reductions) {
      this.#code.get(this.#frame.constant(value.identity!, value.dtype));
      totals.set(value, this.#frame.keep());
    }
    return totals;
  }

  #combine({formula, dtype}: Value, total: number, next: number): void {
    this.#frame.evaluate(formula!, dtype, [total, next]).set(total);
  }

  /** Computes and stores every value, for each vector of a turn. */
  #compute(strands: readonly Strand[]): void {
    for (const value of this.instruction.values) {
      for (const strand of strands) this.#computeValue(value, strand);
    }
  }

  #computeValue(value: Value, {span, registers, totals}: Strand): void {
    for (const input of value.inputs) {
      if (!registers.has(input)) this.#memory.read(input, span, registers);
    }
    const operands = value.inputs.map((input) => registers.get(input)!);
    if (isReduction(value)) return this.#combine(value, totals.get(value)!, operands[0]);
    this.#frame.evaluate(value.formula!, value.inputs.at(-1)!.dtype, operands);
    registers.set(value, this.#frame.keep());
    if (value.place) this.#memory.write(value, span, registers);
  }

  /** `known`, and the operands that are the same all along the present row. */
  #loadRow(known: Registers): Registers {
    return this.#load(known, ({step, rowStep}) => !step && rowStep !== 0);
  }

  /** `known`, and the operands whose steps are `wanted`. */
  #load(known: Registers, wanted: (steps: Steps) => boolean, span = ONE_ELEMENT): Registers {
    const registers = new Map(known);
    for (const value of this.#operands) {
      if (wanted(this.#memory.stepsOf(value)) && !registers.has(value)) this.#memory.read(value, span, registers);
    }
    return registers;
  }
}

export function generate(instruction: Instruction, tiling: Tiling, pointers: readonly Pointer[]): number[] {
  return new Generator(instruction, tiling).body(pointers);
}
