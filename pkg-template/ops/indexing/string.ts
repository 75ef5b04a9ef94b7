// As in TensorFlow, strings are cut, joined and hashed as bytes. Only regular expressions see characters.
import {int, intArray} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {toEntry} from '../../core/strings.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {allocate, upload} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {asStrings, checkRoom, entriesOf, fromEntries, mapDistinct} from './string-entries.js';

const text = (value: unknown, name: string): string =>
  typeof value === 'string' ? value : expected(name, 'a string', value);

const int32 = (values: number[], shape?: number[]): Tensor => upload(values, shape, 'int32', 'indices');

/** The offset at which each entry would start if they were joined, and then their total length. */
function offsetsOf(entries: readonly string[]): number[] {
  const offsets = [0];
  entries.forEach((entry, i) => offsets.push(offsets[i] + entry.length));
  return offsets;
}

/**
 * Joins each run of neighbouring tokens with `separator`, for each of `nGramWidths` and within each row of the ragged
 * tensor `data`, `dataSplits`. A row is first given `padWidth` pads on both sides, but always fewer than the width, and as
 * many as that allows if `padWidth` is negative. With `preserveShortSequences`, a row too short for any gives one of it all.
 * @example
 * tf.string.stringNGrams(['a', 'b', 'c'], [0, 3], ' ', [2], '<', '>', 1, false).nGrams.print();
 */
export const stringNGrams = op(
  'string.stringNGrams',
  (
    data: TensorInput,
    dataSplits: TensorInput,
    separator: string,
    nGramWidths: readonly number[],
    leftPad: string,
    rightPad: string,
    padWidth: number,
    preserveShortSequences: boolean,
  ): {nGrams: Tensor; nGramsSplits: Tensor} => {
    const tokens = entriesOf(asStrings(data, 'data', 1));
    const splits = rust.token_splits(asTensor(dataSplits, 'dataSplits', 'int32'), tokens.length).dataSync();
    const glue = toEntry(text(separator, 'separator'));
    const [left, right] = [toEntry(text(leftPad, 'leftPad')), toEntry(text(rightPad, 'rightPad'))];
    const widths = intArray(nGramWidths, 'nGramWidths');
    if (widths.some((width) => width < 1)) expected('nGramWidths', 'sizes of 1 or more', widths);
    const mostPads = int(padWidth, 'padWidth') < 0 ? Infinity : padWidth;

    /** Visits each n-gram as a range of tokens, which overhangs its row where there are pads. Returns the splits. */
    const walk = (visit: (from: number, to: number, start: number, end: number) => void): number[] => {
      const made = splits.length ? [0] : [];
      for (let row = 0, total = 0; row + 1 < splits.length; made[++row] = total) {
        const [start, end] = [splits[row], splits[row + 1]];
        for (const width of tokens.length ? widths : []) {
          const pads = Math.min(mostPads, width - 1);
          for (let from = start - pads; from + width <= end + pads; from++, total++)
            visit(from, from + width, start, end);
        }
        if (preserveShortSequences && total === made[row] && end > start) {
          visit(start - Math.max(padWidth, 0), end + Math.max(padWidth, 0), start, end);
          total++;
        }
      }
      return made;
    };

    // A dry run first, which counts a byte for each piece, so that empty ones are not free.
    const offsets = offsetsOf(tokens);
    let [strings, bytes] = [0, 0];
    walk((from, to, start, end) => {
      const [first, last] = [Math.max(from, start), Math.min(to, end)];
      bytes += (first - from) * left.length + offsets[last] - offsets[first] + (to - last) * right.length;
      checkRoom(++strings, (bytes += (to - from) * (glue.length || 1)));
    });
    const grams: string[] = [];
    const gramSplits = walk((from, to, start, end) => {
      const [first, last] = [Math.max(from, start), Math.min(to, end)];
      const [before, after] = [(left + glue).repeat(first - from), (glue + right).repeat(to - last)];
      const middle = tokens.slice(first, last).join(glue);
      grams.push(before + middle + (first < last ? after : after.slice(glue.length)));
    });
    return {nGrams: fromEntries(grams), nGramsSplits: int32(gramSplits)};
  },
);

