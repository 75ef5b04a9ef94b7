// Writes a matrix as text, as NumPy's `savetxt` does. This runs within an op.
import {expected, refuse} from '../../core/errors.js';
import {optionsOf} from '../../data/checks.js';
import {asGiven} from '../../files/given.js';
import {checkDelimiter} from './options.js';
import {BLANKS} from './rows.js';

export interface SaveTextOptions {
  /** By default a space. */
  delimiter?: string;
  /** Written first, as comment lines. */
  header?: string;
}

/** At 25 characters each, more could pass the longest string that V8 allows. */
const MAX_VALUES = 2 ** 24;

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
  if (shape.length > 2 || dtype === 'complex64' || dtype === 'string') {
    refuse(`x must be real and of rank 2 or less, got ${dtype} [${shape}]; saveNpy takes any tensor`);
  }
  if (size > MAX_VALUES) refuse(`x of shape [${shape}] is past the limit of ${MAX_VALUES} values; use saveNpy`);
  const lines = header ? header.split(/\r\n|\n|\r/).map((line) => `# ${line}\n`) : [];
  const [values, width] = [tensor.view(), shape[1] ?? 1];
  for (let at = 0; at < size; at += width) {
    lines.push(`${Array.from<number | bigint, string>(values.subarray(at, at + width), spell).join(delimiter)}\n`);
  }
  return lines.join('');
}
