// A column of a table: the dtype that its cells suggest, and the tensor that they fill.
import type {DataType} from '../../core/dtype.js';
import {describe, refuse} from '../../core/errors.js';
import {keyOf} from '../../core/strings.js';
import {boolIn, elementOf, isAccounted, isBlank, isMissing, numeralIn, respelling} from './cells.js';
import type {Decimal, Elements} from './cells.js';
import {DecimalEvidence} from './decimal.js';
import type {Row} from './rows.js';

export type ColumnDataType = Exclude<DataType, 'complex64' | 'complex128'>;

/** What the caller says of a column. */
export interface ColumnOptions {
  dtype?: ColumnDataType;
  decimal?: Decimal;
  /** The spellings of a missing value, besides the usual ones. */
  missing: ReadonlySet<string>;
}

/** How many labels of one column are remembered, which saves encoding them again. */
const KNOWN_LABELS = 1 << 12;

/** Whether a double would lose part of a whole number: the zero of the postcode `01234`, or a digit past 2⁵³. */
const isCode = (numeral: string): boolean =>
  numeral[0] === '0' ? /^\d{3,}$/.test(numeral) : !Number.isSafeInteger(Number(numeral)) && /^[-+]?\d+$/.test(numeral);

/** Whether a cell such as `12E810` only looks like a number, which no double holds. */
const isOverflowingCode = (numeral: string): boolean => /^\d+e\d+$/i.test(numeral) && Number(numeral) === Infinity;

export class Column {
  readonly evidence = new DecimalEvidence();
  /** Whether any cell is not empty. */
  isUsed = false;
  hasText = false;
  private hasNumber = false;
  private hasFraction = false;
  private hasCode = false;
  private bools = 0;

  constructor(
    readonly index: number,
    readonly name: string,
    private readonly options: ColumnOptions,
  ) {}

  private isListedMissing(cell: string): boolean {
    return this.options.missing.size > 0 && this.options.missing.has(cell.trim());
  }

  private fail(line: number, why: string): never {
    refuse(`line ${line}, column ${describe(this.name)}: ${why}`);
  }

  private failUnlessText(line: number, why: string): never {
    this.fail(line, `${why}; if the column is text, give it the dtype 'string' in {dtypes}`);
  }

  /** Takes note of one of its cells. */
  survey(cell: string, line: number): void {
    this.isUsed ||= !isBlank(cell);
    if (this.hasText || this.isListedMissing(cell)) return;
    const numeral = this.evidence.see(cell, line);
    if (numeral === undefined) {
      if (boolIn(cell)) this.bools++;
      else if (isAccounted(cell)) this.hasNumber = true;
      else this.hasText = !isMissing(cell);
    } else if (numeral !== 'NaN') {
      this.hasNumber = true;
      this.hasFraction ||= numeral.includes('.');
      this.hasCode ||= !this.hasFraction && isCode(numeral);
      this.hasText = isOverflowingCode(numeral);
    }
  }

  /** The dtype that the caller asks for, or else one that holds all `height` cells. */
  dtype(height: number): ColumnDataType {
    if (this.options.dtype) return this.options.dtype;
    if (this.hasText || (this.bools && this.hasNumber) || (this.hasCode && !this.hasFraction)) return 'string';
    return this.bools > 0 && this.bools === height ? 'bool' : 'float64';
  }

  /** A function that stores its cell of a row at a place in `elements`. */
  writer(elements: Elements, dtype: ColumnDataType, isBesideCommas: boolean): (row: Row, at: number) => void {
    if (dtype === 'string') {
      const keys = new Map<string, number>();
      return ({cells}, at) => {
        const label = cells[this.index] ?? '';
        // A slice would keep the whole file alive for as long as the tensor, so this copies it.
        const key = keys.get(label) ?? keyOf(` ${label}`.slice(1));
        if (keys.size < KNOWN_LABELS) keys.set(label, key);
        elements[at] = key;
      };
    }
    const decimal =
      this.options.decimal ?? this.evidence.decimal(isBesideCommas, (line, why) => this.failUnlessText(line, why));
    return ({cells, number}, at) => {
      elements[at] = this.valueIn(cells[this.index] ?? '', number, dtype, decimal);
    };
  }

  private valueIn(cell: string, line: number, dtype: ColumnDataType, decimal: Decimal): number | bigint {
    const isListed = this.isListedMissing(cell);
    const numeral = isListed ? undefined : (numeralIn(cell, decimal) ?? boolIn(cell));
    if (numeral) {
      return (
        elementOf(numeral, dtype) ??
        this.fail(line, `${describe(cell)} is not of dtype ${dtype}; give the column another in {dtypes}`)
      );
    }
    if (isListed || isMissing(cell)) {
      return (
        elementOf('NaN', dtype) ??
        this.fail(line, `${describe(cell)} has no value, which dtype ${dtype} cannot hold; read it as float64`)
      );
    }
    const remedy = respelling(cell, decimal) ?? 'if it stands for no value, list it in {missing}';
    this.failUnlessText(line, `${describe(cell)} is not a number; ${remedy}`);
  }
}
