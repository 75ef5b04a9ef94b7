// An accelerated model gives what the same model gives unaccelerated.
import assert from 'node:assert/strict';
import tfd from '@tensorflow/tfjs-data';
import tfl from '@tensorflow/tfjs-layers';
import {memory} from 'tilewise';
import {accelerate} from 'tilewise/tfjs';
import {seeded} from '../support/index.mjs';
import {graphModel} from './graph.mjs';
import {IMAGE, convolutionalNetwork, denseNetwork, mobileGraph, recurrentNetwork, seedWeights} from './networks.mjs';
import {contents, random, test, tf} from './support.mjs';

const {layers, regularizers, constraints} = tfl;
const sequential = (...stack) => seedWeights(tfl.sequential({layers: stack}));

/** 23 samples in batches of 4 end with a short one, and 9 epochs of them are enough steps to be planned. */
const SAMPLES = 23;
const FIT = {epochs: 9, batchSize: 4, verbose: 0};

const inputsFor = (model, count = SAMPLES) =>
  model.inputs.map(({shape}, at) => random([count, ...shape.slice(1)], 50 + at));
const labels = (count = SAMPLES, seed = 7) => tf.cast(tf.oneHot(tf.argMax(random([count, 3], seed), 1), 3), 'float32');
const CLASSIFIER = {optimizer: 'sgd', loss: 'categoricalCrossentropy', metrics: ['accuracy']};

/** Counts the calls of tfjs's kernels, which stop when its JavaScript is skipped. */
async function countingKernels(body) {
  const engine = tf.engine();
  const {runKernel} = engine;
  let count = 0;
  engine.runKernel = (...args) => (count++, runKernel.apply(engine, args));
  try {
    return [await body(), count];
  } finally {
    delete engine.runKernel;
  }
}

/** Runs `use` on a plain model and an accelerated one, with the same draws from `Math.random`. It gives numbers to compare. */
async function assertSameAccelerated(make, use, {skips = true, tolerance = 2e-4} = {}) {
  const {random: original} = Math;
  const outcomes = [];
  for (const prepare of [(model) => model, accelerate]) {
    const model = prepare(make());
    Math.random = seeded(3).next;
    try {
      outcomes.push(
        await countingKernels(async () => [await use(model), contents(model.getWeights?.() ?? [])].flat(4)),
      );
    } finally {
      Math.random = original;
    }
    if (prepare === accelerate) assert.ok(memory().cacheBytes > 0);
    model.dispose();
  }
  const [[want, plainKernels], [got, kernels]] = outcomes;
  assert.equal(got.length, want.length);
  want.forEach((need, at) => {
    const isClose = Math.abs(got[at] - need) <= tolerance * Math.max(1, Math.abs(need));
    assert.ok(isClose, `value ${at} of ${want.length}: got ${got[at]}, want ${need}`);
  });
  assert.equal(kernels < 0.7 * plainKernels, skips, `${kernels} kernels of ${plainKernels}`);
}

const figuresOf = ({history}) => Object.values(history);

async function fitClassifier(model, options, compilation) {
  model.compile({...CLASSIFIER, ...compilation});
  const history = await model.fit(inputsFor(model), labels(), {...FIT, ...options});
  return [figuresOf(history), model.optimizer.iterations];
}

for (const network of [denseNetwork, convolutionalNetwork, recurrentNetwork]) {
  test(`${network.name} trains, validates, evaluates and predicts`, () =>
    assertSameAccelerated(network, async (model) => {
      const [x, y] = [inputsFor(model), labels()];
      const figures = await fitClassifier(model, {validationSplit: 0.2, epochs: 10});
      const outputs = [1, 2, 3, 4].map(() => [
        contents(model.predict(x, {batchSize: 5})),
        contents(model.predictOnBatch(x)),
        contents(model.evaluate(x, y, {batchSize: 6})),
        contents(model.execute(x, model.layers[1].output.name)),
      ]);
      return [figures, outputs];
    }));
}

