// Reads a table with a header into a tensor for each column. One pass finds the dtypes and a second fills the tensors.
// This runs within an op.
import {dtypeCode} from '../../core/dtype.js';
import {describe, expected, refuse} from '../../core/errors.js';
import type {Tensor1D} from '../../core/tensor.js';
import {allocate} from '../../core/upload.js';
import {flag, optionsOf} from '../../data/checks.js';
import {isRecord} from '../../data/element.js';
import {Column, type ColumnDataType} from './columns.js';
import {isMissing, refuseDoubtfulComment, type Line} from './comments.js';
import {delimiterOfTable, withDeclaredDelimiter} from './delimiter.js';
import {Lines, type Source} from './lines.js';
import {headerOf, namesOf} from './names.js';
import {checkText, TEXT_OPTIONS, type TextOptions} from './options.js';
import {BLANKS, Rows} from './rows.js';
import type {Elements} from './values.js';

export interface LoadTableOptions extends TextOptions {
  /** What starts a comment; null for none. By default only whole lines that start with `# ` are comments. */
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

/** How many lines the delimiter is inferred from. */
const SAMPLED_LINES = 100;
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
    if (dtype === 'complex64') expected(`dtypes[${describe(name)}]`, 'a real dtype or string', dtype);
  }
}

/** How the text is to be read. */
interface Layout {
  source: Source;
  delimiter: string;
  options: LoadTableOptions;
}

/** In a table of text, `#` is too common within cells to start a comment there. */
const isNote = (line: Lines, {comments}: LoadTableOptions): boolean =>
  comments === undefined && line.source.text[line.start] === '#' && /^#+( |$)/.test(line.text);

function firstLines(source: Source, options: LoadTableOptions): string[] {
  const lines = [];
  for (const line = new Lines(source); lines.length < SAMPLED_LINES && line.next();) {
    if (!isNote(line, options) && line.text.trim()) lines.push(line.text);
  }
  return lines;
}

/** A cursor over the header and the rows below it. */
class TableRows extends Rows {
  /** The last comment above the header. */
  note: Line | undefined;
  /** The cells in the header, or 0 before it. */
  private headerWidth = 0;

  /** It starts on the row that `index` counts to, or before the header if that is -1. */
  constructor(
    private readonly layout: Layout,
    index: number,
  ) {
    super(layout.source, layout.delimiter, layout.options.decimal);
    for (let i = 0; i <= index; i++) if (!this.nextRow()) this.count = 0;
  }

  /** Moves to the next row, and cuts it. */
  nextRow(): boolean {
    while (this.next()) {
      this.cut();
      if (isNote(this, this.layout.options)) {
        if (!this.headerWidth) this.note = {number: this.number, text: this.text};
        else if (this.count === this.headerWidth && this.gap && this.count > 1) refuseDoubtfulComment(this);
      } else if (this.used() || (this.headerWidth > 1 && this.count === this.headerWidth)) {
        this.headerWidth ||= this.count;
        return true;
      }
    }
    return false;
  }
}

/** Refuses a row whose cells cannot be told to belong under the `width` names of the header in `first`. */
function checkWidth(row: Rows, used: number, width: number, first: Rows): void {
  const isStray = row.count === 1 && width > 1 && row.numberAt(0) === undefined && !isMissing(row.cell(0));
  if (used <= width && !isStray && (row.delimiter !== BLANKS || used === width)) return;
  const isBelowTitle = used > width && row.sample().every((_, column) => row.numberAt(column) === undefined);
  const cause = `line ${row.number} has ${used} cells, but line ${first.number} has ${width}`;
  const remedies = [
    isBelowTitle && `if it is the header, pass {skipRows: ${row.number - 1}}`,
    used > width &&
      !isBelowTitle &&
      row.delimiter === ',' &&
      row.decimal === '.' &&
      "if a comma is a decimal mark, pass {decimal: ','}",
    used > width && 'put quotes around a cell that holds the delimiter',
    isStray ? 'remove a note, or say what starts it with {comments}' : 'say what separates the cells with {delimiter}',
  ];
  refuse([cause, ...remedies].filter(Boolean).join('; '));
}