/**
 * Cuts each string at every byte that is in `delimiter`, or into single bytes if that is empty. The result is a sparse
 * matrix with a row of tokens for each string.
 * @example
 * tf.string.stringSplit(['a b', 'c'], ' ').values.print();
 */
export const stringSplit = op(
  'string.stringSplit',
  (
    input: TensorInput,
    delimiter: Tensor | string,
    skipEmpty: boolean = true,
  ): {indices: Tensor; values: Tensor; shape: Tensor} => {
    const rows = entriesOf(asStrings(input, 'input', 1));
    const [delimiters] = entriesOf(asStrings(delimiter, 'delimiter', 0));
    const cuts = new Uint8Array(256);
    for (const byte of delimiters) cuts[byte.charCodeAt(0)] = 1;
    checkRoom(0, offsetsOf(rows)[rows.length]);
    const [tokens, indices]: [string[], number[]] = [[], []];
    let longest = 0;
    rows.forEach((entry, row) => {
      let column = 0;
      const add = (token: string) => {
        checkRoom(tokens.push(token), 0);
        indices.push(row, column++);
      };
      if (!delimiters || !entry) {
        for (const byte of entry) add(byte);
      } else {
        for (let start = 0, at = 0; at <= entry.length; at++) {
          if (at < entry.length && !cuts[entry.charCodeAt(at)]) continue;
          if (at > start || !skipEmpty) add(entry.slice(start, at));
          start = at + 1;
        }
      }
      longest = Math.max(longest, column);
    });
    return {
      indices: int32(indices, [tokens.length, 2]),
      values: fromEntries(tokens),
      shape: int32([rows.length, longest]),
    };
  },
  /* keepsNull */ true,
);

/** Each string's FarmHash Fingerprint64 modulo `numBuckets`, as in TensorFlow. The hash is no defence against an attacker. */
export const stringToHashBucketFast = op(
  'string.stringToHashBucketFast',
  (input: TensorInput, numBuckets: number): Tensor => {
    if (!Number.isInteger(numBuckets) || numBuckets < 1 || numBuckets > 2 ** 31) {
      expected('numBuckets', `a whole number from 1 to the limit of ${2 ** 31}`, numBuckets);
    }
    return mapDistinct(asStrings(input, 'input'), (distinct) => {
      const entries = entriesOf(distinct);
      const offsets = offsetsOf(entries);
      const bytes = allocate([int(offsets[entries.length], 'the length of input')], 'uint8');
      const view = bytes.view() as Uint8Array;
      entries.forEach((entry, i) => {
        for (let at = 0, start = offsets[i]; at < entry.length; at++) view[start + at] = entry.charCodeAt(at);
      });
      return rust.hash_buckets(bytes, int32(offsets), numBuckets);
    });
  },
);

function compile(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    expected('pattern', 'a regular expression', pattern);
  }
}

/** Replaces every match of `pattern`, or only the first, with `rewrite`. Both follow the rules of JavaScript's `replace`. */
export const staticRegexReplace = op(
  'string.staticRegexReplace',
  (input: TensorInput, pattern: string, rewrite: string, replaceGlobal: boolean = true): Tensor => {
    const matcher = compile(text(pattern, 'pattern'), replaceGlobal ? 'g' : '');
    const replacement = text(rewrite, 'rewrite');
    return mapDistinct(asStrings(input, 'input'), (distinct) => {
      let bytes = 0;
      const replaced = distinct.dataSync<'string'>().map((original, i) => {
        let entry: string;
        try {
          entry = toEntry(original.replace(matcher, replacement));
        } catch {
          refuse(`rewrite makes a string of ${original.length} characters grow past the engine's limit`);
        }
        checkRoom(i, (bytes += entry.length));
        return entry;
      });
      return fromEntries(replaced);
    });
  },
  /* keepsNull */ true,
);
