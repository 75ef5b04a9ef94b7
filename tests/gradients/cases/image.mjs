import * as tf from 'tilewise';
import {check} from '../differences.mjs';

const IMAGES = [2, 4, 5, 2];
const GRIDS = [[false, false], [true, false], [false, true]]; // prettier-ignore
const resized = (name) => (x) =>
  GRIDS.flatMap((grid) => [tf.image[name](x, [7, 3], ...grid), tf.image[name](x.gather(0), [2, 9], ...grid)]);

// No place is so near a pixel that a step of the differences would cross it.
const BOXES = [[0.07, 0.11, 0.83, 0.94], [1.21, 0.62, 0.22, -0.17], [0.41, 0.33, 0.71, 0.47]]; // prettier-ignore
const TRANSFORMS = [[1.13, 0.29, -2.17, -0.37, 0.91, 0.43, 0.011, -0.023], [2.31, -0.53, 3.1937, 0.47, -2.71, 1.3719, 0, 0.017]]; // prettier-ignore
const single = {single: true};

// prettier-ignore
export default [
  check('resizeBilinear', [IMAGES], resized('resizeBilinear'), {single: true, step: 0.05}),
  check('resizeBicubic', [IMAGES], resized('resizeBicubic'), {single: true, step: 0.05}),
  check('resizeNearestNeighbor', [IMAGES], resized('resizeNearestNeighbor')),
  ...['bilinear', 'nearest'].flatMap((method) => [
    check(`cropAndResize ${method}`, [IMAGES, {values: BOXES}], (x, boxes) =>
      [[3, 3], [1, 2]].map((size) => tf.image.cropAndResize(x, boxes, [1, 0, 1], size, method, 0.5)), {single: true, step: 5e-4}),
    check(`cropAndResize ${method} of whole images`, [IMAGES], (x) => tf.image.cropAndResize(x, [[0, 0, 1, 1]], [1], [7, 9], method), single),
    ...['constant', 'reflect', 'wrap', 'nearest'].map((mode) =>
      check(`transform ${method} ${mode}`, [IMAGES, {values: TRANSFORMS}], (x, m) => tf.image.transform(x, m, method, mode, 0.5, [5, 4]).mul(0.1), {step: 1e-7})),
  ]),
  check('transform with one matrix', [IMAGES], (x) => tf.image.transform(x, [[1, 0, 1, 0, 1, -0.5, 0, 0]], 'bilinear')),
  check('rotateWithOffset', [[1, 5, 6, 3]], (x) => tf.image.rotateWithOffset(x, 0.7, [1, 2, 3], [0.4, 0.6])),
  check('colours and flipping', [[1, 2, 3, 3]], (x) => tf.image.grayscaleToRGB(tf.image.rgbToGrayscale(tf.image.flipLeftRight(x)))),
  check('threshold', [{shape: [3, 3, 1], low: 0, high: 255}], (x) => tf.image.threshold(x, 'otsu')),
  check('nonMaxSuppressionWithScore', [{values: BOXES}, [3]], (boxes, scores) =>
    Object.values(tf.image.nonMaxSuppressionWithScore(boxes, scores, 2))),
];
