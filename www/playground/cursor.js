// Follows the cell that is pointed at or has the focus: says its exact value, and outlines every cell that holds the same.
import {places, sidesOf} from './grid.js';

/** Such as `x[1, 2]`. */
function addressOf({grid: {name, drawnShape}, at}) {
  const indices = [];
  for (const length of drawnShape.toReversed()) {
    indices.unshift(at % length);
    at = Math.floor(at / length);
  }
  return indices.length ? `${name}[${indices.join(', ')}]` : name;
}

function readingOf(place) {
  const address = addressOf(place);
  return `Exactly ${place.grid.cells[place.at].exact}${address && ` at ${address}`}`;
}

/** The position that `key` leads to from `place`, which may be outside the tensor. */
function moved({grid, elements, at}, key) {
  const [rows, columns] = sidesOf(grid);
  const steps = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -columns,
    ArrowDown: columns,
    PageUp: -rows * columns,
    PageDown: rows * columns,
    Home: -at,
    End: elements.length - 1 - at,
  };
  return key in steps ? at + steps[key] : undefined;
}

/** Returns a function that stops following, for when the cells are out of date. */
export function followValues(panel, readout) {
  function follow(target) {
    const place = places.get(target);
    for (const cell of panel.querySelectorAll('.cell')) {
      cell.classList.toggle('followed', cell.dataset.key === target?.dataset.key);
    }
    readout.textContent = place ? readingOf(place) : '';
  }

  panel.addEventListener('pointerover', ({target}) => follow(places.has(target) ? target : document.activeElement));
  panel.addEventListener('pointerleave', () => follow(document.activeElement));
  panel.addEventListener('focusout', () => follow());
  panel.addEventListener('focusin', ({target}) => {
    for (const cell of places.get(target)?.elements ?? []) cell.tabIndex = cell === target ? 0 : -1;
    follow(target);
  });
  panel.addEventListener('keydown', (event) => {
    const place = places.get(event.target);
    const next = place && moved(place, event.key);
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    place.elements[next]?.focus();
  });
  return () => follow();
}