test('every optimizer takes the same steps, and can be swapped by compiling again', () =>
  assertSameAccelerated(denseNetwork, async (model) => {
    const {sgd, momentum, rmsprop, adam, adamax, adagrad, adadelta} = tf.train;
    const optimizers = [
      sgd(0.1),
      momentum(0.05, 0.9, true),
      rmsprop(1e-3, 0.9, 0.5, 1e-3),
      adam(0.01, 0.9, 0.99, 1e-3),
    ];
    const figures = [];
    for (const optimizer of [...optimizers, adamax(0.01, 0.9, 0.99, 1e-3), adagrad(0.1), adadelta(1)]) {
      figures.push(await fitClassifier(model, {}, {optimizer}));
      optimizer.dispose();
      // tfjs's momentum optimizer forgets this one.
      tf.dispose(optimizer.c);
    }
    return figures;
  }));

test('class weights, regularizers, constraints and frozen layers count', () => {
  const make = () =>
    sequential(
      layers.dense({units: 6, inputShape: [5], trainable: false}),
      layers.batchNormalization(),
      layers.dense({units: 6, kernelRegularizer: regularizers.l1l2({l1: 0.01, l2: 0.1}), activation: 'tanh'}),
      layers.dense({units: 3, kernelConstraint: constraints.maxNorm({maxValue: 0.1}), activation: 'softmax'}),
    );
  return assertSameAccelerated(make, async (model) => {
    const first = await fitClassifier(model, {classWeight: {0: 3, 1: 1, 2: 0.2}});
    model.optimizer.dispose();
    model.layers[0].trainable = true;
    model.layers[2].trainable = false;
    return [first, await fitClassifier(model)];
  });
});

test('callbacks may change the rate, a layer or a regularizer, freeze a layer, and stop', () => {
  const make = () =>
    sequential(
      layers.dense({units: 8, inputShape: [5], kernelRegularizer: 'l1l2'}),
      layers.dropout({rate: 0.5}),
      layers.dense({units: 3, activation: 'softmax'}),
    );
  return assertSameAccelerated(make, (model) => {
    const changes = {
      2: () => model.optimizer.setLearningRate(0.2),
      5: () => (model.layers[1].rate = 0.1),
      8: () => (model.layers[0].kernelRegularizer.l2 = 0.5),
      11: () => (model.layers[2].trainable = false),
      14: () => (model.stopTraining = true),
    };
    return fitClassifier(model, {epochs: 30, callbacks: {onEpochEnd: (epoch) => void changes[epoch]?.()}});
  });
});

test('a rate may change on every batch', () =>
  assertSameAccelerated(
    denseNetwork,
    (model) => {
      let step = 0;
      const onBatchEnd = () => void (model.optimizer.learningRate = 0.01 / ++step);
      return fitClassifier(model, {callbacks: {onBatchEnd}}, {optimizer: 'adam'});
    },
    {skips: false, tolerance: 2e-3},
  ));

test('dropout draws afresh on each step, as tfjs does, and a seeded one repeats', () => {
  const make = () =>
    sequential(
      layers.spatialDropout1d({rate: 0.2, inputShape: [4, 3]}),
      layers.gru({units: 4, dropout: 0.3, recurrentDropout: 0.2, returnSequences: true, recurrentInitializer: 'zeros'}),
      layers.dropout({rate: 0.3, noiseShape: [null, 1, null], seed: 5}),
      layers.lstm({units: 4, recurrentDropout: 0.2, recurrentInitializer: 'zeros'}),
      layers.dropout({rate: 0.4}),
      layers.dense({units: 3, activation: 'softmax'}),
    );
  return assertSameAccelerated(make, async (model) => {
    const figures = await fitClassifier(model);
    // tfjs never frees the last masks.
    for (const {cell} of model.layers) tf.dispose([cell?.dropoutMask, cell?.recurrentDropoutMask]);
    return figures;
  });
});

test('noise that tfjs draws is fresh too', () =>
  assertSameAccelerated(
    () =>
      sequential(layers.gaussianNoise({stddev: 1, inputShape: [5]}), layers.dense({units: 3, activation: 'softmax'})),
    fitClassifier,
    {skips: false},
  ));

