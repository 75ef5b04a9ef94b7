// grad and its relatives: what they give, what they refuse, and what they hold in memory.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, test} from '../support/index.mjs';

const assertValues = (got, want) => assert.deepEqual(got.arraySync(), want);
const doubles = (values) => tf.tensor(values, undefined, 'float64');

test('dy weights the result, and stays the caller’s', () => {
  const dy = tf.tensor([10, 100]);
  const {value, grad} = tf.valueAndGrad((x) => x)(tf.tensor([1, 2]), dy);
  grad.dispose();
  assertValues(value, [1, 2]);
  assertValues(dy, [10, 100]);
  assertValues(tf.grad((x) => x.square())(doubles([1, 2]), [0.1, 1]), [0.2, 4]);
});

test('each result is a tensor of its own', () => {
  const x = tf.tensor([1, 2]);
  const {value, grads} = tf.valueAndGrads((a, b) => a.add(b))([x, x]);
  const more = tf.grads((a, b) => a.add(b))([x, x.clone()]);
  const same = tf.valueAndGrad((a) => a)(x).value;
  assert.equal(new Set([x, value, ...grads, ...more, same]).size, 7);
  assertValues(grads[1], [2, 2]);
});

test('a gradient has the dtype of its own input', () => {
  const [a, b, c] = tf.grads((a, b, c) => a.mul(b).mul(c))([tf.scalar(2), doubles(3), tf.scalar(4, 'int32')]);
  assert.deepEqual([a.dtype, b.dtype, c.dtype, +a, +b, +c], ['float32', 'float64', 'float32', 12, 8, 6]);
});

test('the gradient for a complex input is that for its real part plus i times that for its imaginary part', () => {
  const z = tf.complex([3], [4]);
  assertTensor(
    tf
      .grad((x) => x.abs())(z)
      .imag(),
    [1],
    [0.8],
    {tolerance: 1e-6},
  );
  assertValues(tf.grad((x) => x.square())(z, tf.complex([0], [1])), [8, 6]);
  const timesZ = tf.customGrad((x) => ({value: x.mul(z), gradFunc: (dy) => dy.mul(tf.complex([3], [-4]))}));
  assertValues(tf.grad((x) => timesZ(x).imag())(z), [4, 3]);
});

test('kinks and ties', () => {
  const slope = (f, x) => tf.grad(f)(x).arraySync();
  assert.deepEqual(slope(tf.abs, [0]), [0]);
  assert.deepEqual(slope(tf.relu, [0]), [0]);
  assert.deepEqual(slope(tf.max, [1, 3, 3]), [0, 1, 1]);
  assert.deepEqual(
    slope((x) => x.maximum(1), [1]),
    [1],
  );
  assert.deepEqual(
    slope((x) => tf.maximum(1, x), [1]),
    [0],
  );
  assert.deepEqual(
    slope((x) => x.unsortedSegmentMax([0, 0, 0], 1), [1, 3, 3]),
    [0, 0.5, 0.5],
  );
  assert.deepEqual(
    slope((x) => x.reshape([1, 3, 1]).maxPool([1, 3], 1, 'valid'), [1, 3, 3]),
    [0, 1, 0],
  );
});

test('a result that is constant in x gives zeros, and one that never met x an error', () => {
  const x = tf.tensor([1, 2]);
  assertValues(tf.grad(tf.stopGradient)(x), [0, 0]);
  assertValues(tf.grad(tf.grad((a) => a.mul(3)))(x), [0, 0]);
  assertValues(tf.grads((a, b) => tf.grad((c) => c.mul(b))(a))([x, x.clone()])[0], [0, 0]);
  assertRefuses(() => tf.grad(() => tf.scalar(1))(x), /^grad: the result of f does not depend on x/);
  assertRefuses(() => tf.grad((a) => tf.tensor(a.dataSync()))(x), /does not depend on x/);
  assertRefuses(() => tf.grads((a) => a.sum())([x, [1]]), /^grads: .* args\[1\]/);
});

test('an op without a gradient is an error that names it, but only if a gradient has to pass', () => {
  const w = tf.tensor([[1, 2], [3, 4]]); // prettier-ignore
  const rounded = (x) => tf.dequantize(tf.quantize(x, 0));
  assertRefuses(() => tf.grad(rounded)(w), /^grad: quantize.* has no gradient/);
  assertRefuses(() => tf.grad((x) => x.add(tf.matMul(x, tf.quantize(x, 1))))(w), /quantize.* has no gradient/);
  assertRefuses(() => tf.grad((x) => x.bitwiseAnd(1))(Int32Array.of(3)), /^grad: bitwiseAnd has no gradient/);
  assertRefuses(() => tf.grad((x) => tf.linalg.qr(x, true)[0])([[1], [2]]), /linalg.qr has no gradient/);
  const softScores = (x) => tf.image.nonMaxSuppressionWithScore([[0, 0, 1, 1]], x, 1, 1, 0, 0.5).selectedScores;
  assertRefuses(() => tf.grad(softScores)([1]), /nonMaxSuppressionWithScore has no gradient/);
  assertValues(tf.grad((x) => x.add(tf.stopGradient(rounded(x).sub(x))))(w), [[1, 1], [1, 1]]); // prettier-ignore
});

