// Looks at a long text in place, as a string for each line or cell would take most of the time and the memory.

/** Character codes. The bundler writes those of an enum in place, while it makes a constant a variable. */
export const enum Code {
  Feed = 0x0a,
  Return = 0x0d,
  Space = 0x20,
  Quote = 0x22,
  Hash = 0x23,
  Plus = 0x2b,
  Minus = 0x2d,
  Point = 0x2e,
  Zero = 0x30,
  Nine = 0x39,
  E = 0x65,
}

/** Whether `trim` would remove this character. */
export function isBlank(code: number): boolean {
  if (code <= Code.Space) return code === Code.Space || (code >= 0x09 && code <= 0x0d);
  return code >= 0xa0 && /\s/.test(String.fromCharCode(code));
}

/** The first place from `at` on that is not blank, or `end`. */
export function skipBlanks(text: string, at: number, end: number): number {
  while (at < end && isBlank(text.charCodeAt(at))) at++;
  return at;
}

/** Where the range ends without its trailing blanks. */
export function trimmedEnd(text: string, start: number, end: number): number {
  while (end > start && isBlank(text.charCodeAt(end - 1))) end--;
  return end;
}

/** A quote right after a letter or a digit, as in `5" nail`, is text. */
export function opensQuote(text: string, at: number): boolean {
  const before = text.charCodeAt(at - 1);
  const letter = before | 0x20;
  return !(before >= Code.Zero && before <= Code.Nine) && !(letter >= 0x61 && letter <= 0x7a);
}

/** Finds one occurrence after another, and searches no stretch of the text twice. */
export class Finder {
  private found = -1;

  constructor(
    private readonly text: string,
    private readonly wanted: string,
  ) {}

  /** The first occurrence from `at` on, or the text's length. `at` never decreases, unless after `rewind`. */
  from(at: number): number {
    if (this.found < at) {
      const found = this.text.indexOf(this.wanted, at);
      this.found = found < 0 ? this.text.length : found;
    }
    return this.found;
  }

  rewind(): void {
    this.found = -1;
  }
}
