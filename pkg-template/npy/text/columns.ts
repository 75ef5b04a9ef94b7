// A column of a table: the dtype that its cells suggest, and the tensor that they fill.
import {isInteger, type DataType} from '../../core/dtype.js';
import {describe, refuse} from '../../core/errors.js';
import {keyOf} from '../../core/strings.js';
import {isMissing} from './comments.js';
import {boolIn, numberIn, respelling, WHOLE} from './numbers.js';
import type {Rows} from './rows.js';
import {exactly, quickStore, type Elements} from './values.js';

export type ColumnDataType = Exclude<DataType, 'complex64'>;

/** The kinds of cell, as bits. */
const [MISSING, INTEGER, LONG_INTEGER, FRACTION, BOOL, RESPELT, TEXT] = [1, 2, 4, 8, 16, 32, 64];
const NUMBER = INTEGER | LONG_INTEGER | FRACTION;

/** How many labels of one column are remembered, which saves encoding them again. */
const KNOWN_LABELS = 1 << 12;

export class Column {
  /** Whether any cell is not empty. */
  isUsed = false;
  private kinds = 0;
  /** Where the first number in another spelling is, and what to do about it. */
  private respelt = '';

  constructor(
    readonly index: number,
    readonly name: string,
    /** The spellings of a missing value, besides the usual ones. */
    private readonly missing: ReadonlySet<string>,
  ) {}

  private isMissing(cell: string): boolean {
    return isMissing(cell) || this.missing.has(cell);
  }

  private place(row: Rows): string {
    return `line ${row.number}, column ${describe(this.name)}`;
  }

  /** The cell's number if it is quick to read, and otherwise NaN. */
  private plainIn(row: Rows): number {
    return this.missing.size && this.missing.has(row.cell(this.index)) ? NaN : row.plainAt(this.index);
  }

  /** Takes note of its cell in `row`. */
  survey(row: Rows): void {
    if (this.kinds & TEXT) return;
    const value = this.plainIn(row);
    if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) {
      this.kinds |= Number.isInteger(value) ? INTEGER : FRACTION;
      this.isUsed = true;
    } else {
      const cell = row.cell(this.index);
      this.kinds |= this.kindOf(cell, row);
      this.isUsed ||= cell !== '' && cell !== '""';
    }
  }

  /** Takes note of an empty row. */
  noteMissing(): void {
    this.kinds |= MISSING;
  }

  private kindOf(cell: string, row: Rows): number {
    if (this.isMissing(cell)) return MISSING;
    const value = numberIn(cell, row.decimal);
    if (value !== undefined) return Number.isNaN(value) ? MISSING : WHOLE.test(cell) ? LONG_INTEGER : FRACTION;
    if (boolIn(cell) !== undefined) return BOOL;
    const remedy = respelling(cell, row.decimal);
    if (remedy) this.respelt ||= `${this.place(row)}: ${describe(cell)} is not a number; ${remedy}`;
    return remedy ? RESPELT : TEXT;
  }

  /** The dtype that holds every cell that it has surveyed. */
  dtype(): ColumnDataType {
    const {kinds} = this;
    if (kinds & TEXT || (kinds & BOOL && kinds & (NUMBER | RESPELT))) return 'string';
    if (kinds & RESPELT) refuse(`${this.respelt}; if the column is text, give it the dtype 'string' in {dtypes}`);
    // Whole numbers that a double would round are codes more often than amounts.
    if (kinds & LONG_INTEGER && !(kinds & FRACTION)) return 'string';
    return kinds === BOOL ? 'bool' : 'float64';
  }

  /** A function that stores its cell of a row at a place in `elements`. */
  writer(elements: Elements, dtype: ColumnDataType): (row: Rows, at: number) => void {
    if (dtype === 'string') {
      const keys = new Map<string, number>();
      return (row, at) => {
        const label = row.textAt(this.index);
        // A slice would keep the whole file alive for as long as the tensor, so this copies it.
        const key = (elements[at] = keys.get(label) ?? keyOf(` ${label}`.slice(1)));
        if (keys.size < KNOWN_LABELS) keys.set(label, key);
      };
    }
    const store = quickStore(dtype);
    return (row, at) => {
      if (!store(elements, at, this.plainIn(row))) elements[at] = this.valueIn(row, dtype);
    };
  }

  private valueIn(row: Rows, dtype: ColumnDataType): number | bigint {
    const cell = row.cell(this.index);
    const fail = (why: string): never => refuse(`${this.place(row)}: ${describe(cell)} ${why}`);
    if (this.isMissing(cell)) {
      return dtype === 'bool' || isInteger(dtype)
        ? fail(`has no value, which dtype ${dtype} cannot hold; read it as float64`)
        : NaN;
    }
    const value =
      numberIn(cell, row.decimal) ??
      boolIn(cell) ??
      fail(`is not a number; ${respelling(cell, row.decimal) || 'if it stands for no value, list it in {missing}'}`);
    return exactly(value, cell, dtype) ?? fail(`is not of dtype ${dtype}; give the column another in {dtypes}`);
  }
}
