// The image functions of tilewise/tfjs-node, held to jpeg-js and pngjs.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {readdirSync, readFileSync} from 'node:fs';
import {test as nodeTest} from 'node:test';
import {crc32} from 'node:zlib';
import jpeg from 'jpeg-js';
import {PNG} from 'pngjs';
import tf from 'tilewise/tfjs-node';
import {root} from '../../scripts/toolchain.mjs';
import {seeded} from '../support/index.mjs';
import {HEIGHT, waveValues, WIDTH} from './waves.mjs';

const {decodeImage, decodeJpeg, decodePng, encodeJpeg, encodePng} = tf.node;

function test(name, body) {
  nodeTest(name, async (context) => {
    tf.engine().startScope();
    context.after(() => tf.engine().endScope());
    await body();
  });
}

const waves = (channels) => tf.tensor3d(waveValues(channels), [HEIGHT, WIDTH, channels]);
const fromRgba = ({data, height, width}) => tf.tensor3d(new Int32Array(data), [height, width, 4]);
const pick = (image, ...channels) => tf.gather(image, channels, 2);
const lumaOf = (image) => tf.sum(tf.mul(pick(image, 0, 1, 2), [0.299, 0.587, 0.114]), 2, true);
const rgba = () => ({data: Buffer.from(new Uint8Array(waves(4).dataSync())), height: HEIGHT, width: WIDTH});

const [JPEG_FILE, PNG_FILE] = tf.tidy(() => [jpeg.encode(rgba(), 95).data, PNG.sync.write(rgba())]);

function assertImage(got, want, tolerance = 0) {
  assert.deepEqual([got.shape, got.dtype], [want.shape, 'int32']);
  const worst = tf.max(tf.abs(tf.sub(got, want))).arraySync();
  assert.ok(worst <= tolerance, `off by ${worst}`);
}

/** For a JPEG that has lost much of its detail. */
function assertNear(got, want, name) {
  assert.deepEqual(got.shape, want.shape, name);
  const mean = tf.mean(tf.abs(tf.sub(got, want))).arraySync();
  assert.ok(mean < 9, `${name} is off by ${mean} on average`);
}

function assertRefuses(call, message) {
  const before = tf.memory().numTensors;
  assert.throws(call, {name: 'Error', message});
  assert.equal(tf.memory().numTensors, before);
}

test('a JPEG decodes in any channels', () => {
  const want = fromRgba(jpeg.decode(JPEG_FILE));
  for (const decode of [decodeImage, decodeJpeg, decodePng]) assertImage(decode(JPEG_FILE), pick(want, 0, 1, 2), 3);
  assertImage(decodeJpeg(JPEG_FILE, 1), lumaOf(want), 3);
  assertImage(decodeImage(JPEG_FILE, 4), want, 3);
});

test('every sampling and coding of a JPEG decodes, in colour, in grey and smaller', () => {
  const folder = new URL('../vectors/jpeg/', import.meta.url);
  const names = readdirSync(folder).filter((name) => name.endsWith('.jpg'));
  assert.equal(names.length, 11);
  for (const name of names) {
    const file = readFileSync(new URL(name, folder));
    assertNear(decodeJpeg(file), waves(3), name);
    assertNear(decodeJpeg(file, 1), lumaOf(waves(3)), name);
    const means = tf.avgPool(tf.cast(waves(3), 'float32'), 2, 2, 'valid');
    assertNear(tf.slice(decodeJpeg(file, 3, 2), 0, means.shape), means, name);
  }
});

test('a restart marker, padding or a comment after the scan is passed over', async () => {
  for (const file of [JPEG_FILE, await encodeJpeg(waves(3), '', 95, true)]) {
    for (const extra of [
      [0xff, 0xd3],
      [0xff, 0xff],
      [0, 0, 0],
      [0xff, 0xfe, 0, 3, 65],
    ]) {
      const longer = Buffer.concat([file.subarray(0, -2), Buffer.from(extra), file.subarray(-2)]);
      assertImage(decodeJpeg(longer), decodeJpeg(file));
    }
  }
});

test('`fancyUpscaling` and `dctMethod` choose how a JPEG is decoded', async () => {
  const file = await encodeJpeg(waves(3));
  for (const other of [decodeJpeg(file, 3, 1, false), decodeJpeg(file, 3, 1, true, false, 1, 'INTEGER_FAST')]) {
    assertImage(other, waves(3), 16);
    assert.notDeepEqual(other.dataSync(), decodeJpeg(file).dataSync());
  }
});

test('`ratio` shrinks a JPEG, and rounds its sides up', () => {
  for (const ratio of [2, 4, 8]) {
    const small = decodeJpeg(JPEG_FILE, 0, ratio);
    assert.deepEqual(small.shape, [Math.ceil(HEIGHT / ratio), Math.ceil(WIDTH / ratio), 3]);
    const means = tf.avgPool(tf.cast(decodeJpeg(JPEG_FILE), 'float32'), ratio, ratio, 'valid');
    assertImage(tf.slice(small, 0, means.shape), means, 3);
  }
});

