// onnxruntime's interface, and what a session holds.
import assert from 'node:assert/strict';
import {mkdirSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {setImmediate} from 'node:timers/promises';
import {pathToFileURL} from 'node:url';
import v8 from 'node:v8';
import vm from 'node:vm';
import * as tf from 'tilewise';
import ort, {InferenceSession, Tensor, env} from 'tilewise/onnx';
import {serve} from '../../scripts/server.mjs';
import {temporaryFolder} from '../install/project.mjs';
import {Graph, TYPE_CODES, bytesOf, externalTensor, modelOf, randomTensors, scalar} from './files.mjs';
import {liveMemory, outputsOf, test, withSession} from './support.mjs';

const {floats} = randomTensors(1);
const valuesOf = ({data}) => [...data];

/** `sum = x + [1, 2]` and `twice = x + x`. */
const {bytes: adder} = modelOf((graph) => {
  const x = graph.input({type: 'float32'}, ['batch', 2], 'x');
  graph.output(graph.named('sum', 'Add', [x, new Tensor('float32', [1, 2])]), 'float32', ['batch', 2]);
  graph.output(graph.named('twice', 'Add', [x, x]), 'float32');
});
const feeds = {x: new Tensor('float32', [10, 20], [1, 2])};
const assertAdds = async (session) => assert.deepEqual(valuesOf((await session.run(feeds)).sum), [11, 22]);

test('a Tensor takes what onnxruntime does', () => {
  const data = new Float32Array(6);
  assert.equal(new Tensor('float32', data, [2, 3]).data, data);
  assert.deepEqual({...new Tensor(data).reshape([3, 2])}, {type: 'float32', dims: [3, 2], size: 6, cpuData: data});
  assert.deepEqual(new Tensor('int64', [1, 2n]).data, BigInt64Array.of(1n, 2n));
  assert.deepEqual(
    [new Tensor([true]).type, new Tensor(['a']).type, new Tensor(new Uint8ClampedArray(1)).type],
    ['bool', 'string', 'uint8'],
  );
  assert.deepEqual(structuredClone(new Tensor(data)).cpuData, data);
  assert.throws(() => new Tensor('float32', data, [4]), /^Error: Tensor: dims \[4\] need 4 elements, got 6/);
  assert.throws(() => new Tensor('int32', data), /a Float32Array cannot be the data/);
  assert.throws(() => new Tensor('float', data), /the type 'float' is not supported/);
  assert.throws(() => new Tensor('float32', data, [-2, -3]), /dims must be a list of lengths/);
  assert.throws(() => new Tensor('float32', data, Array(2)), /dims must be a list of lengths/);
  assert.throws(() => new Tensor('int64', [1.5]), /^Error: Tensor: 1.5 cannot be an element of a tensor of int64/);
  assert.throws(() => new Tensor('float32', Array(2 ** 32 - 1)), /undefined cannot be an element/);
  assert.throws(() => new Tensor([1, 2]), /the type must be given/);
});

test('a model comes from bytes, a part of a buffer, a Blob, a path or an address', async (context) => {
  const file = path.join(temporaryFolder(), 'a model.onnx');
  writeFileSync(file, adder);
  const server = await serve({folder: path.dirname(file)});
  context.after(() => server.close());
  const sources = [
    adder,
    adder.slice().buffer,
    new Blob([adder]),
    file,
    pathToFileURL(file),
    `${server.url}a%20model.onnx`,
  ];
  for (const source of sources) await withSession(source, assertAdds);
  const session = await ort.InferenceSession.create(Uint8Array.of(7, ...adder, 7).buffer, 1, adder.length, {
    executionProviders: ['wasm'],
  });
  await assertAdds(session);
  await session.release();
  await assert.rejects(
    InferenceSession.create(`${server.url}other.onnx`),
    /cannot read '.*other.onnx': the server answered 404/,
  );
});

test('a session names its inputs and outputs, and gives those that are asked for', () =>
  withSession(adder, async (session) => {
    assert.deepEqual([session.inputNames, session.outputNames], [['x'], ['sum', 'twice']]);
    assert.deepEqual(session.inputMetadata, [{name: 'x', isTensor: true, type: 'float32', shape: ['batch', 2]}]);
    assert.deepEqual(Object.keys(await session.run(feeds, ['twice'])), ['twice']);
    assert.deepEqual(Object.keys(await session.run(feeds, {tag: 'options'})), ['sum', 'twice']);
    const twice = floats([1, 2]);
    assert.equal((await session.run(feeds, {twice})).twice, twice);
    assert.deepEqual(valuesOf(twice), [20, 40]);
    assert.equal(env.versions.web, undefined);
  }));

test('every type goes in and comes out, as a few elements or as many', async () => {
  const types = Object.keys(TYPE_CODES).filter((type) => !/16$|4$/.test(type) || /^(u?int(16|64)|float64)$/.test(type));
  for (const type of types) {
    for (const length of [3, 50]) {
      const values = Array.from({length}, (_, at) => (type === 'string' ? `é${at}` : type === 'bool' ? at % 2 : at));
      const model = modelOf((graph) =>
        graph.node('Slice', [graph.input(new Tensor(type, values)), [-1], [-99], [0], [-1]]),
      );
      assert.deepEqual((await outputsOf(model))[0].data, new Tensor(type, values.toReversed()).data, type);
    }
  }
});

test('float16 goes through float32 unchanged, and is rounded to the nearest', async () => {
  const all = Uint16Array.from({length: 65536}, (_, bits) => bits).filter((bits) => (bits & 0x7fff) <= 0x7c00);
  const floatsAndBits = [
    [1 + 2 ** -11, 0x3c00],
    [1 + 3 * 2 ** -11, 0x3c02],
    [65519, 0x7bff],
    [-65520, 0xfc00],
    [2 ** -25, 0],
    [1.5 * 2 ** -24, 2],
    [NaN, 0x7e00],
  ];
  const model = modelOf((graph) => {
    graph.output(
      graph.node('Mul', [
        graph.input(new Tensor('float16', all)),
        {type: 'float16', dims: [], data: Uint16Array.of(0x3c00)},
      ]),
      'float16',
    );
    graph.output(
      graph.node(
        'Cast',
        [
          graph.input(
            new Tensor(
              'float32',
              floatsAndBits.map(([value]) => value),
            ),
          ),
        ],
        {to: 10},
      ),
      'float16',
    );
  });
  const [same, rounded] = (await outputsOf(model)).map(({data}) => new Uint16Array(data.buffer));
  assert.deepEqual(same, all);
  assert.deepEqual(
    [...rounded],
    floatsAndBits.map(([, bits]) => bits),
  );
});

test('tensors are read from each field that may store them', async () => {
  const stored = [
    [{1: [2], 2: 1, 4: bytesOf(Float32Array.of(1.5, -2))}, [1.5, -2]],
    [{1: [2], 2: 11, 10: bytesOf(Float64Array.of(0.1, -2))}, [0.1, -2]],
    [{1: [3], 2: 3, 5: [1, -128, -1]}, [1, -128, -1]],
    [{1: [2], 2: 7, 7: [-1n, 2n ** 63n - 1n]}, [-1n, 2n ** 63n - 1n]],
    [{1: [1], 2: 12, 11: [2 ** 32 - 1]}, [2 ** 32 - 1]],
    [{1: [2], 2: 10, 5: [0x3c00, 0xc000]}, [1, -2]],
    [{1: [1], 2: 16, 9: bytesOf(Uint16Array.of(0x3fc0))}, [1.5]],
    [{1: [3], 2: 22, 5: [0xf1, 0x08]}, [1, -1, -8]],
    [{1: [2], 2: 9, 9: Uint8Array.of(0, 7)}, [0, 1]],
    [{1: [2], 2: 8, 6: ['a', 'é']}, ['a', 'é']],
  ];
  const outputs = await outputsOf(modelOf((graph) => stored.map(([fields]) => graph.constant(fields))));
  assert.deepEqual(
    outputs.map(valuesOf),
    stored.map(([, values]) => values),
  );
});

test('external data comes from beside the model, also through the links of a cache, or from the option', async () => {
  const data = bytesOf(Float32Array.from({length: 64}, (_, at) => at));
  const {bytes} = modelOf((graph) =>
    graph.node('ReduceSum', [graph.constant(externalTensor([60], 'parts/weights.bin', 16))]),
  );
  const assertSums = async (session) => assert.deepEqual(Object.values(await session.run({})).map(valuesOf), [[2010]]);
  const folder = temporaryFolder();
  const within = (...parts) => path.join(folder, ...parts);
  for (const each of ['parts', 'snapshot/parts']) mkdirSync(within(each), {recursive: true});
  for (const [file, contents] of [
    ['model.onnx', bytes],
    ['parts/weights.bin', data],
  ]) {
    writeFileSync(within(file), contents);
    symlinkSync(within(file), within('snapshot', file));
  }
  await withSession(within('model.onnx'), assertSums);
  await withSession(within('snapshot/model.onnx'), assertSums);
  for (const source of [data, new Blob([data]), within('parts/weights.bin')])
    await withSession(bytes, assertSums, {externalData: [{path: './parts/weights.bin', data: source}]});
});

test('nodes run in any order, however long their chain', async () => {
  const model = modelOf((graph) => {
    let x = graph.input(scalar(0, 'int32'));
    const one = graph.constant(scalar(1, 'int32'));
    for (let count = 0; count < 20000; count++) x = graph.node('Add', [x, one]);
    graph.nodes.reverse();
    return x;
  });
  assert.deepEqual((await outputsOf(model)).map(valuesOf), [[20000]]);
});

test('random nodes draw afresh in each run, and a seed repeats the runs of a session', async () => {
  const {bytes} = modelOf((graph) =>
    [undefined, undefined, 1.5].map((seed) => graph.node('RandomNormal', [], {shape: [4], seed})),
  );
  const draws = () =>
    withSession(bytes, async (session) =>
      (await Promise.all([0, 1, 2, 3].map(() => session.run({})))).flatMap(Object.values).map(({data}) => `${data}`),
    );
  const [first, second] = [await draws(), await draws()];
  const seeded = (all) => all.filter((_, at) => at % 3 === 2);
  assert.deepEqual(seeded(second), seeded(first));
  assert.equal(new Set([...first, ...second]).size, 20);
});

test('runs of the same shapes follow their flags, and the values that a shape depends on', () => {
  const {bytes} = modelOf((graph) => {
    const [x, flag] = [graph.input({type: 'float32'}, [2], 'x'), graph.input({type: 'bool'}, [], 'flag')];
    const [then_branch, else_branch] = ['Neg', 'Abs'].map((op) => new Graph((inner) => inner.node(op, [x])));
    const counts = graph.node('Reshape', [graph.input({type: 'int64'}, [1, 1], 'count'), [1]]);
    const chosen = graph.node('If', [flag], {then_branch, else_branch});
    return graph.named('tiled', 'Tile', [chosen, counts]);
  });
  return withSession(bytes, async (session) => {
    for (let run = 1; run < 20; run++) {
      const [flag, count] = [run % 2 === 0, run < 10 ? 1 : 2];
      const x = new Tensor('float32', [run, -run]);
      const {tiled} = await session.run({x, flag: scalar(flag, 'bool'), count: new Tensor('int64', [count], [1, 1])});
      assert.deepEqual(
        [...tiled.data],
        Array(count)
          .fill([flag ? -run : run, run])
          .flat(),
      );
    }
  });
});

test('runs that overlap each get their own results', () =>
  withSession(adder, async (session) => {
    const inputs = Array.from({length: 30}, (_, at) => floats([1 + (at % 3) * 20, 2]));
    const results = await Promise.all(inputs.map((x) => session.run({x})));
    results.forEach(({twice}, at) =>
      assert.deepEqual(
        twice.data,
        inputs[at].data.map((value) => 2 * value),
      ),
    );
  }));

test('an output that is fed back counts as it is then, also after it was changed or reshaped', () =>
  withSession(
    modelOf((graph) => graph.named('y', 'Neg', [graph.input({type: 'float32'}, undefined, 'x')])).bytes,
    async (session) => {
      const negated = async (x) => (await session.run({x})).y;
      const start = floats([8, 8]);
      const output = await negated(start);
      for (let run = 0; run < 2; run++) assert.deepEqual((await negated(output)).data, start.data);
      output.dims = [4, 16];
      assert.deepEqual((await negated(output)).dims, [4, 16]);
      const {data} = output;
      for (const value of [5, 6]) {
        data[0] = value;
        assert.equal((await negated(output)).data[0], -value);
      }
    },
  ));

/** A convolution, a branch, and a product whose weights are shared and transposed. */
function network() {
  const [filter, table] = [floats([64, 64, 3]), floats([500, 64])];
  const {bytes} = modelOf((graph) => {
    const weights = graph.constant(table);
    const rows = graph.node('Gather', [weights, graph.input({type: 'int64'}, [1, 'tokens'], 'ids')]);
    const mixed = graph.node('Conv', [graph.node('Transpose', [rows], {perm: [0, 2, 1]}), filter], {pads: [1, 1]});
    const hidden = graph.node('Transpose', [graph.node('Relu', [mixed])], {perm: [0, 2, 1]});
    const branch = () => new Graph((inner) => inner.node('MatMul', [hidden, inner.node('Transpose', [weights])]));
    const isLong = graph.node('Greater', [graph.node('Size', [rows]), scalar(300, 'int64')]);
    return graph.node('If', [isLong], {then_branch: branch(), else_branch: branch()});
  });
  return {bytes, weightBytes: filter.data.byteLength + table.data.byteLength};
}

test('a session holds its weights once, and nothing of the file', async () => {
  v8.setFlagsFromString('--expose-gc');
  const [, before] = liveMemory();
  const load = async () => {
    const {bytes, weightBytes} = network();
    return {session: await InferenceSession.create(bytes), file: new WeakRef(bytes.buffer), weightBytes};
  };
  const {session, file, weightBytes} = await load();
  const surplus = liveMemory()[1] - before - weightBytes;
  assert.ok(surplus >= 0 && surplus < 100, `${surplus} bytes more than the weights`);
  await setImmediate();
  vm.runInNewContext('gc')();
  assert.equal(file.deref(), undefined);
  await session.release();
});

test('a thousand runs leave the heap flat, and release frees all', async () => {
  const {cacheBytes} = tf.memory();
  await withSession(network().bytes, async (session) => {
    const runMany = async (count) => {
      for (let run = 0; run < count; run++)
        await session.run({ids: new Tensor('int64', Array(1 + (run % 8)).fill(run % 500), [1, 1 + (run % 8)])});
      return [...liveMemory(), tf.memory().heapBytes];
    };
    await runMany(1000);
    assert.deepEqual(await runMany(1000), await runMany(8));
  });
  assert.equal(tf.memory().cacheBytes, cacheBytes);
});

test('a value is freed after its last use, also in a loop', async () => {
  const x = floats([1 << 18]);
  const model = modelOf((graph) => {
    let value = graph.input(x);
    for (let count = 0; count < 100; count++) value = graph.node('Softmax', [value]);
    const body = new Graph((loop) => {
      const [, goesOn, state] = ['int64', 'bool', 'float32'].map((type) => loop.input({type}));
      return [goesOn, loop.node('Softmax', [state])];
    });
    return graph.node('Loop', [scalar(100, 'int64'), undefined, value], {body});
  });
  const {heapBytes} = tf.memory();
  await outputsOf(model);
  assert.ok(tf.memory().heapBytes - heapBytes < 20 * x.data.byteLength);
});

test('a loop that builds a sequence makes a few tensors a round, however long that is', async () => {
  const rounds = 200;
  const model = modelOf((graph) => {
    const x = graph.input(floats([40]));
    const body = new Graph((loop) => {
      const [, goesOn, items] = [loop.input({}), loop.input({}), loop.input({})];
      return [goesOn, loop.node('SequenceInsert', [items, loop.node('Neg', [x])])];
    });
    const items = graph.node('Loop', [scalar(rounds, 'int64'), undefined, graph.node('SequenceEmpty', [])], {body});
    return graph.node('ConcatFromSequence', [items], {axis: 0});
  });
  const nextId = () => tf.tidy(() => tf.scalar(0).id);
  const first = nextId();
  const [joined] = await outputsOf(model);
  assert.deepEqual(joined.dims, [40 * rounds]);
  assert.ok(nextId() - first < 10 * rounds);
});

test('a range of int64s that a double cannot tell apart', async () => {
  const start = 2n ** 60n;
  const bounds = [start, start + 5n, 2n].map((value) => scalar(value, 'int64'));
  const [range] = await outputsOf(modelOf((graph) => graph.node('Range', bounds)));
  assert.deepEqual([...range.data], [start, start + 2n, start + 4n]);
});

test('env and the options of a session choose the threads', async () => {
  await withSession(adder, () => assert.equal(tf.getThreadsCount(), 2), {intraOpNumThreads: 2});
  await withSession(adder, () => assert.equal(tf.getThreadsCount(), env.wasm.numThreads));
});
