// Finds comments. `#` starts one, but also a spreadsheet's error, and is part of labels such as `Apt #4`.
import {describe, refuse} from '../../core/errors.js';
import {SPREADSHEET_ERROR} from './cells.js';
import type {Line} from './lines.js';
import {literally, unquoted} from './rows.js';

/** A value such as `#N/A` or `-1.#IND`, from its `#` on. */
const VALUE = String.raw`${SPREADSHEET_ERROR}( *([,;|\t]|$)| +[-.#\d])|(?<=1[.,])#(IND|INF|[QS]NAN)`;
/** The `#` of a label: as in `Apt # 4`, or with no blank after it and a cell of a number further on. */
const LABEL = String.raw`(?<=\p{L} )# ?\d|#[^\s#].{0,200}?(?<=[,;|\t]) *"?[-+.]*\d`;
/** By default a comment among numbers fills its line, or follows a digit or a blank. */
const HASH = new RegExp(String.raw`^[# ]+$|^\s*(?!${VALUE})#|(?<=[\d\s]|\d\.)(?!${VALUE}|${LABEL})#`, 'u');

type Uncomment = (line: Line) => string;

function cutAt(comment: RegExp, text: string): string {
  const at = unquoted(text).search(comment);
  return at < 0 ? text : text.slice(0, at).trimEnd();
}

/** A function that removes what follows `mark`, which the caller chose, wherever that is outside quotes and values. */
export function commentsAt(mark: string | null | undefined): Uncomment | undefined {
  if (!mark) return undefined;
  const comment = new RegExp(mark === '#' ? `^[# ]+$|(?<!#)(?!${VALUE})#` : literally(mark), 'u');
  return ({text}) => (text.includes(mark) ? cutAt(comment, text) : text);
}

export function refuseDoubtfulComment({number, text}: Line): never {
  refuse(`line ${number}: the # in ${describe(text)} is ambiguous; pass {comments: null} or {comments: '#'}`);
}

/** A function that removes the usual comments from a table of numbers, and refuses a line that could also be a row. */
export function usualComments(source: string, mayHaveLabels: boolean): Uncomment | undefined {
  if (!source.includes('#')) return undefined;
  // A spreadsheet shows a number that is too wide as hashes, and writes no comments.
  const hashesMayBeCell = !/^#+ +\S/m.test(source);
  const firstNumberAt = source.search(/^[ \t"]*[-+.]*\d/m);
  const labelledRow = new RegExp(String.raw`^(${LABEL}|#[^\s#]+( +[-+.\d]+){2,}$)`, 'u');
  function couldBeRow({text, offset}: Line): boolean {
    if (/^###+$/.test(text)) return hashesMayBeCell;
    if (firstNumberAt < 0) return mayHaveLabels && labelledRow.test(text);
    return offset > firstNumberAt && /^#[\p{Lu}_]+[,;|\t][-+.]*\d/u.test(text);
  }
  return (line) => {
    const kept = line.text.includes('#') ? cutAt(HASH, line.text) : line.text;
    return !kept && couldBeRow(line) ? refuseDoubtfulComment(line) : kept;
  };
}
