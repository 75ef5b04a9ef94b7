// Reads a table of numbers, as NumPy's `loadtxt` does. One pass measures the table and a second fills the tensor, so nothing
// else grows with the text. This runs within an op.
import {float, intArray} from '../../core/arguments.js';
import {dtypeCode, type DataType} from '../../core/dtype.js';
import {describe, expected, refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {allocate} from '../../core/upload.js';
import {optionsOf} from '../../data/checks.js';
import {boolIn, elementOf, isBlank, isMissing, isNumber, numeralIn, respelling, WHOLE} from './cells.js';
import type {Decimal, Elements} from './cells.js';
import {commentsAt, usualComments} from './comments.js';
import {DecimalEvidence} from './decimal.js';
import {delimiterOf, NONE, tabsOrBlanks} from './delimiter.js';
import {linesFrom, startOf, type Place} from './lines.js';
import {openText, TEXT_OPTIONS, type Opened, type TextOptions} from './options.js';
import {BLANKS, rowsFrom, sampleFrom, type Dialect, type Row} from './rows.js';

export interface LoadTextOptions extends TextOptions {
  /** The columns to read, counted from 0, or from the end if negative. The others may hold anything. */
  columns?: readonly number[];
  /** The value of cells that are empty, hold `N/A` or the like, or that a short row lacks. By default they are refused. */
  fillValue?: number;
  /** By default float64. */
  dtype?: Exclude<DataType, 'complex64' | 'complex128' | 'string'>;
  /** By default a single row or column gives a vector and a single cell a scalar. With 2, the result is always a matrix. */
  minRank?: 0 | 1 | 2;
}

function checkOptions({columns, fillValue, dtype = 'float64', minRank = 0}: LoadTextOptions): void {
  if (columns !== undefined) intArray(columns, 'columns');
  dtypeCode(dtype);
  if (/complex|string/.test(dtype)) expected('dtype', 'a real dtype', dtype);
  if (fillValue !== undefined && elementOf(String(float(fillValue, 'fillValue')), dtype) === undefined) {
    expected('fillValue', `a value of dtype ${dtype}`, fillValue);
  }
  if (![0, 1, 2].includes(minRank)) expected('minRank', '0, 1 or 2', minRank);
}

interface Table extends Opened {
  dialect: Dialect;
  options: LoadTextOptions;
}

/** What one pass over the rows finds. */
interface Survey {
  height: number;
  width: number;
  decimal: Decimal;
  /** Names the first row whose length is not the first row's. */
  unevenness: string;
}

/** One line may hold millions of cells, so the delimiter is inferred from no more characters than these. */
const SAMPLED_CHARACTERS = 2 ** 18;

/** The first whole lines below any comments, as a text of their own. */
function topOf(start: Place, uncomment: Dialect['uncomment']): Place {
  for (const line of linesFrom(start)) {
    if (isBlank(uncomment?.(line) ?? line.text)) continue;
    const top = line.source.slice(line.offset, line.offset + SAMPLED_CHARACTERS);
    const lastBreak = Math.max(top.lastIndexOf('\n'), top.lastIndexOf('\r'));
    return startOf(top.length === SAMPLED_CHARACTERS && lastBreak > 0 ? top.slice(0, lastBreak) : top, line.number);
  }
  return start;
}

function dialectOf(
  {start, delimiter: given}: Opened,
  {comments, decimal, columns, fillValue}: LoadTextOptions,
): Dialect {
  const uncomment = comments === undefined ? usualComments(start.source, !!columns) : commentsAt(comments);
  if (given) return {delimiter: given, uncomment};
  const top = topOf(start, uncomment);
  const sample = (delimiter: string): Row[] => sampleFrom(top, {delimiter, uncomment});
  const delimiter = delimiterOf(sample, decimal);
  const isLenient = fillValue !== undefined || !!columns;
  return {delimiter: ['\t', BLANKS, NONE].includes(delimiter) ? tabsOrBlanks(sample, isLenient) : delimiter, uncomment};
}

/** A row of empty cells is a blank line unless it can be filled, and `#TODO!` is a comment unless one cell makes a row. */
function* rowsOf({start, dialect, options}: Table): Generator<Row> {
  const isWide = sampleFrom(topOf(start, dialect.uncomment), dialect).some(({cells}) => cells.length > 1);
  for (const row of rowsFrom(start, dialect)) {
    const isComment = isWide && row.cells.length === 1 && row.text.startsWith('#') && options.comments !== null;
    if (!isComment && (row.used > 0 || options.fillValue !== undefined)) yield row;
  }
}

/** `1,05` is two integers or one fraction. Only such a zero in front of the second gives the fraction away. */
function refuseAmbiguousCommas({start, dialect}: Table): void {
  let telltale;
  for (const {cells, number} of rowsFrom(start, dialect)) {
    if (cells.length > 2 || !cells.every((cell) => WHOLE.test(cell.trim()))) return;
    if (/^0\d/.test(cells[1]) || cells[0] === '-0') telltale ??= number;
  }
  if (!telltale) return;
  const remedy = "pass {decimal: ','} for one column or {delimiter: ','} for two";
  refuse(`line ${telltale}: the commas are ambiguous; ${remedy}, or save the table without thousands separators`);
}

function surveyOf(table: Table): Survey {
  const {columns, fillValue, decimal: given} = table.options;
  const evidence = new DecimalEvidence();
  const labelsIn = ({cells}: Row): number => cells.findIndex((cell) => isNumber(cell) || isMissing(cell));
  const mayShift = !table.delimiter && columns?.some((column) => column >= 0);
  let first: {number: number; length: number; labels: number} | undefined;
  let [height, mostUsed, fewestCells, unevenness] = [0, 0, Infinity, ''];
  for (const row of rowsOf(table)) {
    const {cells, number, used} = row;
    height++;
    mostUsed = Math.max(mostUsed, used);
    fewestCells = Math.min(fewestCells, cells.length);
    first ??= {number, length: cells.length, labels: labelsIn(row)};
    if (cells.length !== first.length) {
      const cause = `line ${number} has ${cells.length} cells, but line ${first.number} has ${first.length}`;
      unevenness ||= cause;
      // A label that holds the delimiter, as `New York` does a blank, moves the rest of its row to the right.
      const isShifted = mayShift && used > 0 && labelsIn(row) !== first.labels;
      if (isShifted) refuse(`${cause}; count {columns} from the end, or pass {delimiter}`);
    }
    // Below lines of one cell, `1,5` could be a longer row.
    const mayShowMark = !given && first.length > 1;
    if (mayShowMark) for (const cell of columns?.map((at) => cells.at(at) ?? '') ?? cells) evidence.see(cell, number);
  }
  const {skipped, dialect} = table;
  const [header] = skipped ? sampleFrom(startOf(skipped.text, skipped.number), {delimiter: dialect.delimiter}) : [];
  // Spreadsheets write delimiters for the empty cells of their used range. Such a column counts if the header names it, or if it
  // is in every row and can be filled.
  const emptyWidth = fillValue === undefined ? Math.min(header?.used ?? 0, fewestCells) : fewestCells;
  const width = height ? Math.max(mostUsed, emptyWidth) : 1;
  const decimal = given ?? evidence.decimal(false, (line, why) => refuse(`line ${line}: ${why}`));
  return {height, width, decimal, unevenness};
}

/** Why `cell`, which is in `row`, cannot be read, and what to do about it. */
function whyNoNumber({start, dialect}: Table, row: Row, cell: string, decimal: Decimal): string {
  const top = sampleFrom(topOf(start, dialect.uncomment), dialect);
  const isData = ({cells}: Row): boolean => 2 * cells.filter(isNumber).length > cells.length;
  const header = row.number === top[0]?.number && top[top.findIndex(isData) - 1];
  const remedies = [
    `${describe(cell)} ${isMissing(cell) ? 'has no value' : 'is not a number'}`,
    respelling(cell, decimal),
    boolIn(cell) && "if every cell is true or false, pass {dtype: 'bool'}",
    header && `if the line is a header, use loadTable or pass {skipRows: ${header.number}}`,
    !cell && dialect.delimiter === '\t' && "if tabs only line the cells up, pass {delimiter: ' '}",
    isMissing(cell)
      ? 'to fill such cells, pass {fillValue: NaN}'
      : 'to leave a column out, list the others in {columns}',
  ];
  return remedies.filter(Boolean).join('; ');
}

/** A function that gives what the tensor holds for a column of a row. A negative one counts from the end. */
function cellReader(table: Table, {decimal, unevenness}: Survey): (row: Row, column: number) => number | bigint {
  const {fillValue, dtype = 'float64'} = table.options;
  const filling = fillValue === undefined || dtype.startsWith('float') ? fillValue : elementOf(`${fillValue}`, dtype);
  const fail = ({number}: Row, column: number, why: string): never =>
    refuse(`line ${number}, cell ${column < 0 ? column : column + 1}: ${why}`);
  return (row, column) => {
    const cell = row.cells[column < 0 ? column + row.cells.length : column] ?? '';
    const numeral = numeralIn(cell, decimal) ?? (dtype === 'bool' ? boolIn(cell) : undefined);
    if (numeral) {
      return (
        elementOf(numeral, dtype) ??
        fail(row, column, `${describe(cell)} is not of dtype ${dtype}; pass another {dtype}`)
      );
    }
    if (filling !== undefined && isMissing(cell)) return filling;
    if (unevenness && column >= row.cells.length) {
      const remedy =
        'pad short rows with {fillValue}, choose {columns}, skip a header with {skipRows}, or pass {delimiter}';
      const ofCommas = table.dialect.delimiter === ',' ? "; if a comma is a decimal mark, pass {decimal: ','}" : '';
      refuse(`${unevenness}; ${remedy}${ofCommas}`);
    }
    return fail(row, column, whyNoNumber(table, row, cell, decimal));
  };
}

function shapeOf(rows: number, width: number, minRank: number): number[] {
  const squeezed = [rows, width].filter((length) => length !== 1);
  return minRank === 2 ? [rows, width] : squeezed.length < minRank ? [1] : squeezed;
}

export function readMatrix(text: unknown, options: LoadTextOptions): Tensor {
  const opened = openText(text, optionsOf(options, ...TEXT_OPTIONS, 'columns', 'fillValue', 'dtype', 'minRank'));
  checkOptions(options);
  const {columns, dtype = 'float64', minRank = 0} = options;
  const dialect = dialectOf(opened, options);
  const table = {...opened, dialect, options};
  if (dialect.delimiter === ',' && !opened.delimiter && !options.decimal) refuseAmbiguousCommas(table);
  const survey = surveyOf(table);
  const width = columns?.length ?? survey.width;
  const tensor = allocate(shapeOf(survey.height, width, minRank), dtype);
  const [elements, read] = [tensor.view() as Elements, cellReader(table, survey)];
  let at = 0;
  for (const row of rowsOf(table)) {
    for (let i = 0; i < width; i++) elements[at++] = read(row, columns ? columns[i] : i);
  }
  return tensor;
}
