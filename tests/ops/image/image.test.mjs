import assert from 'node:assert/strict';
import {test as asyncTest} from 'node:test';
import * as tf from 'tilewise';
import {REALS, assertRefuses, assertTensor, reader, seeded, test} from '../../support/index.mjs';
import {refuses} from '../../support/windows.mjs';

const CHANNELS = [1, 2, 3, 3, 4, 5, 8, 21];
const GRIDS = [
  [false, false],
  [true, false],
  [false, true],
];

function bilinear(read, y, x) {
  const lerp = (at, value) =>
    value(Math.floor(at)) + (value(Math.ceil(at)) - value(Math.floor(at))) * (at - Math.floor(at));
  return lerp(y, (row) => lerp(x, (column) => read(row, column)));
}

function checkResize(x, size, alignCorners, halfPixelCenters) {
  const [at, centre, shape] = [reader(x), halfPixelCenters ? 0.5 : 0, [x.shape[0], ...size, x.shape[3]]];
  const place = (index, axis, snap) => {
    const [from, inset] = [x.shape[1 + axis], Number(alignCorners && size[axis] > 1)];
    return Math.min(Math.max(snap(((index + centre) * (from - inset)) / (size[axis] - inset)), 0), from - 1);
  };
  const label = JSON.stringify([x.dtype, x.shape, size, alignCorners, halfPixelCenters]);
  const [shift, snap] = [(at) => at - centre, alignCorners ? Math.round : Math.floor];
  const smooth = ([n, y, column, c]) =>
    bilinear((i, j) => Number(at([n, i, j, c])), place(y, 0, shift), place(column, 1, shift));
  const tolerance = x.dtype.startsWith('float') ? 1e-6 : 1e-4;
  assertTensor(x.resizeBilinear(size, alignCorners, halfPixelCenters), shape, smooth, {
    dtype: 'float32',
    tolerance,
    label,
  });
  const nearest = ([n, y, column, c]) => at([n, place(y, 0, snap), place(column, 1, snap), c]);
  assertTensor(x.resizeNearestNeighbor(size, alignCorners, halfPixelCenters), shape, nearest, {dtype: x.dtype, label});
}

test('resizing matches a plain loop', () => {
  const random = seeded(1);
  const side = () => random.int(1, 12);
  for (const dtype of [...REALS, ...Array(120).fill('float32')]) {
    const x = random.tensor([random.int(1, 2), side(), side(), random.pick(CHANNELS)], dtype);
    checkResize(x, [side(), side()], ...random.pick(GRIDS));
  }
  checkResize(random.tensor([2, 61, 50, 3]), [90, 131], false, true);
});

test('cropAndResize matches a plain loop, for boxes that are flipped or stick out', () => {
  const random = seeded(2);
  for (let i = 0; i < 60; i++) {
    const x = random.tensor([2, random.int(1, 9), random.int(1, 9), random.pick(CHANNELS)]);
    const [boxes, sources, size] = [
      random.tensor([3, 4]).mul(0.8).add(0.5),
      [1, 0, 1],
      [random.int(1, 7), random.int(1, 7)],
    ];
    const [at, corners, method] = [reader(x), boxes.arraySync(), random.pick(['bilinear', 'nearest'])];
    const want = ([box, row, column, c]) => {
      const place = [row, column].map((index, axis) => {
        const [from, to] = [corners[box][axis], corners[box][2 + axis]];
        return (from + (to - from) * (size[axis] > 1 ? index / (size[axis] - 1) : 0.5)) * (x.shape[1 + axis] - 1);
      });
      if (place.some((value, axis) => value < 0 || value > x.shape[1 + axis] - 1)) return 9;
      return bilinear((y, z) => at([sources[box], y, z, c]), ...(method === 'nearest' ? place.map(Math.round) : place));
    };
    assertTensor(tf.image.cropAndResize(x, boxes, sources, size, method, 9), [3, ...size, x.shape[3]], want, {
      tolerance: 1e-6,
    });
  }
});

