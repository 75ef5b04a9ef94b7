// Draws a tensor as one grid for each matrix in it.
import {element} from '../dom.js';

/** The golden angle keeps neighbouring hues far apart. */
const HUE_STEP = 137.5;

/** `hues` gives each distinct value its colour, and is shared by the tensors shown together. */
export function drawTensor({name, shape, dtype, cells, tooLarge}, hues) {
  const [rows, columns] = [shape.at(-2) ?? 1, shape.at(-1) ?? 1];
  const cell = (text) => {
    if (!hues.has(text)) hues.set(text, 215 + hues.size * HUE_STEP);
    return element('div', {className: text === '0' ? 'cell zero' : 'cell', style: `--hue: ${hues.get(text)}`}, text);
  };
  const matrices = [];
  for (let at = 0; at < cells.length; at += rows * columns) {
    matrices.push(
      element(
        'div',
        {className: 'matrix', style: `--columns: ${columns}`},
        ...cells.slice(at, at + rows * columns).map(cell),
      ),
    );
  }
  const note = tooLarge ? ' (too large to draw)' : '';
  const caption = element(
    'figcaption',
    {},
    element('b', {}, name),
    ` [${shape}]${dtype === 'float32' ? '' : ` ${dtype}`}${note}`,
  );
  return element('figure', {}, caption, element('div', {className: 'matrices'}, ...matrices));
}

/** Outlines every cell that holds the value under the pointer. */
export function followValues(container) {
  container.addEventListener('pointerover', ({target}) => {
    const value = target.matches('.cell') ? target.textContent : null;
    for (const cell of container.querySelectorAll('.cell'))
      cell.classList.toggle('followed', cell.textContent === value);
  });
}
