// Cuts the text of a table into rows of cells.
import {refuse} from '../core/errors.js';
import type {Line} from './comments.js';

/** Stands for any run of spaces and tabs. */
export const BLANKS = ' ';

/** A no-break space before three digits separates thousands, not cells. */
const BLANK_RUN = /(?![\xa0\u202f]\d{3})\s+/;

/** `text` with a digit in place of each quoted part. */
export const unquoted = (text: string): string => text.replace(/"[^"]*"/g, '0');

/**
 * Tells cells separated by tabs, which may be empty or hold spaces, from a table lined up by hand. A program writes as many
 * tabs in each line. `lenient` says that a wrong guess would not show as a ragged row or a cell that is no number.
 */
function tabsOrBlanks(lines: Line[], lenient: boolean): string {
  const odd = lines.find(({text}) => /^ *\t|\t *\t|\S +\S/.test(unquoted(text).trimEnd()));
  if (!odd) return '\t';
  const isEven = (delimiter: string): boolean =>
    new Set(lines.map(({text}) => cellsOf(text, delimiter).length)).size === 1;
  const isSaved = isEven('\t');
  if (!lenient) return isSaved ? '\t' : BLANKS;
  const spacedNumber = /(^|\s)[-+.\d]+ +\S|\S +[-+.\d]+(\s|$)/;
  if (isSaved && !(isEven(BLANKS) && spacedNumber.test(unquoted(odd.text)))) return '\t';
  refuse(`line ${odd.number}: the blanks are ambiguous; pass {delimiter: '\\t'} or {delimiter: ' '}`);
}

/** Removes a first line such as `sep=;`, by which a file tells a spreadsheet its delimiter, and gives that delimiter. */
export function takeDeclaredDelimiter(lines: Line[]): string | undefined {
  const declared = /^\ufeff?sep=([,;|\t])$/.exec(lines[0]?.text ?? '')?.[1];
  if (declared) lines.shift();
  return declared;
}

/** The delimiter that the lines suggest, above all the first. */
export function guessDelimiter(lines: Line[], decimal: string, lenient: boolean): string {
  const first = unquoted(lines[0].text);
  const hasTab = ({text}: Line): boolean => text.includes('\t');
  // Text between tabs may hold commas and semicolons, while a tab beside one of those only lines the cells up.
  if (/[^\s,;] *\t+[^\s,;]/.test(first) && lines.every(hasTab)) return tabsOrBlanks(lines, lenient);
  if (first.includes(';')) return ';';
  // In `1,5 2,5` the blank is the delimiter, while in `1, 5, 2` the comma is.
  const blankSeparates = /\d\s+[-+]?[\d,]*\d/.test(first);
  // Where the comma is also the decimal mark, fractions are in quotes.
  const commaIsFree = decimal !== ',' || lines.some(({text}) => text.includes('"'));
  if (first.includes(',') && commaIsFree && !blankSeparates) return ',';
  return lines.some(hasTab) ? tabsOrBlanks(lines, lenient) : BLANKS;
}

function splitAroundQuotes(text: string, delimiter: string): string[] {
  const cells = [''];
  text.split('"').forEach((part, i) => {
    const pieces = i % 2 ? [part] : part.split(delimiter === BLANKS ? BLANK_RUN : delimiter);
    cells[cells.length - 1] += i % 2 ? `"${pieces[0]}"` : pieces[0];
    for (let at = 1; at < pieces.length; at++) cells.push(pieces[at]);
  });
  return cells.map((cell) =>
    cell
      .trim()
      .replace(/^"([^"]+)"$/, '$1')
      .trim(),
  );
}

/** The cells of a line, without the blanks and quotes around them. `""` stays, as it is a value that is missing. */
export function cellsOf(text: string, delimiter: string): string[] {
  const line = delimiter === BLANKS ? text.trim() : text;
  // A quote without a partner is text, as in `5" nail`.
  if (line.includes('"') && !unquoted(line).includes('"')) return splitAroundQuotes(line, delimiter);
  return delimiter === BLANKS ? line.split(BLANK_RUN) : line.split(delimiter).map((cell) => cell.trim());
}
