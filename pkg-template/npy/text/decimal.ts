// Reads a number where it lies in a text, with the same result as `Number`, in a fraction of its time.
import {Code, isBlank} from './characters.js';

/** The powers of ten that a double holds exactly. */
const POWERS = Float64Array.from({length: 23}, (_, exponent) => Number(`1e${exponent}`));

/** The rounding error of `product`, which is `a * b`, by Dekker's splitting of each factor into halves. */
function productError(a: number, b: number, product: number): number {
  const aScaled = a * (2 ** 27 + 1);
  const bScaled = b * (2 ** 27 + 1);
  const aHigh = aScaled - (aScaled - a);
  const bHigh = bScaled - (bScaled - b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/**
 * The double nearest to `(head * shift + tail) / divisor`, all four being exact, or NaN if that is too close to a tie to tell.
 * It is worked out as the sum of two doubles, whose second is far more exact than the margin that it is given.
 */
function longQuotient(head: number, shift: number, tail: number, divisor: number): number {
  const high = head * shift;
  const low = productError(head, shift, high) + tail;
  const quotient = (high + low) / divisor;
  const back = quotient * divisor;
  const rest = (high - back + low - productError(quotient, divisor, back)) / divisor;
  const rounded = quotient + rest * (1 + 2 ** -20);
  return rounded === quotient + rest * (1 - 2 ** -20) ? rounded : NaN;
}

/** The digits from `start` to `end`, with a mark among them or not, times ten to the `exponent`; or NaN if that is not quick to find. */
function longNumber(text: string, start: number, end: number, exponent: number): number {
  // The first 15 digits that count, and the rest.
  let head = 0;
  let tail = 0;
  let shift = 1;
  for (let at = start; at < end; at++) {
    const digit = text.charCodeAt(at) - Code.Zero;
    if (digit < 0) continue;
    if (head < 1e14) {
      head = head * 10 + digit;
    } else {
      tail = tail * 10 + digit;
      shift *= 10;
    }
  }
  return shift <= 1e5 && exponent >= -22 && exponent < 0 ? longQuotient(head, shift, tail, POWERS[-exponent]) : NaN;
}

/** The cells of a line, as far as they are known. */
export interface Cells {
  count: number;
  /** Where each cell starts, and then where another would. A cell may have blanks around it. */
  starts: Int32Array;
  /** The number in each cell, or NaN where it is not a plain one. */
  values: Float64Array;
}

/**
 * Adds the cell that starts at `at` to `cells`, with as much of a plain number as it starts with, and returns where that stops.
 * While there is room, it goes on past each `separator` that ends a number. That and `mark`, the decimal mark, are codes.
 */
export function scanNumbers(
  text: string,
  at: number,
  end: number,
  mark: number,
  separator: number,
  cells: Cells,
): number {
  const {starts, values} = cells;
  for (let {count} = cells; ; at++) {
    const start = (starts[count] = at);
    const sign = at < end ? text.charCodeAt(at) : 0;
    const first = (at += +(sign === Code.Minus) | +(sign === Code.Plus));
    let digits = 0;
    let code = 0;
    for (; at < end && (code = text.charCodeAt(at)) >= Code.Zero && code <= Code.Nine; at++) {
      digits = digits * 10 + (code - Code.Zero);
    }
    let isNumber = at > first;
    let exponent = 0;
    if (code === mark) {
      const fraction = ++at;
      for (; at < end && (code = text.charCodeAt(at)) >= Code.Zero && code <= Code.Nine; at++) {
        digits = digits * 10 + (code - Code.Zero);
      }
      isNumber ||= at > fraction;
      exponent = fraction - at;
    }
    const digitsEnd = at;
    if ((code | 0x20) === Code.E && at + 1 < end) {
      const exponentSign = text.charCodeAt(at + 1);
      const digitsAt = exponentSign === Code.Minus || exponentSign === Code.Plus ? at + 2 : at + 1;
      let written = 0;
      for (at = digitsAt; at < end && (code = text.charCodeAt(at)) >= Code.Zero && code <= Code.Nine; at++) {
        written = written * 10 + (code - Code.Zero);
      }
      isNumber &&= at > digitsAt;
      exponent += exponentSign === Code.Minus ? -written : written;
    }
    let magnitude = NaN;
    if (isNumber && digits < 2 ** 53 && exponent >= -22 && exponent <= 22) {
      // Both operands are exact, so the one rounding is the right one (Clinger's fast path).
      magnitude = exponent < 0 ? digits / POWERS[-exponent] : digits * POWERS[exponent];
    } else if (isNumber) {
      magnitude = longNumber(text, first, digitsEnd, exponent);
      if (Number.isNaN(magnitude) && mark === Code.Point) magnitude = Number(text.slice(first, at));
    }
    values[count++] = magnitude * (1 - 2 * +(sign === Code.Minus));
    const goesOn = isNumber && at < end && code === separator && count < values.length;
    // A run of blanks is for the caller to skip.
    if (!goesOn || (code === Code.Space && isBlank(text.charCodeAt(at + 1)))) {
      cells.count = count;
      return isNumber ? at : start;
    }
  }
}
