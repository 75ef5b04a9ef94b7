import assert from 'node:assert/strict';
import {afterEach, test} from 'node:test';
import * as tfjs from '@tensorflow/tfjs';
import * as tf from 'tilewise';
import {loadSafetensors, saveSafetensors} from 'tilewise/safetensors';
import {assertRefuses} from '../support/index.mjs';
import {SETTINGS, problem, rateAt} from './optimizers.mjs';

tfjs.env().set('IS_TEST', true);
await tfjs.setBackend('cpu');

afterEach(() => {
  tf.disposeVariables();
  tfjs.disposeVariables();
});

const STEPS = 12;
const WAYS = {
  plain: (step) => step,
  compiled: (step) => tf.compile(step),
  pure: (step) => tf.compile(step, {pure: true}),
};

function assertClose(got, want, tolerance, label) {
  got.forEach((value, at) =>
    assert.ok(Math.abs(value - want[at]) <= tolerance, `${label}: got ${value}, want ${want[at]}`),
  );
}

/** The values after each step, with a rate that changes every time. */
function descend(library, [name, ...args], wrap = (step) => step, dtype) {
  const {variables, loss, values} = problem(library, dtype);
  const optimizer = library.train[name](...args);
  const [first, step] = [optimizer.learningRate, wrap(() => optimizer.minimize(loss, true, variables))];
  const history = Array.from({length: STEPS}, (_, at) => {
    if (optimizer.setLearningRate) optimizer.setLearningRate(rateAt(at, first));
    else optimizer.learningRate = rateAt(at, first);
    step().dispose();
    return values();
  });
  assert.equal(optimizer.iterations, STEPS);
  step.dispose?.();
  optimizer.dispose();
  library.dispose(variables);
  return history;
}

for (const settings of SETTINGS) {
  test(`${settings} follows tfjs step for step, and leaks nothing`, () => {
    const want = descend(tfjs, settings);
    const before = tf.memory().numTensors;
    for (const [way, wrap] of Object.entries(WAYS)) {
      for (const dtype of ['float32', 'float64']) {
        descend(tf, settings, wrap, dtype).forEach((got, at) =>
          assertClose(got, want[at], 2e-5, `${way}, ${dtype}, step ${at}`),
        );
      }
    }
    assert.equal(tf.memory().numTensors, before);
  });
}

const throughFile = (weights) => {
  const file = saveSafetensors(Object.fromEntries(weights.map(({name, tensor}) => [name, tensor])));
  return Object.entries(loadSafetensors(file)).map(([name, tensor]) => ({name, tensor}));
};

for (const [name, ...args] of [...SETTINGS, ['adamw']]) {
  test(`${[name, ...args]} resumes exactly from a file, on a new copy of the model or on the old one`, async () => {
    const run = ({loss, values}, optimizer) => {
      for (let step = 0; step < 3; step++) optimizer.minimize(loss);
      return values();
    };
    const [model, optimizer] = [problem(tf), tf.train[name](...args)];
    run(model, optimizer);
    const [weights, values] = [await optimizer.getWeights(), model.variables.map((w) => w.clone())];
    const want = run(model, optimizer);
    for (const [copy, restored] of [
      [problem(tf), tf.train[name](...args)],
      [model, optimizer],
    ]) {
      copy.variables.forEach((w, at) => w.assign(values[at]));
      await restored.setWeights(throughFile(weights).reverse());
      assert.deepEqual(run(copy, restored), want);
      assert.equal(restored.iterations, 6);
    }
  });
}

test('adamw is adam on weights that first shrink', () => {
  const [ours, theirs] = [problem(tf, 'float64'), problem(tf, 'float64')];
  const [adamw, adam] = [tf.train.adamw(0.1, 0.5, 0.8, 0.9, 1e-3), tf.train.adam(0.1, 0.8, 0.9, 1e-3)];
  for (let step = 0; step < 5; step++) {
    adamw.minimize(ours.loss);
    const {grads} = adam.computeGradients(theirs.loss);
    for (const w of theirs.variables) w.assign(w.mul(0.95));
    adam.applyGradients(grads);
    assertClose(ours.values(), theirs.values(), 1e-14, `step ${step}`);
  }
});

