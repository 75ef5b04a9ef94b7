import assert from 'node:assert/strict';
import {mkdirSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {InferenceSession, Tensor} from 'tilewise/onnx';
import {temporaryFolder} from '../install/project.mjs';
import {Graph, encode, externalTensor, modelOf, nodeProto, opsets, randomTensors} from './files.mjs';
import {test, withSession} from './support.mjs';

const {floats} = randomTensors(1);

async function assertRejects(promise, call, message) {
  await assert.rejects(promise, {name: 'Error', message: new RegExp(`^InferenceSession.${call}: .*${message.source}`)});
}
const assertRefused = (source, message, options) =>
  assertRejects(InferenceSession.create(source, options), 'create', message);
const assertModelRefused = (fill, message, options) => assertRefused(modelOf(fill, options).bytes, message);

test('all the ops that are lacking are named, also those in branches', () =>
  assertModelRefused((graph) => {
    const branch = new Graph((inner) => inner.node('ai.onnx.ml.ZipMap', []));
    const x = graph.node('Det', [graph.node('com.microsoft.BeamSearch', [graph.node('Det', [])])]);
    return graph.node('If', [x], {then_branch: branch, else_branch: branch});
  }, /ops that tilewise lacks: Det, ai.onnx.ml.ZipMap, com.microsoft.BeamSearch$/));

test('a file that is cut short anywhere is refused', async () => {
  const {bytes} = modelOf((graph) => graph.node('MatMul', [graph.input(floats([2, 9])), floats([9, 9])]));
  // A file that lacks only the opsets of domains that it does not use is whole.
  const end = bytes.length - encode({8: opsets(21).slice(1)}).length;
  for (let length = 0; length < end; length++) await assertRefused(bytes.subarray(0, length), /the file is cut short/);
});

test('what people get in place of a model is named', async () => {
  const text = (contents) => new TextEncoder().encode(contents);
  await assertRefused(
    text('version https://git-lfs.github.com/spec/v1\noid sha256:'),
    /a pointer to a file in Git LFS/,
  );
  await assertRefused(text('<!DOCTYPE html><title>App</title>'), /a web page/);
  await assertRefused(text('\x14\0\0\0ORTM\0\0'), /\.ort format/);
  await assertRefused(text('{"modelTopology": {}}'), /no ONNX model/);
  await assertRefused(path.join(temporaryFolder(), 'none.onnx'), /cannot read '.*none.onnx': ENOENT/);
  await assertRefused(7, /the model must be/);
  await assertRefused(text(''), /options must be an object/, 'wasm');
});

test('a graph with a cycle, or with a value that is given twice or never', async () => {
  const withNodes =
    (...nodes) =>
    (graph) => (graph.nodes.push(...nodes), 'a');
  await assertModelRefused(
    withNodes(nodeProto('Neg', ['b'], ['a']), nodeProto('Neg', ['a'], ['b'])),
    /a cycle: 'a' depends on itself/,
  );
  const branch = new Graph((inner) => inner.node('Neg', ['a']));
  await assertModelRefused(
    withNodes(nodeProto('If', ['c'], ['a'], {then_branch: branch, else_branch: branch})),
    /a cycle/,
  );
  await assertModelRefused(withNodes(nodeProto('Neg', ['b'], ['a'])), /Neg node 'a': nothing gives the value 'b'/);
  await assertModelRefused(
    withNodes(nodeProto('Neg', [], ['a']), nodeProto('Abs', [], ['a'])),
    /two nodes give the value 'a'/,
  );
});

test('a node with the wrong inputs or attributes', async () => {
  const withNode = (op, count, attributes) => (graph) =>
    graph.node(op, Array(count).fill(graph.input(floats([2]))), attributes);
  await assertModelRefused(withNode('Add', 1), /Add node '\w+': the input B is missing/);
  await assertModelRefused(withNode('Relu', 2), /it has 2 inputs, of which 1 are supported/);
  await assertModelRefused(withNode('Concat', 2), /the attribute axis is missing/);
  await assertModelRefused(withNode('Add', 2, {broadcast: 1}), /the attribute broadcast is not supported/);
  await assertModelRefused(
    withNode('Transpose', 1, {perm: 'no'}),
    /the attribute perm must be whole numbers, got 'no'/,
  );
  await assertModelRefused(withNode('Pad', 2, {mode: 'odd'}), /the attribute mode must be 'constant' or/);
  await assertModelRefused(withNode('Cast', 1, {to: 17}), /element type 17 is not supported/);
  await assertModelRefused((graph) => graph.node('Cast', [[1]], {to: 8}), /from int64 to string is not supported/);
  await assertModelRefused((graph) => graph.node('Tile', [[1], [2, 2]]), /repeats \[2,2\] must have a number for each/);
});

test('a node on constants that fails in a branch does so only when the branch is taken', () => {
  const weights = floats([2, 40]);
  const {bytes} = modelOf((graph) => {
    const table = graph.constant(weights);
    const row = (index) =>
      new Graph((branch) => branch.node('Abs', [branch.named(`row${index}`, 'Gather', [table, [index]])]));
    return graph.named('y', 'If', [graph.input({type: 'bool'}, [1], 'flag')], {
      then_branch: row(5),
      else_branch: row(0),
    });
  });
  return withSession(bytes, async (session) => {
    const run = (flag) => session.run({flag: new Tensor([flag])});
    await assertRejects(run(true), 'run', /Gather node 'row5': index 5 is out of range/);
    assert.deepEqual((await run(false)).y.data, weights.data.slice(0, 40).map(Math.abs));
  });
});

test('sizes past the limits are refused before anything of that size is made', async () => {
  const withTensor = (fields) => (graph) => graph.constant({2: 1, ...fields});
  await assertModelRefused(withTensor({1: [65536, 65536]}), /takes 17179869184 bytes, past the limit/);
  await assertModelRefused(withTensor({1: [2 ** 40]}), /its shape must be .* within the limit/);
  await assertModelRefused(withTensor({1: [-1, -4]}), /a negative length/);
  await assertModelRefused(
    withTensor({1: [2 ** 28], 9: new Uint8Array(4)}),
    /takes 1073741824 bytes, but 4 are stored/,
  );
  await assertModelRefused(withTensor({1: Array(17).fill(1), 9: new Uint8Array(4)}), /16/);
  await assertModelRefused((graph) => graph.node('ConstantOfShape', [[1 << 20, 1 << 20]]), /ConstantOfShape .*limit/);
  await assertModelRefused(
    (graph) => graph.node('Resize', [floats([2]), undefined, undefined, [2 ** 30]]),
    /Resize .*limit/,
  );
  const emptyNodes = new Uint8Array(2 ** 23 + 2).map((_, at) => (at % 2 ? 0 : 10));
  await assertRefused(encode({7: emptyNodes}), /more than the limit of 4194304 fields/);
  let graph = new Uint8Array(0);
  for (let depth = 0; depth < 2000; depth++) graph = encode({1: {5: {6: graph}}});
  await assertRefused(encode({7: graph}), /nest deeper than the limit/);
});

test('functions that call themselves, or that multiply', async () => {
  const calling = (name, ...callees) => ({
    1: name,
    10: 'own',
    7: callees.map((callee) => nodeProto(`own.${callee}`, [], [])),
  });
  const fill = (graph) => void graph.node('own.F0', []);
  await assertModelRefused(fill, /nest deeper than the limit/, {functions: [calling('F0', 'F0')]});
  const doubling = Array.from({length: 40}, (_, at) => calling(`F${at}`, `F${at + 1}`, `F${at + 1}`));
  await assertModelRefused(fill, /more than the limit of 1048576 nodes/, {functions: [...doubling, calling('F40')]});
});

test("external data outside the model's folder, or outside its file", async () => {
  const folder = temporaryFolder();
  const [model, outside] = [path.join(folder, 'model', 'model.onnx'), path.join(folder, 'model-notes.bin')];
  mkdirSync(path.dirname(model));
  for (const file of [outside, path.join(folder, 'model', 'short.bin')]) writeFileSync(file, new Uint8Array(400));
  symlinkSync(outside, path.join(folder, 'model', 'link.bin'));
  const cases = [
    ...[
      '../model-notes.bin',
      'a/../../model-notes.bin',
      '..\\model-notes.bin',
      outside,
      'C:\\notes.bin',
      'link.bin',
    ].map((location) => [location, 0, /is outside the model's folder/]),
    ['short.bin', 4, /takes 400 bytes from offset 4 of 'short.bin', which has 400/],
    ['short.bin', -4, /offset -4/],
    ['none.bin', 0, /cannot read its external data 'none.bin'/],
  ];
  for (const [location, offset, message] of cases) {
    writeFileSync(model, modelOf((graph) => graph.constant(externalTensor([100], location, offset))).bytes);
    await assertRefused(model, message);
  }
  await assertModelRefused(
    (graph) => graph.constant(externalTensor([100], 'w.bin', 0)),
    /are in 'w.bin'; pass that file in the option externalData/,
  );
});

test('a feed that is missing or does not fit is named, and the next run works', () => {
  const {bytes} = modelOf((graph) =>
    graph.named('rows', 'Gather', [
      graph.input({type: 'float32'}, ['n', 2], 'x'),
      graph.input({type: 'int64'}, ['m'], 'ids'),
    ]),
  );
  const [x, ids] = [floats([40, 2]), new Tensor('int64', Array(40).fill(1))];
  const [disposed, detached] = [floats([1, 2]), floats([1, 2])];
  disposed.dispose();
  structuredClone(detached.data, {transfer: [detached.data.buffer]});
  const cases = [
    [{x}, /feeds lacks the input 'ids'/],
    [{}, /feeds lacks the inputs 'x', 'ids'/],
    [{x, ids, mask: ids}, /'mask' is not among the model's inputs, 'x', 'ids'/],
    [{x, ids: new Tensor('int32', [1])}, /the input 'ids': it must be int64, got int32/],
    [{x: floats([4, 3]), ids}, /the input 'x': it must have shape \[n,2\], got \[4,3\]/],
    [{x: floats([2]), ids}, /the input 'x': it must have shape/],
    [{x: x.data, ids}, /the input 'x': it must be a Tensor, got a Float32Array/],
    [{x: {type: 'float32', dims: [1, 2], data: [1, 2]}, ids}, /its data must hold float32/],
    [{x: disposed, ids}, /the input 'x': it is disposed/],
    [{x: detached, ids}, /its dims \[1,2\] do not fit its 0 elements/],
    [[x, ids], /feeds must be an object/],
    [{x, ids: new Tensor('int64', [40])}, /Gather node 'rows': index 40 is out of range/],
    [{x, ids: new Tensor('int64', Array(40).fill(-41))}, /gather: indices holds -41, which is out of range/],
  ];
  return withSession(bytes, async (session) => {
    for (const [feeds, message] of cases) {
      await assertRejects(session.run(feeds), 'run', message);
      assert.deepEqual((await session.run({x, ids})).rows.data.slice(0, 2), x.data.slice(2, 4));
    }
    await assertRejects(
      session.run({x, ids}, ['columns']),
      'run',
      /each of fetches must be one of 'rows', got 'columns'/,
    );
    await assertRejects(session.run({x, ids}, {rows: floats([2])}), 'run', /the output 'rows' is float32 \[40,2\]/);
    await session.release();
    await assertRejects(session.run({x, ids}), 'run', /the session is released/);
  });
});