test('several inputs and outputs, masking, a shared layer and a nested model', () => {
  function make() {
    const [words, extra] = [tfl.input({shape: [5]}), tfl.input({shape: [4]})];
    const embedded = layers.embedding({inputDim: 6, outputDim: 3, maskZero: true}).apply(words);
    const read = layers
      .bidirectional({layer: layers.simpleRNN({units: 2, recurrentInitializer: 'zeros'})})
      .apply(embedded);
    const shared = tfl.sequential({layers: [layers.dense({units: 4, activation: 'tanh', inputShape: [4]})]});
    const both = layers.concatenate().apply([shared.apply(read), shared.apply(extra)]);
    const outputs = [layers.dense({units: 3, activation: 'softmax'}), layers.dense({units: 1})].map((head) =>
      head.apply(both),
    );
    return seedWeights(tfl.model({inputs: [words, extra], outputs}));
  }
  return assertSameAccelerated(make, async (model) => {
    const x = [tf.floor(tf.abs(random([SAMPLES, 5], 1, 6))), random([SAMPLES, 4], 2)];
    const y = [labels(), random([SAMPLES, 1], 3)];
    model.compile({optimizer: 'sgd', loss: ['categoricalCrossentropy', tf.losses.huberLoss], metrics: ['mse']});
    return [
      figuresOf(await model.fit(x, y, {...FIT, validationData: [x, y]})),
      contents(model.predict(x, {batchSize: 4})),
    ];
  });
});

test('custom layers, losses and metrics run on every step', async () => {
  let gain;
  class Scaled extends layers.Layer {
    static className = 'Scaled';
    call(inputs) {
      return tf.mul([inputs].flat()[0], gain);
    }
  }
  class Dense extends layers.dense({units: 1}).constructor {
    call(...args) {
      return tf.mul(super.call(...args), gain);
    }
  }
  const scaledLoss = (want, got) => tf.mul(tf.losses.meanSquaredError(want, got), gain);
  const head = () => layers.dense({units: 3, activation: 'softmax'});
  const first = () => layers.dense({units: 4, inputShape: [5]});
  const penalised = () => {
    const layer = first();
    layer.addLoss(() => tf.mul(tf.sum(tf.square(layer.weights[0].read())), gain));
    return layer;
  };
  class Impostor extends Scaled {
    static className = 'Rescaling';
  }
  tf.serialization.registerClass(Impostor);
  const cases = [
    [() => sequential(penalised(), head()), {}],
    [() => sequential(first(), new Impostor({}), head()), {}],
    [() => sequential(first(), new Scaled({}), head()), {}],
    [() => sequential(first(), new Dense({units: 4}), head()), {}],
    [() => sequential(first(), head()), {loss: scaledLoss}],
    [() => sequential(first(), head()), {metrics: [scaledLoss]}],
  ];
  for (const [make, compilation] of cases) {
    const use = (model) => {
      gain = 1;
      return fitClassifier(model, {callbacks: {onEpochEnd: () => void (gain *= 1.2)}}, compilation);
    };
    await assertSameAccelerated(make, use, {skips: false});
  }
});

test('a stateful RNN carries its state from call to call', () => {
  const rnn = () => layers.lstm({units: 3, stateful: true, batchInputShape: [2, 4, 3], recurrentInitializer: 'zeros'});
  const use = async (model) => {
    const [x, y] = [inputsFor(model, 2), random([2, 3], 1)];
    model.compile({optimizer: 'sgd', loss: 'meanSquaredError'});
    const figures = [];
    for (let step = 0; step < 50; step++) {
      figures.push(await model.trainOnBatch(x, y), contents(model.predict(x)));
      if (step % 20 === 19) model.resetStates();
    }
    tf.dispose([model.layers[0].states_, model.layers[0].keptStates]);
    return figures;
  };
  return assertSameAccelerated(() => sequential(rnn()), use, {skips: false});
});

test('fitDataset and evaluateDataset, with batches of several sizes', () =>
  assertSameAccelerated(denseNetwork, async (model) => {
    const sizes = [4, 4, 4, 3, 4, 4, 4, 4];
    const batches = tfd.array(sizes.map((size, at) => [size, at])).map(([size, at]) => ({
      xs: random([size, 10], at),
      ys: labels(size, at),
    }));
    model.compile(CLASSIFIER);
    const history = await model.fitDataset(batches, {epochs: 8, verbose: 0, validationData: batches});
    return [figuresOf(history), contents(await model.evaluateDataset(batches))];
  }));

