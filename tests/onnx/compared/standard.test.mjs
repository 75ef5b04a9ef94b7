// Holds ONNX's own ops to onnxruntime-web, in the forms and combinations that ONNX's node tests leave out.
import {Tensor} from 'tilewise/onnx';
import {sizeOf} from '../../support/index.mjs';
import {Float, Graph, TYPE_CODES, nodeProto, opsets, randomTensors, scalar} from '../files.mjs';
import {test} from '../support.mjs';
import {assertAgrees, assertNode} from './compare.mjs';

const {floats, wholes, int, pick, next} = randomTensors(1);
const list = (length, draw) => Array.from({length}, (_, at) => draw(at));
const shuffled = (items) =>
  items
    .map((item) => [next(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
const END = 2n ** 63n - 1n;

test('convolutions of every rank, with groups, strides, dilations and padding', async () => {
  for (let round = 0; round < 120; round++) {
    const [axes, group] = [pick([1, 1, 2, 2, 3]), pick([1, 1, 2, 3])];
    const [inputs, outputs] = [pick([1, 2, 5]), pick([1, 2, 9])];
    const [kernel, strides, dilations] = [3, 3, 2].map((most) => list(axes, () => int(1, most)));
    const x = floats([int(1, 2), group * inputs, ...list(axes, () => int(5, 8))]);
    const bias = pick([undefined, floats([group * outputs])]);
    const same = {auto_pad: pick(['SAME_UPPER', 'SAME_LOWER', 'VALID'])};
    const window = {group, strides, ...pick([same, {dilations, pads: list(2 * axes, () => int(0, 2))}])};
    await assertNode('Conv', [x, floats([group * outputs, inputs, ...kernel]), bias], window);
    const extra = window.pads && strides.map((stride) => int(0, stride - 1));
    const filter = floats([group * inputs, outputs, ...kernel]);
    await assertNode('ConvTranspose', [x, pick([filter, {fed: filter}]), bias], {...window, output_padding: extra});
  }
});

test('pooling of every rank, rounded up or down', async () => {
  for (let round = 0; round < 100; round++) {
    const axes = int(1, 3);
    const x = floats([int(1, 2), int(1, 5), ...list(axes, () => int(5, 9))]);
    const [kernel, strides] = [list(axes, () => int(2, 3)), list(axes, () => int(1, 3))];
    const stated = {
      pads: list(2 * axes, () => int(0, 1)),
      ceil_mode: int(0, 1),
      dilations: pick([undefined, list(axes, () => 2)]),
    };
    const same = {auto_pad: pick(['SAME_UPPER', 'SAME_LOWER']), strides: strides.map((stride) => Math.min(stride, 2))};
    const window = {kernel_shape: kernel, strides, ...pick([stated, stated, same])};
    await assertNode('MaxPool', [x], {...window, storage_order: int(0, 1)}, {outputs: axes < 3 ? int(1, 2) : 1});
    await assertNode('AveragePool', [x], {...window, count_include_pad: int(0, 1)});
    await assertNode('LpPool', [x], {...window, p: int(1, 3)});
  }
});

/** The value `x` of `graph` with its channels stored last, as a convolution leaves them. */
const channelsLast = (graph, x) =>
  graph.node('MaxPool', [graph.input(x)], {kernel_shape: x.dims.slice(2).map(() => 1)});

test('resizing in every mode, of images in either layout', async () => {
  const modes = ['half_pixel', 'pytorch_half_pixel', 'align_corners', 'asymmetric', 'half_pixel_symmetric'];
  for (let round = 0; round < 200; round++) {
    const x = floats([int(1, 2), int(1, 3), int(2, 9), int(2, 9)]);
    const attributes = {
      mode: pick(['nearest', 'nearest', 'linear', 'linear', 'cubic']),
      coordinate_transformation_mode: pick(modes),
      nearest_mode: pick(['floor', 'floor', 'ceil', 'round_prefer_floor', 'round_prefer_ceil']),
    };
    const scales = new Tensor('float32', [1, 1, ...list(2, () => pick([0.5, 2, 2, 3, 1.5, 4]))]);
    const sizes = [...x.dims.slice(0, 2), int(2, 12), int(2, 12)];
    if (round % 5 === 0 && attributes.mode !== 'nearest') attributes.antialias = 1;
    const fill = (graph) => {
      const input = round % 4 ? channelsLast(graph, x) : graph.input(x);
      return graph.node('Resize', [input, undefined, ...(round % 3 ? [scales] : [undefined, sizes])], attributes);
    };
    await assertAgrees(fill, {label: JSON.stringify([x.dims, round % 3 ? [...scales.data] : sizes, attributes])});
  }
});

test('the nearest pixel is the same between any two lengths', async () => {
  const lengths = Array.from({length: 15}, (_, at) => at + 1);
  for (const coordinate_transformation_mode of ['half_pixel', 'asymmetric', 'align_corners']) {
    for (const nearest_mode of ['round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil']) {
      const attributes = {coordinate_transformation_mode, nearest_mode};
      const fill = (graph) => {
        const resized = lengths.flatMap((from) => {
          const x = graph.input(floats([from]));
          return lengths.map((to) => graph.node('Resize', [x, undefined, undefined, [to]], attributes));
        });
        return graph.node('Concat', resized, {axis: 0});
      };
      await assertAgrees(fill, {label: JSON.stringify(attributes)});
    }
  }
});

/** Each adds a node on `x` of `shape`, and gives it with the result's shape. */
const MOVES = [
  (graph, x, shape) => {
    const perm = shuffled([...shape.keys()]);
    return [graph.node('Transpose', [x], {perm}), perm.map((axis) => shape[axis])];
  },
  (graph, x, shape) => {
    const factors = shape.flatMap((length) => (length % 2 || next() < 0.5 ? length : [2, length / 2]));
    const lengths = factors.reduce(
      (all, length) => (next() < 0.4 || all.length > 4 ? all.with(-1, all.at(-1) * length) : [...all, length]),
      [1],
    );
    return [graph.node('Reshape', [x, lengths.with(int(0, lengths.length - 1), -1)]), lengths];
  },
  (graph, x, shape, type) => {
    const other = shape.map((length) => pick([1, length])).slice(int(0, shape.length));
    const operands = shuffled([x, wholes(type, other, -3, 3)]);
    return [graph.node(pick(['Add', 'Sub', 'Mul', 'Max']), operands), shape];
  },
  (graph, x, shape, type) => [graph.node('Div', [x, scalar(pick([-2, 4]), type)]), shape],
  (graph, x, shape, type, axis) => {
    const keepdims = shape.length > 1 ? int(0, 1) : 1;
    const result = graph.node(pick(['ReduceSum', 'ReduceMax']), [x, [axis - shape.length]], {keepdims});
    return [result, keepdims ? shape.with(axis, 1) : shape.toSpliced(axis, 1)];
  },
  (graph, x, shape, type, axis) => {
    const parts = shuffled([x, x, wholes(type, shape.with(axis, 1), -9, 9)]);
    return [graph.node('Concat', parts, {axis}), shape.with(axis, 2 * shape[axis] + 1)];
  },
  (graph, x, shape, type, axis) => {
    const step = pick([-2, -1, 2]);
    const bounds = step < 0 ? [[-1], [-END]] : [[0], [END]];
    return [
      graph.node('Slice', [x, ...bounds, [axis], [step]]),
      shape.with(axis, Math.ceil(shape[axis] / Math.abs(step))),
    ];
  },
  (graph, x, shape, type, axis) => {
    const crop = shape[axis] > 1 ? -1 : 0;
    const result = graph.node('Pad', [x, [crop, 2], undefined, [axis]], {mode: pick(['constant', 'edge'])});
    return [result, shape.with(axis, shape[axis] + crop + 2)];
  },
  (graph, x, shape, type, axis) => {
    const dims = shape.length > 1 ? pick([[], [2]]) : [3];
    const indices = wholes('int64', dims, -shape[axis], shape[axis] - 1);
    return [graph.node('Gather', [x, indices], {axis}), shape.toSpliced(axis, 1, ...dims)];
  },
  (graph, x, shape, type, axis) => [graph.node('Split', [x, [0, shape[axis]]], {axis}, 2)[1], shape],
  (graph, x, shape, type, axis) => [graph.node('CumSum', [x, scalar(axis, 'int64')]), shape],
  (graph, x, shape, type) => [graph.node('MatMul', [x, wholes(type, [shape.at(-1), 2], -1, 1)]), shape.with(-1, 2)],
];

test('chains of ops give the same on small values, and however their axes are stored', async () => {
  for (let round = 0; round < 300; round++) {
    const type = pick(['float32', 'int64', 'int32']);
    await assertAgrees(
      (graph) => {
        let shape = list(int(1, 4), () => pick(round % 2 ? [1, 2, 3] : [1, 2, 4, 6]));
        // Only a short list of integers comes in as a small value.
        const listed = graph.input(wholes('int32', [sizeOf(shape)], -9, 9));
        let x = graph.node('Reshape', [graph.node('Cast', [listed], {to: TYPE_CODES[type]}), shape]);
        for (let step = 0; step < 7; step++) {
          const move = step % 3 ? pick(MOVES) : MOVES[step ? int(0, 1) : 0];
          [x, shape] = move(graph, x, shape, type, int(0, shape.length - 1));
        }
        return x;
      },
      {label: `chain ${round}`},
    );
  }
});

test('norms and activations of values whose channels are last', async () => {
  const x = floats([2, 6, 3, 4]);
  const [gain, bias, positive] = [floats([6]), floats([6]), floats([6], 0.5, 2)];
  const nodes = [
    ['BatchNormalization', [gain, bias, floats([6]), positive]],
    ['InstanceNormalization', [gain, bias]],
    ['GroupNormalization', [gain, bias], {num_groups: 2}],
    ['LayerNormalization', [floats([3, 4])], {axis: 2}],
    ['LRN', [], {size: 3, alpha: 0.5}],
    ['PRelu', [floats([6, 1, 1])]],
    ['Softmax', [], {axis: 1}],
    ['LogSoftmax', [], {axis: 2}],
    ['ArgMax', [], {axis: 1, keepdims: 0}],
    ['GlobalAveragePool', []],
    ['Flatten', []],
    ['SpaceToDepth', [], {blocksize: 1}],
    ['Clip', [scalar(0), scalar(6)]],
    ['GridSample', [floats([2, 3, 5, 2], -1.5, 1.5)], {padding_mode: 'reflection'}],
  ];
  for (const [op, rest, attributes] of nodes)
    await assertAgrees((graph) => graph.node(op, [channelsLast(graph, x), ...rest], attributes), {label: op});
});

test('the forms of older opsets', async () => {
  const x = floats([2, 3, 4, 5]);
  const scales = new Tensor('float32', [1, 1, 2, 1.5]);
  const nodes = [
    [7, 'Upsample', [], {scales: [1, 1, 2, 1.5], mode: 'linear'}],
    [9, 'Upsample', [scales]],
    [10, 'Resize', [new Tensor('float32', [1, 1, 0.6, 2.5])]],
    [
      11,
      'Resize',
      [floats([0]), scales],
      {coordinate_transformation_mode: 'tf_half_pixel_for_nn', nearest_mode: 'floor'},
    ],
    [9, 'Slice', [], {starts: [1, -3], ends: [END, -1], axes: [1, 3]}],
    [9, 'TopK', [], {k: 2, axis: 2}, 2],
    [10, 'Pad', [], {pads: [0, 0, 1, 2, 0, 0, 3, 0], value: 0.5}],
    [10, 'Clip', [], {min: -0.5}],
    [10, 'Dropout', [], {ratio: 0.3}],
    [11, 'Softmax', [], {}],
    [11, 'Hardmax', [], {axis: 2}],
    [11, 'Split', [], {axis: 3, split: [2, 3]}, 2],
    [11, 'Unsqueeze', [], {axes: [-1, 0]}],
    [11, 'ReduceSum', [], {axes: [1, 2]}],
    [9, 'Scatter', [wholes('int64', [1, 1, 4, 5], 0, 1), floats([1, 1, 4, 5])]],
  ];
  for (const [opset, op, rest, attributes, outputs] of nodes)
    await assertNode(op, [x, ...rest], attributes, {opset, outputs});
});

test('integers stay exact past what a double holds, and divide towards zero', async () => {
  const [a, b] = [
    new Tensor('int64', [2n ** 53n - 1n, -7n, 2n ** 60n + 1n, 7n]),
    new Tensor('int64', [3n, 2n, -5n, -2n]),
  ];
  for (const op of ['Add', 'Mul', 'Div', 'Mod', 'Less']) await assertNode(op, [a, b]);
  for (const fmod of [0, 1])
    await assertNode('Mod', [wholes('int32', [50], -99, 99), wholes('int32', [50], -9, -1)], {fmod});
  await assertNode('Concat', [a, b], {axis: 0});
  await assertNode('Cast', [new Tensor('int64', [2n ** 40n + 5n, -1n, 300n])], {to: 2});
  await assertNode('Range', [scalar(2n ** 60n, 'int64'), scalar(2n ** 60n + 1024n, 'int64'), scalar(512, 'int64')]);
});

test('empty tensors', async () => {
  const empty = floats([2, 0, 3]);
  await assertNode('Reshape', [empty, [-1, 6]]);
  await assertNode('Concat', [empty, floats([2, 4, 3])], {axis: 1});
  await assertNode('MatMul', [empty, floats([3, 5])]);
  await assertNode('Gather', [floats([40, 3]), {fed: wholes('int64', [0], 0, 0)}]);
  await assertNode('Softmax', [empty]);
  await assertNode('Expand', [empty, [5, 1, 1, 1]]);
  await assertNode('NonZero', [floats([2, 40], 0, 0)]);
  await assertNode('ScatterND', [floats([40, 3]), wholes('int64', [0, 1], 0, 0), floats([0, 3])]);
  await assertNode('GatherND', [floats([40, 3]), wholes('int64', [0, 2], 0, 0)]);
});

test('indices that count from the end, in tensors of any size', async () => {
  const x = floats([7, 6, 5]);
  await assertNode('Gather', [x, {fed: wholes('int32', [9, 8], -6, 5)}], {axis: -2});
  await assertNode('GatherND', [x, wholes('int64', [7, 9, 2], -5, 4)], {batch_dims: 1});
  await assertNode('GatherElements', [x, wholes('int64', [4, 9, 3], -6, 5)], {axis: 1});
  for (const reduction of ['add', 'mul', 'max', 'min']) {
    await assertNode('ScatterND', [x, wholes('int64', [30, 2], -6, 5), floats([30, 5])], {reduction});
    await assertNode('ScatterElements', [x, wholes('int64', [4, 9, 3], -6, 5), floats([4, 9, 3])], {
      axis: 1,
      reduction,
    });
  }
  await assertNode('Einsum', [x, floats([5, 4]), floats([6, 4])], {equation: '...jk,kl,jl'});
});

test('recurrent layers in each direction, on sequences of several lengths', async () => {
  for (const [op, gates, own] of [
    ['RNN', 1],
    ['GRU', 3],
    ['GRU', 3, {linear_before_reset: 1}],
    ['LSTM', 4],
    ['LSTM', 4, {input_forget: 1}],
  ]) {
    for (const direction of ['forward', 'reverse', 'bidirectional']) {
      const count = direction === 'bidirectional' ? 2 : 1;
      const weights = [
        [count, gates * 5, 4],
        [count, gates * 5, 5],
        [count, gates * 10],
      ].map((dims) => floats(dims));
      const states = list(op === 'LSTM' ? 2 : 1, () => ({fed: floats([count, 3, 5])}));
      const inputs = [floats([6, 3, 4]), ...weights, new Tensor('int32', [6, 2, 4]), ...states];
      const attributes = {direction, hidden_size: 5, ...own, ...(direction === 'reverse' && {clip: 0.8})};
      await assertNode(op, op === 'LSTM' ? [...inputs, floats([count, 15])] : inputs, attributes, {
        outputs: 1 + states.length,
      });
    }
  }
});

test('Fourier transforms of any length and axis', async () => {
  for (const parts of [1, 2]) {
    for (const [length, inverse] of [
      [5, 0],
      [12, 1],
      [8, 0],
    ])
      await assertNode('DFT', [floats([2, 8, 3, parts]), scalar(length, 'int64'), scalar(1, 'int64')], {inverse});
  }
  await assertNode('DFT', [floats([2, 9, 1])], {onesided: 1}, {opset: 17});
  // At this length, onnxruntime gives 1e-5 for parts that are exactly zero.
  await assertNode('STFT', [floats([2, 64, 1]), scalar(5, 'int64'), floats([20])], {}, {absolute: 1e-4});
});

test('nested branches and loops, which read values from around them and collect results', async () => {
  for (const limit of [-100, 3, 100]) {
    await assertAgrees((graph) => {
      const [x, weights] = [graph.input(floats([5, 8], 0, 1)), graph.constant(floats([8, 8], 0, 0.3))];
      const doubled = graph.node('Add', [x, x]);
      const body = new Graph((loop) => {
        const round = loop.input({type: 'int64', dims: []});
        loop.input({type: 'bool', dims: []});
        const state = loop.input({type: 'float32'});
        const isOdd = loop.node('Cast', [loop.node('Mod', [round, scalar(2, 'int64')])], {to: 9});
        const then_branch = new Graph((branch) => branch.node('MatMul', [state, weights]));
        const else_branch = new Graph((branch) => branch.node('Add', [state, doubled]));
        const after = loop.node('If', [isOdd], {then_branch, else_branch});
        const goesOn = loop.node('Less', [loop.node('ReduceMean', [after], {keepdims: 0}), scalar(limit)]);
        return [goesOn, after, loop.node('Identity', [after]), loop.node('Identity', [state])];
      });
      return graph.node('Loop', [scalar(6, 'int64'), scalar(1, 'bool'), x], {body}, 3);
    });
  }
});

test('a loop of no rounds gives the type and shape that its body declares', () =>
  assertAgrees((graph) => {
    const x = graph.input(wholes('int64', [2, 3], 0, 9));
    const body = new Graph((loop) => {
      const [round, goesOn] = ['int64', 'bool'].map((type) => loop.input({type, dims: []}));
      loop.output(loop.node('Identity', [goesOn]), 'bool', []);
      loop.output(loop.node('Add', [x, round]), 'int64', [2, 3]);
    });
    return graph.node('Loop', [graph.input(scalar(0, 'int64')), scalar(1, 'bool')], {body});
  }));

test('the states of a loop may swap, repeat, be collected, and come from around it', () =>
  assertAgrees((graph) => {
    const x = graph.input(floats([40]));
    const around = graph.node('Neg', [x]);
    const body = new Graph((loop) => {
      const [, goesOn] = ['int64', 'bool'].map((type) => loop.input({type, dims: []}));
      const [a, b, c, d] = list(4, () => loop.input({type: 'float32'}));
      const sum = loop.node('Sum', [a, b, c, d]);
      return [goesOn, sum, a, a, around, c, loop.node('Tanh', [b])].map((each) => loop.node('Identity', [each]));
    });
    const results = graph.node('Loop', [scalar(5, 'int64'), scalar(1, 'bool'), x, x, around, floats([40])], {body}, 6);
    return [...results, graph.node('Add', [results[3], around])];
  }));

test('slices without an end, and crops of more than there is', async () => {
  for (const end of [END, 2n ** 31n - 1n])
    for (const step of [2, -2]) await assertNode('Slice', [floats([5, 9]), [3], [end], [1], [step]]);
  await assertNode('Pad', [floats([2, 3]), [3, -4, -3, 3], scalar(7)]);
});

test('an input that is declared with an empty shape takes any', () =>
  assertAgrees((graph) => [
    graph.node('Neg', [graph.input(new Tensor('int64', [16000n]), [])]),
    graph.node('Neg', [graph.input(floats([2, 3]), [])]),
  ]));

test('sequences, built in a loop and cut up again', async () => {
  await assertAgrees((graph) => {
    const rows = graph.node('SplitToSequence', [graph.input(floats([7, 20])), scalar(2, 'int64')]);
    const body = new Graph((loop) => {
      const [round, goesOn] = ['int64', 'bool'].map((type) => loop.input({type, dims: []}));
      const item = loop.node('Tanh', [loop.node('SequenceAt', [rows, round])]);
      return [loop.node('Identity', [goesOn]), loop.node('SequenceInsert', [loop.input({}), item, scalar(0, 'int64')])];
    });
    const start = [graph.node('SequenceLength', [rows]), scalar(1, 'bool'), graph.node('SequenceEmpty', [])];
    const shorter = graph.node('SequenceErase', [graph.node('Loop', start, {body}), scalar(-2, 'int64')]);
    return graph.node('ConcatFromSequence', [shorter], {axis: 0});
  });
});

test("a model's own functions, with attributes and their defaults", async () => {
  const nodes = [
    nodeProto('LeakyRelu', ['x'], ['t'], {alpha: {reference: 'slope'}}),
    nodeProto('Mul', ['t', 'x'], ['y']),
  ];
  nodes[0][5][0][20] = 1;
  const functions = [
    {1: 'Bend', 10: 'own', 4: ['x'], 5: ['y'], 7: nodes, 9: opsets(21), 11: {1: 'slope', 20: 1, 2: new Float(3)}},
  ];
  const fill = (graph) =>
    graph.node('own.Bend', [
      graph.node('own.Bend', [graph.node('own.Bend', [graph.input(floats([40]))])], {slope: 0.25}),
    ]);
  await assertAgrees(fill, {functions});
});
