// Whole models through tfjs-converter and tfjs-layers, against the cpu backend.
import assert from 'node:assert/strict';
import tfl from '@tensorflow/tfjs-layers';
import {fusing, graphModel, window} from './graph.mjs';
import {assertLikeCpu, contents, random, test, tf} from './support.mjs';

const {layers} = tfl;
const IMAGE = [1, 24, 24, 3];

/** The blocks of the common mobile networks, with a dense head and a segmentation head. */
const mobileGraph = () =>
  graphModel(IMAGE, (image, {node, constant, weights}) => {
    const integers = (shape, ...items) => constant(Int32Array.from(items), shape);
    const stem = node('_FusedConv2D', [image, weights(3, 3, 3, 8), weights(8), weights(1, 1, 8)], {
      ...window(),
      ...fusing('Prelu'),
    });
    let x = node('DepthwiseConv2dNative', [stem, weights(3, 3, 8, 1)], window(2));
    x = node('_FusedConv2D', [x, weights(1, 1, 8, 16), weights(16)], {...window(), ...fusing()});
    const shortcut = node('Pad', [node('MaxPool', [stem], window(2, 2)), integers([4, 2], 0, 0, 0, 0, 0, 0, 0, 8)]);
    const block = node('Relu', [node('AddV2', [shortcut, x])]);
    x = node('Relu6', [node('AddV2', [node('Conv2D', [block, weights(1, 1, 16, 32)], window()), weights(32)])]);
    x = node('Mul', [node('DepthwiseConv2dNative', [x, weights(5, 5, 32, 1)], window()), weights(32)]);
    x = node('ConcatV2', [block, node('Relu', [node('Add', [x, weights(32)])]), integers([], 3)], {N: {i: '2'}});
    node('Sigmoid', [node('ResizeBilinear', [x, integers([2], 17, 19)])]);
    const pooled = node('Mean', [x, integers([2], 1, 2)]);
    node('Softmax', [node('_FusedMatMul', [pooled, weights(48, 5), weights(5)], fusing('Relu'))]);
  });

/** A sequential model with the same weights on every backend. */
function seededModel(...stack) {
  const model = tfl.sequential({layers: stack});
  const seededWeight = ({name, shape}, i) => (/variance/.test(name) ? tf.abs(random(shape, i)) : random(shape, i, 0.3));
  model.setWeights(model.weights.map(seededWeight));
  return model;
}

const denseNetwork = () =>
  seededModel(
    layers.dense({units: 24, activation: 'relu', inputShape: [10]}),
    layers.dense({units: 12, activation: 'tanh'}),
    layers.dense({units: 3, activation: 'softmax'}),
  );

const convolutionalNetwork = () =>
  seededModel(
    layers.conv2d({filters: 8, kernelSize: 3, padding: 'same', activation: 'relu', inputShape: [12, 12, 2]}),
    layers.maxPooling2d({poolSize: 2}),
    layers.separableConv2d({filters: 6, kernelSize: 3, useBias: false}),
    layers.batchNormalization(),
    layers.elu(),
    layers.averagePooling2d({poolSize: 2}),
    layers.flatten(),
    layers.dense({units: 3, activation: 'softmax'}),
  );

const recurrentNetwork = () =>
  seededModel(
    layers.conv1d({filters: 4, kernelSize: 2, inputShape: [6, 3]}),
    layers.lstm({units: 5, recurrentInitializer: 'zeros'}),
    layers.dense({units: 3, activation: 'softmax'}),
  );

const batchFor = (model) => random([12, ...model.inputs[0].shape.slice(1)], 99);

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
