// Turns the visitor's values into plain data that the page can draw.
import {clone} from 'tilewise';

/** A larger tensor is cut down to a corner. */
const MOST_CELLS = 1200;
const CORNER = {matrices: 2, side: 8, vector: 24};
/** A number that takes more characters is rounded to `DIGITS`. */
const LONGEST_NUMBER = 7;
const DIGITS = 4;
const LONGEST_STRING = 24;
const LONGEST_TEXT = 20000;
const MOST_ITEMS = 100;
const DEEPEST = 4;

/** Ours or tfjs's. */
const isTensor = (value) => typeof value?.dataSync === 'function';
const isRecord = (value) => !isTensor(value) && Object.prototype.toString.call(value) === '[object Object]';

/** The fewest digits that identify `value` within its dtype, so that float32's 0.1 is not 0.10000000149011612. */
function exactText(value, dtype) {
  if (Object.is(value, -0)) return '-0';
  for (let digits = 1; dtype !== 'float64' && !Number.isSafeInteger(value) && digits <= 9; digits++) {
    const shortened = Number(value.toPrecision(digits));
    if (Math.fround(shortened) === value) return `${shortened}`;
  }
  return `${value}`;
}

function shortText(value, dtype) {
  const exact = exactText(value, dtype);
  if (exact.length <= LONGEST_NUMBER || !Number.isFinite(value) || Number.isSafeInteger(value)) return exact;
  // Digits before the point are all kept, as zeros in their place would look exact.
  const rounded =
    Math.abs(value) >= 10 ** DIGITS && Math.abs(value) < 1e9 ? value.toFixed(0) : value.toPrecision(DIGITS);
  return Number(rounded) === Number(exact) ? exact : rounded;
}

/** A cell has the `text` to draw, the `exact` value as text, and a `key` that only equal values share. */
function cellsOf(x) {
  const [values, {dtype}] = [[...x.dataSync()], x];
  if (dtype === 'complex64') {
    return Array.from({length: x.size}, (_, i) => {
      const [real, imag] = [values[2 * i], values[2 * i + 1]];
      const sum = (text) => `${text(real, dtype)}${imag < 0 ? '-' : '+'}${text(Math.abs(imag), dtype)}j`;
      return {text: sum(shortText), exact: sum(exactText), key: imag === 0 ? `${real}` : `${real} ${imag}`};
    });
  }
  return values.map((value) => {
    if (dtype === 'string') return {text: value.slice(0, LONGEST_STRING), exact: value, key: `'${value}`};
    if (dtype.startsWith('float'))
      return {text: shortText(value, dtype), exact: exactText(value, dtype), key: `${value}`};
    const text = `${dtype === 'bool' ? value !== 0 : value}`;
    return {text, exact: text, key: `${value}`};
  });
}

function cornerOf(shape) {
  const limits = shape.length === 1 ? [CORNER.vector] : [CORNER.matrices, CORNER.side, CORNER.side];
  return shape.map((length, axis) => Math.min(length, limits.at(axis - shape.length) ?? 1));
}

/** A tensor of our own for `value`. An error names `show`, as that is what the visitor called. */
function tensorOf(value, subject) {
  try {
    return isTensor(value) && !value.isDisposed ? value.clone() : clone(value);
  } catch (error) {
    const reason = error.message.replace(/^clone: /, '');
    throw new Error(`show: ${subject}${/^x\b/.test(reason) ? reason.slice(1) : `: ${reason}`}`, {cause: error});
  }
}

function gridOf(value, name, subject) {
  const x = tensorOf(value, subject);
  const drawn = x.size > MOST_CELLS ? x.slice(Array(x.rank).fill(0), cornerOf(x.shape)) : x;
  const grid = {name, shape: x.shape, dtype: x.dtype, drawnShape: drawn.shape, cells: cellsOf(drawn)};
  for (const tensor of new Set([x, drawn])) tensor.dispose();
  return grid;
}

function* gridsWithin(value, name, position, depth) {
  const isList = Array.isArray(value) && value.some((item) => isTensor(item) || isRecord(item));
  if (depth === DEEPEST || !(isList || isRecord(value)))
    return yield gridOf(value, name, name || `argument ${position}`);
  for (const [key, item] of Object.entries(value).slice(0, MOST_ITEMS)) {
    yield* gridsWithin(item, isList ? `${name}[${key}]` : name ? `${name}.${key}` : key, position, depth + 1);
  }
}

/** A grid for each tensor in the arguments of `show`, named by the keys that lead to it. */
export function* gridsOf(values) {
  for (const [i, value] of values.entries()) yield* gridsWithin(value, '', i + 1, 0);
}

function inspect(value, depth) {
  if (typeof value === 'string') return depth ? `'${value}'` : value;
  if (typeof value === 'bigint') return `${value}n`;
  if (isTensor(value) && value.isDisposed) return 'a disposed tensor';
  const isList = Array.isArray(value) || value instanceof Set || (ArrayBuffer.isView(value) && 'length' in value);
  if (!isList && !isRecord(value) && !(value instanceof Map)) return String(value);
  const items = [];
  for (const item of isList || value instanceof Map ? value : Object.entries(value)) {
    if (depth === DEEPEST || items.length === MOST_ITEMS) {
      items.push('…');
      break;
    }
    items.push(isList ? inspect(item, depth + 1) : `${String(item[0])}: ${inspect(item[1], depth + 1)}`);
  }
  return isList ? `[${items.join(', ')}]` : `{${items.join(', ')}}`;
}

/** Any value as `console.log` would print it, cut short if it is long. */
export function textOf(value) {
  const text = inspect(value, 0);
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}
