// Tells from the numbers themselves whether a point or a comma is their decimal mark.
import {describe} from '../../core/errors.js';
import {numeralIn, PLAIN, type Decimal} from './cells.js';

/** A cell that says something about the mark, and the number of its line. */
interface Example {
  cell: string;
  line: number;
}

export class DecimalEvidence {
  /** The first numbers that need one mark, such as `1.5` and `0,75`. */
  private point?: Example;
  private comma?: Example;
  /** The first numbers such as `1.200` and `1,200`, in which the mark could also separate thousands. */
  private pointOrThousands?: Example;
  private commaOrThousands?: Example;

  get needsComma(): boolean {
    return this.comma !== undefined;
  }

  /** Takes note of a cell, and gives its numeral if it is a number with either mark. */
  see(cell: string, line: number): string | undefined {
    const isNoNews = (this.point || !cell.includes('.')) && PLAIN.test(cell);
    if (isNoNews) return cell;
    const [withPoint, withComma] = [numeralIn(cell, '.'), numeralIn(cell, ',')];
    if (withPoint === withComma) return withPoint;
    if (!withComma) this.point ??= {cell, line};
    else if (!withPoint) this.comma ??= {cell, line};
    else if (cell.includes(',')) this.commaOrThousands ??= {cell, line};
    else this.pointOrThousands ??= {cell, line};
    return withPoint ?? withComma;
  }

  /** The mark that the cells show. `1.200` is a fraction, unless it stands beside columns with decimal commas. */
  decimal(isBesideCommas: boolean, fail: (line: number, why: string) => never): Decimal {
    const {point, comma} = this;
    if (point && comma) {
      const [earlier, later] = point.line <= comma.line ? [point, comma] : [comma, point];
      fail(later.line, `${describe(later.cell)} has another decimal mark than ${describe(earlier.cell)}`);
    }
    if (point || comma) return point ? '.' : ',';
    const doubtful = this.commaOrThousands ?? (isBesideCommas ? this.pointOrThousands : undefined);
    if (!doubtful) return '.';
    const cause = `${describe(doubtful.cell)} is ambiguous, as its mark may be one of the thousands separators`;
    return fail(doubtful.line, `${cause}; name the decimal mark with {decimal: ','} or {decimal: '.'}`);
  }
}
