// Turns a group's terms into the values that one tile computes, and those into a sequence of instructions.
//
// Neighbouring values that have formulas share a generated loop and stay in registers. Every other value is an instruction of
// its own, and passes through a scratch buffer.
import {dtypeCode, type DataType} from '../../core/dtype.js';
import {ActionKind, COLUMNS, PACKED, ROWS, Reduction} from '../../generated/shared.js';
import {strideOn, type Access} from '../graph/access.js';
import type {Node} from '../graph/graph.js';
import {widthOf} from '../raw.js';
import {formulaOf, identityOf} from './formulas.js';
import type {Group, Term} from './groups.js';
import {LONGEST_NEAR_STRIDE, type Axis, type Tiling} from './tiling.js';

/** An address in a tensor, with the bytes that it moves for each step of each of the tiling's axes. */
export interface Pointer {
  node: Node;
  start: number;
  steps: number[];
}

/** Where a value lies: in a tensor, or without a pointer in the scratch space. The offset is in bytes, the strides in elements. */
export interface Place {
  pointer: Pointer | undefined;
  offset: number;
  rowStride: number;
  columnStride: number;
}

export interface Value {
  dtype: DataType;
  /** `ROWS` and `COLUMNS`, for the axes of the tile along which it varies. */
  extent: number;
  /** A bit for each of the tiling's axes whose steps change it. */
  loops: number;
  inputs: Value[];
  /** How the executor computes it. A load has none. */
  action?: readonly number[];
  /** How a generated loop computes it instead. */
  formula?: string;
  /** Where the running result of a reduction starts. */
  identity?: number;
  /** Absent while it lives in a register. */
  place?: Place;
  instruction?: Instruction;
}

export interface Instruction {
  /** Several only in a generated loop. Each comes after its inputs. */
  values: Value[];
  /** The part of the tile that it goes over. */
  extent: number;
  loops: number;
  isGenerated: boolean;
}

export interface Schedule {
  instructions: Instruction[];
  pointers: Pointer[];
  scratchBytes: number;
  /** How many partial results each element of the root has. */
  partials: number;
}

export const turnsOf = ({length, tileLength}: Axis): number => Math.ceil(length / tileLength);

/** The dtypes that a generated loop can store. */
const STORABLE: DataType[] = ['float32', 'float64', 'int32', 'bool'];
const CACHE_LINE = 64;

/** A bit for each item that passes the test. */
const bitsWhere = <T>(items: readonly T[], test: (item: T) => boolean): number =>
  items.reduce((bits, item, at) => (test(item) ? bits | (1 << at) : bits), 0);

class Scheduler {
  readonly pointers: Pointer[] = [];
  /** Each comes after its inputs. */
  readonly values: Value[] = [];
  /** The extent of the whole tile, and the axes that step at all. */
  readonly whole: number;
  readonly allLoops: number;
  partials = 1;
  readonly #byTerm = new Map<Term, Value>();
  readonly #copies = new Map<Value, Value[]>();

  constructor(
    readonly group: Group,
    readonly tiling: Tiling,
    readonly canGenerate: boolean,
  ) {
    const {rows, columns, axes} = tiling;
    this.whole = (rows.tileLength > 1 ? ROWS : 0) | (columns.tileLength > 1 ? COLUMNS : 0);
    this.allLoops = bitsWhere(axes, (axis) => turnsOf(axis) > 1);
    for (const {node, access, term} of group.stores) {
      const isPartial = group.isPartial && node === group.root;
      this.#store(this.#valueOf(term), this.#inMemory(node, access, isPartial));
    }
  }

