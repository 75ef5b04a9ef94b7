// A generated function while it is being written: its locals, its constants, and the arithmetic on them.
import type {DataType} from '../../core/dtype.js';
import {Code, PARAMETERS, Scalar, V128, Vector, functionBody} from './assembler.js';
import {OPCODES} from './formulas.js';

/** The parameters after the function's own index: the address of the tile's pointers, and the tile's rows and columns. */
export const [POINTERS, ROW_COUNT, COLUMN_COUNT] = [1, 2, 3];

/** One of the four 32-bit parts of a register. */
export interface Lane {
  register: number;
  index: number;
}

function bytesOfVector(value: number, dtype: DataType): Uint8Array {
  const lanes =
    dtype === 'float64' ? new Float64Array(2) : dtype === 'float32' ? new Float32Array(4) : new Int32Array(4);
  return new Uint8Array(lanes.fill(value).buffer);
}

export class Frame {
  readonly code = new Code();
  readonly #prologue = new Code();
  readonly #locals: number[] = [];
  readonly #constants = new Map<string, number>();

  local(type: number): number {
    this.#locals.push(type);
    return PARAMETERS + this.#locals.length - 1;
  }

  /** Pops a vector into a new register. */
  keep(): number {
    const register = this.local(V128);
    this.code.set(register);
    return register;
  }

  /** The register that has `value` in every lane. */
  constant(value: number, dtype: DataType): number {
    const bytes = bytesOfVector(value, dtype);
    const known = this.#constants.get(`${bytes}`);
    if (known !== undefined) return known;
    const register = this.local(V128);
    this.#constants.set(`${bytes}`, register);
    const code = this.#prologue;
    code.simd(Vector.constant).op(...bytes);
    // V8 would build a literal vector again on every turn, so it is joined with a zero that V8 cannot foresee.
    code.get(ROW_COUNT).int(31).op(Scalar.shiftRight).simd(Vector.splat32);
    code.simd(OPCODES.or[0]).set(register);
    return register;
  }

  /** Pushes the result of a formula. */
  evaluate(formula: string, dtype: DataType, operands: readonly number[]): Code {
    const kind = dtype === 'float32' ? 0 : dtype === 'float64' ? 1 : 2;
    for (const word of formula.split(' ')) {
      const opcodes = OPCODES[word];
      const operand = 'abc'.indexOf(word);
      if (opcodes) this.code.simd(opcodes[kind] ?? opcodes[0]);
      else this.code.get(operand < 0 ? this.constant(Number(word), dtype) : operands[operand]);
    }
    return this.code;
  }

  /** A register of four lanes, which come from one register or two. */
  shuffle(lanes: readonly Lane[]): number {
    const first = lanes[0].register;
    const second = lanes.find(({register}) => register !== first)?.register ?? first;
    this.code.get(first).get(second).simd(Vector.shuffle);
    for (const {register, index} of lanes) {
      const byte = 4 * index + (register === first ? 0 : 16);
      this.code.op(byte, byte + 1, byte + 2, byte + 3);
    }
    return this.keep();
  }

  /**
   * A register for each list of four lanes, which may come from four registers. Every shuffle takes its low half from one
   * register and its high half from another, as that is a single instruction on x86.
   */
  rearrange(wanted: readonly Lane[][]): number[] {
    const registers: number[] = [];
    while (registers.length < wanted.length) {
      const [lanes, next] = wanted.slice(registers.length);
      // Two results that draw on the same registers share their first two shuffles.
      const isPair = next?.every(({register}, at) => register === lanes[at].register);
      const partner = isPair ? next : lanes;
      const halves = [0, 2].map((at) => this.shuffle([lanes[at], partner[at], lanes[at + 1], partner[at + 1]]));
      for (const index of isPair ? [0, 1] : [0]) {
        const picked = halves.flatMap((register) => [index, index + 2].map((at) => ({register, index: at})));
        registers.push(this.shuffle(picked));
      }
    }
    return registers;
  }

  body(): number[] {
    return functionBody(this.#locals, this.#prologue.bytes.concat(this.code.bytes));
  }
}
