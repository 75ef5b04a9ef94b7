// Tables of numbers in text, as NumPy's `loadtxt` and `savetxt` have them. These run within an op.
import {count, float, intArray} from '../core/arguments.js';
import {asTensor} from '../core/convert.js';
import {dtypeCode, holds, isBigInt, isInteger, type DataType} from '../core/dtype.js';
import {describe, expected, refuse} from '../core/errors.js';
import type {Tensor} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import {optionsOf} from '../data/checks.js';
import {isMissing, linesOf, refuseDoubtfulComment} from './comments.js';
import {BLANKS, cellsOf, guessDelimiter, takeDeclaredDelimiter, unquoted} from './table.js';

export interface LoadTextOptions {
  /** What separates cells, where `' '` is any run of blanks. By default it is inferred. */
  delimiter?: string;
  /** The decimal mark. By default a point. */
  decimal?: '.' | ',';
  /** How many lines to skip first, comments and blank ones included. */
  skipRows?: number;
  /** What starts a comment. By default `#`, where it is no part of a cell; null for none. */
  comments?: string | null;
  /** The columns to read, counted from 0, or from the end if negative. The others may hold anything. */
  columns?: readonly number[];
  /** The value of cells that are empty, hold `N/A` or the like, or that a short row lacks. By default they are refused. */
  fillValue?: number;
  /** By default float64. */
  dtype?: Exclude<DataType, 'complex64' | 'string'>;
  /** By default a single row or column gives a vector and a single cell a scalar. With 2, the result is always a matrix. */
  minRank?: 0 | 1 | 2;
}

export interface SaveTextOptions {
  /** By default a space. */
  delimiter?: string;
  /** Written first, as comment lines. */
  header?: string;
}

interface Row {
  line: number;
  cells: string[];
}

const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const WHOLE = /^[-+]?\d{1,40}$/;

