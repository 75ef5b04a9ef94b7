// What `loadText` and `loadTable` both take.
import {count} from '../../core/arguments.js';
import {expected, refuse} from '../../core/errors.js';

export interface TextOptions {
  /** What separates cells, where `' '` is any run of blanks. By default it is inferred. */
  delimiter?: string;
  /** The decimal mark. By default a point. */
  decimal?: '.' | ',';
  /** How many lines to skip first, comments and blank ones included. */
  skipRows?: number;
  /** What starts a comment. By default `#`, where it is no part of a cell; null for none. */
  comments?: string | null;
}

export const TEXT_OPTIONS = ['delimiter', 'decimal', 'skipRows', 'comments'] as const;

/** A little under the longest string in V8, so that every engine reads the same files. */
const MAX_CHARACTERS = 500_000_000;

export function checkDelimiter(delimiter: unknown): void {
  const valid = typeof delimiter === 'string' && /^[^\d\r\n".+-]{1,8}$/.test(delimiter);
  if (!valid) expected('delimiter', 'a few characters that are no part of a number', delimiter);
}

export function checkText(text: unknown, options: TextOptions): asserts text is string {
  if (typeof text !== 'string') expected('text', 'a string, such as TextDecoder makes of bytes', text);
  if (text.length > MAX_CHARACTERS) {
    refuse(`text of ${text.length} characters is past the limit of ${MAX_CHARACTERS}; read it in parts`);
  }
  const {delimiter, decimal = '.', skipRows = 0, comments} = options;
  if (decimal !== '.' && decimal !== ',') expected('decimal', "'.' or ','", decimal);
  if (delimiter !== undefined) checkDelimiter(delimiter);
  if (comments != null && typeof comments !== 'string') expected('comments', 'a string or null', comments);
  count(skipRows, 'skipRows');
}
