// Cuts lines into cells. This is the one reader behind `loadText` and `loadTable`.
import {refuse} from '../../core/errors.js';
import {Code, isBlank, opensQuote, skipBlanks, trimmedEnd} from './characters.js';
import {scanNumbers, type Cells} from './decimal.js';
import {Lines, type Source} from './lines.js';
import {numberIn} from './numbers.js';

/** Stands for any run of spaces and tabs. */
export const BLANKS = ' ';

const MAX_CELLS = 2 ** 26;
/** Enough cells to tell what kind of row this is. */
const SAMPLED_CELLS = 1000;

/** A cursor over lines, which finds the cells of each when `cut` is called. Past the last, every cell is empty. */
export class Rows extends Lines implements Cells {
  count = 0;
  starts = new Int32Array(8 + 1);
  values = new Float64Array(8);
  /** The length of the delimiter before each start. */
  protected readonly gap: number;
  /** The codes of the delimiter, if it is one character, and of the decimal mark, unless it would hide a delimiter. */
  private readonly separator: number;
  private readonly mark: number;

  constructor(
    source: Source,
    readonly delimiter: string,
    readonly decimal = '.',
  ) {
    super(source);
    this.gap = delimiter === BLANKS ? 0 : delimiter.length;
    this.separator = delimiter.length === 1 ? delimiter.charCodeAt(0) : -1;
    this.mark = delimiter.includes(decimal) ? -1 : decimal.charCodeAt(0);
  }

  /** Finds the cells, and reads those that are plain numbers on the way. */
  cut(): void {
    const {gap, mark, separator} = this;
    const {text} = this.source;
    const end = gap ? this.end : trimmedEnd(text, this.start, this.end);
    let at = gap ? this.start : skipBlanks(text, this.start, end);
    for (this.count = 0; ; at = gap ? at + gap : skipBlanks(text, at + 1, end)) {
      if (this.count === this.values.length) this.makeRoom();
      at = scanNumbers(text, at, end, mark, separator, this);
      if (at < end) at = this.finishCell(at, end);
      if (at === end) break;
    }
    this.starts[this.count] = this.end + gap;
  }

  /** Finds the end of the last cell, whose number stopped at `stop`. It may hold one within blanks or quotes. */
  private finishCell(stop: number, lineEnd: number): number {
    const {text} = this.source;
    const end = this.gap ? this.nextDelimiter(stop, lineEnd) : this.nextBlank(stop, lineEnd);
    if (end === stop) return end;
    const column = --this.count;
    const cellStart = this.starts[column];
    let start = skipBlanks(text, cellStart, end);
    let last = trimmedEnd(text, start, end);
    if (last - start > 2 && text.charCodeAt(start) === Code.Quote && text.charCodeAt(last - 1) === Code.Quote) {
      start++;
      last--;
    }
    if (scanNumbers(text, start, last, this.mark, -1, this) < last) this.values[column] = NaN;
    this.starts[column] = cellStart;
    return end;
  }

  private nextDelimiter(at: number, end: number): number {
    const {delimiter, gap} = this;
    const {text} = this.source;
    const first = delimiter.charCodeAt(0);
    for (; at < end; at++) {
      const code = text.charCodeAt(at);
      if (code === first && (gap === 1 || (at + gap <= end && text.startsWith(delimiter, at)))) break;
      if (code === Code.Quote) at = this.closingQuote(at);
    }
    return at;
  }

  private nextBlank(at: number, end: number): number {
    const {text} = this.source;
    for (; at < end; at++) {
      const code = text.charCodeAt(at);
      if (isBlank(code) && (code < 0xa0 || !separatesThousands(text, at))) break;
      if (code === Code.Quote) at = this.closingQuote(at);
    }
    return at;
  }

  /** The partner of the quote at `at`. One that has none is text, and its own end. */
  private closingQuote(at: number): number {
    const {text} = this.source;
    const close = opensQuote(text, at) ? text.indexOf('"', at + 1) : -1;
    return close < 0 || close >= this.end ? at : close;
  }

  private makeRoom(): void {
    const {starts, values} = this;
    if (values.length === MAX_CELLS) refuse(`line ${this.number} is past the limit of ${MAX_CELLS} cells`);
    (this.starts = new Int32Array(2 * values.length + 1)).set(starts);
    (this.values = new Float64Array(2 * values.length)).set(values);
  }

  /** The cell as it is written, without the blanks around it. */
  private written(column: number): string {
    if (column < 0 || column >= this.count) return '';
    return this.source.text.slice(this.starts[column], this.starts[column + 1] - this.gap).trim();
  }

  /** The text in a cell. Blanks within its quotes are part of it. */
  textAt(column: number): string {
    const cell = this.written(column);
    const isQuoted = this.hasQuote && cell.length > 1 && cell[0] === '"' && cell.at(-1) === '"';
    return isQuoted ? cell.slice(1, -1).replaceAll('""', '"') : cell;
  }

  /** The cell without blanks or quotes around it. `""` stays, as it is a value that is missing. */
  cell(column: number): string {
    const cell = this.written(column);
    return cell[0] === '"' && cell !== '""' ? this.textAt(column).trim() : cell;
  }

  /** The first cells, to judge the row by. */
  sample(): string[] {
    return Array.from({length: Math.min(this.count, SAMPLED_CELLS)}, (_, column) => this.cell(column));
  }

  /** How many cells there are up to the last that is not empty. */
  used(): number {
    const {starts, gap} = this;
    const {text} = this.source;
    for (let used = this.count; used > 0; used--) {
      if (!Number.isNaN(this.values[used - 1])) return used;
      const end = starts[used] - gap;
      const at = skipBlanks(text, starts[used - 1], end);
      if (at < end && (text.charCodeAt(at) !== Code.Quote || this.cell(used - 1))) return used;
    }
    return 0;
  }

  /** The number in a cell if it is spelt in the usual way, and otherwise NaN. */
  plainAt(column: number): number {
    return column < 0 || column >= this.count ? NaN : this.values[column];
  }

  /** The number in a cell, if it holds one. */
  numberAt(column: number): number | undefined {
    const value = this.plainAt(column);
    return Number.isNaN(value) ? numberIn(this.cell(column), this.decimal) : value;
  }
}

/** A no-break space before three digits separates thousands, not cells. */
const separatesThousands = (text: string, at: number): boolean => /^[\xa0\u202f]\d{3}/.test(text.slice(at, at + 4));

/** The first row that passes `test`, which gets each of them cut. */
export function findRow(rows: Rows, test: (row: Rows) => unknown): Rows | undefined {
  while (rows.next()) {
    rows.cut();
    if (test(rows)) return rows;
  }
}

/** One line on its own, cut. */
export function rowOf(text: string, delimiter: string): Rows {
  const row = new Rows({text, skipRows: 0, comments: null, delimiter}, delimiter);
  [row.end, row.hasQuote] = [text.length, text.includes('"')];
  row.cut();
  return row;
}