/** The number in a cell, if it holds one. */
function numberIn(cell: string, decimal: string): number | undefined {
  if (decimal === ',' && cell.includes('.')) return undefined;
  const text = decimal === ',' ? cell.replace(',', '.') : cell;
  if (DECIMAL.test(text)) return Number(text);
  if (/^[-+]?nan$/i.test(text)) return NaN;
  if (/^[-+]?inf(inity)?$/i.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  return text[0] === '\u2212' ? numberIn(`-${cell.slice(1)}`, decimal) : undefined;
}

/** How to skip `row`, if it is the first and could be a header. Advice to skip a row of numbers would lose data. */
function headerRemedy(row: Row, rows: Row[]): string {
  const isNumber = (cell: string): boolean => /^([-+\u2212(]?[.,]?\d|#)/.test(cell);
  const isData = ({cells}: Row): boolean => 2 * cells.filter(isNumber).length > cells.length;
  // pandas numbers the columns, after an empty cell above its index.
  const isNumbering = row.cells.every((cell, i) => cell === (i ? String(i - 1) : ''));
  if (row !== rows[0] || (isData(row) && !isNumbering)) return '';
  const firstData = rows.findIndex((other) => other !== row && isData(other));
  return `if the line is a header, pass {skipRows: ${rows[Math.max(0, firstData - 1)].line}}; `;
}

/** What would make a cell that holds no number readable. */
function remedy(cell: string, header: string, decimal: string): string {
  if (cell.includes('\0') || cell.includes('\ufffd')) return 'decode the file in its own encoding, which may be UTF-16';
  const other = decimal === '.' ? ',' : '.';
  const remedies = [
    /^[-+]?\d{1,3}([.,'\s]\d{3}){1,9}([.,]\d+)?$/.test(cell) && 'save the table without thousands separators',
    numberIn(cell, other) !== undefined
      ? `if '${other}' is the decimal mark, pass {decimal: '${other}'}`
      : /^[-+\d.e]+([\s,;|]+[-+\d.e]+)+$/i.test(cell.slice(0, 60)) && 'say what separates the cells with {delimiter}',
  ].filter(Boolean);
  if (remedies.length) return remedies.join(', or ');
  return `${header}to leave a column out, list the others in {columns}`;
}

/** `1,05` is two integers or one fraction. Only such a zero in front of the second gives the fraction away. */
function refuseAmbiguousCommas(rows: Row[]): void {
  const pairs = rows.every(({cells}) => cells.length <= 2 && cells.every((cell) => WHOLE.test(cell)));
  const odd = pairs && rows.find(({cells}) => /^0\d/.test(cells[1]) || cells[0] === '-0');
  if (odd)
    refuse(
      `line ${odd.line}: the commas are ambiguous; pass {decimal: ','} for one column or {delimiter: ','} for two, ` +
        'or save the table without thousands separators',
    );
}

function rowsOf(text: string, options: LoadTextOptions): [Row[], delimiter: string] {
  const {decimal = '.', comments, skipRows = 0, columns, fillValue} = options;
  const fills = fillValue !== undefined;
  const all = text.split(/\r\n|\n|\r/);
  const lines = linesOf(all, count(skipRows, 'skipRows'), comments, !!columns);
  const declared = takeDeclaredDelimiter(lines);
  const given = options.delimiter ?? declared;
  // A line of tabs, or of one word after `#`, is a row only if it is as wide as the others.
  const isSure = ({text}: {text: string}): boolean =>
    !(comments === null ? /^\s*$/ : /^\s*(#[^\s,;|]* *)?$/).test(text);
  const sure = lines.filter(isSure);
  const delimiter = given ?? (sure.length ? guessDelimiter(sure, decimal, fills || !!columns) : BLANKS);
  const usual = cellsOf(sure[0]?.text ?? '', delimiter).length;
  const rows: Row[] = [];
  for (const line of lines) {
    if (line.text.includes('"') && /(^|[,;|\t])"/.test(unquoted(line.text))) {
      refuse(`line ${line.number}: a quote is not closed; save the table without line breaks in cells`);
    }
    const cells = cellsOf(line.text, delimiter);
    if (!isSure(line)) {
      if (cells.length !== usual || (usual === 1 && !cells[0])) continue;
      if (cells[0][1] === '#' && comments === undefined) refuseDoubtfulComment(line);
    }
    rows.push({line: line.number, cells});
  }
  if (delimiter === ',' && !given) refuseAmbiguousCommas(rows);
  // Spreadsheets write delimiters for the empty cells of their used range. Such a column counts if the header names it, or
  // if it is in every row and can be filled.
  const used = (cells: string[]): number => cells.findLastIndex((cell) => cell) + 1;
  const shortest = rows.reduce((least, {cells}) => Math.min(least, cells.length), Infinity);
  const named = used(cellsOf(all[skipRows - 1] ?? '', delimiter));
  const width = rows.reduce(
    (most, {cells}) => Math.max(most, used(cells)),
    fills ? shortest : Math.min(named, shortest),
  );
  for (const {cells} of rows) cells.length = Math.min(cells.length, width);
  return [fills ? rows : rows.filter(({cells}) => used(cells)), delimiter];
}

/** A label that holds the delimiter, as `New York` does a blank, moves the rest of its row to the right. */
function refuseShiftedRows(rows: Row[], decimal: string): void {
  const firstValue = ({cells}: Row): number =>
    cells.findIndex((cell) => numberIn(cell, decimal) !== undefined || isMissing(cell));
  const shifted = rows.find(
    (row) => row.cells.length !== rows[0].cells.length && firstValue(row) !== firstValue(rows[0]),
  );
  if (shifted) refuse(`${unevenness(shifted, rows)}; count {columns} from the end, or pass {delimiter}`);
}

const unevenness = (row: Row, [first]: Row[]): string =>
  `line ${row.line} has ${row.cells.length} cells, but line ${first.line} has ${first.cells.length}`;

function checkOptions(options: LoadTextOptions): void {
  optionsOf(options, 'delimiter', 'decimal', 'skipRows', 'comments', 'columns', 'fillValue', 'dtype', 'minRank');
  const {delimiter, decimal = '.', comments, columns, fillValue, dtype = 'float64', minRank = 0} = options;
  if (decimal !== '.' && decimal !== ',') expected('decimal', "'.' or ','", decimal);
  if (delimiter !== undefined) checkDelimiter(delimiter);
  if (comments != null && typeof comments !== 'string') expected('comments', 'a string or null', comments);
  if (columns !== undefined) intArray(columns, 'columns');
  dtypeCode(dtype);
  if (['complex64', 'string'].includes(dtype)) expected('dtype', 'a real dtype', dtype);
  if (fillValue !== undefined && exactly(float(fillValue, 'fillValue'), '', dtype) === undefined) {
    expected('fillValue', `a value of dtype ${dtype}`, fillValue);
  }
  if (![0, 1, 2].includes(minRank)) expected('minRank', '0, 1 or 2', minRank);
}

function checkDelimiter(delimiter: unknown): void {
  const valid = typeof delimiter === 'string' && /^[^\d\r\n".+-]{1,8}$/.test(delimiter);
  if (!valid) expected('delimiter', 'a few characters that are no part of a number', delimiter);
}

/** What `dtype` stores for the `value` read from `cell`, if it has that value. Integers do not pass through floats. */
function exactly(value: number, cell: string, dtype: DataType): number | bigint | undefined {
  if (dtype === 'bool') return value === 0 || value === 1 ? value : undefined;
  if (!isInteger(dtype)) return value;
  const whole = Number.isSafeInteger(value) ? value : WHOLE.test(cell) ? BigInt(cell) : NaN;
  if (!holds(dtype, whole)) return undefined;
  return isBigInt(dtype) ? BigInt(whole) : whole;
}

function widthOf(rows: Row[], {columns, fillValue}: LoadTextOptions): number {
  if (columns) return columns.length;
  const width = rows[0]?.cells.length ?? 1;
  return fillValue === undefined ? width : rows.reduce((most, {cells}) => Math.max(most, cells.length), width);
}

function shapeOf(rows: number, width: number, minRank: number): number[] {
  const squeezed = [rows, width].filter((length) => length !== 1);
  return minRank === 2 ? [rows, width] : squeezed.length < minRank ? [1] : squeezed;
}

export function readTable(text: unknown, options: LoadTextOptions): Tensor {
  if (typeof text !== 'string') expected('text', 'a string, such as TextDecoder makes of bytes', text);
  checkOptions(options);
  const {decimal = '.', columns, fillValue, dtype = 'float64', minRank = 0} = options;
  const [rows, delimiter] = rowsOf(text, options);
  const width = widthOf(rows, options);

  function valueAt(row: Row, column: number): number | bigint {
    const cell = row.cells.at(column) ?? '';
    const fail = (why: string): never => refuse(`line ${row.line}, cell ${column < 0 ? column : column + 1}: ${why}`);
    const value = numberIn(cell, decimal);
    if (value === undefined) {
      if (fillValue !== undefined && isMissing(cell)) return exactly(fillValue, '', dtype)!;
      const header = headerRemedy(row, rows);
      const aligned = delimiter === '\t' && !cell ? "if tabs only line the cells up, pass {delimiter: ' '}; " : '';
      return isMissing(cell)
        ? fail(
            `${describe(cell)} has no value; ${header}${aligned}to fill such cells, pass {fillValue: NaN} or another value`,
          )
        : fail(`${describe(cell)} is not a number; ${remedy(cell, header, decimal)}`);
    }
    return exactly(value, cell, dtype) ?? fail(`${describe(cell)} is not of dtype ${dtype}; pass another {dtype}`);
  }

  if (!columns && fillValue === undefined) {
    const ragged = rows.find(({cells}) => cells.length !== width);
    if (ragged) {
      // A header or a note is the likelier cause, and has its own remedy.
      for (const row of [rows[0], ragged]) row.cells.forEach((cell, column) => cell && valueAt(row, column));
      const oneOrTwo = width + ragged.cells.length === 3 && decimal === '.';
      refuse(
        `${unevenness(ragged, rows)}; ` +
          'pad short rows with {fillValue}, choose {columns}, or skip a header with {skipRows}' +
          (oneOrTwo ? "; if a comma is a decimal mark, pass {decimal: ','}" : ''),
      );
    }
  }
  const tensor = allocate(shapeOf(rows.length, width, minRank), dtype);
  const values = tensor.view() as {[at: number]: number | bigint};
  rows.forEach((row, i) => {
    for (let j = 0; j < width; j++) values[i * width + j] = valueAt(row, columns ? columns[j] : j);
  });
  if (!options.delimiter && columns?.some((column) => column >= 0)) refuseShiftedRows(rows, decimal);
  return tensor;
}

/** At 25 characters each, more could pass the longest string that V8 allows. */
const MAX_VALUES = 2 ** 24;

/** The shortest text that reads back as the same double. */
function spell(value: number | bigint): string {
  if (typeof value === 'bigint' || Number.isFinite(value)) return Object.is(value, -0) ? '-0' : String(value);
  return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
}

export function writeTable(x: unknown, options: SaveTextOptions): string {
  const {delimiter = BLANKS, header = ''} = optionsOf(options, 'delimiter', 'header');
  checkDelimiter(delimiter);
  if (typeof header !== 'string') expected('header', 'a string', header);
  const tensor = asTensor(x, 'x');
  const {dtype, shape, size} = tensor;
  if (shape.length > 2 || dtype === 'complex64' || dtype === 'string') {
    refuse(`x must be real and of rank 2 or less, got ${dtype} [${shape}]; saveNpy takes any tensor`);
  }
  if (size > MAX_VALUES) refuse(`x of shape [${shape}] is past the limit of ${MAX_VALUES} values; use saveNpy`);
  const lines = header ? header.split(/\r\n|\n|\r/).map((line) => `# ${line}\n`) : [];
  const [values, width] = [tensor.view(), shape[1] ?? 1];
  for (let at = 0; at < size; at += width) {
    lines.push(`${Array.from<number | bigint, string>(values.subarray(at, at + width), spell).join(delimiter)}\n`);
  }
  return lines.join('');
}
