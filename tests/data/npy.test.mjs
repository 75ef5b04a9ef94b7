import assert from 'node:assert/strict';
import {deflateSync, unzipSync, zipSync} from 'fflate';
import * as tf from 'tilewise';
import {loadNpy, loadNpz, saveNpy, saveNpz} from 'tilewise/npy';
import {assertRefuses, REALS, seeded, test} from '../support/index.mjs';
import {vectorFile} from './support.mjs';

const fixture = (name) => new Uint8Array(vectorFile(`npy/${name}`));
const summary = (x) => [x.dtype, x.shape, x.dataSync()];

/** A version 1.0 file with any header. */
function npy(dict, data = []) {
  const text = Buffer.from(dict, 'latin1');
  return Buffer.concat([
    Buffer.from('\x93NUMPY\x01\x00', 'latin1'),
    Uint8Array.of(text.length, text.length >> 8),
    text,
    Buffer.from(data),
  ]);
}
const described = (descr, shape, data) => npy(`{'descr': ${descr}, 'fortran_order': False, 'shape': ${shape}}`, data);

/** An archive of one member, with 32-bit fields of its directory entry overwritten. */
function tampered(content, fields, level = 6) {
  const archive = Buffer.from(zipSync({'a.npy': content}, {level}));
  const entry = archive.lastIndexOf('PK\x01\x02');
  const offsets = {method: 10, crc: 16, packed: 20, size: 24, local: 42};
  for (const [field, value] of Object.entries(fields)) archive.writeUInt32LE(value, entry + offsets[field]);
  return archive;
}

test('saved files are byte for byte those that NumPy wrote', () => {
  for (const name of [...REALS, 'complex64', 'unicode', 'scalar_int64', 'empty_3d', 'vector']) {
    const file = fixture(`${name}.npy`);
    assert.deepEqual(saveNpy(loadNpy(file)), file, name);
  }
});

test('complex numbers and strings load in either byte order', () => {
  for (const name of ['complex64.npy', 'big_endian_complex64.npy']) {
    assert.deepEqual(summary(loadNpy(fixture(name))), ['complex64', [2, 2], Float32Array.of(1, 2, 3, -4, 0, 5, -6, 0)]);
  }
  for (const name of ['unicode.npy', 'big_endian_unicode.npy']) {
    assert.deepEqual(loadNpy(fixture(name)).arraySync(), [
      ['a', ''],
      ['né', '𝄞 clef'],
    ]);
  }
  const bytes = described("'|S2'", '(2,)', [0xff, 0, 0, 0x41]);
  assert.deepEqual(saveNpy(loadNpy(bytes)).slice(-4), Uint8Array.of(0xff, 0, 0, 0x41));
  assertRefuses(() => saveNpy(['a\0']), /zero byte/);
});

test('float16 widens exactly, and any nonzero bool is 1', () => {
  const halves = Uint16Array.of(1, 0x3ff, 0x400, 0x3c01, 0x7bff, 0x8000, 0xfc00, 0x7e00);
  assert.deepEqual(
    [...loadNpy(described("'<f2'", '(8,)', halves.buffer)).dataSync()],
    [2 ** -24, 1023 * 2 ** -24, 2 ** -14, 1 + 2 ** -10, 65504, -0, -Infinity, NaN],
  );
  assert.deepEqual(loadNpy(described("'<f2'", '(0, 3)')).shape, [0, 3]);
  assert.deepEqual(loadNpy(described("'|b1'", '(3,)', [0, 2, 255])).arraySync(), [0, 1, 1]);
});

test('complex128 keeps its precision, and dates and durations give their counts', () => {
  const doubles = Buffer.from(Float64Array.of(0.1, -2, 1e300, 4).buffer);
  const want = ['complex128', [2], Float64Array.of(0.1, -2, 1e300, 4)];
  const z = tf.complex(Float64Array.of(0.1, 1e300), Float64Array.of(-2, 4));
  assert.match(Buffer.from(saveNpy(z)).toString('latin1'), /'descr': '<c16'/);
  assert.deepEqual(summary(loadNpz(saveNpz({z})).z), want);
  assert.deepEqual(summary(loadNpy(described("'<c16'", '(2,)', doubles))), want);
  assert.deepEqual(summary(loadNpy(described("'>c16'", '(2,)', doubles.swap64()))), want);
  const counts = BigInt64Array.of(1700000000123456789n, -(2n ** 63n));
  for (const descr of ["'<M8[ns]'", "'<m8[25us]'", "'<M8'"]) {
    const archive = zipSync({'t.npy': described(descr, '(2,)', counts.buffer)});
    assert.deepEqual(summary(loadNpz(archive).t), ['int64', [2], counts]);
  }
});

test('an archive too large to write is refused before any of it is', () => {
  const large = tf.zeros([2 ** 22]);
  const before = process.memoryUsage().arrayBuffers;
  assertRefuses(() => saveNpz(Array(256).fill(large)), /^saveNpz: .*past the limit of 4000000000 bytes/);
  assert.ok(process.memoryUsage().arrayBuffers < before + 2 ** 24);
  assertRefuses(() => saveNpz(Array(2 ** 16).fill(large)), /^saveNpz: 65536 arrays are past the limit of 65535/);
});

test("other writers' headers, and bytes in any container, are read", () => {
  const file = npy('{"shape":(2L,),"fortran_order":True,\n"descr":"<i2"}  \n', [1, 0, 2, 0]);
  const unaligned = Uint8Array.of(0, ...file);
  for (const bytes of [file, unaligned.subarray(1), new DataView(unaligned.buffer, 1), unaligned.buffer.slice(1)]) {
    assert.deepEqual(loadNpy(bytes).arraySync(), [1, 2]);
  }
});

