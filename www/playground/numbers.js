// Writes floats as text: exactly, and rounded no further than keeps different values apart.

const FEWEST_DIGITS = 4;
const FEWEST_DECIMALS = 2;
/** From here on, a rounded number has an exponent. */
const LARGE = 1e9;

/** The fewest digits that identify `value` within its dtype, so that float32's 0.1 is not 0.10000000149011612. */
export function exactText(value, isDouble) {
  if (Object.is(value, -0)) return '-0';
  for (let digits = 1; !isDouble && !Number.isSafeInteger(value) && digits <= 9; digits++) {
    const shortened = Number(value.toPrecision(digits));
    if (Math.fround(shortened) === value) return `${shortened}`;
  }
  return `${value}`;
}

/** `value` with enough digits to differ from its `neighbours`. */
function roundedText(value, neighbours) {
  const wholeDigits = Math.abs(value) < LARGE ? Math.abs(value).toFixed(0).length : 0;
  let digits = Math.max(FEWEST_DIGITS, wholeDigits + FEWEST_DECIMALS);
  while (neighbours.some((other) => other.toPrecision(digits) === value.toPrecision(digits))) digits++;
  return value.toPrecision(digits);
}

/** Remembers the numbers that a run has drawn. */
export class Rounder {
  #seen = new Set();
  #positions = new Map();
  #sorted = [];

  /** Takes note of the `numbers` that are about to be drawn. */
  add(numbers) {
    for (const value of numbers) if (Number.isFinite(value)) this.#seen.add(value);
    this.#sorted = Float64Array.from(this.#seen).sort();
    this.#positions = new Map(Array.from(this.#sorted, (value, i) => [value, i]));
  }

  /** The text for a cell. It is exact unless rounding, with the sign that marks it, is shorter. */
  text(value, isDouble) {
    const exact = exactText(value, isDouble);
    if (!Number.isFinite(value) || Number.isSafeInteger(value)) return exact;
    // Rounding keeps the order, so a value that differs from the next on each side differs from all.
    const position = this.#positions.get(value);
    const neighbours = [this.#sorted[position - 1], this.#sorted[position + 1]].filter(Number.isFinite);
    const rounded = roundedText(value, neighbours);
    return rounded.length + 1 < exact.length ? rounded : exact;
  }
}
