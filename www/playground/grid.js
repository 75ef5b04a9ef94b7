// Draws a tensor as one grid for each matrix in it.
import {counted, element} from '../dom.js';

/** The golden angle keeps neighbouring hues far apart. */
const HUE_STEP = 137.5;

/** For each cell's element, `{grid, elements, at}`: its tensor's data, the elements of all its cells, and its place among them. */
export const places = new WeakMap();

/** Phones hide their scroll bars, so a grid that is wider than its panel says so. */
const overflowWatcher = new ResizeObserver((entries) => {
  for (const {target} of entries) {
    if (target.isConnected) target.nextSibling.hidden = target.scrollWidth <= target.clientWidth;
    else overflowWatcher.unobserve(target);
  }
});

const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

/** The rows and columns of each matrix that is drawn. */
export const sidesOf = ({drawnShape}) => [drawnShape.at(-2) ?? 1, drawnShape.at(-1) ?? 1];

const inGroupsOf = (count, items) =>
  Array.from({length: items.length / count}, (_, i) => items.slice(i * count, (i + 1) * count));

function drawCell({text, exact, key}, dtype, hues) {
  if (!hues.has(key)) hues.set(key, 215 + hues.size * HUE_STEP);
  const label = text === exact ? text : dtype === 'string' ? `${text}…` : `≈${text}`;
  const className = key === '0' ? 'cell zero' : 'cell';
  const cell = element('div', {className, role: 'gridcell', tabIndex: -1, style: `--hue: ${hues.get(key)}`}, label);
  cell.dataset.key = key;
  return cell;
}

/** `hues` gives each distinct value its colour, and is shared by the tensors shown together. */
export function drawTensor(grid, hues) {
  const {name, shape, dtype, drawnShape, cells} = grid;
  const elements = cells.map((cell) => drawCell(cell, dtype, hues));
  elements.forEach((cell, at) => places.set(cell, {grid, elements, at}));
  // Tab stops once at each tensor, and the arrow keys move within it.
  if (elements.length) elements[0].tabIndex = 0;

  const [rowCount, columnCount] = sidesOf(grid);
  const rows = inGroupsOf(columnCount, elements).map((row) => element('div', {role: 'row'}, ...row));
  const drawMatrix = (its) => element('div', {className: 'matrix', role: 'rowgroup'}, ...its);
  const matrices = element(
    'div',
    {className: 'matrices', role: 'grid', ariaLabel: name || 'Tensor', style: `--columns: ${columnCount}`},
    ...inGroupsOf(rowCount, rows).map(drawMatrix),
  );
  overflowWatcher.observe(matrices);

  const caption = element('figcaption', {}, element('b', {}, name), ` [${shape}] ${dtype}`);
  const figure = element('figure', {}, caption, matrices);
  figure.append(element('div', {className: 'more sideways', hidden: true}, 'Scroll sideways for more →'));
  const leftOut = sizeOf(shape) - cells.length;
  if (leftOut) {
    const note = `A corner of [${drawnShape}], leaving out ${counted(leftOut, 'value')}`;
    figure.append(element('div', {className: 'more corner'}, note));
  }
  return figure;
}
