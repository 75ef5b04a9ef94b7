// `compile` on tfjs's tensors: variables, optimizers, randomness, and whole models.
import assert from 'node:assert/strict';
import {compile} from 'tilewise/tfjs';
import {checkNetwork} from '../compile/networks.mjs';
import {assertPlanned, stepsIn} from '../compile/programs.mjs';
import {withCompiled} from '../compile/support.mjs';
import {IMAGE, batchFor, convolutionalNetwork, denseNetwork, mobileGraph, recurrentNetwork} from './networks.mjs';
import {assertLikeCpu, contents, random, test, tf} from './support.mjs';

const withTraced = (fn, body) => withCompiled(fn, body, {compile});
const withPure = (fn, body) => withCompiled(fn, body, {compile, pure: true});

/** On the cpu backend, `fn` runs on every call. */
const assertRuns = (f, runs) => tf.getBackend() === 'cpu' || assert.equal(f.runs, runs, f.explain());

for (const withEither of [withTraced, withPure]) {
  test(`variables are read afresh, and assignments take effect (${withEither.name})`, () => {
    // The variables share their data with each other, and with a tensor that the function captures.
    const start = tf.tensor([1, 2]);
    const [scale, total] = [tf.variable(start), tf.variable(start)];
    function fn(x) {
      total.assign(tf.add(total, tf.mul(x, scale)));
      return [tf.add(total, start), scale];
    }
    withEither(fn, (f) => {
      let sum = 2;
      for (const factor of [2, 2, 2, 2, 0, 0, 1, 3, 4, 5]) {
        if (factor !== 2) tf.tidy(() => scale.assign(tf.reshape(tf.tensor([[0, factor]]), [2])));
        sum += 10 * factor;
        const [result, scaleThen] = f(tf.scalar(10));
        assert.deepEqual([result.arraySync()[1], scaleThen.arraySync()[1]], [sum + 2, factor]);
        scaleThen.dispose();
      }
      assert.ok(withEither === withTraced || f.runs < 7, `${f.runs} runs`);
      scale.dispose();
      assert.throws(() => f(tf.scalar(10)), /disposed/);
    });
  });
}

test('a variable may be an argument, and may take the value of another', () => {
  const [a, b] = [tf.variable(tf.scalar(1)), tf.variable(tf.scalar(2))];
  withPure(
    (first, second) => ((old) => (first.assign(second), second.assign(old)))(tf.clone(first)),
    (swap) => {
      for (const want of [
        [2, 1],
        [1, 2],
        [2, 1],
      ])
        assert.deepEqual([swap(a, b), a.arraySync(), b.arraySync()], [undefined, ...want]);
      assertRuns(swap, 2);
    },
  );
});

test('a training step leaves a variable alone while that is frozen', () => {
  const [a, b] = [1, 1].map((value) => tf.variable(tf.scalar(value)));
  const optimizer = tf.train.sgd(1);
  withTraced(
    (x) => void optimizer.minimize(() => tf.mul(tf.add(a, b), x), false, [a, b]),
    (train) => {
      for (const trainable of [true, true, false, false, true]) {
        b.trainable = trainable;
        train(tf.scalar(1));
      }
      assert.deepEqual([a.arraySync(), b.arraySync()], [-4, -2]);
    },
  );
  optimizer.dispose();
});

test('a training step follows its optimizer, also where that is swapped or its rate is set within the step', () => {
  function train(wrap) {
    const weight = tf.variable(tf.ones([32]));
    const optimizers = [tf.train.sgd(1), tf.train.adam(1)];
    let step = 0;
    const run = wrap((x) => {
      const optimizer = optimizers[step++ < 6 ? 0 : 1];
      if (optimizer.setLearningRate) optimizer.setLearningRate(0.1 / step);
      else optimizer.learningRate = 0.1 / step;
      optimizer.minimize(() => tf.sum(tf.square(tf.mul(weight, x))), false, [weight]);
    });
    for (let call = 0; call < 12; call++) run(tf.scalar(1));
    if (run.explain) assertPlanned(run);
    const outcome = [weight.dataSync()[0], ...optimizers.map(({iterations}) => iterations)];
    for (const owner of [run, ...optimizers]) owner.dispose?.();
    return outcome;
  }
  const [got, want] = [train(compile), train((fn) => fn)];
  assert.ok(Math.abs(got[0] - want[0]) < 1e-6, `${got[0]}, want ${want[0]}`);
  assert.deepEqual(got.slice(1), [6, 6]);
});

