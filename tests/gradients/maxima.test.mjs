// The float32 gradient of max pooling has kernels of its own. Here they meet large images, and must agree with the places of maxima.
import * as tf from 'tilewise';
import {assertTensor, test} from '../support/index.mjs';

const WINDOWS = [[2, 2, 'valid'], [3, 2, 'same'], [[2, 3], [3, 1], 'valid'], [3, 1, 2]]; // prettier-ignore

for (const [size, strides, pad] of WINDOWS) {
  test(`the gradient of maxPool by ${size} with strides ${strides} goes to the indices of maxPoolWithArgmax`, () => {
    const x = tf.randomUniform([2, 164, 161, 20], 0, 4, 'float32', 1).floor();
    const {indexes} = x.maxPoolWithArgmax(size, strides, pad, true);
    const dy = tf.randomUniform(indexes.shape, 0, 9, 'float32', 2).floor();
    const got = tf.grad((images) => images.maxPool(size, strides, pad))(x, dy);
    assertTensor(got.flatten().notEqual(dy.unsortedSegmentSum(indexes, x.size)).sum(), [], [0]);
  });
}
