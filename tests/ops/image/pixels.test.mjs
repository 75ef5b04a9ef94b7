import assert from 'node:assert/strict';
import {test as asyncTest} from 'node:test';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, FLOATS, seeded, test} from '../../support/index.mjs';

const random = seeded(5);

test('fromPixels keeps the first channels of plain pixel data', () => {
  for (let trial = 0; trial < 60; trial++) {
    const [height, width, channels] = [random.int(0, 3), random.int(1, 7), random.int(1, 4)];
    const data = Uint8Array.from({length: 4 * height * width}, () => random.int(0, 255));
    const want = ([y, x, channel]) => data[4 * (y * width + x) + channel];
    assertTensor(tf.browser.fromPixels({data, width, height}, channels), [height, width, channels], want, {
      dtype: 'int32',
    });
  }
  const data = new Uint8Array(4);
  assertRefuses(() => tf.browser.fromPixels({data, width: 2, height: 1}), /^browser.fromPixels: pixels.data of shape/);
  assertRefuses(() => tf.browser.fromPixels({data, width: 1, height: 1}, 5), /numChannels must be from 1 to 4, got 5/);
  assertRefuses(() => tf.browser.fromPixels(null), /^browser.fromPixels: pixels must be an image/);
});

asyncTest('toPixels rounds grey, RGB and RGBA images to bytes', async () => {
  for (const dtype of [...FLOATS, 'int32', 'uint8', 'int64']) {
    for (const channels of [1, 3, 4]) {
      const levels = Array.from({length: 256 * channels}, (_, i) => i % 256);
      const values = FLOATS.includes(dtype) ? levels.map((level) => Math.max(0, level - 0.4) / 255) : levels;
      const want = Uint8ClampedArray.from({length: 1024}, (_, i) =>
        i % 4 === 3 && channels < 4 ? 255 : levels[(i >> 2) * channels + ((i % 4) % channels)],
      );
      assert.deepEqual(await tf.browser.toPixels(tf.tensor(values, [8, 32, channels], dtype)), want);
    }
  }
  assert.deepEqual([...(await tf.browser.toPixels(tf.tensor([[[NaN, 0.5, 0.7]]])))], [0, 128, 178, 255]);
  await assert.rejects(
    tf.browser.toPixels(tf.tensor([[1.5]])),
    /browser.toPixels: .*values must be from 0 to 1, got 1.5$/,
  );
  await assert.rejects(tf.browser.toPixels([[0, 256]]), /values must be from 0 to 255, got 256$/);
  await assert.rejects(tf.browser.toPixels([[[1, 2]]]), /image must have shape/);
});