test("a training step goes on from an optimizer's restored weights", async () => {
  for (const optimizer of [tf.train.adagrad(0.1), tf.train.adam(0.1), tf.train.rmsprop(0.1)]) {
    const weight = tf.variable(tf.scalar(1));
    const train = compile(() => void optimizer.minimize(() => tf.square(weight), false, [weight]));
    const afterThreeSteps = () => (train(), train(), train(), weight.arraySync());
    const checkpoint = afterThreeSteps();
    const saved = (await optimizer.getWeights()).map(({name, tensor}) => ({name, tensor: tf.clone(tensor)}));
    const want = afterThreeSteps();
    weight.assign(tf.scalar(checkpoint));
    await optimizer.setWeights(saved);
    assert.ok(Math.abs(afterThreeSteps() - want) < 1e-5, optimizer.getClassName());
    train.dispose();
    optimizer.dispose();
  }
});

test('a failed step names the kernel, leaks nothing, and leaves every variable as it was', () => {
  const table = tf.variable(tf.ones([40]));
  const optimizer = tf.train.adam(0.1);
  const step = (i) => void optimizer.minimize(() => tf.sum(tf.gather(table, i)), false, [table]);
  const [good, bad] = [1, 40].map((index) => tf.tensor([index], [1], 'int32'));
  for (const withEither of [withTraced, withPure]) {
    withEither(step, (f) => {
      for (let call = 0; call < 4; call++) {
        const before = table.dataSync()[1];
        // The very first call also makes the optimizer's variables.
        assert.throws(() => f(bad), /^Error: GatherV2: /);
        const {numTensors, numBytes} = tf.memory();
        assert.throws(() => f(bad), /^Error: GatherV2: /);
        assert.deepEqual([tf.memory().numTensors, tf.memory().numBytes], [numTensors, numBytes]);
        assert.equal(table.dataSync()[1], before);
        f(good);
        assert.ok(Math.abs(table.dataSync()[1] - (before - 0.1)) < 1e-4);
      }
    });
  }
  optimizer.dispose();
});

test('arguments and results that tfjs has reshaped keep their shapes', () => {
  const weights = tf.tensor([[1], [2]]);
  withPure(
    (x) => tf.reshape(tf.matMul(x, weights), []),
    (f) => {
      for (const shape of [[2], [2], [2], [1, 2], [1, 2], [1, 2], [2]])
        assert.equal(f(tf.reshape(tf.tensor([3, 4], shape), [1, 2])).arraySync(), 11);
    },
  );
});

test("tfjs's draws in JavaScript are fresh, and the ops around them are fused", () => {
  const draws = [(x) => tf.dropout(x, 0.5), (x) => tf.exp(tf.add(x, tf.randomNormal([64])))];
  for (const draw of draws) {
    for (const withEither of [withTraced, withPure]) {
      withEither(draw, (f) => {
        const seen = new Set(Array.from({length: 8}, () => `${f(tf.ones([64])).dataSync()}`));
        assert.equal(seen.size, 8);
        assertPlanned(f);
        assert.match(`${stepsIn(f.explain())}`, /^fused loop [^)]*\)$/);
      });
    }
  }
  withPure(
    (x) => tf.dropout(x, 0.5, undefined, 7),
    (f) => assert.deepEqual([new Set([1, 2, 3].map(() => `${f(tf.ones([64])).dataSync()}`)).size, f.runs], [1, 2]),
  );
});

test('a function may read a variable', () => {
  const count = tf.variable(tf.scalar(1));
  for (const withEither of [withTraced, withPure]) {
    withEither(
      (x) => tf.mul(x, count.dataSync()[0]),
      (f) => {
        for (const value of [1, 1, 1, 3]) {
          count.assign(tf.scalar(value));
          assert.equal(f(tf.scalar(2)).arraySync(), 2 * value);
        }
      },
    );
  }
});

