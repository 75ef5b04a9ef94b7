// What `loadText` and `loadTable` both take.
import {count} from '../../core/arguments.js';
import {expected, refuse} from '../../core/errors.js';
import {below, lineAt, linesFrom, type Line, type Place} from './lines.js';

export interface TextOptions {
  /** What separates cells, where `' '` is any run of blanks. By default it is inferred. */
  delimiter?: string;
  /** The decimal mark. By default the numbers show it. */
  decimal?: '.' | ',';
  /** How many lines to skip first, comments and blank ones included. */
  skipRows?: number;
  /** What starts a comment. By default `#`, where it is no part of a cell; null for none. */
  comments?: string | null;
}

export const TEXT_OPTIONS = ['delimiter', 'decimal', 'skipRows', 'comments'] as const;

/** A little under the longest string in V8, so that every engine reads the same files. */
export const MAX_CHARACTERS = 500_000_000;

export function checkDelimiter(delimiter: unknown): void {
  const valid = typeof delimiter === 'string' && /^[^\d\r\n".+-]{1,8}$/.test(delimiter);
  if (!valid) expected('delimiter', 'a few characters that are no part of a number', delimiter);
}

function checkText(text: unknown, options: TextOptions): asserts text is string {
  if (typeof text !== 'string') expected('text', 'a string, such as TextDecoder makes of bytes', text);
  if (text.length > MAX_CHARACTERS) {
    refuse(`text of ${text.length} characters is past the limit of ${MAX_CHARACTERS}; read it in parts`);
  }
  if (/^\ufffd{2}|\0.\0/s.test(text.slice(0, 1000))) {
    refuse('line 1 is not readable text; decode the file in its own encoding, which may be UTF-16');
  }
  const {delimiter, decimal = '.', skipRows = 0, comments} = options;
  if (decimal !== '.' && decimal !== ',') expected('decimal', "'.' or ','", decimal);
  if (delimiter !== undefined) checkDelimiter(delimiter);
  if (comments != null && typeof comments !== 'string') expected('comments', 'a string or null', comments);
  count(skipRows, 'skipRows');
}

export interface Opened {
  /** Where the table starts. */
  start: Place;
  /** The delimiter, if the caller or the file names it. */
  delimiter?: string;
  /** The last line that `skipRows` skips. */
  skipped?: Line;
}

/** Checks a text, and passes its byte-order mark, `skipRows` lines, and a line such as `sep=;`, which is meant for Excel. */
export function openText(text: unknown, options: TextOptions): Opened {
  checkText(text, options);
  const {delimiter, skipRows = 0} = options;
  let start = {source: text, offset: text[0] === '\ufeff' ? 1 : 0, number: 1};
  let skipped;
  for (const line of linesFrom(start)) {
    if (line.number > skipRows) break;
    skipped = line;
    start = below(line);
  }
  const line = lineAt(start);
  const declared = line && /^"?sep=([,;|\t])"?$/.exec(line.text)?.[1];
  return declared ? {start: below(line), delimiter: delimiter ?? declared} : {start, delimiter, skipped};
}
