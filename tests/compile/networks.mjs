// Seeded random chains of products, convolutions and the steps that a plan folds into them. `tf` is either entry's.
import {seeded, sizeOf} from '../support/index.mjs';
import {assertSame, largestFinite} from './programs.mjs';

const CHANNELS = [1, 1, 2, 3, 4, 5, 8, 17];

/** Each draws one step for a value of this shape. `operand(shape)` draws a function that gives a tensor of that shape. */
function stepsOf(tf, {int, pick, next}, operand) {
  const flag = () => next() < 0.5;
  const margins = () => [[0, 0], ...[0, 1].map(() => [int(0, 3), int(0, 3)]), [0, pick([0, 0, 0, 1])]];
  const window = () => [pick([1, 1, 2, [1, 2]]), pick(['same', 'valid', 1, margins()])];
  const taps = () =>
    pick([
      [1, 1],
      [3, 3],
      [3, 3],
      [2, 1],
      [5, 5],
    ]);
  const beside = (shape) =>
    operand(pick([[], [1], shape.slice(-1), shape.slice(-1), [1, 1, 1, shape.at(-1)], [shape.at(-2) ?? 1, 1], shape]));
  const fusion = (channels) => {
    const [bias, slopes] = [0, 1].map(() => operand(pick([[], [channels]])));
    const activation = pick(['linear', 'relu', 'relu6', 'elu', 'prelu', 'leakyrelu', 'sigmoid']);
    return (all) => ({bias: bias(all), activation, preluActivationWeights: slopes(all), leakyreluAlpha: 0.25});
  };

  function matMul(shape) {
    const [first, second, columns] = [next() < 0.2, flag(), pick(CHANNELS)];
    const [depth, isSwapped] = [shape.at(first ? -2 : -1), next() < 0.3];
    const batch = next() < 0.2 ? shape.slice(0, -2) : [];
    const weights = operand([...batch, ...(second !== isSwapped ? [columns, depth] : [depth, columns])]);
    const order = [...batch.keys(), batch.length + 1, batch.length];
    const b = (all) => (isSwapped ? tf.transpose(weights(all), order) : weights(all));
    const fused = next() < 0.3 && fusion(columns);
    return (a, all) =>
      fused
        ? tf.fused.matMul({a, b: b(all), transposeA: first, transposeB: second, ...fused(all)})
        : tf.matMul(a, b(all), first, second);
  }

  function convolution(shape) {
    const [name, [strides, pad], count] = [pick(['conv2d', 'depthwiseConv2d']), window(), pick(CHANNELS)];
    const outputs = name === 'conv2d' ? count : 1 + (count % 3 === 2);
    const filter = operand([...taps(), shape.at(-1), outputs]);
    const [before, dilations] = [flag() && [margins(), pick([0, 0, 0, 1])], pick([1, 1, 1, 2])];
    const fused = next() < 0.3 && fusion(name === 'conv2d' ? outputs : outputs * shape.at(-1));
    const rounding = pad === 1 ? pick(['floor', 'round', 'ceil']) : undefined;
    return (given, all) => {
      const x = before ? tf.pad(given, ...before) : given;
      if (fused) return tf.fused[name]({x, filter: filter(all), strides, pad, dilations, ...fused(all)});
      return tf[name](x, filter(all), strides, pad, 'NHWC', dilations, rounding);
    };
  }

  function transposedConvolution(shape) {
    const [stride, channels] = [int(1, 2), pick(CHANNELS)];
    const filter = operand([...taps(), channels, shape.at(-1)]);
    const target = [...shape.slice(0, -3), shape.at(-3) * stride, shape.at(-2) * stride, channels];
    return (x, all) => tf.conv2dTranspose(x, filter(all), target, stride, 'same');
  }

  function binary(shape) {
    const name = pick(['add', 'add', 'add', 'mul', 'mul', 'mul', 'sub', 'maximum', 'minimum', 'prelu']);
    const [other, isFirst] = [beside(shape), next() < 0.7];
    return (x, all) => (isFirst ? tf[name](x, other(all)) : tf[name](other(all), x));
  }

  function batchNorm(shape) {
    const statistics = [0, 1, 2, 3].map(() => operand(pick([shape.slice(-1), shape.slice(-1), [1]])));
    const count = int(2, 4);
    return (x, all) => {
      const [mean, spread, ...rest] = statistics.slice(0, count).map((each) => each(all));
      return tf.batchNorm(x, mean, tf.add(tf.square(spread), 1), ...rest);
    };
  }

  const activation = () =>
    pick([
      ...['relu', 'relu6', 'tanh', 'sigmoid', 'elu', 'neg', 'abs', 'leakyRelu'].map((name) => (x) => tf[name](x)),
      (x) => tf.clipByValue(x, -0.5, 2),
      (x) => tf.clipByValue(x, -3, -1),
      (x) => tf.mul(x, tf.sigmoid(x)),
      (x) => tf.div(tf.mul(x, tf.relu6(tf.add(x, 3))), 6),
      (x) => tf.mul(tf.mul(tf.clipByValue(tf.add(3, x), 0, 6), 1 / 6), x),
    ]);

  function reshape(shape) {
    const [channels, rows] = [shape.at(-1), sizeOf(shape.slice(0, -1))];
    const target = pick([[rows, channels], [1, rows, 1, channels], [1, 1, rows, channels], [channels, rows], [-1]]);
    return (x) => tf.reshape(x, target);
  }

  function layout(shape) {
    const [order, axis] = [[...shape.keys()].sort(() => next() - 0.5), int(0, shape.length - 1)];
    return pick([
      (x) => tf.transpose(x, order),
      (x) =>
        tf.broadcastTo(
          x,
          shape.map((length) => (length === 1 ? 3 : length)),
        ),
      (x) => tf.mean(x, axis, true),
      (x) => tf.sub(x, tf.mean(x, axis, true)),
      (x) => tf.concat([x, tf.neg(x)], axis),
      (x) => tf.split(x, 2, axis)[1],
      (x) => tf.softmax(x),
    ]);
  }

  const products = [matMul, matMul, convolution, convolution, convolution, transposedConvolution];
  return [...products, ...Array(7).fill(binary), batchNorm, activation, activation, reshape, reshape, layout];
}

