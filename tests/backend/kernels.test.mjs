// What tfjs's own specs leave out about its kernels.
import assert from 'node:assert/strict';
import {assertLikeCpu, contents, test, tf} from './support.mjs';

test('every kernel of the cpu backend is registered', () => {
  const names = tf.getKernelsForBackend('cpu').map(({kernelName}) => kernelName);
  assert.equal(names.length, 172);
  assert.deepEqual(
    names.filter((name) => !tf.getKernel(name, 'tilewise')),
    [],
  );
});

test('Select takes a vector of conditions for whole rows', () => {
  const inputs = {condition: tf.tensor([true, false]), t: tf.ones([2, 2]), e: tf.zeros([2, 2])};
  assert.deepEqual(tf.engine().runKernel('Select', inputs).arraySync(), [
    [1, 1],
    [0, 0],
  ]);
});

test("the extremes of an empty axis are TensorFlow's", () => {
  const extremes = (dtype) => [tf.max, tf.min].map((reduce) => reduce(tf.zeros([1, 0], dtype), 1).arraySync());
  assert.deepEqual(extremes('float32'), [[-Infinity], [Infinity]]);
  assert.deepEqual(extremes('int32'), [[-(2 ** 31)], [2 ** 31 - 1]]);
  assert.deepEqual(extremes('bool'), [[0], [1]]);
  assert.deepEqual(tf.max(tf.zeros([0, 3]), 1, true).shape, [0, 1]);
});

test('integers that tfjs lets through to float kernels give float32', () =>
  assertLikeCpu(() => {
    const integers = (...shape) => tf.reshape(tf.range(-3, 5, 1, 'int32'), shape);
    const results = [
      tf.conv2dTranspose(integers(1, 2, 2, 2), integers(2, 2, 1, 2), [1, 4, 4, 1], 2, 'same'),
      tf.conv3d(integers(1, 2, 2, 2, 1), integers(2, 2, 2, 1, 1), 1, 'same'),
      tf.conv3dTranspose(integers(1, 2, 2, 2, 1), integers(2, 2, 2, 1, 1), [1, 2, 2, 2, 1], 1, 'same'),
      tf.fused.matMul({a: integers(4, 2), b: integers(2, 4), activation: 'leakyrelu'}),
    ];
    if (tf.getBackend() === 'tilewise') for (const {dtype} of results) assert.equal(dtype, 'float32');
    return contents(results);
  }));

test('FloorDiv gives int32, so that its result can index', async () => {
  await assertLikeCpu(() => {
    const half = tf.floorDiv(tf.tensor1d([1, 5], 'int32'), 2);
    const floats = tf.floorDiv([7.5, -7.5, 1, 1, -1, NaN], [2, 2, 0.1, 0, 0, 1]);
    assert.deepEqual([half.dtype, floats.dtype], ['int32', 'int32']);
    assert.deepEqual(floats.arraySync(), [3, -4, 9, 0, 0, 0]);
    return contents([half, floats, tf.gather([10, 20, 30], half)]);
  });
});

test('Draw paints a canvas and makes no tensor', () => {
  let painted;
  const context = {
    createImageData: (width, height) => ({data: new Uint8ClampedArray(4 * width * height)}),
    putImageData: ({data}) => (painted = [...data]),
  };
  const canvas = (context.canvas = {getContext: () => context});
  tf.browser.draw(tf.tensor([[0, 1]]), canvas);
  assert.deepEqual([canvas.width, canvas.height, tf.memory().numTensors], [2, 1, 1]);
  assert.deepEqual(painted, [0, 0, 0, 255, 255, 255, 255, 255]);
});
