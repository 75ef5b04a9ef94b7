// What `loadText` says of a cell that holds no number. Following the advice must never misread the table or lose a row.
import {describe} from '../../core/errors.js';
import {isMissing} from './comments.js';
import {boolIn, respelling} from './numbers.js';
import {findRow, Rows} from './rows.js';

/** How far below a header its data is looked for. */
const SEARCHED_LINES = 1000;

function isData(cells: string[]): boolean {
  const isValue = (cell: string): boolean => /^([-+\u2212($€£]?[.,]?\d|#)/.test(cell) || boolIn(cell) !== undefined;
  return 2 * cells.filter(isValue).length > cells.length;
}

/** How to read on below `row`, the first, or '' if it is no header. */
function headerRemedy(row: Rows): string {
  const names = row.sample();
  const isUnnamed = /^("")?$/.test(names[0]) && names.length > 1;
  // Without names, pandas numbers the columns.
  const isNumbering = isUnnamed && names.every((name, i) => !i || name === String(i - 1));
  if (isData(names) && !isNumbering) return '';
  let skipRows = row.number;
  const data = findRow(new Rows({...row.source, skipRows}, row.delimiter), (next) => {
    if (isData(next.sample()) || next.number > row.number + SEARCHED_LINES) return true;
    if (next.used()) skipRows = next.number;
  });
  if (!data || !isData(data.sample())) skipRows = row.number;
  // pandas and R write an index first, under an empty cell or under none.
  const hasIndex =
    data && skipRows === row.number && /^\d+$/.test(data.cell(0)) && data.count === row.count + (isUnnamed ? 0 : 1);
  if (!hasIndex) return `if the line is a header, pass {skipRows: ${skipRows}}, or use loadTable`;
  const last = data.count - 1;
  const columns = last > 32 ? `1, 2, ..., ${last}` : Array.from({length: last}, (_, i) => i + 1).join(', ');
  return `if the line is a header above an index, pass {skipRows: ${skipRows}, columns: [${columns}]}, or use loadTable`;
}

function remedies(row: Rows, cell: string, isFirst: boolean): (string | false)[] {
  if (cell.includes('\0') || cell.includes('\ufffd'))
    return ['decode the file in its own encoding, which may be UTF-16'];
  if (row.delimiter !== '|' && /^[-+.,\de\s|]*$/i.test(row.text) && row.text.includes('|')) {
    return ["say what separates the cells with {delimiter}, here {delimiter: '|'}"];
  }
  const header = isFirst && headerRemedy(row);
  if (isMissing(cell)) {
    if (header && header.includes('an index')) return [header];
    const aligned = row.delimiter === '\t' && !cell && "if tabs only line the cells up, pass {delimiter: ' '}";
    return [header, aligned, 'to fill such cells, pass {fillValue: NaN} or another value'];
  }
  if (boolIn(cell) !== undefined) {
    return [
      "if every cell is true or false, pass {dtype: 'bool'}",
      'otherwise use loadTable, with {header: false} if it has none',
    ];
  }
  const respelt = respelling(cell, row.decimal);
  if (respelt) return [respelt];
  if (/^[-+\d.e]+([\s,;|]+[-+\d.e]+)+$/i.test(cell.slice(0, 60))) {
    return ['say what separates the cells with {delimiter}'];
  }
  return [header, 'to leave a column out, list the others in {columns}'];
}

/** Why `cell`, which is in `row`, cannot be read, and what to do about it. */
export function whyNoNumber(row: Rows, cell: string, isFirst: boolean): string {
  const cause = `${describe(cell)} ${isMissing(cell) ? 'has no value' : 'is not a number'}`;
  return [cause, ...remedies(row, cell, isFirst)].filter(Boolean).join('; ');
}
