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
const NEAR_ROW_STRIDE = 64;
/** Past this stride, neighbouring columns hardly share a cache line, and reading them is a transposition. */
export const LONGEST_NEAR_STRIDE = 12;
const TRANSPOSED_COLUMNS = 64;
/** Rows shorter than this may be taken as one. */
const SHORTEST_ROW = 32;
const LANES = 4;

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
    const outer = axes.at(-1);
    const isReduced = reduced.includes(source);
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

/** A way to lay tiles over a nest. */
interface Layout {
  rows: Axis;
  columns: Axis;
  isFlat: boolean;
}

interface TileShape {
  height: number;
  width: number;
}

/** The elements that an access moves by, from row to row and from column to column. */
interface Strides {
  down: number;
  along: number;
}

function stridesIn({accesses}: Nest, {rows, columns}: Layout): Strides[] {
  return accesses.map((access) => ({
    down: Math.abs(strideOn(access, rows.source)),
    along: Math.abs(strideOn(access, columns.source)),
  }));
}

function shapeOfTile(nest: Nest, layout: Layout): TileShape {
  const {rows, columns, isFlat} = layout;
  const strides = stridesIn(nest, layout);
  const isStrided = strides.some(({down, along}) => down && along > 1);
  const size = nest.isOneLoop && !isFlat && !isStrided ? REGISTER_TILE : STAGED_BYTES / nest.width;
  if (rows.isReduced && !columns.isReduced) {
    const isDistant = strides.some(({down, along}) => along && down > NEAR_ROW_STRIDE);
    const height = nest.isPartial ? evenPart(rows.length, isDistant ? DISTANT_ROWS : COLUMN_SPAN) : rows.length;
    return {height, width: evenPart(columns.length, Math.max(16, size / height))};
  }
  const isTransposing = strides.some(({down, along}) => down && along > LONGEST_NEAR_STRIDE);
  let widest = isTransposing ? TRANSPOSED_COLUMNS : size;
  if (columns.isReduced) widest = nest.isPartial ? ROW_SPAN : Infinity;
  const width = widest >= columns.length ? columns.length : evenPart(columns.length, widest);
  return {height: evenPart(rows.length, size / width), width};
}

/** The cycles for each element that an access adds, where its elements are not side by side. */
function gatheringCost({down, along}: Strides, {isFlat}: Layout, {height, width}: TileShape): number {
  if (isFlat) {
    const needsPacking = down !== 0 && (down !== width || along !== 1);
    return needsPacking ? 1 : 0;
  }
  if (along <= 1) return 0;
  const farCost = down === 1 ? 1.5 : 4;
  const nearCost = along <= LANES ? 0.75 : 0.9;
  const cost = along <= LONGEST_NEAR_STRIDE ? nearCost : farCost;
  // What is the same for every row is gathered once for the tile.
  return down ? cost : cost / height;
}

/** The cycles that one row of a tile takes. */
function rowCost({accesses, work, isOneLoop}: Nest, {columns, isFlat}: Layout, width: number): number {
  const steps = work + accesses.length;
  if (isFlat) return (width * steps) / (2 * LANES);
  // A reduction, and a row shorter than a vector, end with single elements. Each takes as long as a vector.
  const endsSingly = columns.isReduced || width < LANES;
  const turns = endsSingly ? Math.floor(width / LANES) + (width % LANES) : Math.ceil(width / LANES);
  const needsNoLoop = isOneLoop && !endsSingly && turns <= 2;
  const starting = needsNoLoop ? 1 : 6 + accesses.length;
  const joiningLanes = columns.isReduced ? 8 : 0;
  return starting + (turns * steps) / 2 + joiningLanes;
}

/** A rough number of cycles for each element. */
function costOf(nest: Nest, layout: Layout, tile: TileShape): number {
  const {height, width} = tile;
  const startingTile = nest.isOneLoop ? 150 : 150 + 20 * nest.work;
  const foldedLength = layout.columns.isReduced ? width : height;
  const joiningPartials = nest.isPartial ? 2 / foldedLength : 0;
  const gathering = stridesIn(nest, layout).reduce((sum, strides) => sum + gatheringCost(strides, layout, tile), 0);
  return startingTile / (height * width) + rowCost(nest, layout, width) / width + joiningPartials + gathering;
}

function* layoutsOf({reduced, isPartial}: Nest, axes: readonly Axis[]): Generator<Layout> {
  for (const columns of axes) {
    for (const rows of axes) {
      const missesReduction = reduced.length > 0 && !rows.isReduced && !columns.isReduced;
      const isTooTall = rows.isReduced && !columns.isReduced && !isPartial && rows.length > COLUMN_SPAN;
      if (rows === columns || missesReduction || isTooTall) continue;
      yield {rows, columns, isFlat: false};
      if (reduced.length === 0 && columns.length < SHORTEST_ROW && rows.length > 1) yield {rows, columns, isFlat: true};
    }
  }
}

export function chooseTiling(nest: Nest): Tiling {
  const axes = mergedAxes(nest);
  // An axis of length 1 stands in where a tile has one row, or one element.
  do axes.unshift({length: 1, source: -1, isReduced: false, tileLength: 1});
  while (axes.length < 2);

  const choices = [...layoutsOf(nest, axes)].map((layout) => {
    const tile = shapeOfTile(nest, layout);
    return {layout, tile, cost: costOf(nest, layout, tile)};
  });
  const {layout, tile} = choices.reduce((best, choice) => (choice.cost <= best.cost ? choice : best));
  layout.rows.tileLength = tile.height;
  layout.columns.tileLength = tile.width;
  // The axes that move farthest in memory step least often.
  const reach = ({source, tileLength}: Axis) =>
    nest.accesses.reduce((sum, access) => sum + Math.abs(strideOn(access, source)) * tileLength, 0);
  return {...layout, axes: axes.sort((a, b) => reach(b) - reach(a))};
}