test('archives keep any names, stored or compressed', () => {
  const arrays = Object.fromEntries(['__proto__', 'a/b', 'ü.npy'].map((name, i) => [name, tf.fill([400_000], i)]));
  const [stored, compressed] = [saveNpz(arrays), saveNpz(arrays, {compressed: true})];
  assert.ok(compressed.length < stored.length / 100);
  for (const archive of [stored, compressed]) {
    assert.deepEqual(Object.keys(unzipSync(archive)), ['__proto__.npy', 'a/b.npy', 'ü.npy.npy']);
    const loaded = loadNpz(archive);
    assert.deepEqual(Object.keys(loaded), Object.keys(arrays));
    assert.deepEqual(Object.values(loaded).map(summary), Object.values(arrays).map(summary));
  }
  assert.deepEqual(Object.keys(loadNpz(saveNpz([1, 2]))), ['arr_0', 'arr_1']);
  assert.deepEqual(loadNpz(fixture('zip64.npz')).b.arraySync(), [3, 4, 5]);
});

test('a file that no tensor can hold is refused with the cause', () => {
  for (const [bytes, message] of [
    [fixture('object.npy'), /pickled/],
    [fixture('structured.npy'), /structured/],
    [fixture('truncated_data.npy'), /truncated/],
    [fixture('truncated_header.npy'), /truncated/],
    [fixture('huge_shape_wraps_64_bits.npy'), /too large/],
    [fixture('stored.npz'), /loadNpz/],
    [described("'<f4'", '(1000000000,)'), /truncated/],
    [described("'<f16'", '()'), /dtype '<f16'/],
    [described("'<U0'", '(1000000000,)'), /dtype '<U0'/],
    [described("'<f4'", '(-1,)'), /shape/],
    [described("'<f4'", `(${'1, '.repeat(17)})`), /rank 17/],
    ['x.npy', /^loadNpy: bytes must be/],
  ]) {
    assertRefuses(() => loadNpy(bytes), message);
  }
});

test('a damaged or oversized archive is refused with the cause', () => {
  const [small, large] = [saveNpy(tf.zeros([8])), saveNpy(tf.zeros([1 << 20]))];
  const padded = Buffer.concat([small, new Uint8Array(1 << 22)]);
  const trailed = Buffer.concat([deflateSync(small), new Uint8Array(1 << 20)]);
  for (const [bytes, message] of [
    [tampered(padded, {size: small.length}), /'a.npy': it inflates past its declared size/],
    [tampered(padded, {}), /its array ends at 160/],
    [tampered(small, {size: small.length + 1}), /inflates to 160 bytes/],
    [tampered(small, {size: 2 ** 30}), /declares a size/],
    [tampered(small, {crc: 0}), /checksum/],
    [tampered(small, {packed: 20}), /cannot be inflated/],
    [tampered(small, {local: 2 ** 31}), /outside the file/],
    [tampered(small, {method: 12}), /compression method 12/],
    [tampered(trailed, {method: 8}, 0), /gives no output/],
    [tampered(small, {}).fill('b', 30, 31), /lists 'a.npy', but that member is named 'b.npy'/],
    [fixture('truncated.npz'), /truncated/],
    [fixture('object_member.npz'), /pickled/],
    [small, /loadNpy/],
  ]) {
    assertRefuses(() => loadNpz(bytes), message);
  }
  assertRefuses(() => loadNpz(tampered(large, {}), {maxBytes: 1 << 20}), /maxBytes/);
});

test('a mutated file gives tensors or a refusal', () => {
  const random = seeded(1);
  const tokens = [...Buffer.from("(),:'{}[]L-0199 <>|USOfic"), 0, 0xff];
  const names = ['float16.npy', 'fortran_4d.npy', 'version_3.npy', 'unicode.npy', 'empty_3d.npy'];
  for (const name of [...names, 'compressed.npz', 'stored.npz', 'zip64.npz']) {
    const [original, isArchive] = [fixture(name), name.endsWith('z')];
    const outcomes = new Set();
    for (let round = 0; round < 1000; round++) {
      const bytes = [...original];
      for (let edits = random.int(1, 3); edits > 0; edits--) {
        const at = random.int(0, isArchive ? bytes.length - 1 : 140);
        const byte = random.next() < 0.7 ? random.pick(tokens) : random.int(0, 255);
        bytes.splice(at, random.pick([1, 1, 1, 1, 1, 0, 2, 1e6]), byte);
      }
      try {
        tf.dispose((isArchive ? loadNpz : loadNpy)(Uint8Array.from(bytes)));
        outcomes.add('loaded');
      } catch (error) {
        assert.match(error.message, /^loadNp[yz]: /);
        outcomes.add('refused');
      }
    }
    assert.equal(outcomes.size, 2, name);
  }
});

test('names picks arrays, and leaves the others unread', () => {
  const file = zipSync({'x.npy': saveNpy([1, 2]), 'meta.npy': fixture('object.npy'), 'y.npy': saveNpy(3)});
  assertRefuses(() => loadNpz(file), /'meta.npy': .*pickled.*\{names\}/);
  assert.deepEqual(Object.keys(loadNpz(file, {names: ['y', 'x', 'y']})), ['y', 'x']);
  assert.deepEqual(loadNpz(file, {names: ['x'], maxBytes: saveNpy([1, 2]).length}).x.arraySync(), [1, 2]);
  assertRefuses(() => loadNpz(file, {names: ['z']}), /one of \['x','meta','y'\], got 'z'/);
  assertRefuses(() => loadNpz(file, {names: 'x'}), /names must be a list/);
});
