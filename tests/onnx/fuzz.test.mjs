// Damages models at random, and makes up nodes. Each must run or be refused, and leak nothing.
// `FUZZ_CALLS` and `FUZZ_SEED` work as they do for tests/fuzz.
import assert from 'node:assert/strict';
import {inspect} from 'node:util';
import {Tensor} from 'tilewise/onnx';
import {listedOperators} from '../../scripts/onnx-operators.mjs';
import {Graph, encode, modelOf, nodeProto, opsets, randomTensors, scalar} from './files.mjs';
import {liveMemory, outputsOf, test} from './support.mjs';

const CALLS = Number(process.env.FUZZ_CALLS ?? 3000);
const {floats, wholes, int, pick, next} = randomTensors(Number(process.env.FUZZ_SEED ?? 1));

const faults = [];

/** Gives the message of a refusal, or undefined if the model ran. */
async function attempt(model, describe) {
  const before = liveMemory();
  const error = await outputsOf(model).then(
    () => undefined,
    (thrown) => thrown,
  );
  const isRefusal = error?.name === 'Error' && /^InferenceSession\.(create|run): /.test(error.message);
  if (error && !isRefusal) faults.push(`${describe()}: ${error.stack.split('\n', 2).join('')}`);
  if (`${liveMemory()}` !== `${before}`) faults.push(`${describe()}: it leaks`);
  return error?.message;
}

const functions = [
  {
    1: 'Own',
    10: 'own',
    4: ['x'],
    5: ['y'],
    7: nodeProto('Elu', ['x'], ['y'], {alpha: {reference: 'a'}}),
    9: opsets(21),
  },
];
const SOUND = modelOf(
  (graph) => {
    const x = graph.input(floats([1, 2, 9]));
    const mixed = graph.node('Conv', [x, floats([4, 2, 3]), {type: 'float16', dims: [4], data: new Uint16Array(4)}], {
      pads: [1, 1],
    });
    const shape = graph.node(
      'Concat',
      [graph.node('Shape', [mixed], {start: 2}), graph.constant({1: [1], 2: 7, 7: [-1]})],
      {axis: 0},
    );
    const weights = graph.node('DequantizeLinear', [
      wholes('int8', [4, 3], -9, 9),
      graph.node('Constant', [], {value_float: 0.5}),
    ]);
    const then_branch = new Graph((inner) => inner.node('MatMul', [inner.node('Reshape', [mixed, shape]), weights]));
    const else_branch = new Graph((inner) => inner.node('ConstantOfShape', [shape], {value: floats([1])}));
    return graph.node('own.Own', [graph.node('If', [graph.input(scalar(1, 'bool'))], {then_branch, else_branch})], {
      a: 0.5,
    });
  },
  {functions},
);

const DAMAGES = [
  (bytes, at) => bytes.with(at, int(0, 255)),
  (bytes, at) => bytes.with(at, bytes[at] ^ (1 << int(0, 7))),
  (bytes, at) => bytes.with(at, bytes[at] + pick([-1, 1])),
  (bytes, at) => bytes.with(at, pick([0, 1, 127, 128, 255])),
  (bytes, at) =>
    Uint8Array.from([...bytes].toSpliced(at, int(0, 8), ...bytes.subarray(int(0, bytes.length)).slice(0, int(0, 8)))),
  (bytes) => Uint8Array.of(...bytes, ...encode({[int(1, 26)]: pick([-1, 'text', {1: {}}])})),
];

test('a damaged file runs or is refused', async () => {
  assert.equal(await attempt(SOUND, () => 'the sound model'), undefined);
  let ran = 0;
  for (let call = 0; call < CALLS; call++) {
    let {bytes} = SOUND;
    for (let count = int(1, 3); count > 0; count--) bytes = pick(DAMAGES)(bytes, int(0, bytes.length - 1));
    if (!(await attempt({...SOUND, bytes}, () => `call ${call}`))) ran++;
  }
  assert.equal(faults.splice(0).join('\n'), '');
  assert.ok(ran > CALLS / 100 && ran < CALLS / 2, `${ran} ran`);
});

const NUMBERS = [0, 0, 1, 1, 1, 2, 2, 3, 4, -1, -1, -2, 7, 2 ** 31, -(2 ** 53)];

function anyTensor() {
  const dims = Array.from({length: int(0, 4)}, () => pick([1, 1, 2, 2, 2, 3, 4, 0]));
  if (next() < 0.3)
    return new Tensor(
      'int64',
      Array.from({length: int(0, 4)}, () => pick(NUMBERS)),
    );
  return next() < 0.6 ? floats(dims, -2, 2) : wholes(pick(['int64', 'int32', 'uint8', 'bool', 'float64']), dims, 0, 1);
}

const TEXTS = ['ij,jk', '...i->', 'Relu', 'linear', 'cubic', 'SAME_UPPER', 'add', 'edge', 'bidirectional'];

/** A value of the kind that the name suggests. */
function anyAttribute(name) {
  if (/s$|perm|shape|split|padding$/.test(name) && !/heads|dims|bits|groups|puts/.test(name))
    return Array.from({length: pick([1, 1, 2, 2, 4])}, () => pick(NUMBERS));
  return /mode$|equation|activation|auto_pad|reduction|direction/.test(name) ? pick(TEXTS) : pick([...NUMBERS, 0.5]);
}

const NEEDED =
  /^(to|equation|kernel_shape|shape|axis|blocksize|size|K|N|block_size|groups|num_groups|activation|opset)$|num_heads/;

test('a node of any op, on any inputs and attributes, runs or is refused', async () => {
  const operators = listedOperators().flatMap(({ops}) => ops);
  const ran = new Set();
  for (let call = 0; call < 2 * CALLS; call++) {
    const {op, inputs: names, attributes: known} = operators[call % operators.length];
    const like = anyTensor();
    const inputs = names.map((name) =>
      name.includes('?') && next() < 0.5 ? undefined : next() < 0.3 ? like : anyTensor(),
    );
    const chosen = known.filter((name) => next() < (NEEDED.test(name) ? 0.9 : 0.15));
    const attributes = Object.fromEntries(chosen.map((name) => [name, anyAttribute(name)]));
    const fill = (graph) =>
      graph.node(
        op,
        inputs.map((each) => (each && next() < 0.5 ? graph.input(each) : each)),
        attributes,
        pick([1, 1, 1, 2, 3]),
      );
    const describe = () =>
      inspect([op, inputs.map((each) => each && `${each.type} [${each.dims}] ${each.data.slice(0, 4)}`), attributes], {
        breakLength: Infinity,
      });
    if (!(await attempt(modelOf(fill, {opset: pick([10, 12, 21, 24])}), describe))) ran.add(op);
  }
  assert.equal(faults.splice(0).join('\n'), '');
  assert.ok(ran.size > operators.length / 2, `${ran.size} of ${operators.length} ops ran`);
});
