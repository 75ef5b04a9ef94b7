// Turns the arguments of `show` into plain data that the page can draw.
import {clone} from 'tilewise';
import {DEEPEST, clipped, isTensor} from './inspect.js';
import {Rounder, exactText} from './numbers.js';

/** A larger tensor is cut down to a corner. */
const MOST_CELLS = 1200;
const CORNER = {matrices: 2, side: 8, vector: 24};
const LONGEST_STRING = {inCell: 24, inFull: 500};

const rounder = new Rounder();

const isRecord = (value) => value != null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
const isComplex = (dtype) => dtype.startsWith('complex');
const hasFloats = (dtype) => dtype.startsWith('float') || isComplex(dtype);

/** A cell has the `text` to draw, the `exact` value as text, and a `key` that only equal values share. */
function cellsOf(values, dtype) {
  const isDouble = dtype === 'float64' || dtype === 'complex128';
  const [short, exact] = [(value) => rounder.text(value, isDouble), (value) => exactText(value, isDouble)];
  if (isComplex(dtype)) {
    return Array.from({length: values.length / 2}, (_, i) => {
      const [real, imag] = [values[2 * i], values[2 * i + 1]];
      const sum = (text) => `${text(real)}${text(imag).replace(/^(?!-)/, '+')}j`;
      return {text: sum(short), exact: sum(exact), key: imag === 0 ? `${real}` : `${real} ${imag}`};
    });
  }
  return values.map((value) => {
    if (hasFloats(dtype)) return {text: short(value), exact: exact(value), key: `${value}`};
    if (dtype === 'string') {
      const full = clipped(value, LONGEST_STRING.inFull);
      return {text: value.slice(0, LONGEST_STRING.inCell), exact: full, key: `'${full}`};
    }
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

function* leavesWithin(value, name, position, depth) {
  const isList = Array.isArray(value) && value.some((item) => isTensor(item) || isRecord(item));
  if (depth === DEEPEST || !(isList || isRecord(value))) {
    yield {value, name, subject: name || `argument ${position}`};
    return;
  }
  for (const [key, item] of Object.entries(value)) {
    yield* leavesWithin(item, isList ? `${name}[${key}]` : name ? `${name}.${key}` : key, position, depth + 1);
  }
}

/** What stands for a tensor in the arguments of `show`, each named by the keys that lead to it. */
export function* leavesOf(values) {
  for (const [i, value] of values.entries()) yield* leavesWithin(value, '', i + 1, 0);
}

/** Reads the `values` that are to be drawn of a leaf. */
export function sampleOf({value, name, subject}) {
  const x = tensorOf(value, subject);
  const drawn = x.size > MOST_CELLS ? x.slice(Array(x.rank).fill(0), cornerOf(x.shape)) : x;
  const sample = {name, shape: x.shape, dtype: x.dtype, drawnShape: drawn.shape, values: [...drawn.dataSync()]};
  for (const tensor of new Set([x, drawn])) tensor.dispose();
  return sample;
}

/** The samples with `cells` for their values. They are rounded together, so that no two different values look alike. */
export function gridsOf(samples) {
  rounder.add(samples.flatMap(({dtype, values}) => (hasFloats(dtype) ? values : [])));
  return samples.map(({values, ...sample}) => ({...sample, cells: cellsOf(values, sample.dtype)}));
}
