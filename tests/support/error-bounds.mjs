// The errors that docs/accuracy.md allows the maths functions.
import {readFileSync} from 'node:fs';

const PAGE = readFileSync(new URL('../../docs/accuracy.md', import.meta.url), 'utf8');
/** The rows of the table of errors: `| \`exp\`, \`log\` | 1.5 | 1 |`. */
const ROWS = [...PAGE.matchAll(/^\| (`.*`) \| ([\d.]+) \| ([\d.]+) \|$/gm)];
const column = (at) => new Map(ROWS.flatMap((row) => row[1].match(/\w+/g).map((name) => [name, Number(row[at])])));

export const BOUNDS = {float32: column(2), float64: column(3)};
