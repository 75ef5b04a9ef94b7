// The loose forms of tfjs programs that the main entry takes, and those that it does not.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, seeded, test} from '../support/index.mjs';

const contents = (result) => (result instanceof tf.Tensor ? result.arraySync() : Object.values(result).map(contents));
const assertSame = (got, want, label) => assert.deepEqual(contents(got), contents(want), label);

test('a single axis may be a list of one, or null for its default', () => {
  const x = seeded(1).tensor([2, 2, 2]);
  const order = tf.argsort(x);
  const plain = 'argMax argMin cumsum cumprod softmax logSoftmax expandDims unstack unique sort argsort'.split(' ');
  const calls = {
    ...Object.fromEntries(plain.map((name) => [name, (axis) => tf[name](x, axis)])),
    concat: (axis) => tf.concat([x, x], axis),
    stack: (axis) => x.stack(x, axis),
    split: (axis) => x.split(2, axis),
    gather: (axis) => x.gather([1, 0], axis),
    diff: (axis) => tf.diff(x, 1, axis),
    booleanMask: (axis) => tf.booleanMask(x, [true, false], axis),
    takeAlongAxis: (axis) => tf.takeAlongAxis(x, order, axis),
  };
  for (const [name, call] of Object.entries(calls)) {
    for (const axis of [2, -1]) assertSame(call([axis]), call(axis), name);
    assertSame(call(null), call(undefined), name);
    for (const axis of [[], [0, 1], [0.5], ['1'], 0.5, '1']) assertRefuses(() => call(axis), /(axis|dim) must be/);
  }
  const quantized = (axis) => tf.dequantize(tf.quantize(x.reshape([2, 4]), axis));
  assertSame(quantized([-1]), quantized(1));
});

test('null stands for any default', () => {
  const image = seeded(2).tensor([1, 4, 4, 1]);
  const calls = [
    (none) => tf.topk(image, none),
    (none) => tf.leakyRelu(image, none),
    (none) => tf.pad([1], [[1, 1]], none),
    (none) => tf.oneHot([1], 3, none, none, none),
    (none) => tf.range(0, 3, none, none),
    (none) => tf.randomUniform([2], none, none, none, 7),
    (none) => tf.conv2d(image, tf.ones([2, 2, 1, 1]), 1, 'same', none, none, none),
    (none) =>
      tf.fused.conv2d({x: image, filter: [[[[2]]]], strides: 1, pad: 'same', dataFormat: none, activation: none}),
    (none) => tf.stridedSlice(image, [0], [1], none, none, none),
    (none) => tf.losses.huberLoss([1], [4], none, none, none),
  ];
  for (const call of calls) assertSame(call(null), call(undefined), String(call));
  assertRefuses(() => tf.tile([1], null), /reps must be .* got null$/);
});

test('null stays false for a flag that is true by default, as in tfjs', () => {
  const calls = [
    (flag) => tf.string.stringSplit(['a  b'], ' ', flag),
    (flag) => tf.string.staticRegexReplace(['aa'], 'a', 'b', flag),
    (flag) => tf.movingAverage([1], [2], 0.5, 1, flag),
  ];
  for (const call of calls) assertSame(call(null), call(false));
});

test('an infinity is the far end of a strided slice', () => {
  const sliced = (...bounds) => tf.stridedSlice([1, 2, 3, 4], ...bounds.map((bound) => [bound])).arraySync();
  assert.deepEqual(sliced(1, Infinity, 2), [2, 4]);
  assert.deepEqual(sliced(-Infinity, 2, 1), [1, 2]);
  assert.deepEqual(sliced(Infinity, -Infinity, -1), [4, 3, 2, 1]);
  assert.deepEqual(sliced(Infinity, Infinity, 1), []);
  for (const end of [NaN, 2.5, '2']) assertRefuses(() => sliced(0, end, 1), /end must be/);
  assertRefuses(() => tf.slice([1, 2], [0.5], [1]), /begin must be/);
});
