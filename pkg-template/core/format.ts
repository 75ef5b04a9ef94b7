// Prints a tensor as tfjs does, reading only the elements that are shown.
import type {Elements} from './elements.js';
import {textOf} from './strings.js';

const LONGEST_WHOLE_AXIS = 20;
/** Past this many entries, middling axes are shortened too, and then everything but their ends. */
const MOST_ENTRIES = 20000;
const MEASURED_ROWS = 1000;
const GAP = -1;

const range = (start: number, count: number): number[] => Array.from({length: count}, (_, i) => start + i);

/** The indices to show on each axis, with `GAP` for those left out. */
function shownIndices(shape: number[], longest: number): number[][] {
  let entries = 1;
  const innermostFirst = [...shape].reverse().map((length) => {
    const crowded = entries * Math.min(length, longest) > MOST_ENTRIES;
    const ends = length > longest ? [0, 1, 2, GAP, ...range(length - 3, 3)] : range(0, length);
    const shown = crowded && length > 1 ? [0, GAP] : ends;
    entries *= shown.filter((index) => index !== GAP).length || 1;
    return shown;
  });
  return innermostFirst.reverse();
}

function elementText(tensor: Elements): (at: number) => string {
  const view = tensor.view('toString') as ArrayLike<number>;
  const rounded = (value: number) => `${Number(value.toFixed(7))}`;
  switch (tensor.dtype) {
    case 'bool':
      return (at) => `${view[at] !== 0}`;
    case 'string':
      return (at) => (tensor.rank ? `'${textOf(view[at])}'` : textOf(view[at]));
    case 'complex64':
      return (at) => `${rounded(view[2 * at])} + ${rounded(view[2 * at + 1])}j`;
    case 'complex128':
      return (at) => `${view[2 * at]} + ${view[2 * at + 1]}j`;
    default:
      return (at) => (tensor.dtype === 'float32' && tensor.rank ? rounded(view[at]) : `${view[at]}`);
  }
}

function layOut(tensor: Elements, longest: number): string {
  const {shape, rank} = tensor;
  const [shown, text] = [shownIndices(shape, longest), elementText(tensor)];
  const columns = shape.at(-1) ?? 1;
  const widths = rank < 2 ? [] : shown[rank - 1].map(() => 0);
  // As in tfjs, rows that are left out widen the columns too, though here only the first of them.
  for (let start = 0; start < Math.min(tensor.size, MEASURED_ROWS * columns); start += columns) {
    widths.forEach((width, column) => {
      const index = shown[rank - 1][column];
      if (index !== GAP) widths[column] = Math.max(width, text(start + index).length);
    });
  }

  const render = (axis: number, position: number): string => {
    if (axis === rank) return text(position);
    const isRow = axis === rank - 1;
    const items = shown[axis].map((index, column) => {
      if (index === GAP) return '...';
      const item = render(axis + 1, position * shape[axis] + index);
      return isRow ? item.padEnd((widths[column] = Math.max(widths[column] ?? 0, item.length))) : item;
    });
    const indent = !isRow && tensor.size === 0 ? ' ' : '';
    return `${indent}[${items.join(isRow ? ', ' : `,${'\n'.repeat(rank - 1 - axis)}${' '.repeat(5 + axis)}`)}]`;
  };

  render(0, 0); // widens the columns for every row that is shown
  return `    ${render(0, 0)}`;
}

/** What Node's `console.log` shows. As in NumPy, a large tensor has only the ends of each axis. */
export function summarise(tensor: Elements, isDisposed: boolean): string {
  const heading = `Tensor ${tensor.dtype} [${tensor.shape}]`;
  if (isDisposed) return `${heading} (disposed)`;
  const values = layOut(tensor, tensor.size > 1000 ? 6 : LONGEST_WHOLE_AXIS);
  return tensor.rank < 2 ? `${heading} ${values.trimStart()}` : `${heading}\n${values}`;
}

export function format(tensor: Elements, verbose: boolean): string {
  const {shape, rank, dtype} = tensor;
  const details = verbose ? `  dtype: ${dtype}\n  rank: ${rank}\n  shape: [${shape}]\n  values:\n` : '';
  return `Tensor\n${details}${layOut(tensor, LONGEST_WHOLE_AXIS)}`;
}
