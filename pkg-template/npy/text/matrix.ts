// Reads a table of numbers, as NumPy's `loadtxt` does. The tensor is sized first and filled in place, so nothing else
// grows with the text. This runs within an op.
import {float, intArray} from '../../core/arguments.js';
import {dtypeCode, type DataType} from '../../core/dtype.js';
import {describe, expected, Refusal, refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {allocate} from '../../core/upload.js';
import {optionsOf} from '../../data/checks.js';
import {tidy} from '../../utilities/lifetimes.js';
import {whyNoNumber} from './advice.js';
import {isMissing, refuseDoubtfulComment} from './comments.js';
import {delimiterOfNumbers, isSure, withDeclaredDelimiter} from './delimiter.js';
import {Lines, type Source} from './lines.js';
import {boolIn, WHOLE} from './numbers.js';
import {checkText, TEXT_OPTIONS, type TextOptions} from './options.js';
import {findRow, rowOf, Rows} from './rows.js';
import {exactly, quickStore, type Elements, type QuickStore} from './values.js';

export interface LoadTextOptions extends TextOptions {
  /** The columns to read, counted from 0, or from the end if negative. The others may hold anything. */
  columns?: readonly number[];
  /** The value of cells that are empty, hold `N/A` or the like, or that a short row lacks. By default they are refused. */
  fillValue?: number;
  /** By default float64. */
  dtype?: Exclude<DataType, 'complex64' | 'string'>;
  /** By default a single row or column gives a vector and a single cell a scalar. With 2, the result is always a matrix. */
  minRank?: 0 | 1 | 2;
}

function checkOptions({columns, fillValue, dtype = 'float64', minRank = 0}: LoadTextOptions): void {
  if (columns !== undefined) intArray(columns, 'columns');
  dtypeCode(dtype);
  if (['complex64', 'string'].includes(dtype)) expected('dtype', 'a real dtype', dtype);
  if (fillValue !== undefined && exactly(float(fillValue, 'fillValue'), '', dtype) === undefined) {
    expected('fillValue', `a value of dtype ${dtype}`, fillValue);
  }
  if (![0, 1, 2].includes(minRank)) expected('minRank', '0, 1 or 2', minRank);
}

/** How the text is to be read. */
interface Layout {
  source: Source;
  delimiter: string;
  /** The cells in the first line that is surely a row. */
  usual: number;
  /** The cells that a skipped header names. */
  named: number;
  /** Cells past this many are ignored. */
  width: number;
  options: LoadTextOptions;
}

/** A cursor over the lines that are rows of the table. */
class NumberRows extends Rows {
  /** Whether this is the first row. */
  isFirst = false;
  private started = false;
  /** What `count` and `used` were before the row was cut to the table's width. */
  private allCells = 0;
  private usedCells = 0;

  constructor(
    private readonly layout: Layout,
    private readonly keepsEmpty = layout.options.fillValue !== undefined,
  ) {
    super(layout.source, layout.delimiter, layout.options.decimal);
  }

  /** Moves to the next row, and cuts it. */
  nextRow(): boolean {
    while (this.next()) {
      this.cut();
      this.allCells = this.count;
      this.usedCells = this.used();
      if (!(isSure(this) || this.fitsAsRow()) || !(this.keepsEmpty || this.usedCells)) continue;
      if (this.count > this.layout.width) this.count = this.layout.width;
      this.isFirst = !this.started;
      return (this.started = true);
    }
    return false;
  }

  /** Whether it has the usual cells, of which some are used and none lies past the table's width. */
  isRegular(): boolean {
    return this.allCells === this.layout.usual && this.usedCells > 0 && this.usedCells <= this.count;
  }

  private fitsAsRow(): boolean {
    const first = this.cell(0);
    if (this.count !== this.layout.usual || (this.count === 1 && !first)) return false;
    if (first[1] === '#' && this.source.comments === undefined) refuseDoubtfulComment(this);
    return true;
  }

  /** The first row from here on that passes `test`. */
  find(test: (row: this) => boolean): this | undefined {
    while (this.nextRow()) if (test(this)) return this;
  }

  /** Stores the chosen columns in `elements`, from `at` on. */
  write(elements: Elements, at: number, store: QuickStore): void {
    const {count, values} = this;
    const {columns} = this.layout.options;
    if (columns) {
      for (const column of columns) {
        if (!store(elements, at, this.plainAt(column < 0 ? column + count : column)))
          elements[at] = this.valueAt(column);
        at++;
      }
      return;
    }
    for (let column = 0, {width} = this.layout; column < width; column++, at++) {
      if (column >= count || !store(elements, at, values[column])) elements[at] = this.valueAt(column);
    }
  }

  /** What the tensor holds for a column, which counts from the end if it is negative. */
  valueAt(column: number): number | bigint {
    const {fillValue, dtype = 'float64'} = this.layout.options;
    const index = column < 0 ? column + this.count : column;
    const cell = this.cell(index);
    const fail = (why: string): never =>
      refuse(`line ${this.number}, cell ${column < 0 ? column : column + 1}: ${why}`);
    if (fillValue !== undefined && isMissing(cell)) return exactly(fillValue, '', dtype)!;
    const value =
      this.numberAt(index) ??
      (dtype === 'bool' ? boolIn(cell) : undefined) ??
      fail(whyNoNumber(this, cell, this.isFirst));
    return exactly(value, cell, dtype) ?? fail(`${describe(cell)} is not of dtype ${dtype}; pass another {dtype}`);
  }
}

/** `1,05` is two integers or one fraction. Only such a zero in front of the second gives the fraction away. */
function refuseAmbiguousCommas(layout: Layout): void {
  if (layout.usual > 2 || !/,[\s"]?\s?0\d|-0\b/.test(layout.source.text)) return;
  let odd = 0;
  const isNoPair = (row: Rows): boolean => {
    const cells = row.count <= 2 ? row.sample() : [''];
    if (/^0\d/.test(cells[1]) || cells[0] === '-0') odd ||= row.number;
    return !cells.every((cell) => WHOLE.test(cell));
  };
  if (new NumberRows(layout, true).find(isNoPair) || !odd) return;
  refuse(
    `line ${odd}: the commas are ambiguous; pass {decimal: ','} for one column or {delimiter: ','} for two, ` +
      'or save the table without thousands separators',
  );
}

/**
 * Spreadsheets write delimiters for the empty cells of their used range. Such a column counts if the header names it, or if it
 * is in every row and can be filled.
 */
function widthOf({named, options}: Layout, mostUsed: number, fewestCells: number): number {
  return Math.max(mostUsed, options.fillValue === undefined ? Math.min(named, fewestCells) : fewestCells);
}

/** Counts the rows and columns, and says whether a row is short of cells. */
function measure(layout: Layout): {height: number; width: number; isRagged: boolean} {
  const fills = layout.options.fillValue !== undefined;
  let [height, mostUsed, fewestCells, fewestInUsedRow] = [0, 0, Infinity, Infinity];
  for (const row = new NumberRows(layout, true); row.nextRow();) {
    const used = row.used();
    mostUsed = Math.max(mostUsed, used);
    fewestCells = Math.min(fewestCells, row.count);
    if (used) fewestInUsedRow = Math.min(fewestInUsedRow, row.count);
    if (used || fills) height++;
  }
  const width = height ? widthOf(layout, mostUsed, fewestCells) : 1;
  return {height, width, isRagged: fewestInUsedRow < width};
}

const unevenness = (row: Rows, first: Rows): string =>
  `line ${row.number} has ${row.count} cells, but line ${first.number} has ${first.count}`;

function firstRow(layout: Layout): NumberRows {
  const row = new NumberRows(layout);
  row.nextRow();
  return row;
}

function refuseRaggedRows(layout: Layout): never {
  const first = firstRow(layout);
  const ragged = new NumberRows(layout).find(({count}) => count !== first.count)!;
  // A header or a note is the likelier cause, and has its own remedy.
  for (const row of [first, ragged]) row.sample().forEach((cell, column) => cell && row.valueAt(column));
  const oneOrTwo = first.count + ragged.count === 3 && first.decimal === '.';
  refuse(
    `${unevenness(ragged, first)}; pad short rows with {fillValue}, choose {columns}, or skip a header with {skipRows}` +
      (oneOrTwo ? "; if a comma is a decimal mark, pass {decimal: ','}" : ''),
  );
}

/** A label that holds the delimiter, as `New York` does a blank, moves the rest of its row to the right. */
function refuseShiftedRows(layout: Layout): void {
  function firstValue(row: Rows): number {
    for (let column = 0; column < row.count; column++) {
      if (row.numberAt(column) !== undefined || isMissing(row.cell(column))) return column;
    }
    return -1;
  }
  const first = firstRow(layout);
  const usual = firstValue(first);
  const shifted = new NumberRows(layout).find((row) => row.count !== first.count && firstValue(row) !== usual);
  if (shifted) refuse(`${unevenness(shifted, first)}; count {columns} from the end, or pass {delimiter}`);
}

function shapeOf(rows: number, width: number, minRank: number): number[] {
  const squeezed = [rows, width].filter((length) => length !== 1);
  return minRank === 2 ? [rows, width] : squeezed.length < minRank ? [1] : squeezed;
}

/** Reads `height` rows. If the table's size is a guess, it gives up at a row that is not regular. */
function readRows(layout: Layout, height: number, isGuess: boolean): Tensor | undefined {
  const {columns, dtype = 'float64', minRank = 0} = layout.options;
  const width = columns ? columns.length : layout.width;
  const tensor = allocate(shapeOf(height, width, minRank), dtype);
  const [elements, store] = [tensor.view() as Elements, quickStore(dtype)];
  const row = new NumberRows(layout, isGuess || undefined);
  for (let i = 0; i < height; i++) {
    row.nextRow();
    if (isGuess && !row.isRegular()) return undefined;
    row.write(elements, i * width, store);
  }
  return tensor;
}

/** Most tables have rows that are all like the first, and then take one pass. Any other gives undefined. */
function readRegular(layout: Layout): Tensor | undefined {
  const first = firstRow(layout);
  let height = 0;
  for (const line = new Lines(layout.source); line.next(); height++) if (!isSure(line)) return undefined;
  if (!first.isFirst || height * first.count > layout.source.text.length) return undefined;
  try {
    return tidy(() => readRows({...layout, width: widthOf(layout, first.used(), first.count)}, height, true));
  } catch (error) {
    // The cause may be in the shape of the table, which is yet to be measured.
    if (!(error instanceof Refusal)) throw error;
  }
}

function readIrregular(unmeasured: Layout): Tensor {
  const {columns, fillValue, delimiter} = unmeasured.options;
  const {height, width, isRagged} = measure(unmeasured);
  const layout = {...unmeasured, width};
  if (isRagged && !columns && fillValue === undefined) refuseRaggedRows(layout);
  const tensor = readRows(layout, height, false)!;
  if (isRagged && !delimiter && columns?.some((column) => column >= 0)) refuseShiftedRows(layout);
  return tensor;
}

/** `skipped` is the last line that `skipRows` skips. */
function layoutOf(source: Source, delimiter: string, skipped: string, options: LoadTextOptions): Layout {
  const usual = findRow(new Rows(source, delimiter), isSure)?.count ?? 1;
  const layout = {source, delimiter, usual, named: rowOf(skipped, delimiter).used(), width: Infinity, options};
  if (delimiter === ',' && !source.delimiter) refuseAmbiguousCommas(layout);
  return layout;
}

/** How many characters the delimiter is first guessed from. */
const START = 1 << 16;

export function readMatrix(text: unknown, options: LoadTextOptions): Tensor {
  checkText(text, optionsOf(options, ...TEXT_OPTIONS, 'columns', 'fillValue', 'dtype', 'minRank'));
  checkOptions(options);
  const {decimal = '.', skipRows = 0, comments, columns, fillValue} = options;
  const labelled = !!columns && text.includes('#') && !/(^|[\r\n])([^\S\r\n]|")*[-+.]*\d/.test(text);
  const given = {text, skipRows, comments, delimiter: options.delimiter, labelled};
  const source = withDeclaredDelimiter(given);
  const skipped = new Lines(given).skipped;
  const lenient = fillValue !== undefined || !!columns;
  const layoutBy = (part: Source): Layout =>
    layoutOf(source, source.delimiter ?? delimiterOfNumbers(part, decimal, lenient), skipped, options);
  // Where every cell must be a number, a regular table proves the delimiter that its start suggests.
  const start =
    lenient || text.includes('"') ? source : {...source, text: text.slice(0, text.indexOf('\n', START) + 1) || text};
  const likely = layoutBy(start);
  return readRegular(likely) ?? readIrregular(start === source ? likely : layoutBy(source));
}
