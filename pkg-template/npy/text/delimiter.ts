// Finds what separates the cells of a table. Any of the candidates may also occur within a cell.
import {refuse} from '../../core/errors.js';
import {isMissing, isNumber} from './cells.js';
import {BLANKS, unquoted, type Row} from './rows.js';
import {firstFullRow, isAdjacent, isProse} from './header.js';

/** The delimiter of a single column: a character that no line holds. */
export const NONE = '\u{10ffff}';

/** Gives the first rows as a delimiter cuts them. */
type Sampler = (delimiter: string) => Row[];

/** A sample's rows, split at the first that is as wide as the table. */
interface Candidate {
  delimiter: string;
  above: Row[];
  rows: Row[];
}

const agreeing = ({rows}: Candidate): Row[] => rows.filter(({cells}) => cells.length === rows[0].cells.length);

function shareOfNumbers({rows}: Candidate): number {
  const cells = rows.flatMap((row) => row.cells);
  return cells.filter(isNumber).length / cells.length;
}

/** Blanks are common within text, as in `iPhone 12`. They separate cells if those are quoted, lined up or mostly numbers. */
function isSpaced({above, rows}: Candidate): boolean {
  const [{cells, text}] = rows;
  const mostly = (test: (row: Row) => boolean): boolean => 2 * rows.filter(test).length >= rows.length;
  if (text.trimStart().startsWith('"') || mostly((row) => /\S(\s\s|\t)\s*\S/.test(row.text))) return true;
  // Below a narrower line, the first row is a header, or starts with the name that R gives it. `12 May 2024` does neither.
  if (above.length && isNumber(cells[0]) && cells[0] !== '1') return false;
  return mostly((row) => row.cells.filter(isNumber).length > 1);
}

/** Whether the delimiter separates cells, and does not just occur in the text of a single column. */
function separates(candidate: Candidate, decimal: string | undefined): boolean {
  const {delimiter, above, rows} = candidate;
  if (!rows.length || rows[0].cells.length < 2) return false;
  const isOneNumber = ({text}: Row): boolean => isNumber(text) || isMissing(text);
  const isOneCellAbove = above.length > 0 && above.every(({cells}) => cells.length === 1);
  if ((isOneCellAbove || decimal === delimiter) && rows.every(isOneNumber)) return false;
  if (delimiter === BLANKS && !isSpaced(candidate)) return false;
  // In `1,5 2,5` it is the blank that separates.
  if (delimiter === ',' && /^([^\d,]*\s)?([-+]?\d+(,\d+)?(\s+|$)){2}/.test(rows[0].text)) return false;
  if (!isOneCellAbove || !isAdjacent(above.at(-1)!, rows[0])) return true;
  const agreed = agreeing(candidate).length;
  if (2 * agreed <= rows.length || (agreed === 1 && above.length > 1)) return false;
  return shareOfNumbers(candidate) > 0 || (delimiter !== '|' && !rows.some(isProse));
}

/** The delimiter that cuts the most rows alike, or else that finds the most numbers. */
export function delimiterOf(sample: Sampler, decimal: string | undefined): string {
  const candidates = ['\t', ';', ',', '|', BLANKS].map((delimiter) => {
    const rows = sample(delimiter);
    const at = firstFullRow(rows);
    return {delimiter, above: rows.slice(0, at), rows: rows.slice(at)};
  });
  const isBlanks = ({delimiter}: Candidate): number => Number(delimiter === BLANKS);
  const byMerit = (a: Candidate, b: Candidate): number =>
    agreeing(b).length - agreeing(a).length || isBlanks(a) - isBlanks(b) || shareOfNumbers(b) - shareOfNumbers(a);
  return candidates.filter((candidate) => separates(candidate, decimal)).sort(byMerit)[0]?.delimiter ?? NONE;
}

/**
 * Tells numbers separated by tabs, whose cells may be empty or hold spaces, from a table lined up by hand. A program writes as
 * many tabs in each line. `isLenient` says that a wrong guess would not show as a ragged row or a cell that is no number.
 */
export function tabsOrBlanks(sample: Sampler, isLenient: boolean): string {
  const [byTabs, byBlanks] = [sample('\t'), sample(BLANKS)];
  if (byTabs.every(({cells}) => cells.length === 1)) return BLANKS;
  const odd = byTabs.find(({cells, used}) => cells.slice(0, used).some((cell) => /^\s*$|\S +\S/.test(cell)));
  if (!odd) return '\t';
  const isEven = (rows: Row[]): boolean => rows.every(({cells}) => cells.length === rows[0].cells.length);
  const countNumbers = (rows: Row[]): number => rows.flatMap(({cells}) => cells.filter(isNumber)).length;
  if (isEven(byTabs) && !(isEven(byBlanks) && countNumbers(byBlanks) > countNumbers(byTabs))) return '\t';
  if (!isEven(byTabs) && !isLenient) return BLANKS;
  refuse(`line ${odd.number}: the blanks are ambiguous; pass {delimiter: '\\t'} or {delimiter: ' '}`);
}

/** Whether every delimiter has a blank beside it, as in `a, b`. Only then are such blanks no part of the cells. */
export function isPadded(rows: Row[], delimiter: string): boolean {
  const hasPadding = (cell: string, i: number, cells: string[]): boolean =>
    i === 0 || /\s$/.test(cells[i - 1]) || /^(\s|$)/.test(cell);
  return delimiter !== NONE && rows.every(({text}) => unquoted(text).split(delimiter).every(hasPadding));
}