test('a PNG decodes in any channels', () => {
  const [image, opaque] = [waves(4), tf.fill([HEIGHT, WIDTH, 1], 255, 'int32')];
  assertImage(decodeImage(PNG_FILE), image);
  assertImage(decodePng(PNG_FILE, 3), pick(image, 0, 1, 2));
  assertImage(decodePng(PNG_FILE, 1), lumaOf(image), 1.01);
  assertImage(pick(decodePng(PNG_FILE, 2), 1), pick(image, 3));
  const grey = PNG.sync.write(
    {...rgba(), data: Buffer.from(new Uint8Array(waves(1).dataSync()))},
    {colorType: 0, inputColorType: 0, inputHasAlpha: false},
  );
  assertImage(decodePng(grey), waves(1));
  assertImage(decodePng(grey, 4), tf.concat([pick(waves(1), 0, 0, 0), opaque], 2));
});

test('a PNG of 16 bits gives its high bytes', () => {
  const data = Buffer.from(Uint16Array.of(0x1234, 0xabff, 0x00ff, 0xffff).buffer.slice());
  const file = PNG.sync.write({data, height: 1, width: 1}, {bitDepth: 16});
  assert.deepEqual(decodePng(file).arraySync(), [[[0x12, 0xab, 0, 0xff]]]);
});

test('encodePng keeps every value, at any level', async () => {
  const asRgba = {1: [0, 0, 0], 2: [0, 0, 0, 1], 3: [0, 1, 2], 4: [0, 1, 2, 3]};
  for (const [channels, order] of Object.entries(asRgba)) {
    const image = waves(+channels);
    for (const level of [-1, 0, undefined, 9]) {
      const file = await encodePng(image, level);
      assertImage(pick(fromRgba(PNG.sync.read(Buffer.from(file))), ...order.keys()), pick(image, ...order));
      assertImage(decodePng(file), image);
    }
  }
  assert.deepEqual(decodePng(await encodePng(tf.tensor([[[0.9, 254.9]]]))).arraySync(), [[[0, 254]]]);
});

test('encodeJpeg follows its settings', async () => {
  const image = waves(3);
  const encode = async (...settings) => Buffer.from(await encodeJpeg(image, ...settings));
  const [usual, progressive] = [await encode(), await encode('rgb', 95, true)];
  const [optimised, fullChroma] = [await encode('', 95, false, true), await encode('', 95, false, false, false)];
  for (const file of [usual, progressive, optimised, fullChroma]) {
    assertImage(pick(fromRgba(jpeg.decode(file)), 0, 1, 2), image, 16);
    assertImage(decodeJpeg(file), image, 16);
  }
  const PROGRESSIVE_FRAME = Buffer.of(0xff, 0xc2);
  assert.deepEqual([usual.includes(PROGRESSIVE_FRAME), progressive.includes(PROGRESSIVE_FRAME)], [false, true]);
  assert.ok(optimised.length < usual.length && usual.length < fullChroma.length);
  assert.ok((await encode('', 10)).length < usual.length);
  const tagged = await encode('', 95, false, false, true, 'cm', 7, 9, '<x:é/>');
  assert.deepEqual([...tagged.subarray(13, 18)], [2, 0, 7, 0, 9]);
  assert.ok(tagged.includes('/xap/1.0/\0<x:é/>'));
  assertImage(decodeJpeg(await encodeJpeg(waves(1), 'grayscale')), waves(1), 4);
});

test('results outlive later calls, also on another backend', async () => {
  const file = await encodePng(waves(3));
  await tf.setBackend('cpu');
  const image = decodePng(file);
  decodeJpeg(JPEG_FILE);
  assert.ok(image.dataSync() instanceof Int32Array);
  await tf.setBackend('tilewise');
  assertImage(image, waves(3));
  assertImage(decodePng(file), waves(3));
});

test('stray bytes between the headers of a JPEG, or after either kind of file, are passed over', () => {
  const at = JPEG_FILE.indexOf(Buffer.of(0xff, 0xdb));
  const stray = Buffer.from('stray bytes');
  const untidy = Buffer.concat([JPEG_FILE.subarray(0, at), stray, JPEG_FILE.subarray(at), stray]);
  assertImage(decodeImage(untidy), decodeImage(JPEG_FILE));
  assertImage(decodeImage(Buffer.concat([PNG_FILE, stray])), waves(4));
});

test('a file that is cut short is refused, unless a JPEG is to be recovered', async () => {
  for (const file of [JPEG_FILE, PNG_FILE]) {
    for (const share of [0.02, 0.3, 0.9]) {
      const cut = file.subarray(0, Math.floor(share * file.length));
      assertRefuses(() => decodeImage(cut), /^node.decodeImage: contents is a damaged (JPEG|PNG): it ends too soon$/);
    }
  }
  const recovered = decodeJpeg(JPEG_FILE.subarray(0, -100), 0, 1, true, true);
  assertImage(tf.slice(recovered, 0, 8), tf.slice(decodeJpeg(JPEG_FILE), 0, 8));
  const progressive = await encodeJpeg(waves(3), '', 95, true);
  assertNear(decodeJpeg(progressive.subarray(0, -20), 0, 1, true, true), waves(3), 'a progressive file');
});

