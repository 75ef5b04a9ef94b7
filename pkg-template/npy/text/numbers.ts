// The values that a cell can spell.

const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
/** Fortran writes a double's exponent after a D. It always has a point and a sign, which a code such as `3D4` lacks. */
const FORTRAN = /^[-+]?\d*\.\d+d[-+]\d+$/i;
export const WHOLE = /^[-+]?\d{1,40}$/;
const WITH_THOUSANDS = /^[-+]?\d{1,3}([.,'\s]\d{3}){1,9}([.,]\d+)?$/;

/** The number in a cell, if it holds one. */
export function numberIn(cell: string, decimal: string): number | undefined {
  if (decimal === ',' && cell.includes('.')) return undefined;
  const text = decimal === ',' ? cell.replace(',', '.') : cell;
  if (DECIMAL.test(text)) return Number(text);
  if (FORTRAN.test(text)) return Number(text.replace(/d/i, 'e'));
  if (/^[-+]?nan$/i.test(text)) return NaN;
  if (/^[-+]?inf(inity)?$/i.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  // Unicode has a minus of its own, and East Asian keyboards type full-width digits.
  if (!/[\u2212\uff0b-\uff19]/.test(cell)) return undefined;
  return numberIn(
    cell.replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize('NFKC')).replaceAll('\u2212', '-'),
    decimal,
  );
}

/** 1 or 0, if the cell says true or false. */
export function boolIn(cell: string): number | undefined {
  return /^true$/i.test(cell) ? 1 : /^false$/i.test(cell) ? 0 : undefined;
}

/** How to read a cell that holds a number in another spelling, or '' if it holds none. */
export function respelling(cell: string, decimal: string): string {
  const other = decimal === '.' ? ',' : '.';
  const remedies = [
    /^(\(\d[\d.,]*\)|\d[\d.,]*-)$/.test(cell) && 'save negative numbers with a minus in front',
    WITH_THOUSANDS.test(cell) && 'save the table without thousands separators',
    numberIn(cell, other) !== undefined && `if '${other}' is the decimal mark, pass {decimal: '${other}'}`,
  ];
  return remedies.filter(Boolean).join(', or ');
}
