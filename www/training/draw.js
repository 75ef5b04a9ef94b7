// The demo's two pictures: the points over what the network makes of them, and the loss.
import {byId} from '../dom.js';
import {STEPS} from './network.js';

/** The tint of each label. It is translucent, so it suits a light page and a dark one. */
const TINTS = [
  [242, 177, 52],
  [70, 115, 240],
];
const STRONGEST_TINT = 90;
/** The chart goes down this many powers of ten from 1, as its labels in index.html say. */
const DECADES = 4;
const STEPS_PER_POINT = 10;

export function drawPoints({points, labels}) {
  for (const label of [0, 1]) {
    // A line of no length is drawn as its cap: a dot or a square.
    const marks = points.filter((_, i) => labels[i] === label).map(([x, y]) => `M${x} ${y}h0`);
    byId(`label-${label}`).setAttribute('d', marks.join(''));
  }
}

/** Tints each place by its likelier label, and more so the surer that is. */
export function drawChances(chances = [0.5]) {
  const side = Math.sqrt(chances.length);
  const image = new ImageData(side, side);
  chances.forEach((chance, i) => {
    image.data.set(TINTS[chance > 0.5 ? 1 : 0], 4 * i);
    image.data[4 * i + 3] = STRONGEST_TINT * Math.abs(2 * chance - 1);
  });
  Object.assign(byId('chances'), {width: side, height: side}).getContext('2d').putImageData(image, 0, 0);
}

export function drawLosses(losses) {
  const points = [];
  for (let step = 0; step < losses.length; step += STEPS_PER_POINT) {
    const depth = Math.min(1, -Math.log10(losses[step]) / DECADES);
    points.push(`${step / STEPS},${depth}`);
  }
  byId('losses').setAttribute('points', points.join(' '));
}