  /** A value that lies in `node`. Partial results lie in copies of it, one for each tile along the reduced axes. */
  #inMemory(node: Node, access: Access, isPartial = false): Value {
    const {axes, rows, columns} = this.tiling;
    const strides = axes.map(({source}) => strideOn(access, source));
    const steps = axes.map(({tileLength}, at) => strides[at] * tileLength);
    if (isPartial) {
      this.partials = 1;
      axes.forEach((axis, at) => {
        const isFolded = axis === (columns.isReduced ? columns : rows);
        if (!axis.isReduced) return;
        strides[at] = isFolded ? 0 : this.partials * node.size;
        steps[at] = this.partials * node.size * (isFolded ? 1 : axis.tileLength);
        this.partials *= isFolded ? turnsOf(axis) : axis.length;
      });
    }
    const width = widthOf(node.dtype);
    const bytes = steps.map((step, at) => (turnsOf(axes[at]) > 1 ? step * width : 0));
    // Accesses that move together, such as a stencil's, share one pointer and so one register.
    let pointer = this.pointers.find((known) => known.node === node && `${known.steps}` === `${bytes}`);
    if (!pointer) {
      pointer = {node, start: access.offset * width, steps: bytes};
      this.pointers.push(pointer);
    }
    const [rowStride, columnStride] = [rows, columns].map((axis) =>
      axis.tileLength > 1 ? strides[axes.indexOf(axis)] : 0,
    );
    return {
      dtype: node.dtype,
      extent: (rowStride ? ROWS : 0) | (columnStride ? COLUMNS : 0),
      loops: bitsWhere(bytes, (step) => step !== 0),
      inputs: [],
      place: {pointer, offset: access.offset * width - pointer.start, rowStride, columnStride},
    };
  }

  #add(value: Omit<Value, 'loops'>): Value {
    const loops = value.inputs.reduce((all, input) => all | input.loops, 0);
    const added = {...value, loops};
    this.values.push(added);
    return added;
  }

  #valueOf(term: Term): Value {
    if (!this.#byTerm.has(term)) this.#byTerm.set(term, this.#compute(term));
    return this.#byTerm.get(term)!;
  }

  #compute({node, access, inputs}: Term): Value {
    if (!inputs) return this.#inMemory(node, access);
    const {form, dtype} = node;
    const operands = inputs.map((input) => this.#valueOf(input));
    const formula = this.canGenerate ? formulaOf(node) : undefined;
    const readable = (operand: Value, extent: number) =>
      formula ? this.#forLoop(operand, extent) : this.#packed(operand, extent);
    if (form.kind === 'reduce') {
      const [{dtype: from}] = operands;
      return this.#add({
        dtype,
        extent: this.whole & (this.tiling.columns.isReduced ? ROWS : COLUMNS),
        inputs: [readable(operands[0], this.whole)],
        action: [ActionKind.reduce, Reduction[form.reduction], dtypeCode(from)],
        formula,
        identity: identityOf(form.reduction, from),
      });
    }
    if (form.kind !== 'map') return operands[0];
    const extent = operands.reduce((all, operand) => all | operand.extent, 0);
    const converted = operands.map((operand) => (operand.extent ? readable(operand, extent) : operand));
    return this.#add({dtype, extent, inputs: converted, action: form.action, formula});
  }

  #isPacked({place, extent}: Value): boolean {
    if (!place?.pointer || extent === 0) return true;
    const {length, tileLength} = this.tiling.columns;
    if (extent !== (ROWS | COLUMNS)) return place.rowStride + place.columnStride === 1;
    return place.columnStride === 1 && place.rowStride === length && tileLength === length;
  }

  /** `value` with an element for each point of `extent`, one after another. */
  #packed(value: Value, extent: number): Value {
    if (value.extent === extent && this.#isPacked(value)) return value;
    const copies = this.#copies.get(value) ?? [];
    this.#copies.set(value, copies);
    const {dtype} = value;
    return (copies[extent] ??= this.#add({dtype, extent, inputs: [value], action: [ActionKind.copy]}));
  }

  /** Whether a generated loop over `extent` can go through the place of `value` at a good speed. */
  #suitsLoop(value: Value, extent: number): boolean {
    if (extent !== (ROWS | COLUMNS) || value.extent === 0) return true;
    if (this.tiling.isFlat) return value.extent === extent && this.#isPacked(value);
    const stride = Math.abs(value.place?.columnStride ?? 1);
    // Gathering lanes pays only if each is used once. A copy does it for all the rows, and transposes in blocks.
    const isUsedOnce = value.extent === extent && value.loops === this.allLoops;
    return stride <= 1 || (isUsedOnce && stride <= LONGEST_NEAR_STRIDE);
  }

  #forLoop(value: Value, extent: number): Value {
    return this.#suitsLoop(value, extent) ? value : this.#packed(value, this.tiling.isFlat ? extent : value.extent);
  }

  #store(value: Value, target: Value): void {
    const {dtype, extent, place} = target;
    // A kernel can write straight into a packed result.
    if (!value.formula && !value.place && value.extent === extent && this.#isPacked(target)) {
      Object.assign(value, {place, loops: this.allLoops});
      return;
    }
    const inLoop =
      value.formula && STORABLE.includes(dtype) && this.#suitsLoop(target, extent) && this.#suitsLoop(value, extent);
    const action = [ActionKind.copy];
    this.values.push({
      dtype,
      extent,
      loops: this.allLoops,
      inputs: [value],
      action,
      formula: inLoop ? 'a' : undefined,
      place,
    });
  }
}

