// Cuts lines into cells, for `loadText` and `loadTable`. Papa Parse does the cutting. It gets one line at a time, as it knows
// only one kind of line break in a text, and neither comments after a row nor runs of blanks.
import Papa from 'papaparse';
import {Refusal, refuse} from '../../core/errors.js';
import {isBlank} from './cells.js';
import {below, lineAt, lineBreakOf, type Line, type Place} from './lines.js';

/** As a delimiter, any run of spaces and tabs. */
export const BLANKS = ' ';

/** A pattern for a quoted cell, which may go on in the next line. */
const QUOTED = '(?:"[^"]*(?:"|$))+';
const QUOTED_CELL = new RegExp(String.raw`(?<![^\s,;|])${QUOTED}`, 'g');

/** `text` with digits in place of its quoted cells. */
export const unquoted = (text: string): string => text.replace(QUOTED_CELL, (cell) => '0'.repeat(cell.length));

/** A pattern that matches `text`. */
export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Each cell of a line is a string on the heap for a moment. */
const MAX_CELLS_IN_LINE = 2 ** 25;

export interface Dialect {
  delimiter: string;
  /** Whether the blanks beside a delimiter only set the cells apart, as in `a, b`. */
  isPadded?: boolean;
  /** Gives a line's text without its comment. */
  uncomment?: (line: Line) => string;
}

/** Its place and text are those of its first line. */
export interface Row extends Line {
  cells: string[];
  /** How many cells there are up to the last that is not empty. `""` counts, as programs write it for a missing value. */
  used: number;
}

/** A function that removes the blanks that are no part of any cell. */
function blankRemover({delimiter, isPadded}: Dialect): (text: string) => string {
  if (delimiter === BLANKS) {
    const pattern = new RegExp(String.raw`(?<!\S)(${QUOTED})|\s{2,}|[\t\u3000]| $`, 'g');
    return (text) => {
      const cells = text.trimStart();
      return cells.replace(pattern, (run, quoted, at) => quoted ?? (at + run.length < cells.length ? ' ' : ''));
    };
  }
  const separator = literally(delimiter);
  const [start, end, blank] = [`(?<=^|${separator})`, `(?=${separator}|$)`, `[^\\S${separator}]`];
  const aroundQuotes = `${start}${blank}*(${QUOTED})${blank}*${end}`;
  const aroundText = `${start}${blank}+|(?<!${blank})${blank}+${end}`;
  const pattern = new RegExp(isPadded ? `${aroundQuotes}|${aroundText}` : aroundQuotes, 'g');
  return (text) => (isPadded || (text.includes('"') && /\s"|"\s/.test(text)) ? text.replace(pattern, '$1') : text);
}

interface Cut {
  cells: string[];
  /** Whether the last cell's quote is still open at the end of the line. */
  isOpen: boolean;
}

/** A function that cuts one line, or gives undefined if its quotes make no sense. */
function lineCutter(delimiter: string): (text: string) => Cut | undefined {
  const standard = new Papa.Parser({delimiter});
  // R and Spark write a quote within a cell as \".
  const backslashed = new Papa.Parser({delimiter, escapeChar: '\\'});
  const quoteless = new Papa.Parser({delimiter, fastMode: true});
  const parse = (parser: Papa.Parser, text: string): Papa.ParseResult<string[]> => parser.parse(text, 0, false);
  /** Like `"Big" nail`, and unlike a quoted cell or a piece of one. */
  const isPlainText = (cell: string): boolean => cell.split('"').length % 2 === 1 && !/^"[^"]*"$/.test(cell);

  return (text) => {
    if (!text.includes(delimiter) && !text.includes('"')) return {cells: [text], isOpen: false};
    const {data, errors} = parse(standard, text);
    if (!errors.length) return {cells: data[0], isOpen: false};
    if (errors[0].code === 'MissingQuotes') return {cells: parse(standard, `${text}"`).data[0], isOpen: true};
    const unescaped = parse(backslashed, text);
    if (text.includes('\\"') && !unescaped.errors.length) return {cells: unescaped.data[0], isOpen: false};
    const [cells] = parse(quoteless, text).data;
    return cells.every(isPlainText) ? {cells, isOpen: false} : undefined;
  };
}

function checkLength(text: string, delimiter: string, number: number): void {
  if (text.length < MAX_CELLS_IN_LINE) return;
  let cells = 1;
  for (let at = text.indexOf(delimiter); at >= 0; at = text.indexOf(delimiter, at + delimiter.length)) cells++;
  if (cells > MAX_CELLS_IN_LINE) refuse(`line ${number} is past the limit of ${MAX_CELLS_IN_LINE} cells`);
}

class QuoteRefusal extends Refusal {}

function refuseQuote({number}: Line): never {
  const remedy = 'within a quoted cell, write a quote twice';
  throw new QuoteRefusal(`line ${number}: a quote is not closed at the end of its cell; ${remedy}`);
}

/** The rows from `start` on. Blank lines are left out, unless tabs make cells of them. */
export function* rowsFrom(start: Place, dialect: Dialect): Generator<Row> {
  const {delimiter, uncomment = (line) => line.text} = dialect;
  const [removeBlanks, cut] = [blankRemover(dialect), lineCutter(delimiter)];

  for (let line = lineAt(start); line; line = lineAt(below(line))) {
    const first = line;
    let text = removeBlanks(uncomment(line));
    if (isBlank(text) && !text.includes(delimiter)) continue;
    checkLength(text, delimiter, line.number);
    let part = cut(text) ?? refuseQuote(first);
    const {cells} = part;
    while (part.isOpen) {
      const lineBreak = lineBreakOf(line);
      line = lineAt(below(line)) ?? refuseQuote(first);
      if (line.text.includes('"')) {
        // A quote in front puts the parser back within the cell.
        text = removeBlanks(uncomment({...line, text: `"${line.text}`}));
        part = cut(text) ?? refuseQuote(first);
      } else {
        part = {cells: [line.text], isOpen: true};
      }
      cells[cells.length - 1] += lineBreak + part.cells[0];
      for (const cell of part.cells.slice(1)) cells.push(cell);
    }
    const used = text.endsWith('""') ? cells.length : cells.findLastIndex((cell) => !isBlank(cell)) + 1;
    yield {source: first.source, offset: first.offset, number: first.number, text: first.text, cells, used};
  }
}

const [SAMPLED_ROWS, SAMPLED_CHARACTERS] = [100, 2 ** 20];

/** The first rows, by which a table's layout is judged. They stop at a misplaced quote, as the delimiter may be wrong. */
export function sampleFrom(start: Place, dialect: Dialect): Row[] {
  const rows = [];
  try {
    for (const row of rowsFrom(start, dialect)) {
      rows.push(row);
      if (rows.length === SAMPLED_ROWS || (rows.length > 2 && row.offset - rows[0].offset > SAMPLED_CHARACTERS)) break;
    }
  } catch (error) {
    if (!(error instanceof QuoteRefusal)) throw error;
  }
  return rows;
}
