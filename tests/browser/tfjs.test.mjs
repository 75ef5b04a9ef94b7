import assert from 'node:assert/strict';
import {browserTest, ISOLATED, siteOf} from '../support/browser.mjs';

const SOURCE = `import * as tf from '@tensorflow/tfjs-core';
  import '@tensorflow/tfjs-backend-cpu';
  import {layers, sequential} from '@tensorflow/tfjs-layers';
  import 'tilewise/tfjs';
  Object.assign(globalThis, {tf, layers, sequential});`;

for (const [kind, headers] of Object.entries({ordinary: {}, isolated: ISOLATED})) {
  browserTest(
    `a layers model built on the cpu backend predicts and trains on ours, on an ${kind} page`,
    async (open) => {
      const page = await open(await siteOf(SOURCE, headers));
      const {want, got, losses} = await page.evaluate(async () => {
        const {tf, layers, sequential} = globalThis;
        await tf.setBackend('cpu');
        const kernelInitializer = {className: 'GlorotUniform', config: {seed: 1}};
        const model = sequential();
        model.add(layers.conv2d({filters: 4, kernelSize: 3, inputShape: [8, 8, 3], kernelInitializer}));
        model.add(layers.reLU());
        model.add(layers.globalAveragePooling2d({}));
        const x = tf.randomUniform([2, 8, 8, 3], -1, 1, 'float32', 1);
        const want = [...(await model.predict(x).data())];
        await tf.setBackend('tilewise');
        const got = [...(await model.predict(x).data())];
        model.compile({optimizer: 'sgd', loss: 'meanSquaredError'});
        return {want, got, losses: (await model.fit(x, tf.ones([2, 4]), {epochs: 2})).history.loss};
      });
      assert.equal(got.length, 8);
      got.forEach((value, i) => assert.ok(Math.abs(value - want[i]) < 1e-5, `got ${got}, want ${want}`));
      assert.ok(losses[1] < losses[0]);
    },
  );
}