test('state stays with its variable when steps cover different ones', () => {
  const [a, b] = [tf.variable([0]), tf.variable([0, 0])];
  const optimizer = tf.train.momentum(1, 0.5);
  for (const w of [a, b, a]) optimizer.minimize(() => w.sum());
  assert.deepEqual([a.arraySync(), b.arraySync()], [[-2.5], [-1, -1]]);
});

test('centred rmsprop keeps a value whose gradient is 0', () => {
  const w = tf.variable([0, 1]);
  tf.train.rmsprop(0.1, 0.9, 0, undefined, true).minimize(() => w.square().sum());
  assert.equal(w.arraySync()[0], 0);
});

test('a step that is refused changes nothing and leaks nothing', async () => {
  const [a, b] = [tf.variable([1], true, 'a'), tf.variable([1, 2], true, 'b')];
  const [optimizer, one] = [tf.train.adam(), tf.ones([1])];
  assertRefuses(() => optimizer.minimize(() => a.exp().matMul(b)), /^matMul: /);
  assertRefuses(() => optimizer.minimize(() => b.exp()), /^minimize: the result of f must be a scalar/);
  assertRefuses(
    () => optimizer.applyGradients({a: one, b: one}),
    /^applyGradients: the gradient for 'b' must be floats of shape \[2\]/,
  );
  assertRefuses(() => optimizer.applyGradients([{name: 'c', tensor: one}]), /a live variable, got 'c'/);
  assertRefuses(() => (optimizer.learningRate = NaN), /^learningRate: the value must be finite/);
  assertRefuses(() => tf.train.adam(0.1, 1), /^train.adam: beta1 must be from 0 up to/);
  assertRefuses(() => tf.train.sgd(), /^train.sgd: learningRate must be a number/);
  assert.deepEqual([a.arraySync(), optimizer.iterations, optimizer.learningRate], [[1], 0, 0.001]);

  const other = tf.train.adagrad(0.1);
  other.minimize(() => a.sum());
  await assert.rejects(optimizer.setWeights(await other.getWeights()), /setWeights: .* got 'a\/accumulator'/);
  await assert.rejects(optimizer.setWeights([]), /setWeights: .* 'iter'/);
  const resumed = tf.train.adagrad(0.1);
  await resumed.setWeights(await other.getWeights());
  a.dispose();
  const longer = tf.variable(b, true, 'a');
  assertRefuses(
    () => resumed.minimize(() => longer.sum()),
    /the state for 'a' is float32 \[1\], but the variable is float32 \[2\]/,
  );
  optimizer.dispose();
  assertRefuses(() => optimizer.minimize(() => b.sum()), /^minimize: the optimizer is disposed/);
});

test('state belongs to a variable, and ends with it', () => {
  const optimizer = tf.train.momentum(0.1, 0.9);
  const counts = [100, 0, 0].map((start) => {
    const w = tf.tidy(() => tf.variable(tf.scalar(start), true, 'w'));
    optimizer.minimize(() => w.square());
    assert.equal(w.item(), 0.8 * start);
    w.dispose();
    return tf.memory().numTensors;
  });
  assert.equal(new Set(counts).size, 1);
  optimizer.dispose();
});

test('saved state is never given to a variable of another name', async () => {
  const [first, second] = [tf.train.adam(), tf.train.adam()];
  const step = (optimizer, name) => {
    const w = tf.variable(tf.scalar(1), true, name);
    optimizer.minimize(() => w.square(), false, [w]);
  };
  step(first, 'old');
  await second.setWeights(await first.getWeights());
  assert.throws(() => step(second, 'new'), /minimize: .*\[old\], not for \[new\]/);
});