test('gradients flow through a compiled function, and can be taken inside one', () =>
  withPure(
    (x) => tf.sum(tf.square(x)),
    (loss) =>
      withPure(tf.grad(loss), (slope) => {
        for (const at of [1, 2, 3]) {
          const x = tf.tensor([at]);
          assert.deepEqual(
            [loss(x).arraySync(), tf.grad(loss)(x).arraySync(), slope(x).arraySync()],
            [at * at, [2 * at], [2 * at]],
          );
        }
        assertRuns(slope, 2);
      }),
  ));

test('a batch norm of variables joins the convolution, and follows the variables', () => {
  const [filter, mean, variance] = [[1, 1, 4, 4], [4], [4]].map((shape, seed) =>
    tf.variable(tf.abs(random(shape, seed))),
  );
  const fn = (x) => [tf.relu(tf.batchNorm(tf.conv2d(x, filter, 1, 'same'), mean, variance)), tf.exp(mean)];
  withPure(fn, (f) => {
    const x = random([1, 3, 3, 4], 5);
    for (const changed of [undefined, undefined, variance, undefined, filter, mean]) {
      changed?.assign(tf.reshape(tf.mul(tf.reshape(changed, [-1]), 0.5), changed.shape));
      const want = contents(fn(x));
      contents(f(x)).forEach((value, i) => assert.ok(Math.abs(value - want[i]) < 1e-5, `${value} is not ${want[i]}`));
    }
    assert.match(f.explain(), /conv2d \+ scale \+ shift \+ clamp/);
  });
});

test('random networks follow their variables', () => {
  const plans = Array.from({length: 100}, (_, seed) => checkNetwork(tf, compile, seed));
  assert.ok(plans.filter((plan) => / \+ scale/.test(plan)).length > 10);
});

test('an argument that is a postponed convolution does not count as a kept tensor', () =>
  withPure(tf.exp, (f) => {
    for (const seed of [1, 2, 3]) f(tf.conv2d(random([1, 4, 4, 2], seed), tf.ones([1, 1, 2, 2]), 1, 'same'));
    assertRuns(f, 2);
  }));

test('a graph model replays as one plan', () =>
  assertLikeCpu(() => {
    const model = mobileGraph();
    const outputs = withPure(
      (x) => model.execute(x),
      (f) => {
        const all = [1, 2, 3].flatMap((seed) => contents(f(random(IMAGE, seed))));
        assertRuns(f, 2);
        return all;
      },
    );
    model.dispose();
    return outputs;
  }));

for (const network of [denseNetwork, convolutionalNetwork, recurrentNetwork]) {
  test(`${network.name} predicts with its latest weights`, () =>
    assertLikeCpu(() => {
      const model = network();
      return withPure(
        (x) => model.predict(x),
        (f) => {
          const outputs = [1, 0.5, 1.5, 1].flatMap((scale) => {
            model.setWeights(model.getWeights().map((weights) => tf.mul(weights, scale)));
            return contents(f(batchFor(model)));
          });
          assertRuns(f, 2);
          return outputs;
        },
      );
    }));

  test(`a compiled Adam step of ${network.name} follows the uncompiled losses and weights`, () =>
    assertLikeCpu(() => {
      const [model, optimizer] = [network(), tf.train.adam(0.01, 0.9, 0.999, 1e-3)];
      const variables = model.trainableWeights.map((weight) => weight.read());
      const loss = (xs, ys) => tf.losses.meanSquaredError(ys, model.apply(xs, {training: true}));
      const values = withPure(
        (xs, ys) => optimizer.minimize(() => loss(xs, ys), true, variables),
        (train) => {
          const losses = [1, 2, 3, 4, 5, 6].map((seed) =>
            train(batchFor(model, seed), random([12, 3], seed)).arraySync(),
          );
          assertRuns(train, 3);
          // These include batch norm's moving averages.
          return [...losses, ...contents(model.getWeights())];
        },
      );
      optimizer.dispose();
      return values;
    }, 1e-3));
}

test('a late error gives a variable back the values that it had on another backend', async () => {
  await tf.setBackend('cpu');
  const variable = tf.tidy(() => tf.variable(tf.tensor([1])));
  await tf.setBackend('tilewise');
  tf.tidy(() => {
    const outOfRange = tf.tensor([9], [1], 'int32');
    withTraced(
      () => variable.assign(tf.gather([1, 2], outOfRange)),
      (f) => assert.throws(f, /out of range|index/),
    );
  });
  assert.deepEqual(variable.arraySync(), [1]);
  variable.dispose();
});