const loopExtent = (value: Value, whole: number): number => (value.identity === undefined ? value.extent : whole);

/** Puts each value in the latest instruction that can compute it, so that few of them wait in buffers. */
function instructionsFor(values: readonly Value[], whole: number): Instruction[] {
  const loopsAlike = (a: Value, b: Value) =>
    loopExtent(a, whole) === loopExtent(b, whole) && (a.dtype === 'float64') === (b.dtype === 'float64');
  const sharesLoop = (input: Value, user: Value) =>
    input.formula && user.formula && input.identity === undefined && loopsAlike(input, user);
  // How many instructions, at least, must run after the one that computes a value.
  const depths = new Map<Value, number>();
  const depthOf = (value: Value) => depths.get(value) ?? 0;
  for (const value of [...values].reverse()) {
    for (const input of value.inputs) {
      const depth = sharesLoop(input, value) ? depthOf(value) : depthOf(value) + 1;
      depths.set(input, Math.max(depthOf(input), depth));
    }
  }
  const levels: Instruction[][] = [];
  for (const value of values) {
    const isEarlyStore = value.place && sharesLoop(value.inputs[0], value);
    const level = (levels[depthOf(isEarlyStore ? value.inputs[0] : value)] ??= []);
    const isGenerated = !!value.formula;
    let instruction = level.find((each) => isGenerated && each.isGenerated && loopsAlike(each.values[0], value));
    if (!instruction) {
      instruction = {values: [], extent: isGenerated ? loopExtent(value, whole) : value.extent, loops: 0, isGenerated};
      level.push(instruction);
    }
    instruction.values.push(value);
    instruction.loops |= value.loops;
    value.instruction = instruction;
  }
  return levels.reverse().flat();
}

const operandsOf = ({values}: Instruction): Set<Value> => new Set(values.flatMap(({inputs}) => inputs));

function bufferBytes({extent, dtype}: Value, {rows, columns}: Tiling): number {
  const height = extent & ROWS ? rows.tileLength : 1;
  const width = extent & COLUMNS ? columns.tileLength : 1;
  const lines = Math.ceil((height * width * widthOf(dtype)) / CACHE_LINE);
  // The spare line keeps buffers of a round size out of each other's cache sets.
  return (lines + 1) * CACHE_LINE;
}

function placeInScratch({extent}: Value, offset: number): Place {
  const rowStride = extent & COLUMNS ? PACKED : 1;
  return {pointer: undefined, offset, rowStride: extent & ROWS ? rowStride : 0, columnStride: extent & COLUMNS};
}

/** Gives a buffer to each value that another instruction reads, and returns the bytes of them all. */
function allocate(instructions: readonly Instruction[], tiling: Tiling, allLoops: number): number {
  const lastReaders = new Map<Value, Instruction>();
  for (const instruction of instructions) {
    for (const input of operandsOf(instruction)) {
      if (!input.place && input.instruction !== instruction) lastReaders.set(input, instruction);
    }
  }
  // An instruction that some tiles skip must find its results where it left them.
  const mayShareBuffer = ({instruction}: Value) => instruction!.loops === allLoops;
  const free: Value[] = [];
  let end = 0;
  for (const instruction of instructions) {
    for (const value of instruction.values.filter((each) => lastReaders.has(each))) {
      const bytes = bufferBytes(value, tiling);
      const reused = mayShareBuffer(value) ? free.findIndex((old) => bufferBytes(old, tiling) === bytes) : -1;
      value.place = placeInScratch(value, reused < 0 ? end : free[reused].place!.offset);
      if (reused < 0) end += bytes;
      else free.splice(reused, 1);
    }
    for (const input of operandsOf(instruction)) {
      if (lastReaders.get(input) === instruction && mayShareBuffer(input)) free.push(input);
    }
  }
  return end;
}

export function schedule(group: Group, tiling: Tiling, canGenerate: boolean): Schedule {
  const {values, whole, allLoops, pointers, partials} = new Scheduler(group, tiling, canGenerate);
  const instructions = instructionsFor(values, whole);
  return {instructions, pointers, partials, scratchBytes: allocate(instructions, tiling, allLoops)};
}