test('a file with changed bytes is decoded or refused, and never traps', () => {
  const {int} = seeded(1);
  let refused = 0;
  for (let trial = 0; trial < 600; trial++) {
    const file = Buffer.from(trial % 3 ? JPEG_FILE : PNG_FILE);
    for (let left = int(1, 3); left > 0; left--) file[int(0, file.length - 1)] = int(0, 255);
    try {
      decodeImage(file).dispose();
    } catch (error) {
      assert.match(error.message, /^node.decodeImage: contents is /);
      refused++;
    }
  }
  assert.ok(refused > 200);
  assertImage(decodePng(PNG_FILE), waves(4));
});

test('a picture past the limit is refused from its header', async () => {
  const huge = Buffer.from(JPEG_FILE);
  huge.writeUInt32BE((8193 << 16) | 8192, huge.indexOf(Buffer.of(0xff, 0xc0)) + 5);
  assertRefuses(() => decodeJpeg(huge), /^node.decodeJpeg: .* 8192 x 8193 pixels, past the limit of 67108864$/);
  const wide = Buffer.from(PNG_FILE);
  wide.writeUInt32BE(2 ** 30, 16);
  wide.writeUInt32BE(crc32(wide.subarray(12, 29)), 29);
  assertRefuses(() => decodePng(wide), /^node.decodePng: .* 1073741824 x 37 pixels, past the limit of 67108864$/);
  await assert.rejects(encodePng(tf.fill([8193, 8192, 1], 0, 'bool')), /past the limit of 67108864 pixels/);
});

test('a picture at the limits is written and read', async () => {
  const square = await encodePng(tf.fill([8192, 8192, 1], 1, 'bool'));
  assert.deepEqual(decodePng(square).shape, [8192, 8192, 1]);
  for (const shape of [
    [1, 65535, 1],
    [65535, 1, 3],
  ]) {
    const line = tf.fill(shape, 128, 'int32');
    assertImage(decodeJpeg(await encodeJpeg(line)), line);
  }
  const withXmp = (length) => encodeJpeg(waves(3), '', 95, false, false, true, 'in', 1, 1, 'x'.repeat(length));
  assertImage(decodeJpeg(await withXmp(65504)), waves(3), 16);
  await assert.rejects(withXmp(65505), /past the limit of 65504/);
});

test('a picture that the engine has no memory for is refused, and the next one decodes', async () => {
  const huge = Buffer.from(PNG_FILE);
  for (const at of [16, 20]) huge.writeUInt32BE(8192, at);
  huge.writeUInt32BE(crc32(huge.subarray(12, 29)), 29);
  const [hugeFile, smallFile] = [huge, PNG_FILE].map((file) => `Buffer.from('${file.toString('hex')}', 'hex')`);
  const program = `const {node} = require('tilewise/tfjs-node');
    try { node.decodePng(${hugeFile}); } catch (error) { console.log(error.message); }
    console.log(node.decodePng(${smallFile}).shape.join());`;
  const output = execFileSync(process.execPath, ['--wasm-max-mem-pages=4096', '--eval', program], {cwd: root});
  assert.match(String(output), /^node.decodePng: out of memory: .*\n37,53,4\n$/);
});

test('other formats and bad arguments are named', async () => {
  const formats = {GIF: 'GIF89a', BMP: 'BM1234', WebP: 'RIFF1234WEBP', TIFF: 'II*\0', AVIF: '1234ftypavif'};
  for (const [format, start] of Object.entries(formats)) {
    assertRefuses(() => decodeImage(Buffer.from(start)), new RegExp(`${format}.* only JPEG and PNG`));
  }
  assertRefuses(() => decodeImage(Buffer.from('<html>')), /no known image file/);
  assertRefuses(() => decodeImage(Buffer.alloc(0)), /contents is empty/);
  assertRefuses(() => decodeImage('photo.jpg'), /contents must be a Uint8Array or a Buffer, got 'photo.jpg'/);
  assertRefuses(() => decodeImage(JPEG_FILE, 2), /channels must be one of 0, 1, 3, 4, got 2/);
  assertRefuses(() => decodeImage(PNG_FILE, 3, 'float32'), /dtype must be 'int32', got 'float32'/);
  assertRefuses(() => decodeJpeg(JPEG_FILE, 3, 3), /ratio must be one of 1, 2, 4, 8, got 3/);
  await assert.rejects(encodeJpeg(waves(4)), /node.encodeJpeg: image's channels must be one of 1, 3, got 4/);
  await assert.rejects(encodeJpeg(waves(3), 'grayscale'), /channels must be 1, got 3/);
  await assert.rejects(encodeJpeg(waves(3), '', 0.9), /quality must be a whole number from 0 to 100, got 0.9/);
  await assert.rejects(encodeJpeg(tf.zeros([1, 65536, 1])), /width must be a whole number from 1 to 65535/);
  await assert.rejects(encodePng(tf.zeros([1, 2, 2, 3])), /node.encodePng: image's shape must be .* got \[1,2,2,3\]/);
  await assert.rejects(encodePng([[[1]]]), /image must be a tfjs tensor/);
});
