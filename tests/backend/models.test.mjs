// Whole models through tfjs-converter and tfjs-layers, against the cpu backend.
import assert from 'node:assert/strict';
import {IMAGE, batchFor, convolutionalNetwork, denseNetwork, mobileGraph, recurrentNetwork} from './networks.mjs';
import {assertLikeCpu, contents, random, test, tf} from './support.mjs';

test('a graph model predicts', () =>
  assertLikeCpu(() => {
    const model = mobileGraph();
    const outputs = contents(model.execute(random(IMAGE, 1)));
    model.dispose();
    return outputs;
  }));

for (const network of [denseNetwork, convolutionalNetwork, recurrentNetwork]) {
  test(`${network.name} predicts`, () =>
    assertLikeCpu(() => {
      const model = network();
      return contents(model.predict(batchFor(model)));
    }));

  test(`${network.name} trains with the cpu backend's losses`, async () => {
    const losses = await assertLikeCpu(async () => {
      const [model, optimizer] = [network(), tf.train.sgd(0.1)];
      model.compile({optimizer, loss: 'categoricalCrossentropy'});
      const labels = tf.oneHot(tf.argMax(random([12, 3], 7), 1), 3);
      const {history} = await model.fit(batchFor(model), labels, {
        epochs: 4,
        batchSize: 6,
        shuffle: false,
        verbose: 0,
      });
      optimizer.dispose();
      return history.loss;
    }, 1e-3);
    assert.ok(losses.at(-1) < losses[0], `the loss went ${losses}`);
  });
}

test('memory is flat over 1,000 inferences', () => {
  const model = mobileGraph();
  const usageAfter = (runs) => {
    for (let i = 0; i < runs; i++) tf.tidy(() => model.execute(tf.ones(IMAGE)).forEach((y) => y.dataSync()));
    return {...tf.memory(), dataIds: tf.backend().numDataIds()};
  };
  // The first few pack the weights.
  assert.deepEqual(usageAfter(5), usageAfter(1000));
  model.dispose();
});
