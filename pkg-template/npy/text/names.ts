// Finds the header of a table, and names its columns.
import {describe, refuse} from '../../core/errors.js';
import {isMissing, refuseDoubtfulComment, type Line} from './comments.js';
import {boolIn, numberIn} from './numbers.js';
import {BLANKS, rowOf, type Rows} from './rows.js';

const MAX_COLUMNS = 2 ** 17;

/** The text of each cell, as far as `width`. */
function cellsOf(row: Rows, width: number): string[] {
  if (width > MAX_COLUMNS)
    refuse(`line ${row.number} has ${width} cells, past the limit of ${MAX_COLUMNS} columns; use loadText`);
  return Array.from({length: width}, (_, column) => row.textAt(column));
}

/** Whether `first` holds any number, and whether its cells are of the same kinds as those below. */
function compareRows(first: Rows, second: Rows | undefined): {hasValues: boolean; isAlike: boolean} {
  const isValue = (cell: string): boolean => (numberIn(cell, first.decimal) ?? boolIn(cell)) !== undefined;
  const [cells, below] = [first.sample(), second?.sample() ?? []];
  const agrees = (cell: string, i: number): boolean =>
    isMissing(cell) || isMissing(below[i] ?? '') || isValue(cell) === isValue(below[i]);
  return {hasValues: cells.some(isValue), isAlike: cells.every(agrees)};
}

export interface Header {
  /** Each cell's text, up to the last that is not empty. */
  cells: string[];
  /** Whether it takes the place of the first row. */
  isRow: boolean;
}

/** `note` is the comment right above `first`. `header` is the caller's word on whether there is one. */
export function headerOf(
  first: Rows,
  second: Rows | undefined,
  note: Line | undefined,
  header: boolean | undefined,
): Header {
  if (header === false) return {cells: cellsOf(first, first.count).map((_, column) => String(column)), isRow: false};
  const cells = cellsOf(first, first.used());
  const {hasValues, isAlike} = compareRows(first, second);
  if (header || !isAlike) return {cells, isRow: true};
  const noted = note && rowOf(note.text.replace(/^#+/, ''), first.delimiter);
  if (note && noted?.used() === cells.length) {
    // `savetxt` and `saveText` write the header as a comment.
    if (hasValues) return {cells: cellsOf(noted, cells.length), isRow: false};
    // Above rows of text, it may be a header whose first name is like `# of items`. Prose has a space after a comma.
    const isProse = cells.length === 1 || first.delimiter === BLANKS || note.text.includes(`${first.delimiter} `);
    if (!isProse) refuseDoubtfulComment(note);
  }
  if (!hasValues) return {cells, isRow: true};
  // Columns are often named by whole numbers, such as years, and by anything beside an index.
  const odd = cells[0] && cells.find((cell) => !/^\d+$/.test(cell) && numberIn(cell, first.decimal) !== undefined);
  if (!odd) return {cells, isRow: true};
  refuse(
    `line ${first.number}: ${describe(odd)} looks like data, not a name; pass {header: false}, or else {header: true}`,
  );
}

/** A distinct name for each column, by the rules of pandas, except that its unnamed first column is `index`. */
export function namesOf(cells: string[]): string[] {
  const taken = new Set(cells);
  const repeats = new Map<string, number>();
  return cells.map((cell, column) => {
    const base = cell || (column || taken.has('index') ? `Unnamed: ${column}` : 'index');
    let count = repeats.get(base) ?? 0;
    let name = count ? `${base}.${count}` : base;
    while (name !== cell && taken.has(name)) name = `${base}.${++count}`;
    repeats.set(base, count + 1);
    taken.add(name);
    return name;
  });
}
