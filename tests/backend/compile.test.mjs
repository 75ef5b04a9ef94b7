// `compile` on tfjs's tensors: variables, optimizers, randomness, and whole models.
import assert from 'node:assert/strict';
import {compile} from 'tilewise/tfjs';
import {checkNetwork} from '../compile/networks.mjs';
import {warningsOf} from '../compile/programs.mjs';
import {IMAGE, batchFor, convolutionalNetwork, denseNetwork, mobileGraph, recurrentNetwork} from './networks.mjs';
import {assertLikeCpu, contents, random, test, tf} from './support.mjs';

/** Runs `body` on the compiled `fn`, whose `runs` counts the runs of `fn`. On the cpu backend, that is every call. */
function withCompiled(fn, body) {
  const compiled = compile((...args) => (compiled.runs++, fn(...args)));
  compiled.runs = 0;
  try {
    return body(compiled);
  } finally {
    compiled.dispose();
  }
}

const assertRuns = (f, runs) => tf.getBackend() === 'cpu' || assert.equal(f.runs, runs, f.explain());

test('variables are read afresh, and assignments take effect', () => {
  const start = tf.tensor([1, 2]);
  const [scale, total] = [tf.variable(start), tf.variable(start)];
  withCompiled(
    (x) => (total.assign(tf.add(total, tf.mul(x, scale))), [tf.add(total, start), scale]),
    (f) => {
      const step = () => f(tf.scalar(10)).map((y) => y.arraySync());
      assert.deepEqual(step(), [
        [12, 24],
        [1, 2],
      ]);
      tf.tidy(() => scale.assign(tf.tensor([0, 1])));
      assert.deepEqual(step(), [
        [12, 34],
        [0, 1],
      ]);
      total.assign(tf.zeros([2]));
      assert.deepEqual(
        [step(), total.arraySync(), f.runs],
        [
          [
            [1, 12],
            [0, 1],
          ],
          [0, 10],
          1,
        ],
      );
      scale.dispose();
      assert.throws(step, /disposed/);
    },
  );
});

test('a variable may be an argument, and may take the value of another', () => {
  const [a, b] = [tf.variable(tf.scalar(1)), tf.variable(tf.scalar(2))];
  withCompiled(
    (first, second) => ((old) => (first.assign(second), second.assign(old)))(tf.clone(first)),
    (swap) => {
      for (const want of [
        [2, 1],
        [1, 2],
        [2, 1],
      ])
        assert.deepEqual([swap(a, b), a.arraySync(), b.arraySync()], [undefined, ...want]);
      assertRuns(swap, 1);
    },
  );
});

test('a training step leaves a variable alone while that is frozen', () => {
  const [a, b] = [1, 1].map((value) => tf.variable(tf.scalar(value)));
  const optimizer = tf.train.sgd(1);
  withCompiled(
    (x) => void optimizer.minimize(() => tf.mul(tf.add(a, b), x), false, [a, b]),
    (train) => {
      for (const trainable of [true, true, false, false, true]) {
        b.trainable = trainable;
        train(tf.scalar(1));
      }
      assert.deepEqual([a.arraySync(), b.arraySync(), train.runs], [-4, -2, 3]);
    },
  );
  optimizer.dispose();
});

