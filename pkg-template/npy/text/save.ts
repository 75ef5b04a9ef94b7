// Writes a matrix as text, as NumPy's `savetxt` does. This runs within an op.
import {isReal} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {optionsOf} from '../../data/checks.js';
import {asGiven} from '../../files/given.js';
import {checkDelimiter, MAX_CHARACTERS} from './options.js';
import {BLANKS} from './rows.js';

export interface SaveTextOptions {
  /** By default a space. */
  delimiter?: string;
  /** Written first, as comment lines. */
  header?: string;
}

const MAX_VALUES = 2 ** 24;
/** As in `-0.0000012345678901234567`. */
const LONGEST_VALUE = 25;
const BLOCK = 2 ** 12;

/** The shortest text that reads back as the same double. `-0,5` would look like a fraction with a decimal comma. */
function spell(value: number | bigint): string {
  if (typeof value === 'bigint' || Number.isFinite(value)) return Object.is(value, -0) ? '-0.0' : String(value);
  return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
}

export function writeMatrix(x: unknown, options: SaveTextOptions): string {
  const {delimiter = BLANKS, header = ''} = optionsOf(options, 'delimiter', 'header');
  checkDelimiter(delimiter);
  if (/[#aefin]/.test(delimiter)) expected('delimiter', 'no part of a comment, an exponent, nan or inf', delimiter);
  if (typeof header !== 'string') expected('header', 'a string', header);
  const tensor = asGiven(x, 'x');
  const {dtype, shape, size} = tensor;
  if (shape.length > 2 || !isReal(dtype)) {
    refuse(`x must be real and of rank 2 or less, got ${dtype} [${shape}]; saveNpy takes any tensor`);
  }
  // With a long delimiter, fewer values make a text that `loadText` is sure to take.
  const limit = Math.min(MAX_VALUES, Math.floor(MAX_CHARACTERS / (LONGEST_VALUE + delimiter.length)));
  if (size > limit) refuse(`x of shape [${shape}] is past the limit of ${limit} values; use saveNpy`);
  const pieces = header ? header.split(/\r\n|\n|\r/).map((line) => `# ${line}\n`) : [];
  const [values, width] = [tensor.view(), shape[1] ?? 1];
  // In blocks, as a string for every value at once would crowd the heap.
  for (let start = 0; start < size; start += BLOCK) {
    const spelt = (value: number | bigint, i: number): string =>
      spell(value) + ((start + i + 1) % width ? delimiter : '\n');
    pieces.push(Array.from<number | bigint, string>(values.subarray(start, start + BLOCK), spelt).join(''));
  }
  return pieces.join('');
}
