// Chooses how a group's loop nest is cut into tiles: which axis gives a tile's rows, which its columns, and how many of each.
// Vectors always lie along the columns.
import type {DataType} from '../../core/dtype.js';
import type {Reduction} from '../../generated/shared.js';
import {strideOn, type Access} from '../graph/access.js';
import type {Shape} from '../raw.js';
import {hasAccumulator} from './formulas.js';

export interface Axis {
  length: number;
  /** The axis of the group whose strides it has. It may stand for that one and others that merged into it. */
  source: number;
  isReduced: boolean;
  /** The most indices in one tile. */
  tileLength: number;
}

export interface Tiling {
  /** In the order in which they step from tile to tile, the outermost first. */
  axes: Axis[];
  rows: Axis;
  columns: Axis;
  /** Whether a tile's rows are so short that its loops take them as one row, with every operand packed. */
  isFlat: boolean;
}

export interface Nest {
  lengths: Shape;
  reduced: Shape;
  isPartial: boolean;
  /** Every load and store. */
  accesses: readonly Access[];
  /** How many values are computed for each point. */
  work: number;
  /** The bytes of the widest element. */
  width: number;
  /** Whether that takes one generated loop, which keeps them all in registers. */
  isOneLoop: boolean;
}

/** The size of one value of a tile, so that several stay in the first-level cache. */
const STAGED_BYTES = 8192;
/** Elements in a tile that keeps no value in memory. */
const REGISTER_TILE = 16384;
/** How many elements the reduction kernels fold in one pass, along a row and down columns (src/kernels/reduce/fold.rs). */
const ROW_SPAN = 1024;
const COLUMN_SPAN = 128;
/** Prefetchers follow only so many rows that lie far apart. */
const DISTANT_ROWS = 16;
/** Past this stride, neighbouring columns hardly share a cache line, and reading them is a transposition. */
export const LONGEST_NEAR_STRIDE = 12;
const SHORTEST_ROW = 32;

/** The longest axis that one tile reduces from end to end. */
export function longestWholeAxis(reduction: Reduction, dtype: DataType, isLast: boolean, canGenerate: boolean): number {
  if (!isLast) return 2 * DISTANT_ROWS;
  return reduction.startsWith('arg') || (canGenerate && dtype !== 'bool' && hasAccumulator(reduction, dtype))
    ? 4 * ROW_SPAN
    : ROW_SPAN;
}

/** The nest's axes, with neighbours merged where every access simply carries on. */
function mergedAxes({lengths, reduced, accesses}: Nest): Axis[] {
  const axes: Axis[] = [];
  lengths.forEach((length, source) => {
    const [outer, isReduced] = [axes.at(-1), reduced.includes(source)];
    const carriesOn = (access: Access) => strideOn(access, source - 1) === strideOn(access, source) * length;
    if (outer?.isReduced === isReduced && accesses.every(carriesOn))
      Object.assign(outer, {length: outer.length * length, source});
    else axes.push({length, source, isReduced, tileLength: 1});
  });
  return axes;
}

/** Cuts `length` into equal parts of whole cache lines, each about `most` long or less. */
function evenPart(length: number, most: number): number {
  const part = Math.ceil(length / Math.ceil(length / Math.max(1, Math.floor(most))));
  return part < 16 ? part : Math.min(length, Math.ceil(part / 16) * 16, Math.ceil(most / 16) * 16);
}

interface Choice {
  rows: Axis;
  columns: Axis;
  height: number;
  width: number;
  isFlat: boolean;
  /** A rough number of cycles for each element. */
  cost: number;
}

function evaluate(nest: Nest, rows: Axis, columns: Axis, isFlat: boolean): Choice {
  const {accesses, isPartial, work} = nest;
  const strides = accesses.map((access) => [rows, columns].map(({source}) => Math.abs(strideOn(access, source))));
  const isTransposing = strides.some(([down, along]) => down && along > LONGEST_NEAR_STRIDE);
  const isStrided = strides.some(([down, along]) => down && along > 1);
  const size = nest.isOneLoop && !isFlat && !isStrided ? REGISTER_TILE : STAGED_BYTES / nest.width;
  let height: number, width: number;
  if (rows.isReduced && !columns.isReduced) {
    const isDistant = strides.some(([down, along]) => along && down > 64);
    height = isPartial ? evenPart(rows.length, isDistant ? DISTANT_ROWS : COLUMN_SPAN) : rows.length;
    width = evenPart(columns.length, Math.max(16, size / height));
  } else {
    const most = columns.isReduced ? (isPartial ? ROW_SPAN : Infinity) : size;
    width =
      most > columns.length && !isTransposing
        ? columns.length
        : evenPart(columns.length, isTransposing && !columns.isReduced ? 64 : Math.min(most, columns.length));
    height = evenPart(rows.length, size / width);
  }

  const steps = work + accesses.length;
  let cost = (nest.isOneLoop ? 150 : 150 + 20 * work) / (height * width);
  // A row ends with single elements, each of which takes as long as a vector.
  cost += isFlat
    ? steps / 8
    : (6 + accesses.length + (columns.isReduced ? 8 : 0) + (steps * ((width >> 2) + (width & 3))) / 2) / width;
  if (isPartial) cost += 2 / (columns.isReduced ? width : height);
  for (const [down, along] of strides) {
    if (isFlat) cost += down && !(down === width && along === 1) ? 1 : 0;
    else if (along > 1)
      cost += (along <= 4 ? 0.75 : along <= LONGEST_NEAR_STRIDE ? 0.9 : down === 1 ? 1.5 : 4) / (down ? 1 : height);
  }
  return {rows, columns, height, width, isFlat, cost};
}

export function chooseTiling(nest: Nest): Tiling {
  const axes = mergedAxes(nest);
  // An axis of length 1 stands in where a tile has one row, or one element.
  do axes.unshift({length: 1, source: -1, isReduced: false, tileLength: 1});
  while (axes.length < 2);

  let best: Choice | undefined;
  for (const columns of axes) {
    for (const rows of axes) {
      if (rows === columns || (nest.reduced.length && !rows.isReduced && !columns.isReduced)) continue;
      if (!columns.isReduced && rows.isReduced && !nest.isPartial && rows.length > COLUMN_SPAN) continue;
      const mayBeFlat = nest.reduced.length === 0 && columns.length < SHORTEST_ROW && rows.length > 1;
      for (const isFlat of mayBeFlat ? [false, true] : [false]) {
        const choice = evaluate(nest, rows, columns, isFlat);
        if (!best || choice.cost <= best.cost) best = choice;
      }
    }
  }
  const {rows, columns, height, width, isFlat} = best!;
  [rows.tileLength, columns.tileLength] = [height, width];
  // The axes that move farthest in memory step least often.
  const reach = ({source, tileLength}: Axis) =>
    nest.accesses.reduce((sum, access) => sum + Math.abs(strideOn(access, source)) * tileLength, 0);
  return {axes: axes.sort((a, b) => reach(b) - reach(a)), rows, columns, isFlat};
}