/** The columns that the options ask for. */
function chosen(all: Column[], {columns, dtypes = {}}: LoadTableOptions): Column[] {
  const byName = new Map(all.map((column) => [column.name, column]));
  const find = (name: string, option: string): Column =>
    byName.get(name) ?? expected(`each name in ${option}`, `one of ${describe([...byName.keys()])}`, name);
  for (const name of Object.keys(dtypes)) find(name, 'dtypes');
  return columns ? [...new Set(columns)].map((name) => find(name, 'columns')) : all;
}

function checkSize(source: Source, width: number): void {
  let height = 0;
  for (const line = new Lines(source); line.next();) {
    if (++height * width > MAX_CELLS) {
      refuse(`line ${line.number}: the table is past the limit of ${MAX_CELLS} cells; choose fewer {columns}`);
    }
  }
}

/** Shows each column its cells, and counts the rows. Empty ones at the end, as spreadsheets write them, do not count. */
function survey(row: TableRows, columns: Column[], width: number, first: Rows): number {
  let [height, emptyRow] = [0, 0];
  for (let rows = 1; row.nextRow(); rows++) {
    const used = row.used();
    if (!used) {
      emptyRow ||= rows;
      continue;
    }
    if (row.count !== width) checkWidth(row, used, width, first);
    height = rows;
    for (const column of columns) column.survey(row);
  }
  if (emptyRow && emptyRow < height) for (const column of columns) column.noteMissing();
  return height;
}

export function readTable(text: unknown, options: LoadTableOptions): Record<string, Tensor1D> {
  checkText(text, optionsOf(options, ...TEXT_OPTIONS, 'header', 'columns', 'dtypes', 'missing'));
  checkOptions(options);
  if (/^.{1,999}\.(csv|tsv|txt|dat)$/i.test(text)) expected('text', "a file's contents, not its name", text);
  if (text.slice(0, 1000).includes('\0'))
    refuse('text holds zero bytes; decode the file in its own encoding, which may be UTF-16');
  const {decimal = '.', skipRows = 0, comments = null, dtypes = {}} = options;
  const source = withDeclaredDelimiter({text, skipRows, comments, delimiter: options.delimiter});
  const layout = {
    source,
    delimiter: source.delimiter ?? delimiterOfTable(firstLines(source, options), decimal),
    options,
  };
  const [first, second] = [new TableRows(layout, 0), new TableRows(layout, 1)];
  if (!first.count) refuse('text has no header and no rows');
  const {cells, isRow} = headerOf(first, second.count ? second : undefined, first.note, options.header);
  const body = (): TableRows => new TableRows(layout, isRow ? 0 : -1);

  const missing = new Set(options.missing);
  const asked = chosen(
    namesOf(cells).map((name, index) => new Column(index, name, missing)),
    options,
  );
  checkSize(source, asked.length);
  const height = survey(body(), asked, cells.length, first);
  const columns = asked.filter(({index, isUsed}) => cells[index] || isUsed || options.columns);
  const tensors = columns.map((column) => {
    const tensor = allocate<Tensor1D>(
      [height],
      Object.hasOwn(dtypes, column.name) ? dtypes[column.name] : column.dtype(),
    );
    // Allocating the next one may look through the keys of this one.
    if (tensor.dtype === 'string') (tensor.view() as Uint32Array).fill(0);
    return tensor;
  });
  const writers = tensors.map((tensor, i) =>
    columns[i].writer(tensor.view() as Elements, tensor.dtype as ColumnDataType),
  );
  for (let at = 0, row = body(); at < height && row.nextRow(); at++) for (const write of writers) write(row, at);
  return Object.fromEntries(columns.map(({name}, i) => [name, tensors[i]]));
}
