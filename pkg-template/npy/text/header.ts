// Finds the header among the first rows of a table, and names its columns.
import {describe, refuse} from '../../core/errors.js';
import {isBlank, isMissing, isNumber, isValue} from './cells.js';
import {refuseDoubtfulComment} from './comments.js';
import type {Row} from './rows.js';

export interface Header {
  /** Each column's name as it is written, which may be empty. */
  cells: string[];
  /** The header's row, or the first row of data if `isData`. */
  row: Row;
  isData?: boolean;
}

const filled = ({cells}: Row): string[] => cells.filter((cell) => !isBlank(cell));
const hasValues = ({cells}: Row): boolean => cells.some(isValue);
const startsWithQuote = ({text}: Row): boolean => text.startsWith('"');

export const isAdjacent = (upper: Row, lower: Row): boolean => lower.number === upper.number + 1;

/** Whether a row reads like a sentence, in which a blank follows a comma. */
export const isProse = ({text}: Row): boolean => /\S[,;] \S/.test(text);

/** Whether some cell of `row` is a word above a number, or the reverse. */
function differs({cells}: Row, next: Row | undefined): boolean {
  const isUnlike = (cell: string, under = ''): boolean =>
    !isMissing(cell) && !isMissing(under) && isValue(cell) !== isValue(under);
  return cells.some((cell, column) => isUnlike(cell, next?.cells[column]));
}

/** The index of the first row that is as wide as most of those with several cells. */
export function firstFullRow(rows: Row[]): number {
  const counts = new Map<number, number>();
  for (const {used} of rows) if (used > 1) counts.set(used, (counts.get(used) ?? 0) + 1);
  const [[width] = [1]] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0]);
  return Math.max(
    0,
    rows.findIndex(({used}) => used >= width),
  );
}

/** Whether `row` is as R writes a header, with no name above the names of the rows. */
function isAboveRowNames(row: Row, [first, ...rest]: Row[]): boolean {
  const isOneShort = [first, ...rest].every(({cells}) => cells.length === row.cells.length + 1);
  if (!isOneShort || !isAdjacent(row, first) || row.used < row.cells.length || isProse(first)) return false;
  if (hasValues(first)) return row.cells.length > 1 || !/\s/.test(row.text) || startsWithQuote(row);
  return !differs(first, rest[0]) && (row.cells.length > 1 || startsWithQuote(row));
}

/** Whether `titles` are surely no part of the table whose header is `row`. Two lines of several cells could be a table too. */
function areTitles(titles: Row[], row: Row, next: Row | undefined): boolean {
  const last = titles.at(-1);
  if (!last) return true;
  const isYear = (cell: string): boolean => /^\s*[12]\d{3}\s*$/.test(cell);
  if (row.cells.some((cell) => isValue(cell) && !isYear(cell))) return false;
  if (titles.filter((title) => filled(title).length > 1 && !isProse(title)).length > 1) return false;
  const isPhrase = titles.length === 1 && filled(last).length === 1 && /\S \S/.test(last.text);
  return !isAdjacent(last, row) || differs(row, next) || hasValues(row) || isPhrase;
}

function refuseDoubtfulTitle(title: Row, row: Row): never {
  const cause = `line ${row.number} has ${row.used} cells, but line ${title.number} has ${title.used}`;
  const skip = `if the table starts at line ${row.number}, pass {skipRows: ${row.number - 1}}`;
  refuse(`${cause}; ${skip}; otherwise put quotes around a cell that holds the delimiter, or pass {delimiter}`);
}

/** The header of a table that has no title. `note` is the comment right above it, cut into cells. */
function headerAt(row: Row, next: Row | undefined, note: Row | undefined, isCertain: boolean): Header {
  const header = {cells: row.cells, row};
  if (isCertain || differs(row, next)) return header;
  if (note?.used === row.used) {
    // `savetxt` and `saveText` write the header as a comment.
    if (hasValues(row)) return {cells: note.cells, row, isData: true};
    // Above rows of text, it may be a header whose first name is like `# of items`.
    if (note.used > 1 && /[^\w\s]\S/.test(note.text.slice(2)) && !isProse(note)) refuseDoubtfulComment(note);
  }
  // Columns are often named by whole numbers, such as years, and by anything beside an index.
  const odd = !isBlank(row.cells[0]) && row.cells.find((cell) => isNumber(cell) && !/^\d+$/.test(cell.trim()));
  if (!odd) return header;
  refuse(
    `line ${row.number}: ${describe(odd)} looks like data, not a name; pass {header: false}, or else {header: true}`,
  );
}

/** `rows` are the first that are not empty, and `option` is the caller's word on whether there is a header. */
export function headerOf(rows: Row[], note: Row | undefined, option: boolean | undefined): Header {
  if (option === false) return {cells: Array.from(rows[0].cells.keys(), String), row: rows[0], isData: true};
  let at = firstFullRow(rows);
  // A title with a comma in it may be as wide as the table.
  const [top, second, third] = rows.slice(at);
  const isWideTitle = isProse(top) || (top.cells.length === 1 && /\S \S/.test(top.text));
  if (!option && isWideTitle && third && !isAdjacent(top, second) && !hasValues(second)) {
    if (differs(second, third) && isAdjacent(second, third)) at++;
  }
  const [above, [row, next]] = [rows.slice(0, at), rows.slice(at)];
  const last = above.at(-1);
  if (!last) return headerAt(row, next, note, option === true);
  if (isAboveRowNames(last, rows.slice(at)) && areTitles(above.slice(0, -1), last, row)) {
    return {cells: ['', ...last.cells], row: last};
  }
  if (areTitles(above, row, next)) return {cells: row.cells, row};
  // Otherwise the first line is the header, and its last columns have no names. Or it is data, below a header in a comment.
  const [first] = above;
  const namesEnough = option || first.used > 1 || hasValues(first) || row.cells.every(isValue);
  if (first.cells.length >= row.used && namesEnough) return headerAt(first, rows[1], note, option === true);
  refuseDoubtfulTitle(first, row);
}

/** A distinct name for each column, by the rules of pandas, except that its unnamed first column is `index`. */
export function namesOf({cells}: Header): string[] {
  const written = cells.map((cell) => cell.trim());
  const taken = new Set(written);
  const repeats = new Map<string, number>();
  return written.map((cell, column) => {
    const base = cell || (column || taken.has('index') ? `Unnamed: ${column}` : 'index');
    let count = repeats.get(base) ?? 0;
    let name = count ? `${base}.${count}` : base;
    while (name !== cell && taken.has(name)) name = `${base}.${++count}`;
    repeats.set(base, count + 1);
    taken.add(name);
    return name;
  });
}