test('a training step follows the learning rate, and its optimizer counts the steps', () => {
  for (const [make, setRate] of [
    [() => tf.train.sgd(1), (optimizer, rate) => optimizer.setLearningRate(rate)],
    [() => tf.train.adam(1), (optimizer, rate) => (optimizer.learningRate = rate)],
  ]) {
    const [weight, optimizer] = [tf.variable(tf.scalar(0)), make()];
    withCompiled(
      (x) => void optimizer.minimize(() => tf.mul(weight, x), false, [weight]),
      (train) => {
        for (const rate of [1, 0.25]) {
          setRate(optimizer, rate);
          for (let step = 0; step < 4; step++) train(tf.scalar(1));
        }
        assert.ok(Math.abs(weight.arraySync() + 5) < 1e-3, `${weight.arraySync()}`);
        assert.equal(optimizer.iterations, 8);
        assert.ok(train.runs <= 3);
      },
    );
    optimizer.dispose();
  }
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

test('a failed replay assigns nothing, leaks nothing and names the kernel', () => {
  const total = tf.variable(tf.zeros([1]));
  withCompiled(
    (i) => total.assign(tf.add(total, tf.gather([5, 6], i))),
    (f) => {
      const [good, bad] = [1, 2].map((index) => tf.tensor([index], [1], 'int32'));
      f(good);
      const before = tf.memory();
      assert.throws(() => f(bad), /^Error: GatherV2: /);
      f(good);
      assert.deepEqual([total.arraySync(), tf.memory()], [[12], before]);
    },
  );
});

test('captured tensors outlive their disposal, and reshaped arguments keep their shape', () => {
  const weights = tf.tensor([[1], [2]]);
  withCompiled(
    (x) => tf.matMul(x, weights),
    (f) => {
      f(tf.ones([1, 2]));
      weights.dispose();
      assert.deepEqual(f(tf.reshape(tf.tensor([3, 4]), [1, 2])).arraySync(), [[11]]);
    },
  );
});

test("tfjs's draws in JavaScript do not freeze", () => {
  const draws = [
    (x) => tf.dropout(x, 0.5),
    (x) => tf.add(x, tf.randomNormal([64])),
    (x) => tf.multinomial(x, 64),
    (x) => tf.mul(x, tf.randomUniformInt([], 0, 2)),
  ];
  const {random: original} = Math;
  for (const draw of draws) {
    withCompiled(draw, (f) => {
      const seen = new Set();
      const warnings = warningsOf(() => {
        for (let call = 0; call < 60; call++) {
          const values = `${f(tf.ones([64])).dataSync()}`;
          // The first few are recordings, which would differ in any case.
          if (call > 4) seen.add(values);
        }
      });
      assert.ok(seen.size > 1);
      assert.match(warnings.join('\n'), /^.*Math\.random.*$/);
    });
  }
  assert.equal(Math.random, original);
  withCompiled(
    (x) => tf.dropout(x, 0.5, undefined, 7),
    (f) => {
      assert.deepEqual(f(tf.ones([64])).arraySync(), f(tf.ones([64])).arraySync());
      assertRuns(f, 1);
    },
  );
});

test('reading a variable or an argument runs uncompiled', () => {
  const count = tf.variable(tf.scalar(1));
  withCompiled(
    (x) => tf.mul(x, count.dataSync()[0]),
    (f) => {
      assert.match(warningsOf(() => f(tf.scalar(2)))[0], /dataSync reads values/);
      count.assign(tf.scalar(3));
      assert.equal(f(tf.scalar(2)).arraySync(), 6);
    },
  );
});

test('gradients flow through a compiled function, and can be taken inside one', () =>
  withCompiled(
    (x) => tf.sum(tf.square(x)),
    (loss) =>
      withCompiled(tf.grad(loss), (slope) => {
        for (const at of [1, 2, 3]) {
          const x = tf.tensor([at]);
          assert.deepEqual(
            [loss(x).arraySync(), tf.grad(loss)(x).arraySync(), slope(x).arraySync()],
            [at * at, [2 * at], [2 * at]],
          );
        }
        assertRuns(slope, 1);
      }),
  ));

test('a batch norm of variables is folded into the weights, and again when they change', () => {
  const [filter, mean, variance] = [[1, 1, 4, 4], [4], [4]].map((shape, seed) =>
    tf.variable(tf.abs(random(shape, seed))),
  );
  const fn = (x) => [tf.relu(tf.batchNorm(tf.conv2d(x, filter, 1, 'same'), mean, variance)), tf.exp(mean)];
  withCompiled(fn, (f) => {
    const x = random([1, 3, 3, 4], 5);
    for (const changed of [undefined, undefined, variance, undefined, filter, mean]) {
      changed?.assign(tf.reshape(tf.mul(tf.reshape(changed, [-1]), 0.5), changed.shape));
      const want = contents(fn(x));
      contents(f(x)).forEach((value, i) => assert.ok(Math.abs(value - want[i]) < 1e-5, `${value} is not ${want[i]}`));
    }
    assert.match(f.explain(), /^2 steps.*conv2d \+ bias \+ clamp.*When a variable has changed/s);
    assertRuns(f, 1);
  });
});

test('random networks follow their variables', () => {
  const plans = Array.from({length: 100}, (_, seed) => checkNetwork(tf, compile, seed));
  assert.ok(plans.filter((plan) => /When a variable has changed/.test(plan)).length > 10);
});

test('an argument that is a postponed convolution does not count as a kept tensor', () =>
  withCompiled(tf.exp, (f) => {
    for (const seed of [1, 2, 3]) f(tf.conv2d(random([1, 4, 4, 2], seed), tf.ones([1, 1, 2, 2]), 1, 'same'));
    assertRuns(f, 1);
  }));

test('a graph model replays as one plan', () =>
  assertLikeCpu(() => {
    const model = mobileGraph();
    const outputs = withCompiled(
      (x) => model.execute(x),
      (f) => {
        const all = [1, 2, 3].flatMap((seed) => contents(f(random(IMAGE, seed))));
        assertRuns(f, 1);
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
      return withCompiled(
        (x) => model.predict(x),
        (f) => {
          const outputs = [1, 0.5, 1.5].flatMap((scale) => {
            model.setWeights(model.getWeights().map((weights) => tf.mul(weights, scale)));
            return contents(f(batchFor(model)));
          });
          assertRuns(f, 1);
          return outputs;
        },
      );
    }));

  test(`a compiled Adam step of ${network.name} follows the uncompiled losses and weights`, () =>
    assertLikeCpu(() => {
      const [model, optimizer] = [network(), tf.train.adam(0.01, 0.9, 0.999, 1e-3)];
      const variables = model.trainableWeights.map((weight) => weight.read());
      const loss = (xs, ys) => tf.losses.meanSquaredError(ys, model.apply(xs, {training: true}));
      const values = withCompiled(
        (xs, ys) => optimizer.minimize(() => loss(xs, ys), true, variables),
        (train) => {
          const losses = [1, 2, 3, 4, 5, 6].map((seed) =>
            train(batchFor(model, seed), random([12, 3], seed)).arraySync(),
          );
          assertRuns(train, 2);
          // These include batch norm's moving averages.
          return [...losses, ...contents(model.getWeights())];
        },
      );
      optimizer.dispose();
      return values;
    }, 1e-3));
}