test('a model that is saved with its optimizer, loaded and accelerated goes on as it would have', () =>
  assertSameAccelerated(denseNetwork, async (model) => {
    await fitClassifier(model, {}, {optimizer: 'adagrad'});
    let saved;
    await model.save(
      tf.io.withSaveHandler(async (artifacts) => (saved = artifacts)),
      {includeOptimizer: true},
    );
    const loaded = await tfl.loadLayersModel(tf.io.fromMemory(saved));
    if (Object.hasOwn(model, 'dispose')) accelerate(loaded);
    const figures = [figuresOf(await loaded.fit(inputsFor(model), labels(), FIT)), loaded.optimizer.iterations];
    tf.dispose([loaded.dispose(), loaded.optimizer.dispose()]);
    return figures;
  }));

test('a sequential model may be accelerated before its layers are added', () =>
  assertSameAccelerated(tfl.sequential, (model) => {
    model.add(layers.dense({units: 3, activation: 'softmax', inputShape: [2]}));
    return fitClassifier(seedWeights(model));
  }));

test('a graph model follows its weights, through execute, predict and their async forms', () =>
  assertSameAccelerated(mobileGraph, async (model) => {
    const outputs = [];
    for (let call = 0; call < 8; call++) {
      if (call === 4) {
        const [name, [weights]] = Object.entries(model.weights).find(([, [x]]) => x.rank === 4);
        model.weights[name] = [tf.neg(weights)];
      }
      const x = random(IMAGE, call);
      outputs.push(contents(model.execute(x)), contents(model.predict(x)));
      // tfjs's own async path disposes of a weight that was put in later.
      if (call < 4) outputs.push(contents(await model.predictAsync(x)));
    }
    return outputs;
  }));

test('a graph model with control flow runs as it did', async () => {
  const model = accelerate(
    graphModel([1], (x, {node, constant}) => {
      const gate = node('Switch', [x, node('Greater', [x, constant(Float32Array.of(0), [])])]);
      node('Merge', [node('Neg', [`${gate}:0`]), node('Square', [`${gate}:1`])]);
    }),
  );
  for (const x of [3, 3, 3, -2, 4])
    assert.deepEqual((await model.executeAsync(tf.tensor([x]))).arraySync(), [x > 0 ? x * x : -x]);
  model.dispose();
});

test('a thousand steps leave the tensors and the heap as they were, and dispose frees the plans', async () => {
  const {cacheBytes} = memory();
  const model = accelerate(accelerate(convolutionalNetwork()));
  model.compile({...CLASSIFIER, optimizer: 'adam'});
  const [x, y] = [inputsFor(model, 2), labels(2)];
  const held = [];
  const onEpochEnd = (epoch) => void (epoch % 500 === 100 && held.push([memory().heapBytes, memory().cacheBytes]));
  const {numTensors} = await model.fit(x, y, {...FIT, epochs: 50}).then(tf.memory);
  await model.fit(x, y, {...FIT, epochs: 1000, callbacks: {onEpochEnd}});
  assert.deepEqual([tf.memory().numTensors, held[1]], [numTensors, held[0]]);
  model.dispose();
  assert.equal(memory().cacheBytes, cacheBytes);
});

test('on another backend the model runs as it did', async () => {
  const model = accelerate(denseNetwork());
  const x = inputsFor(model);
  const outputs = [];
  for (const backend of ['tilewise', 'cpu', 'tilewise']) {
    await tf.setBackend(backend);
    // In tests, tfjs takes data that its fused kernels move for a leak.
    tf.dispose([...x, ...model.getWeights()].map((each) => tf.neg(each)));
    for (let call = 0; call < 4; call++) outputs.push(model.predict(x).dataSync()[0]);
  }
  assert.ok(outputs.every((value) => Math.abs(value - outputs[0]) < 1e-6));
  model.dispose();
});

test('what is no model is refused', () => {
  assert.throws(() => accelerate(Promise.resolve()), /^Error: accelerate: model must be .*, got a Promise$/);
  assert.throws(() => accelerate(), /^Error: accelerate: .*got undefined$/);
});
