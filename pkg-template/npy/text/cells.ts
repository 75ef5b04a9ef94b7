// The values that a cell can spell. Blanks around a value do not count.
import {holds, isBigInt, isInteger, type DataType} from '../../core/dtype.js';

export type Decimal = '.' | ',';

/** A view of a tensor of any real dtype. */
export type Elements = {[at: number]: number | bigint};

export const isBlank = (cell: string): boolean => !cell.trim();

/** A pattern for a spreadsheet's error in any language, and for the hashes of a column that is too narrow. */
export const SPREADSHEET_ERROR = String.raw`#(?:[¡¿]?\p{Lu}[\p{Lu}\d/_.]*[!?]|[NIНΔ]/\p{Lu}|NV|YOK|HIÁNYZIK|GETTING_DATA|##+)`;
const ERROR_CELL = new RegExp(`^${SPREADSHEET_ERROR}$`, 'u');

/** Whether a cell is empty, or says in the way of some program that it has no value. */
export const isMissing = (cell: string): boolean =>
  !cell || /^(#?n\/?a|<na>|null|none|\\N|)$/i.test(cell.trim()) || ERROR_CELL.test(cell.trim());

/** A number as JavaScript spells it. */
export const PLAIN = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
export const WHOLE = /^[-+]?\d{1,40}$/;
/** Fortran writes a double's exponent after a D. It always has a point and a sign, which a code such as `3D4` lacks. */
const FORTRAN = /^[-+]?\d*\.\d+d[-+]\d+$/i;
/** Also as Microsoft's C library prints them: `-nan(ind)` and, before 2015, `-1.#IND00`. */
const NOT_A_NUMBER = /^[-+]?(nan(\(\w*\))?|1[.,]#(ind|[qs]nan)0*(e\+0+)?)$/i;
const INFINITE = /^[-+]?(inf|infinity|∞|1[.,]#inf0*(e\+0+)?)$/i;
/** For each decimal mark, a number with separators between its thousands. The first group is that separator. */
const GROUPED = {
  '.': /^[-+]?[1-9]\d{0,2}([,'’ \xa0\u2009\u202f])\d{3}(\1\d{3}){0,9}(\.\d+)?$/,
  ',': /^[-+]?[1-9]\d{0,2}([.'’ \xa0\u2009\u202f])\d{3}(\1\d{3}){0,9}(,\d+)?$/,
};

/** The number in a cell, if it holds one, as text that `Number` reads. */
export function numeralIn(cell: string, decimal: Decimal): string | undefined {
  if (!cell) return undefined;
  if (decimal === '.' && PLAIN.test(cell)) return cell;
  // Unicode has a minus of its own, and East Asian keyboards type full-width digits.
  let text = cell
    .trim()
    .replace(/[\u2212\uff0b-\uff19]/g, (sign) => (sign === '\u2212' ? '-' : sign.normalize('NFKC')));
  if (NOT_A_NUMBER.test(text)) return 'NaN';
  if (INFINITE.test(text)) return text[0] === '-' ? '-Infinity' : 'Infinity';
  const separator = GROUPED[decimal].exec(text)?.[1];
  if (separator) text = text.replaceAll(separator, '');
  if (decimal === ',') {
    if (text.includes('.') || text.endsWith(',')) return undefined;
    text = text.replace(',', '.');
  }
  if (FORTRAN.test(text)) return text.replace(/d/i, 'e');
  return PLAIN.test(text) ? text : undefined;
}

/** Whether a cell holds a number, with either decimal mark. */
export const isNumber = (cell: string): boolean => (numeralIn(cell, '.') ?? numeralIn(cell, ',')) !== undefined;

/** Whether a cell holds a negative number as accountants write it, which could also be a label. */
export const isAccounted = (cell: string): boolean => /^(\(\d[\d.,]*\)|\d[\d.,]*-)$/.test(cell.trim());

/** '1' or '0', if the cell says true or false. */
export function boolIn(cell: string): string | undefined {
  const word = /^\s*(?:(true)|false)\s*$/i.exec(cell);
  return word ? (word[1] ? '1' : '0') : undefined;
}

export const isValue = (cell: string): boolean => isNumber(cell) || boolIn(cell) !== undefined;

/** What `dtype` stores for a numeral, if it has that value. Integers do not pass through floats. */
export function elementOf(numeral: string, dtype: DataType): number | bigint | undefined {
  const value = Number(numeral);
  if (dtype === 'float64' || dtype === 'float32') return value;
  if (!isInteger(dtype)) return value === 0 || value === 1 ? value : undefined;
  const whole = Number.isSafeInteger(value) ? value : WHOLE.test(numeral) ? BigInt(numeral) : NaN;
  if (!holds(dtype, whole)) return undefined;
  return isBigInt(dtype) ? BigInt(whole) : whole;
}

/** How to read a cell that holds a number in another spelling, if it does. */
export function respelling(cell: string, decimal: Decimal): string | undefined {
  const other = decimal === '.' ? ',' : '.';
  if (isAccounted(cell)) return 'save negative numbers with a minus in front';
  return isNumber(cell) ? `if '${other}' is the decimal mark, pass {decimal: '${other}'}` : undefined;
}
