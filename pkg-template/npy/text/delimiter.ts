// Finds what separates the cells.
import {refuse} from '../../core/errors.js';
import {Code, skipBlanks} from './characters.js';
import {findLine, Lines, type Source} from './lines.js';
import {numberIn} from './numbers.js';
import {BLANKS, findRow, rowOf, Rows} from './rows.js';

/** `text` with a digit in place of each quoted part. */
const unquoted = (text: string): string => text.replace(/(?<![a-z\d])"[^"]*"/gi, '0');

/** `source` past a first line such as `sep=;`, by which a file tells a spreadsheet its delimiter. */
export function withDeclaredDelimiter(source: Source): Source {
  const line = new Lines(source);
  const declared = line.next() && /^sep=([,;|\t])$/.exec(line.text)?.[1];
  return declared ? {...source, skipRows: line.number, delimiter: source.delimiter ?? declared} : source;
}

/** A line of tabs, or of one word after `#`, is a row of numbers only if it is as wide as the others. */
export function isSure(line: Lines): boolean {
  const {text, comments} = line.source;
  const at = skipBlanks(text, line.start, line.end);
  return (
    at < line.end && (text.charCodeAt(at) !== Code.Hash || comments === null || !/^\s*#[^\s,;|]* *$/.test(line.text))
  );
}

const findSure = (source: Source, test: (text: string) => boolean): Lines | undefined =>
  findLine(source, (line) => isSure(line) && test(line.text));

/** The search of the whole text saves a walk through its lines. */
const someLineHas = (source: Source, part: string): boolean =>
  source.text.includes(part) && !!findSure(source, (text) => text.includes(part));

function isEven(source: Source, delimiter: string): boolean {
  let width: number | undefined;
  return !findRow(new Rows(source, delimiter), (row) => isSure(row) && row.count !== (width ??= row.count));
}

/**
 * Tells cells separated by tabs, which may be empty or hold spaces, from a table lined up by hand. A program writes as many
 * tabs in each line. `lenient` says that a wrong guess would not show as a ragged row or a cell that is no number.
 */
function tabsOrBlanks(source: Source, lenient: boolean): string {
  const {text} = source;
  const isOdd = (line: string): boolean => /^ *\t|\t *\t|\S +\S/.test(unquoted(line).trimEnd());
  const mayBeOdd =
    [' ', '\n\t', '\r\t'].some((part) => text.includes(part)) || /^\ufeff?\t/.test(text) || /\t\t/.test(text);
  const odd = mayBeOdd && findSure(source, isOdd);
  if (!odd) return '\t';
  const isSaved = isEven(source, '\t');
  if (!lenient) return isSaved ? '\t' : BLANKS;
  const spacedNumber = /(^|\s)[-+.\d]+ +\S|\S +[-+.\d]+(\s|$)/;
  if (isSaved && !(spacedNumber.test(unquoted(odd.text)) && isEven(source, BLANKS))) return '\t';
  refuse(`line ${odd.number}: the blanks are ambiguous; pass {delimiter: '\\t'} or {delimiter: ' '}`);
}

/** The delimiter that lines of numbers suggest, above all the first. */
export function delimiterOfNumbers(source: Source, decimal: string, lenient: boolean): string {
  const first = unquoted(findLine(source, isSure)?.text ?? '');
  // Text between tabs may hold commas and semicolons, while a tab beside one of those only lines the cells up.
  const tabsPrevail = /[,;]/.test(first) && /[^\s,;] *\t+[^\s,;]/.test(first);
  if (tabsPrevail && !findSure(source, (text) => !text.includes('\t'))) return tabsOrBlanks(source, lenient);
  if (first.includes(';')) return ';';
  // In `1,5 2,5` the blank is the delimiter, while in `1, 5, 2` the comma is.
  const commaSeparates = first.includes(',') && !/\d\s+[-+]?[\d,]*\d/.test(first);
  // Where the comma is also the decimal mark, fractions are in quotes.
  if (commaSeparates && (decimal !== ',' || someLineHas(source, '"'))) return ',';
  return someLineHas(source, '\t') ? tabsOrBlanks(source, lenient) : BLANKS;
}

/**
 * The delimiter of a table with names and text, in which any character may occur: the one that cuts the most of its first
 * `lines` as it cuts the header. A table that has none is a single column, unless blanks set numbers apart.
 */
export function delimiterOfTable(lines: string[], decimal: string): string {
  const widthsBy = (delimiter: string): number[] => lines.map((line) => rowOf(line, delimiter).count);
  let [best, bestScore] = ['', 0];
  for (const delimiter of '\t;|,') {
    const widths = widthsBy(delimiter);
    const asHeader = widths.filter((width) => width > 1 && width === widths[0]).length;
    // Below a title it is in nearly every line but the first. It scores less, and leads to a refusal that names the title.
    const cut = widths.filter((width) => width > 1).length;
    const belowTitle = delimiter !== decimal && cut > 1 && 2 * cut > lines.length;
    const score = asHeader ? asHeader + 1 : Number(belowTitle);
    if (score > bestScore) [best, bestScore] = [delimiter, score];
  }
  if (best) return best;
  const [header = [], ...body] = lines.map((line) => rowOf(line, BLANKS).sample());
  const isNumber = (cell: string): boolean => numberIn(cell, decimal) !== undefined;
  const isSpaced =
    [header, ...body].some((cells) => cells.length > 1 && cells.every(isNumber)) ||
    (body.some((cells) => cells.some(isNumber)) && body.every((cells) => cells.length > 1 && header.length > 1));
  return isSpaced ? BLANKS : decimal === ',' ? ';' : ',';
}
