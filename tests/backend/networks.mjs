// Small models of the common kinds, with the same weights on every backend.
import tfl from '@tensorflow/tfjs-layers';
import {fusing, graphModel, window} from './graph.mjs';
import {random, tf} from './support.mjs';

const {layers} = tfl;
export const IMAGE = [1, 24, 24, 3];

/** The blocks of the common mobile networks, with a dense head and a segmentation head. */
export const mobileGraph = () =>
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

/** Gives a model the same weights on every backend. */
export function seedWeights(model) {
  const seededWeight = ({name, shape}, i) => (/variance/.test(name) ? tf.abs(random(shape, i)) : random(shape, i, 0.3));
  model.setWeights(model.weights.map(seededWeight));
  return model;
}

const seededModel = (...stack) => seedWeights(tfl.sequential({layers: stack}));

export const denseNetwork = () =>
  seededModel(
    layers.dense({units: 24, activation: 'relu', inputShape: [10]}),
    layers.dense({units: 12, activation: 'tanh'}),
    layers.dense({units: 3, activation: 'softmax'}),
  );

export const convolutionalNetwork = () =>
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

export const recurrentNetwork = () =>
  seededModel(
    layers.conv1d({filters: 4, kernelSize: 2, inputShape: [6, 3]}),
    layers.lstm({units: 5, recurrentInitializer: 'zeros'}),
    layers.dense({units: 3, activation: 'softmax'}),
  );

export const batchFor = (model, seed = 99) => random([12, ...model.inputs[0].shape.slice(1)], seed);
