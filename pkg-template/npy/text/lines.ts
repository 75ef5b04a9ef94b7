// Steps through the lines of a text, whichever way each of them ends.

/** A place in a text at which a line starts. */
export interface Place {
  source: string;
  offset: number;
  /** The line's number, counted from 1 as editors do. */
  number: number;
}

export interface Line extends Place {
  /** Without its line break. */
  text: string;
}

const REST_OF_LINE = /[^\r\n]*/y;

/** The line that starts at a place, unless the text ends there. */
export function lineAt({source, offset, number}: Place): Line | undefined {
  if (offset >= source.length) return undefined;
  REST_OF_LINE.lastIndex = offset;
  REST_OF_LINE.test(source);
  return {source, offset, number, text: source.slice(offset, REST_OF_LINE.lastIndex)};
}

export function lineBreakOf({source, offset, text}: Line): string {
  const end = offset + text.length;
  return source.startsWith('\r\n', end) ? '\r\n' : source.charAt(end);
}

/** Where the next line starts. */
export function below(line: Line): Place {
  const {source, offset, number, text} = line;
  return {source, offset: offset + text.length + lineBreakOf(line).length, number: number + 1};
}

export function* linesFrom(start: Place): Generator<Line> {
  for (let line = lineAt(start); line; line = lineAt(below(line))) yield line;
}

/** The start of `text`, which is the line numbered `number` of a longer one. */
export const startOf = (text: string, number: number): Place => ({source: text, offset: 0, number});