test('an error leaks nothing, names its own op, and leaves the next call working', () => {
  const x = tf.tensor([1, 2]);
  const failing = tf.customGrad((a, save) => {
    save([a.exp()]);
    return {value: a.neg(), gradFunc: () => assert.fail('backward')};
  });
  const before = tf.memory().numTensors;
  assertRefuses(() => tf.grad((a) => a.exp().square().matMul(a))(x), /^matMul: /);
  assert.throws(() => tf.grad(tf.grad((a) => failing(a.exp()).square()))(x), /backward/);
  assert.equal(tf.memory().numTensors, before);
  assertRefuses(() => tf.grad(3), /^grad: f must be a function, got 3/);
  assertRefuses(() => tf.grad((a) => [a.exp()])(x), /^grad: the result of f must be a tensor/);
  assertRefuses(() => tf.grad(async (a) => a.exp())(x), /got a Promise/);
  assertRefuses(() => tf.grad(tf.exp)(x, [1]), /^grad: dy must have the shape of the result of f, \[2\], got \[1\]/);
  assertRefuses(() => tf.valueAndGrads(tf.exp)(x), /^valueAndGrads: args must be a list/);
  assertValues(tf.grad(tf.square)(x), [2, 4]);
});

test('the backward pass starts with only what it needs, and frees that as it goes', () => {
  const x = tf.ones([1000]);
  const before = tf.memory().numBytes;
  const held = [];
  const probe = tf.customGrad((a) => ({
    value: a,
    gradFunc(dy) {
      held.push(Math.floor((tf.memory().numBytes - before) / 4000));
      return dy;
    },
  }));
  const layer = (a) => a.add(1).mul(0.5).neg().sub(a.greater(0)).tanh();
  tf.grad((a) => probe(Array(10).fill().reduce(layer, probe(a)).sum()))(x);
  // At the start the result of each tanh is held, and at the end only the gradient.
  assert.deepEqual(held, [10, 1]);
});

test('lists that are changed after an op do not change its gradient', () => {
  const begin = [0];
  const twoSlices = (x) => {
    const first = x.slice(begin, 1);
    begin[0] = 2;
    return first.add(x.slice(begin, 1).mul(2));
  };
  assertValues(tf.grad(twoSlices)([1, 1, 1]), [1, 0, 2]);
});

test('customGrad checks what it is given, and gives second derivatives through what it saved', () => {
  const exponential = tf.customGrad((x, save) => {
    const half = x.mul(0.5).exp();
    const value = half.square();
    save([half, value]);
    return {value, gradFunc: (dy, [root, whole]) => dy.mul(root.square().add(whole)).mul(0.5)};
  });
  assertTensor(tf.grad(tf.grad(tf.grad(exponential)))(doubles([1])), [1], [Math.E], {tolerance: 1e-14});
  const constant = tf.tensor([5, 6]);
  const giving = (result) => tf.grads(tf.customGrad((a, b) => ({value: a.add(b), gradFunc: () => result})));
  tf.dispose(giving([constant, constant])([[1, 2], [3, 4]])); // prettier-ignore
  assertValues(constant, [5, 6]);
  assertRefuses(() => giving(constant)([1, 2]), /gradFunc of customGrad must give 2 gradients, got 1/);
  assertRefuses(() => giving([constant, constant])([1, 2]), /must have shape \[\], got \[2\]/);
  assertRefuses(
    () => tf.customGrad((x) => x.exp())(constant),
    /^customGrad: the result of f must be \{value, gradFunc\}/,
  );
});

test('jacobian and hessian', () => {
  const matrix = doubles([[1, 2, 3], [4, 5, 6]]); // prettier-ignore
  const x = doubles([1, 2, 3]);
  assertValues(tf.jacobian((v) => matrix.dot(v.square()))(x), [[2, 8, 18], [8, 20, 36]]); // prettier-ignore
  assertValues(tf.hessian(tf.prod)(x), [[0, 3, 2], [3, 0, 1], [2, 1, 0]]); // prettier-ignore
  assertTensor(tf.hessian((v) => matrix.dot(v))(x), [2, 3, 3], () => 0, {dtype: 'float64'});
  assertTensor(tf.jacobian((v) => v.slice(0, 0))(x), [0, 3], []);
  assertValues(
    tf.grad((v) =>
      tf
        .hessian((u) => u.square().mul(u).sum())(v)
        .trace(),
    )(x),
    [6, 6, 6],
  );
  assertRefuses(() => tf.jacobian(tf.rfft)(x), /^jacobian: x and the result of f must be real/);
});

test('variableGrads covers the trainable floats that the result depends on', () => {
  const [w, target, idle] = ['w', 'target', 'idle'].map((name) => tf.variable(tf.tensor([1, 2]), true, name));
  const frozen = tf.scalar(3).variable(false, 'frozen');
  const index = tf.variable(0, true, 'index', 'int32');
  const loss = () => w.mul(tf.stopGradient(target)).mul(frozen).gather(index);
  const {value, grads} = tf.variableGrads(loss);
  assert.deepEqual([+value, Object.keys(grads), grads.w.arraySync()], [3, ['w'], [3, 0]]);
  assert.equal(tf.variableGrads(loss, [w, frozen]).grads.frozen, null);
  assertRefuses(() => tf.variableGrads(loss, [idle]), /^variableGrads: the result of f depends on no trainable/);
  assertRefuses(() => tf.variableGrads(() => w.square()), /must be a scalar, got shape \[2\]/);
  assertRefuses(() => tf.variable(1, true, 'w'), /^variable: name must be one that no live variable has, got 'w'/);
  tf.disposeVariables();
  assert.ok(w.isDisposed);
  assertRefuses(() => w.assign(grads.w), /^assign: the variable 'w' is disposed/);
});

test('a gradient reads the values that a variable had when the op ran', () => {
  const w = tf.variable(tf.scalar(3));
  const {grads} = tf.variableGrads(() => {
    const y = w.square();
    w.assign(tf.scalar(100));
    return y;
  });
  assertValues(grads[w.name], 6);
  w.dispose();
});

test('the Huber loss is curved where the error is zero', () => {
  assert.equal(
    tf
      .hessian((x) => tf.losses.huberLoss([0], x))([0])
      .item(),
    1,
  );
});
