// Gradients within compiled functions, and of them.
import assert from 'node:assert/strict';
import {test as plainTest} from 'node:test';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, seeded, test} from '../support/index.mjs';
import {CASES} from './cases/index.mjs';
import {inputsOf, weighted} from './differences.mjs';
import {problem} from './optimizers.mjs';

const MODES = [{}, {pure: true}];

for (const testCase of CASES) {
  test(`the gradient of ${testCase.name} is the same under compile`, () => {
    const gradients = (...inputs) => tf.grads(weighted(testCase.f))(inputs);
    const compiled = tf.compile(gradients);
    // The second call has a plan, which the third reuses.
    for (const seed of [4, 5, 1]) {
      const inputs = inputsOf(testCase, seeded(seed)).map((x) => x.cast('float32'));
      const got = seed === 5 ? compiled.profile(...inputs).result : compiled(...inputs);
      if (seed !== 1) continue;
      gradients(...inputs).forEach((want, at) => assertTensor(got[at], want.shape, want.dataSync(), {tolerance: 2e-4}));
    }
    compiled.dispose();
  });
}

for (const options of MODES) {
  test(`a gradient passes through a function compiled with ${JSON.stringify(options)}`, () => {
    const compiled = tf.compile((x) => x.square().mul(x), options);
    for (let call = 0; call < 5; call++) compiled(tf.tensor([call, 1]));
    for (let call = 0; call < 5; call++) {
      assertTensor(tf.grad(compiled)([call, 1]), [2], [3 * call ** 2, 3]);
      assertTensor(tf.grad(tf.grad(compiled))([call, 1]), [2], [6 * call, 6]);
    }
    compiled.dispose();
  });

  test(`a step compiled with ${JSON.stringify(options)} that fails leaves the variables and the optimizer as they were`, () => {
    const [table, optimizer] = [tf.variable(tf.ones([3])), tf.train.momentum(0.5, 0.5)];
    const step = tf.compile((index) => optimizer.minimize(() => table.gather(index).sum()), options);
    const [inside, outside] = [Int32Array.of(1), Int32Array.of(3)].map((values) => tf.tensor(values));
    for (let call = 0; call < 4; call++) step(inside);
    assertRefuses(() => step(outside), /out of range/);
    step(inside);
    assert.deepEqual([table.arraySync(), optimizer.iterations], [[1, -3.03125, 1], 5]);
    for (const each of [step, table, optimizer]) each.dispose();
  });
}

plainTest('a pure step skips its JavaScript, and still sees a new rate and restored weights', async () => {
  const [{variables, loss, values}, optimizer] = [problem(tf), tf.train.adam(0.1)];
  let runs = 0;
  const step = tf.compile(() => void (runs++, optimizer.minimize(loss)), {pure: true});
  const run = () => {
    for (let call = 1; call < 8; call++) {
      optimizer.learningRate = 0.1 / call;
      step();
    }
    return values();
  };
  run();
  const [weights, saved, before] = [await optimizer.getWeights(), variables.map((w) => w.clone()), runs];
  const want = run();
  await optimizer.setWeights(weights);
  variables.forEach((w, at) => w.assign(saved[at]));
  assert.deepEqual([run(), runs], [want, before]);
});