/**
 * A function of several tensors that gives several, a function that draws its arguments, and the other tensors that it reads.
 * Some of those are passed through `asState`, which may make them variables.
 */
function drawNetwork(tf, seed, asState) {
  const random = seeded(seed);
  const {int, pick, next} = random;
  const draw = (shape) =>
    tf.tensor(
      Float32Array.from({length: sizeOf(shape)}, () => 2 * next() - 1),
      shape,
    );
  const shapes = [[int(1, 2), int(1, 9), int(1, 9), pick(CHANNELS)]];
  const all = {inputs: [draw(shapes[0])], values: []};
  const state = [];

  function operand(shape) {
    const earlier = all.values.findLastIndex((value) => `${value.shape}` === `${shape}` && next() < 0.5);
    if (earlier >= 0) return ({values}) => values[earlier];
    const kind = pick(['argument', 'constant', 'constant', 'uniform', 'state', 'state']);
    if (kind === 'argument') {
      all.inputs.push(draw(shape));
      const index = shapes.push(shape) - 1;
      return ({inputs}) => inputs[index];
    }
    if (kind === 'uniform')
      return (
        (value) => () =>
          tf.fill(shape, value, 'float32')
      )(pick([0, 1, -2, 0.5]));
    const tensor = kind === 'state' ? state[state.push(asState(draw(shape))) - 1] : draw(shape);
    return () => tensor;
  }

  const [kinds, steps] = [stepsOf(tf, random, operand), []];
  all.values.push(all.inputs[0]);
  // The steps are tried as they are drawn, and those that an op refuses are left out.
  for (let attempts = pick([6, 12, 24]); attempts > 0; attempts--) {
    const from = next() < 0.9 ? all.values.length - 1 : int(0, all.values.length - 1);
    try {
      const run = pick(kinds)(all.values[from].shape);
      const result = run(all.values[from], all);
      if (result.size === 0 || result.size > 20000) continue;
      all.values.push(result);
      steps.push({run, from});
    } catch (error) {
      if (error.name !== 'Error') throw error;
    }
  }
  const outputs = [steps.length, int(0, steps.length)].slice(0, int(1, 2));
  function everyValue(...inputs) {
    const values = [inputs[0]];
    for (const {run, from} of steps) values.push(run(values[from], {inputs, values}));
    return values;
  }
  const fn = (...inputs) => ((values) => outputs.map((index) => values[index]))(everyValue(...inputs));
  return {fn, everyValue, draw, drawArguments: () => shapes.map(draw), state};
}

/** Compares a first call and its plans with the uncompiled network, and returns the explanation. */
export function checkNetwork(tf, compile, seed) {
  return tf.tidy(() => {
    const {fn, everyValue, draw, drawArguments, state} = drawNetwork(tf, seed, (x) => tf.variable?.(x) ?? x);
    const compiled = compile(fn);
    try {
      for (let call = 0; call < 3; call++) {
        if (call === 2) for (const each of state) each.assign?.(draw(each.shape));
        const inputs = drawArguments();
        const [got, tolerance] = [
          call ? compiled.profile(...inputs).result : compiled(...inputs),
          1e-4 * largestFinite(everyValue(...inputs)),
        ];
        const label = () => `seed ${seed}, call ${call} of\n${compiled.explain()}\n`;
        fn(...inputs).forEach((want, i) => assertSame(got[i], want, tolerance, label));
      }
      return compiled.explain();
    } finally {
      compiled.dispose();
      tf.dispose(state);
    }
  });
}
