// Cuts the text of a table into rows of cells.

export interface Line {
  /** Counted from 1, as editors do. */
  number: number;
  text: string;
}

/** Stands for any run of spaces and tabs. */
export const BLANKS = ' ';

/** How spreadsheets and statistics programs write a cell that has no value. */
const NO_VALUE = /^(n\/?a|null|none|#N\/A|#DIV\/0!|#(VALUE|REF|NUM|NULL)!|#NAME\?)(?![\w/])/i;

export const isMissing = (cell: string): boolean => cell.replace(NO_VALUE, '') === '';

/** The lines after the first `skipRows` that hold more than a comment. */
export function linesOf(text: string, skipRows: number, comments: string | null): Line[] {
  const lines: Line[] = [];
  text.split(/\r\n|\n|\r/).forEach((line, i) => {
    const comment = comments ? line.indexOf(comments) : -1;
    const isComment = comment >= 0 && !NO_VALUE.test(line.slice(comment));
    const content = isComment ? line.slice(0, comment) : line;
    if (i >= skipRows && content.trim()) lines.push({number: i + 1, text: content});
  });
  return lines;
}

/** Whether tabs keep empty cells in their columns, rather than line the numbers up. */
function tabsMarkCells(lines: Line[]): boolean {
  const layoutOf = ({text}: Line): string => text.replace(/[^\t]+/g, 'x');
  const tabsIn = (layout: string): number => layout.replaceAll('x', '').length;
  const layouts = [...new Set(lines.map(layoutOf))];
  return layouts.length > 1 && layouts.every((layout) => tabsIn(layout) === tabsIn(layouts[0]));
}

/** Removes a first line such as `sep=;`, by which a file tells a spreadsheet its delimiter, and gives that delimiter. */
export function takeDeclaredDelimiter(lines: Line[]): string | undefined {
  const declared = /^\ufeff?sep=([,;|\t])$/.exec(lines[0]?.text ?? '')?.[1];
  if (declared) lines.shift();
  return declared;
}

/** The delimiter that the first line suggests. */
export function guessDelimiter(lines: Line[], decimal: string, allowsEmptyCells: boolean): string {
  const first = lines[0].text.replace(/"[^"]*"/g, '0');
  if (first.includes(';')) return ';';
  // In `1,5 2,5` the blank is the delimiter, while in `1, 5, 2` the comma is.
  const blankSeparates = /\d\s+[-+]?[\d,]*\d/.test(first);
  // Where the comma is also the decimal mark, fractions are in quotes.
  const commaIsFree = decimal !== ',' || lines.some(({text}) => text.includes('"'));
  if (first.includes(',') && commaIsFree && !blankSeparates) return ',';
  return first.includes('\t') && (allowsEmptyCells || tabsMarkCells(lines)) ? '\t' : BLANKS;
}

function splitAroundQuotes(text: string, delimiter: string): string[] {
  const cells = [''];
  text.split('"').forEach((part, i) => {
    const pieces = i % 2 ? [part] : part.split(delimiter === BLANKS ? /\s+/ : delimiter);
    cells[cells.length - 1] += i % 2 ? `"${pieces[0]}"` : pieces[0];
    for (let at = 1; at < pieces.length; at++) cells.push(pieces[at]);
  });
  return cells.map((cell) =>
    cell
      .trim()
      .replace(/^"([^"]*)"$/, '$1')
      .trim(),
  );
}

/** The cells of a line, without the blanks and quotes around them. */
export function cellsOf(text: string, delimiter: string): string[] {
  const line = delimiter === BLANKS ? text.trim() : text;
  if (line.includes('"')) return splitAroundQuotes(line, delimiter);
  return delimiter === BLANKS ? line.split(/\s+/) : line.split(delimiter).map((cell) => cell.trim());
}