test('a box that is the whole image never reads outside it, and one of NaN always does', () => {
  for (let side = 2; side < 60; side++) {
    const crop = tf.image.cropAndResize(tf.ones([1, 12, 30, 1]), [[0, 0, 1, 1]], [0], [side, side]);
    assertTensor(crop, [1, side, side, 1], () => 1);
  }
  const crop = tf.image.cropAndResize(tf.ones([1, 3, 3, 1]), [[NaN, 0, NaN, Infinity]], [0], [3, 3], 'bilinear', 5);
  assertTensor(crop, [1, 3, 3, 1], () => 5);
});

test('transform applies each image its own matrix', () => {
  const random = seeded(3);
  for (const dtype of ['float32', 'float64']) {
    const x = random.tensor([2, 9, 11, 3], dtype);
    const matrices = random.tensor([2, 8]).mul([1, 1, 4, 1, 1, 4, 0.03, 0.03]).add([1, 0, 0, 0, 1, 0, 0, 0]);
    const [at, rows] = [reader(x), matrices.arraySync()];
    for (const method of ['nearest', 'bilinear']) {
      const want = ([n, v, u, c]) => {
        const m = rows[n];
        const place = [3, 0].map((i) => (m[i] * u + m[i + 1] * v + m[i + 2]) / (m[6] * u + m[7] * v + 1));
        const read = (y, z) => (y >= 0 && y < 9 && z >= 0 && z < 11 ? at([n, y, z, c]) : 2);
        return bilinear(read, ...(method === 'nearest' ? place.map(Math.round) : place));
      };
      const got = tf.image.transform(x, matrices, method, 'constant', 2, [7, 13]);
      assertTensor(got, [2, 7, 13, 3], want, {dtype, tolerance: dtype === 'float32' ? 1e-6 : 1e-13});
    }
  }
});

test('transform fills beyond the edge in each mode', () => {
  const x = tf.tensor([1, 2, 3, 4], [1, 1, 4, 1]);
  const modes = {
    constant: [0, 0, 1, 2, 3, 4, 0, 0],
    reflect: [2, 1, 1, 2, 3, 4, 4, 3],
    wrap: [3, 4, 1, 2, 3, 4, 1, 2],
    nearest: [1, 1, 1, 2, 3, 4, 4, 4],
  };
  for (const [mode, want] of Object.entries(modes))
    assertTensor(tf.image.transform(x, [[1, 0, -2, 0, 1, 0, 0, 0]], 'nearest', mode, 0, [1, 8]), [1, 1, 8, 1], want);
});

test('rotation, flipping and the colour ops keep the dtype', () => {
  const x = tf.tensor([1, 2, 3, 4], [1, 2, 2, 1], 'uint8');
  assertTensor(tf.image.rotateWithOffset(x, Math.PI / 2, 0, 0.25), x.shape, [2, 4, 1, 3], {dtype: 'uint8'});
  assertTensor(tf.image.rotateWithOffset(tf.zeros([1, 1, 1, 4]), Math.PI, [1, 2, 3]), [1, 1, 1, 4], [1, 2, 3, 255]);
  assertTensor(tf.image.flipLeftRight(x), x.shape, [2, 1, 4, 3], {dtype: 'uint8'});
  assertTensor(tf.image.grayscaleToRGB(x), [1, 2, 2, 3], (_, at) => 1 + Math.floor(at / 3), {dtype: 'uint8'});
  assertTensor(tf.image.rgbToGrayscale(tf.tensor([[200, 100, 50]], [1, 3], 'uint8')), [1, 1], [124], {dtype: 'uint8'});
});

test('threshold splits at a given level or at the gap in the histogram', () => {
  const x = tf.tensor([10, 12, 14, 90, 100, 130], [2, 3, 1], 'int32');
  assertTensor(tf.image.threshold(x), x.shape, [0, 0, 0, 0, 0, 255], {dtype: 'int32'});
  assertTensor(tf.image.threshold(x, 'otsu', true), x.shape, [255, 255, 255, 0, 0, 0]);
});

