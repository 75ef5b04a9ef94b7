// `#` starts a comment, but also a spreadsheet's error and labels such as `Apt #4`. These rules tell them apart before the
// delimiter is known, and refuse a line that could be either.
import {describe, refuse} from '../../core/errors.js';

export interface Line {
  /** Counted from 1, as editors do. */
  number: number;
  text: string;
}

/** A spreadsheet's error in any language, or the hashes of a column that is too narrow, with the end of its cell. */
const ERROR =
  /^#(([¡¿]?\p{Lu}[\p{Lu}\d/_.]*[!?]|[NIНΔ]\/\p{Lu}|NV|YOK|HIÁNYZIK)( *([,;|\t]|$)| +[-.#\d])|##+ *([,;|\t]|$))/u;

/** Whether a cell is empty, or says in the way of some program that it has no value. */
export const isMissing = (cell: string): boolean =>
  /^(#?n\/?a|<na>|null|none|""|)$/i.test(cell) || ERROR.exec(cell)?.[0] === cell;

export function refuseDoubtfulComment({number, text}: Line): never {
  refuse(`line ${number}: the # in ${describe(text)} is ambiguous; pass {comments: null} or {comments: '#'}`);
}

export const isCommentLine = (text: string): boolean => text[0] === '#' && !ERROR.test(text);

/** Where the comment starts, if there is one. `mark` is undefined unless the caller chose it. */
export function commentIn(
  line: Line,
  mark: string | undefined,
  labelled: boolean,
  afterRows: boolean,
): number | undefined {
  const {text} = line;
  const start = text.search(/\S/);
  let lastNumber = -1;
  for (const {index} of text.matchAll(/[,;|\t] *"?[-+.]*\d/g)) lastNumber = index;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '"') quoted = !quoted && text.includes('"', at + 1);
    if (quoted || !text.startsWith(mark ?? '#', at)) continue;
    const [before, after] = [text.slice(Math.max(0, at - 2), at), text.slice(at)];
    const swallowsCells = at < lastNumber;
    const standsAlone = /^\s*$/.test(before.slice(-1)) && /^#+\s/.test(after);
    if (ERROR.test(after) || (!mark && swallowsCells && !standsAlone && /\p{L} ?$/u.test(before))) {
      while (text[at + 1] === '#') at++;
      continue;
    }
    const doubtful =
      at === start
        ? /^###+ [-+.\d ]+$/.test(after) ||
          (swallowsCells && !standsAlone && (labelled || (afterRows && /^#[\p{Lu}_]+[,;|\t]/u.test(after))))
        : swallowsCells
          ? !(/^#+\s/.test(after) && /\d\s?$|\s\s/.test(before))
          : !standsAlone && text.search(/\d/) > at && /\s[-+.]*\d/.test(after);
    return doubtful && !mark ? refuseDoubtfulComment(line) : at;
  }
}
