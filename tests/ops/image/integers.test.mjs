import * as tf from 'tilewise';
import {INTEGERS, REALS, assertTensor, seeded, test} from '../../support/index.mjs';

test('rgbToGrayscale keeps every grey of every integer dtype', () => {
  for (const dtype of INTEGERS) {
    const count = dtype.endsWith('8') ? 256 : 65536;
    const greys = tf.range(0, count, 1, 'int32').cast(dtype).reshape([count, 1]);
    assertTensor(tf.image.rgbToGrayscale(greys.tile([1, 3])), greys.shape, greys.dataSync(), {dtype, label: dtype});
  }
});

test('resizing and cropping any dtype gives what casting it to float32 first gives', () => {
  const random = seeded(1);
  // The second box reaches the last pixel of the tensor, and the third leaves the image.
  const boxes = [
    [0.1, 0.2, 0.7, 0.9],
    [0.5, 0.5, 1, 1],
    [-0.5, 1.3, 0.9, 0],
  ];
  for (const dtype of REALS) {
    for (const channels of [1, 2, 3, 4, 5, 9]) {
      const x = tf.randomUniform([2, 13, 17, channels], -7e4, 7e4, 'float32', random.int(1, 99)).cast(dtype);
      for (const call of [
        (image) => tf.image.resizeBilinear(image, [4, 5], true),
        (image) => tf.image.resizeBilinear(image, [3, 7], false, true),
        (image) => tf.image.cropAndResize(image, boxes, [0, 1, 1], [4, 5], 'bilinear', 0.5),
        (image) => tf.image.cropAndResize(image, boxes, [0, 1, 1], [4, 5], 'nearest', 0.5),
      ]) {
        const want = call(x.cast('float32'));
        assertTensor(call(x), want.shape, want.dataSync(), {dtype: 'float32', label: `${dtype} ${call}`});
      }
    }
  }
});
