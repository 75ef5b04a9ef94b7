// Reads a table with a header into a tensor for each column. One pass finds the dtypes and a second fills the tensors.
// This runs within an op.
import {dtypeCode} from '../../core/dtype.js';
import {describe, expected, refuse} from '../../core/errors.js';
import type {Tensor1D} from '../../core/tensor.js';
import {allocate} from '../../core/upload.js';
import {flag, optionsOf} from '../../data/checks.js';
import {isRecord} from '../../data/element.js';
import {isBlank, isMissing, isValue, type Elements} from './cells.js';
import {commentsAt} from './comments.js';
import {linesFrom, startOf, type Line, type Place} from './lines.js';
import {openText, TEXT_OPTIONS, type Opened, type TextOptions} from './options.js';
import {BLANKS, rowsFrom, sampleFrom, type Dialect, type Row} from './rows.js';
import {Column, type ColumnDataType} from './column.js';
import {delimiterOf, isPadded} from './delimiter.js';
import {headerOf, namesOf, type Header} from './header.js';

export interface LoadTableOptions extends TextOptions {
  /** What starts a comment; null for none. By default only lines above the header that start with `# ` are comments. */
  comments?: string | null;
  /** Whether the first row names the columns. If not, they are named '0', '1' and so on. By default it must. */
  header?: boolean;
  /** The names of the columns to read. By default all are read. */
  columns?: readonly string[];
  /** The dtypes of some columns, by name. Those of the others are inferred. */
  dtypes?: Readonly<Record<string, ColumnDataType>>;
  /** Cells that stand for no value, such as `?` or `-999`, besides empty ones, `NA` and the like. */
  missing?: readonly string[];
}

const MAX_COLUMNS = 2 ** 17;
/** Short rows are padded, so a small text could otherwise ask for more cells than there is time to visit. */
const MAX_CELLS = 2 ** 28;

function checkOptions({header, columns = [], dtypes = {}, missing = []}: LoadTableOptions): void {
  if (header !== undefined) flag(header, 'header');
  for (const [name, list] of Object.entries({columns, missing})) {
    const isValid = Array.isArray(list) && list.findIndex((item) => typeof item !== 'string') < 0;
    if (!isValid) expected(name, 'a list of strings', list);
  }
  if (!isRecord(dtypes)) expected('dtypes', 'an object with a dtype for some columns', dtypes);
  for (const [name, dtype] of Object.entries<string>(dtypes)) {
    dtypeCode(dtype, `dtypes[${describe(name)}]`);
    if (dtype.startsWith('complex')) expected(`dtypes[${describe(name)}]`, 'a real dtype or string', dtype);
  }
}

interface Table {
  dialect: Dialect;
  header: Header;
}