function suppress(boxes, scores, most, iouThreshold, scoreThreshold, sigma) {
  const extent = (box, axis) => [Math.min(box[axis], box[2 + axis]), Math.max(box[axis], box[2 + axis])];
  const shared = (a, b) =>
    [0, 1].reduce((area, axis) => {
      const [p, q] = [extent(a, axis), extent(b, axis)];
      return area * Math.max(0, Math.min(p[1], q[1]) - Math.max(p[0], q[0]));
    }, 1);
  const picked = [];
  let left = scores.map((score, index) => ({score, index}));
  while ((left = left.filter(({score}) => score > scoreThreshold)).length && picked.length < most) {
    picked.push(left.sort((a, b) => b.score - a.score || a.index - b.index).shift());
    for (const other of left) {
      const [a, b] = [boxes[picked.at(-1).index], boxes[other.index]];
      const iou = shared(a, b) / (shared(a, a) + shared(b, b) - shared(a, b));
      other.score = iou > iouThreshold ? -Infinity : other.score * (sigma ? Math.exp((-0.5 * iou * iou) / sigma) : 1);
    }
  }
  return picked;
}

test('non-max suppression matches picking the best box again and again', () => {
  const random = seeded(4);
  for (let i = 0; i < 60; i++) {
    const count = random.int(0, 70);
    const [boxes, scores] = [random.tensor([count, 4]), Array.from({length: count}, () => random.int(1, 32) / 32)];
    const limits = [
      random.pick([0, 5, 40, Infinity]),
      random.pick([0, 0.3, 0.6]),
      random.pick([-Infinity, 0.25]),
      random.pick([0, 0.5]),
    ];
    const want = suppress(boxes.arraySync(), scores, ...limits);
    const {selectedIndices, selectedScores} = tf.image.nonMaxSuppressionWithScore(boxes, scores, ...limits);
    assertTensor(selectedIndices, [want.length], (_, at) => want[at].index, {dtype: 'int32'});
    assertTensor(selectedScores, [want.length], (_, at) => want[at].score, {tolerance: 1e-6});
  }
});

asyncTest('the padded form has maxOutputSize indices, and the async forms reject', async () => {
  const result = await tf.image.nonMaxSuppressionPaddedAsync(
    [
      [0, 0, 1, 1],
      [0, 0, 1, 1],
    ],
    [NaN, 1],
    3,
    0.5,
    0,
    true,
  );
  assert.deepEqual([result.selectedIndices.arraySync(), result.validOutputs.arraySync()], [[1, 0, 0], 1]);
  tf.dispose(result);
  await assert.rejects(tf.image.nonMaxSuppressionAsync([[0, 0, 1]], [1], 1), /nonMaxSuppressionAsync: boxes/);
});

test('the image ops refuse what does not fit', () => {
  const x = tf.ones([1, 2, 2, 1]);
  assertRefuses(() => tf.image.resizeBilinear(x, [2]), /^image.resizeBilinear: size/);
  assertRefuses(() => tf.image.resizeBilinear(x, [1e6, 1e6]), /limit/);
  assertRefuses(() => tf.image.resizeBilinear(x, [2, 2], true, true), /alignCorners/);
  refuses(tf.ones([1, 0, 2, 1]), (bad) => tf.image.resizeNearestNeighbor(bad, [2, 2]), /no pixels/);
  assertRefuses(() => tf.image.cropAndResize(x, [[0, 0, 1, 1]], [1], [2, 2]), /boxInd holds 1/);
  refuses(tf.ones([2, 8]), (bad) => tf.image.transform(x, bad), /transforms .*got shape \[2,8\] for a batch of 1$/);
  assertRefuses(() => tf.image.nonMaxSuppression([[0, 0, 1, 1]], [1], 1, NaN), /iouThreshold/);
});
