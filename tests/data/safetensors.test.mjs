// The files in tests/vectors/transformers were written by Python's `safetensors`, except quantized.safetensors. That is our own, in
// layout version 1, and must go on loading as it is.
import assert from 'node:assert/strict';
import {appendFileSync, mkdtempSync, openAsBlob, readFileSync, rmSync, truncateSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {test as asyncTest} from 'node:test';
import * as tf from 'tilewise';
import {loadSafetensors, openSafetensors, saveSafetensors} from 'tilewise/safetensors';
import {INTEGERS, assertRefuses, test} from '../support/index.mjs';

const vector = (name) => readFileSync(new URL(`../vectors/transformers/${name}.safetensors`, import.meta.url));
const contents = (x) => [x.dtype, x.shape, [...x.dataSync()]];
const FLOATS = [0, -0, 1.5, -2.25, Infinity, 2 ** -20];

/** A file with this header, as text or an object, and these bytes of data, or so many zeros. */
function fileOf(header, data = 0) {
  const text = Buffer.from(header.constructor === Object ? JSON.stringify(header) : header);
  const length = BigUint64Array.of(BigInt(text.length));
  return Buffer.concat([new Uint8Array(length.buffer), text, new Uint8Array(data)]);
}
const entry = (dtype, shape, start, end) => ({dtype, shape, data_offsets: [start, end]});

function recordedTensors() {
  const limits = (dtype) => {
    const [bits, signed] = [BigInt(dtype.match(/\d+/)[0]), dtype.startsWith('int')];
    const low = signed ? -(2n ** (bits - 1n)) : 0n;
    return tf.tensor([low, 1n, low + 2n ** bits - 1n], [3], dtype);
  };
  return {
    ...Object.fromEntries(INTEGERS.map((dtype) => [dtype, limits(dtype)])),
    float32: tf.tensor(FLOATS, [2, 3]),
    float64: tf.tensor(FLOATS, [2, 3], 'float64'),
    bool: tf.tensor([true, false, true]),
    complex64: tf.complex([1, -0], [2, -3.5]),
    scalar: tf.scalar(7),
    empty: tf.zeros([2, 0]),
    ...Object.fromEntries(['größe/"1"', '10', '9'].map((name) => [name, tf.ones([1])])),
  };
}

test("every dtype loads from Python's file, wherever in a buffer it starts", () => {
  const want = recordedTensors();
  for (const offset of [0, 1]) {
    const got = loadSafetensors(Buffer.concat([Buffer.alloc(offset), vector('dtypes')]).subarray(offset));
    assert.deepEqual(Object.keys(got).sort(), Object.keys(want).sort());
    for (const name in want) assert.deepEqual(contents(got[name]), contents(want[name]), name);
  }
});

test("a saved file equals Python's, byte for byte", () => {
  assert.deepEqual(Buffer.from(saveSafetensors(recordedTensors())), vector('dtypes'));
});

// That release had the test above too, so the recorded file is also, byte for byte, what it saved.
asyncTest('a file saved by release e7fbd9d opens, whole and name by name', async () => {
  const bytes = vector('dtypes');
  const [want, whole] = [tf.tidy(recordedTensors), loadSafetensors(bytes)];
  const file = await openSafetensors(new Blob([bytes]));
  assert.deepEqual(file.metadata, {});
  for (const name in want) {
    const loaded = await file.load(name);
    for (const got of [whole[name], loaded]) assert.deepEqual(contents(got), contents(want[name]), name);
    loaded.dispose();
  }
  tf.dispose([want, whole]);
});

test('float16 and bfloat16 widen, and names leaves out a dtype that tensors lack', () => {
  const loaded = loadSafetensors(vector('narrow'), {names: ['float16', 'bfloat16', 'float16']});
  assert.deepEqual(Object.values(loaded).map(contents), Array(2).fill(['float32', [2, 3], FLOATS]));
  assertRefuses(() => loadSafetensors(vector('narrow')), /'float8_e5m2' has dtype 'F8_E5M2'.* \{names\}/);
  assertRefuses(() => loadSafetensors(vector('narrow'), {names: ['x']}), /each name must be one of .* got 'x'/);
});

test('every 16-bit pattern widens exactly', () => {
  const patterns = Uint16Array.from({length: 1 << 16}, (_, i) => i);
  for (const [code, fractionBits, bias] of [
    ['F16', 10, 15],
    ['BF16', 7, 127],
  ]) {
    const got = loadSafetensors(fileOf({x: entry(code, [1 << 16], 0, 1 << 17)}, patterns.buffer)).x.dataSync();
    const want = Array.from(patterns, (bits) => {
      const [exponent, fraction] = [(bits & 0x7fff) >> fractionBits, (bits / 2 ** fractionBits) % 1];
      const finite = exponent ? (1 + fraction) * 2 ** (exponent - bias) : fraction * 2 ** (1 - bias);
      return (bits >> 15 ? -1 : 1) * (exponent <= 2 * bias ? finite : fraction ? NaN : Infinity);
    });
    assert.deepEqual([...got], want);
  }
});

test('widening takes no memory beyond its result', () => {
  const [count, before] = [1 << 24, tf.memory().heapBytes];
  loadSafetensors(fileOf({x: entry('F16', [count], 0, 2 * count)}, 2 * count));
  assert.ok(tf.memory().heapBytes - before < 1.3 * 4 * count);
});

test('odd names, plain values, bytes as bools and an empty file all work', () => {
  const loaded = loadSafetensors(saveSafetensors({['__proto__']: [1, 2], '': 3}).buffer);
  assert.deepEqual(
    Object.entries(loaded).map(([name, x]) => [name, x.arraySync()]),
    [
      ['', 3],
      ['__proto__', [1, 2]],
    ],
  );
  assert.deepEqual(loadSafetensors(fileOf({x: entry('BOOL', [3], 0, 3)}, [0, 1, 200])).x.arraySync(), [0, 1, 1]);
  assert.deepEqual(loadSafetensors(saveSafetensors({})), {});
});

test('a damaged or oversized header is refused before anything is allocated', () => {
  // A sound tensor comes first, which would grow the heap if it were loaded.
  const size = tf.memory().heapBytes;
  const data = new Uint8Array(size + 8);
  const after = (x) => fileOf({large: entry('U8', [size], 0, size), x}, data);
  const lengthOf = (length) => BigUint64Array.of(length, 0n);
  for (const [file, message] of [
    [new Uint8Array(7), /7 bytes, too few/],
    [lengthOf(2n ** 64n - 1n), /claims 18446744073709551615 bytes, past the limit/],
    [fileOf(`{}${' '.repeat(1 << 25)}`), /past the limit of 33554432/],
    [lengthOf(9n), /cut short/],
    [Buffer.from('version https://git-lfs.github.com/spec/v1\n'), /Git LFS pointer/],
    [Buffer.from('<!DOCTYPE html>'), /a web page/],
    [fileOf('{"x":'), /not valid JSON/],
    [fileOf([0x22, 0xff, 0x22]), /not valid JSON in UTF-8/],
    [fileOf('[]'), /the header must be an object/],
    [vector('dtypes').subarray(0, -1), /cut short/],
    [fileOf({}, 1), /goes on after its last tensor/],
    [after(null), /entry for 'x' must be an object/],
    [after(entry(4, [2], size, size + 8)), /dtype of 'x' must be a string/],
    [after(entry('constructor', [2], size, size + 8)), /has dtype 'constructor'/],
    [after(entry('F32', [-1, -2], size, size + 8)), /shape of 'x'/],
    [after(entry('F32', [0.5, 4], size, size + 8)), /shape of 'x'/],
    [after(entry('F32', [2 ** 32 + 2], size, size + 8)), /takes 17179869192 bytes, but its data_offsets span 8/],
    [after(entry('F32', [2, ...Array(16).fill(1)], size, size + 8)), /17 axes/],
    [after(entry('F32', [2], size + 8, size)), /data_offsets of 'x'/],
    [after(entry('F32', [2], 0, 8)), /starts at 0, but that before it ends at 8, so they overlap/],
    [after(entry('F32', [1], size + 4, size + 8)), /the data of 'x' starts at/],
    [after(entry('F32', [2 ** 28], size, size + 2 ** 30)), /cut short/],
    [fileOf({x: entry('F32', [0, 2 ** 32], 0, 0)}), /shape of 'x' must be .* within the limit/],
  ]) {
    assertRefuses(() => loadSafetensors(file), new RegExp(`^loadSafetensors: .*${message.source}`));
  }
  assert.equal(tf.memory().heapBytes, size);
});

test('bad arguments are refused', () => {
  assertRefuses(() => loadSafetensors('model.safetensors'), /bytes must be a file's contents/);
  assertRefuses(() => loadSafetensors(vector('dtypes'), {names: 'bool'}), /names must be a list/);
  assertRefuses(() => loadSafetensors(vector('dtypes'), {name: []}), /each option must be one of names/);
  assertRefuses(() => saveSafetensors([1]), /tensors must be an object/);
  const q = tf.quantize([[1]], 0);
  assertRefuses(() => saveSafetensors(q), /got a QuantizedMatrix/);
  q.dispose();
  assertRefuses(() => saveSafetensors({q}), /tensors\['q'\] is disposed/);
  assertRefuses(() => saveSafetensors({}, {metadata: {epoch: 3}}), /metadata\['epoch'\] must be a string/);
  assertRefuses(() => saveSafetensors({x: ['a']}), /tensors\['x'\] has dtype string/);
  assertRefuses(() => saveSafetensors({__metadata__: 1}), /each name must be/);
  assertRefuses(() => saveSafetensors({'\ud800': 1}), /each name must be valid Unicode/);
});

test('a buffer that is filled again is read again', () => {
  const bytes = saveSafetensors({a: [1], b: [2]});
  assert.deepEqual(loadSafetensors(bytes).b.arraySync(), [2]);
  bytes.set(saveSafetensors({b: [3], c: [4]}));
  assert.deepEqual(loadSafetensors(bytes).b.arraySync(), [3]);
});

function matrices() {
  const x = tf
    .range(0, 6 * 70)
    .mul(0.37)
    .mod(5)
    .sub(2)
    .reshape([6, 70]);
  return {bytes: tf.quantize(x, 0), columns: tf.quantize(x, -1), nibbles: tf.quantize(x, 0, {bits: 4, blockSize: 16})};
}
const factsOf = (q) => [q.shape, q.axis, q.bits, q.blockSize, tf.dequantize(q).dataSync()];

test('quantized matrices load again bit for bit, also from a file of layout version 1', () => {
  const want = matrices();
  const file = saveSafetensors({...want, plain: [1]});
  assert.deepEqual(saveSafetensors(loadSafetensors(file)), file);
  for (const got of [loadSafetensors(file), loadSafetensors(vector('quantized'))]) {
    for (const name in want) assert.deepEqual(factsOf(got[name]), factsOf(want[name]), name);
    const product = ({bytes, nibbles}) =>
      [bytes, nibbles].map((q) => tf.ones([1, 70]).matMul(q, false, true).dataSync());
    assert.deepEqual(product(got), product(want));
  }
});

test('a quantized matrix of an unknown version, or one that its metadata does not fit, is refused', () => {
  const text = Buffer.from(saveSafetensors(matrices())).toString('latin1');
  for (const [from, to, message] of [
    ['version":"1"', 'version":"2"', /have layout version '2', but this tilewise knows only version 1/],
    ['[6,70]', '[9,70]', /matrix 'bytes' is damaged: it needs I8 of shape \[3,20,16\]/],
    ['[6,70]', '[6,70,', /matrix 'bytes' is damaged/],
    [':4,', ':5,', /matrix 'nibbles' is damaged: bits must be 4 or 8/],
    ['"I8"', '"U8"', /but the file has 'U8'/],
  ]) {
    assertRefuses(() => loadSafetensors(Buffer.from(text.replace(from, to), 'latin1')), message);
  }
});

asyncTest('openSafetensors lists the shards by their headers, and loads by name', async () => {
  const before = tf.memory().numTensors;
  const own = tf.tidy(() => saveSafetensors(matrices(), {metadata: {note: 'größe'}}));
  const file = await openSafetensors([vector('narrow'), own, vector('dtypes')].map((bytes) => new Blob([bytes])));
  assert.equal(tf.memory().numTensors, before);
  assert.deepEqual([file.metadata.format, file.metadata.note], ['pt', 'größe']);
  assert.deepEqual(
    ['bfloat16', 'float8_e5m2', 'nibbles'].map((name) => file.entries[name]),
    [
      {dtype: 'float32', shape: [2, 3]},
      {dtype: 'F8_E5M2', shape: [2, 3]},
      {dtype: 'quantized', shape: [6, 70]},
    ],
  );
  await assert.rejects(
    file.load('float8_e5m2'),
    /^Error: load: 'float8_e5m2' has dtype 'F8_E5M2', which is not supported$/,
  );
  await assert.rejects(file.load('constructor'), /load: name must be one of/);
  const want = tf.tidy(recordedTensors);
  const [nibbles, ...got] = await Promise.all(['nibbles', ...Object.keys(want)].map(file.load));
  assert.deepEqual(got.map(contents), Object.values(want).map(contents));
  tf.tidy(() => assert.deepEqual(factsOf(nibbles), factsOf(matrices().nibbles)));
  // Metadata that is passed on describes no matrix that has been left out.
  const plain = tf.tidy(() =>
    loadSafetensors(saveSafetensors({nibbles: [1]}, {metadata: file.metadata})).nibbles.arraySync(),
  );
  assert.deepEqual(plain, [1]);
  tf.dispose([want, got, nibbles]);
  assert.equal(tf.memory().numTensors, before);
});

asyncTest('openSafetensors reads the header alone, and then one piece at a time', async () => {
  const size = 9 * 2 ** 20;
  const blob = new Blob([fileOf({a: entry('U8', [size], 0, size), b: entry('U8', [size], size, 2 * size)}, 2 * size)]);
  let [reading, most] = [0, 0];
  blob.slice = (start, end) => ({
    async arrayBuffer() {
      reading += end - start;
      most = Math.max(most, reading);
      const bytes = await Blob.prototype.slice.call(blob, start, end).arrayBuffer();
      reading -= end - start;
      return bytes;
    },
  });
  const file = await openSafetensors(blob);
  assert.equal(most, blob.size - 2 * size);
  tf.dispose(await Promise.all(['a', 'b'].map(file.load)));
  assert.equal(most, 8 * 2 ** 20);
});

asyncTest('openSafetensors names the shard that is at fault', async () => {
  const [whole, cut] = [vector('dtypes'), vector('narrow').subarray(0, -1)].map((bytes) => new Blob([bytes]));
  for (const [source, message] of [
    [cut, /^openSafetensors: the file is cut short/],
    [new Blob([]), /^openSafetensors: the file is cut short/],
    [[whole, cut], /^openSafetensors: in source\[1\], the file is cut short/],
    [new Blob([fileOf({a: entry('U8', [2], 0, 2), b: entry('U8', [2], 1, 3)}, 3)]), /so they overlap/],
    [new Blob([fileOf({__metadata__: {'tilewise.layout_version': '2'}})]), /have layout version '2'/],
    [new Blob([fileOf({a: entry('U8', [2 ** 32 + 2], 0, 2 ** 32 + 2)}, 2)]), /a multiple of 4 GiB, .*openAsBlob/],
    [[whole, whole], /^openSafetensors: '\w+' is in two shards, source\[0\] and source\[1\]/],
    [[], /source must be a Blob, or a list of one or more, got \[\]/],
    [vector('dtypes'), /source must be a Blob/],
  ]) {
    await assert.rejects(openSafetensors(source), {name: 'Error', message});
  }
});

asyncTest('a file of 3 GiB opens, and a read that fails leaks nothing', async (context) => {
  const folder = mkdtempSync(path.join(tmpdir(), 'tilewise-safetensors-'));
  context.after(() => rmSync(folder, {recursive: true}));
  // The last tensor takes more than one piece, and lies behind a hole that takes no room on disk.
  const [name, hole, count] = [path.join(folder, 'model.safetensors'), 3 * 2 ** 30, 5_000_000];
  const header = fileOf({hole: entry('F32', [hole / 4], 0, hole), x: entry('BF16', [count], hole, hole + 2 * count)});
  writeFileSync(name, header);
  truncateSync(name, header.length + hole);
  const halves = new Uint16Array(count).map((_, i) => i % 32_003);
  appendFileSync(name, halves);
  const file = await openSafetensors(await openAsBlob(name));
  const x = await file.load('x');
  assert.ok(new Uint32Array(x.dataSync().buffer).every((bits, i) => bits === halves[i] << 16));
  x.dispose();
  const before = tf.memory().numTensors;
  await assert.rejects(file.load('hole'), /load: .* past the limit/);
  truncateSync(name, header.length);
  await assert.rejects(file.load('x'));
  assert.equal(tf.memory().numTensors, before);
});
