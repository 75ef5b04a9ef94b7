// Writes any value as `console.log` would print it, saying how much of a long one is left out.
import {counted} from '../dom.js';

/** The most items of one list or object, and of a value in all. */
const MOST_ITEMS = {each: 100, all: 2000};
const LONGEST_INNER_STRING = 1000;
/** Objects within objects are followed this far. */
export const DEEPEST = 4;

/** Ours or tfjs's. */
export const isTensor = (value) => typeof value?.dataSync === 'function';

export const clipped = (text, length) =>
  text.length > length ? `${text.slice(0, length)}… and ${counted(text.length - length, 'more character')}` : text;

export function inspect(whole) {
  let itemsLeft = MOST_ITEMS.all;

  function listed(items, count, depth, write) {
    const written = [];
    for (const item of items) {
      if (depth === DEEPEST || written.length === MOST_ITEMS.each || itemsLeft === 0) break;
      itemsLeft--;
      written.push(write(item));
    }
    const rest = count - written.length;
    if (rest) written.push(`… ${counted(rest, written.length ? 'more item' : 'item')}`);
    return written.join(', ');
  }

  function textOf(value, depth) {
    const inner = (item) => textOf(item, depth + 1);
    const list = (count) => listed(value, count, depth, inner);
    if (typeof value === 'string') return depth ? `'${clipped(value, LONGEST_INNER_STRING)}'` : value;
    if (typeof value === 'bigint') return `${value}n`;
    if (Object.is(value, -0)) return '-0';
    if (isTensor(value) && value.isDisposed) return 'a disposed tensor';
    if (Array.isArray(value)) return `[${list(value.length)}]`;
    if (value instanceof Set) return `Set(${value.size}) {${list(value.size)}}`;
    if (ArrayBuffer.isView(value) && 'length' in value)
      return `${value[Symbol.toStringTag]}(${value.length}) [${list(value.length)}]`;
    if (value instanceof Map)
      return `Map(${value.size}) {${listed(value, value.size, depth, (pair) => pair.map(inner).join(' => '))}}`;
    if (isTensor(value) || Object.prototype.toString.call(value) !== '[object Object]') return String(value);
    const entries = Object.entries(value);
    return `{${listed(entries, entries.length, depth, ([key, item]) => `${key}: ${inner(item)}`)}}`;
  }

  return textOf(whole, 0);
}
