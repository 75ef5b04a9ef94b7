// Draws a tensor as one grid for each matrix in it.
import {element} from '../dom.js';

/** The golden angle keeps neighbouring hues far apart. */
const HUE_STEP = 137.5;

/** Phones hide their scroll bars, so a grid that is wider than its panel says so. */
const overflowWatcher = new ResizeObserver((entries) => {
  for (const {target} of entries) {
    if (target.isConnected) target.nextSibling.hidden = target.scrollWidth <= target.clientWidth;
    else overflowWatcher.unobserve(target);
  }
});

function drawCell({text, exact, key}, dtype, hues) {
  if (!hues.has(key)) hues.set(key, 215 + hues.size * HUE_STEP);
  const label = text === exact ? text : dtype === 'string' ? `${text}…` : `≈${text}`;
  const className = key === '0' ? 'cell zero' : 'cell';
  const cell = element('div', {className, title: exact, style: `--hue: ${hues.get(key)}`}, label);
  cell.dataset.key = key;
  return cell;
}

/** `hues` gives each distinct value its colour, and is shared by the tensors shown together. */
export function drawTensor({name, shape, dtype, drawnShape, cells}, hues) {
  const [rows, columns] = [drawnShape.at(-2) ?? 1, drawnShape.at(-1) ?? 1];
  const matrices = element('div', {className: 'matrices'});
  for (let at = 0; at < cells.length; at += rows * columns) {
    const drawn = cells.slice(at, at + rows * columns).map((cell) => drawCell(cell, dtype, hues));
    matrices.append(element('div', {className: 'matrix', style: `--columns: ${columns}`}, ...drawn));
  }
  overflowWatcher.observe(matrices);
  const part = `${drawnShape}` === `${shape}` ? '' : `, a corner of [${drawnShape}]`;
  const caption = element('figcaption', {}, element('b', {}, name), ` [${shape}] ${dtype}${part}`);
  const more = element('div', {className: 'more', hidden: true}, 'Scroll sideways for more →');
  return element('figure', {}, caption, matrices, more);
}

/** Outlines every cell that holds the value under the pointer. Touch screens have no tooltips, so `readout` gives it exactly. */
export function followValues(container, readout) {
  container.addEventListener('pointerover', ({target}) => {
    const {key} = target.dataset;
    for (const cell of container.querySelectorAll('.cell')) cell.classList.toggle('followed', cell.dataset.key === key);
    readout.textContent = key === undefined ? '' : `Exactly ${target.title}`;
  });
}