/** Where the lines that start with `# ` end, and the last of them. Further down, `#` is too common in cells to start a comment. */
function passNotes(start: Place): {top: Place; note?: Line} {
  let note;
  for (const line of linesFrom(start)) {
    if (/^#+( |$)/.test(line.text)) note = line;
    else if (!isBlank(line.text)) return {top: line, note};
  }
  refuse('text has no header and no rows');
}

function checkColumns({number, cells}: Row): void {
  if (cells.length <= MAX_COLUMNS) return;
  refuse(`line ${number} has ${cells.length} cells, past the limit of ${MAX_COLUMNS} columns; use loadText`);
}

function tableOf({start, delimiter: given}: Opened, {comments, decimal, header}: LoadTableOptions): Table {
  const {top, note} = comments === undefined ? passNotes(start) : {top: start, note: undefined};
  const uncomment = commentsAt(comments);
  function sample(delimiter: string): Row[] {
    const rows = sampleFrom(top, {delimiter, uncomment}).filter(({used}) => used);
    if (rows.length) checkColumns(rows[0]);
    return rows;
  }
  const delimiter = given ?? delimiterOf(sample, decimal);
  const rows = sample(delimiter);
  if (!rows.length) {
    // This throws if the cause is a line that cannot be cut.
    rowsFrom(top, {delimiter, uncomment}).next();
    refuse('text has no header and no rows');
  }
  const [noted] = note ? sampleFrom(startOf(note.text.replace(/^#+/, ''), note.number), {delimiter}) : [];
  const found = headerOf(rows, noted && {...noted, text: note!.text}, header);
  checkColumns(found.row);
  const fromHeader = rows.slice(rows.indexOf(found.row));
  return {dialect: {delimiter, uncomment, isPadded: isPadded(fromHeader, delimiter)}, header: found};
}

function bodyOf({dialect, header}: Table): Generator<Row> {
  const rows = rowsFrom(header.row, dialect);
  if (!header.isData) rows.next();
  return rows;
}

/** The columns that the options ask for. */
function columnsOf(header: Header, {columns, dtypes = {}, decimal, missing: listed}: LoadTableOptions): Column[] {
  const [missing, dtypeOf] = [new Set(listed), new Map(Object.entries(dtypes))];
  const all = namesOf(header).map(
    (name, index) => new Column(index, name, {dtype: dtypeOf.get(name), decimal, missing}),
  );
  const byName = new Map(all.map((column) => [column.name, column]));
  const find = (name: string, option: string): Column =>
    byName.get(name) ?? expected(`each name in ${option}`, `one of ${describe([...byName.keys()])}`, name);
  for (const name of dtypeOf.keys()) find(name, 'dtypes');
  return columns ? [...new Set(columns)].map((name) => find(name, 'columns')) : all;
}

function refuseWidth(row: Row, {header}: Table, remedy: string): never {
  refuse(
    `line ${row.number} has ${row.used} cells, but line ${header.row.number} has ${header.cells.length}; ${remedy}`,
  );
}

/** Refuses a row whose cells cannot be told to belong under the header's names. */
function checkWidth(row: Row, table: Table): void {
  const width = table.header.cells.length;
  if (row.used === width || (row.used < width && table.dialect.delimiter !== BLANKS)) return;
  const skip = row.cells.some(isValue) ? '' : `if it is the header, pass {skipRows: ${row.number - 1}}; `;
  refuseWidth(row, table, `${skip}put quotes around a cell that holds the delimiter, or pass {delimiter}`);
}

/** Shows each column its cells, and counts the rows. Empty ones at the end, as spreadsheets write them, do not count. */
function survey(table: Table, columns: Column[]): number {
  const byIndex = new Map(columns.map((column) => [column.index, column]));
  const isWide = table.header.cells.length > 1;
  let [rows, height, hasLabels] = [0, 0, false];
  /** A line of one word is a short row among labels, but may be a note among numbers, or a footer. */
  let [stray, footer]: (Row | undefined)[] = [];
  for (const row of bodyOf(table)) {
    rows++;
    if (!row.used) continue;
    height = rows;
    if (height * columns.length > MAX_CELLS) {
      refuse(`line ${row.number}: the table is past the limit of ${MAX_CELLS} cells; choose fewer {columns}`);
    }
    const [first] = row.cells;
    const isAlone = isWide && row.cells.length === 1;
    const isLabel = (isAlone || !hasLabels) && !isValue(first) && !isMissing(first);
    if (isAlone && isLabel) {
      stray ??= row;
      if (!first.startsWith('#')) footer ??= row;
    } else {
      hasLabels ||= isLabel;
      footer = undefined;
    }
    checkWidth(row, table);
    row.cells.forEach((cell, index) => byIndex.get(index)?.survey(cell, row.number));
  }
  const note = footer ?? (hasLabels ? undefined : stray);
  if (note) refuseWidth(note, table, 'remove a note, or say what starts it with {comments}');
  return height;
}

export function readTable(text: unknown, options: LoadTableOptions): Record<string, Tensor1D> {
  const opened = openText(text, optionsOf(options, ...TEXT_OPTIONS, 'header', 'columns', 'dtypes', 'missing'));
  checkOptions(options);
  if (/^.{1,999}\.(csv|tsv|txt|dat)$/i.test(opened.start.source))
    expected('text', "a file's contents, not its name", text);
  const table = tableOf(opened, options);
  const asked = columnsOf(table.header, options);
  const height = survey(table, asked);
  const columns = asked.filter(({index, isUsed}) => !isBlank(table.header.cells[index]) || isUsed || options.columns);
  const dtypes = columns.map((column) => column.dtype(height));
  const tensors = dtypes.map((dtype) => {
    const tensor = allocate<Tensor1D>([height], dtype);
    // Allocating the next one may look through the keys of this one.
    if (dtype === 'string') (tensor.view() as Uint32Array).fill(0);
    return tensor;
  });
  const hasCommas = columns.some(({evidence}, i) => dtypes[i] !== 'string' && evidence.needsComma);
  const writers = columns.map((column, i) => column.writer(tensors[i].view() as Elements, dtypes[i], hasCommas));
  let at = 0;
  for (const row of bodyOf(table)) {
    if (at === height) break;
    for (const write of writers) write(row, at);
    at++;
  }
  return Object.fromEntries(columns.map(({name}, i) => [name, tensors[i]]));
}
