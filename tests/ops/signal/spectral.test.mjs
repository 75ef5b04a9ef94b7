import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, REALS, seeded, test} from '../../support/index.mjs';

const random = seeded(1);
const randomComplex = (shape, part) => tf.complex(random.tensor(shape, part), random.tensor(shape, part));
const PRECISIONS = {float32: 'complex64', float64: 'complex128'};

// Every radix, both sides of each change of method, and Bluestein's on primes and on even lengths.
const LENGTHS = [...Array.from({length: 82}, (_, i) => i + 1), 121, 125, 128, 148, 250, 257, 400, 441, 512, 868, 1009];

/** Kahan's sum, as a plain one would lose more than a float64 transform does. */
class Sum {
  total = 0;
  #excess = 0;

  add(term) {
    const [before, corrected] = [this.total, term - this.#excess];
    this.total += corrected;
    this.#excess = this.total - before - corrected;
  }
}

/** One frequency of the transform of the row of `n` interleaved complex numbers that starts at `start`. */
function frequency(data, start, n, k, sign = -1) {
  const [re, im] = [new Sum(), new Sum()];
  for (let j = 0; j < n; j++) {
    const angle = (sign * 2 * Math.PI * (((j * k + (n >> 1)) % n) - (n >> 1))) / n;
    const [a, b, cos, sin] = [data[2 * (start + j)], data[2 * (start + j) + 1], Math.cos(angle), Math.sin(angle)];
    re.add(a * cos - b * sin);
    im.add(a * sin + b * cos);
  }
  return sign < 0 ? [re.total, im.total] : [re.total / n, im.total / n];
}

function plainTransform(x, {sign = -1, kept = x.shape.at(-1)} = {}) {
  const [data, n, want] = [x.cast('complex128').dataSync(), x.shape.at(-1), []];
  for (let start = 0; start < x.size; start += n) {
    for (let k = 0; k < kept; k++) want.push(...frequency(data, start, n, k, sign));
  }
  return want;
}

/** The error's norm must be within a few roundings of the result's. */
function assertClose(got, want, label) {
  assert.equal(got.length, want.length, label);
  const bound = got instanceof Float64Array ? 1.5e-15 : 6e-7;
  let [error, norm] = [0, 0];
  want.forEach((value, i) => ([error, norm] = [error + (got[i] - value) ** 2, norm + value ** 2]));
  assert.ok(Math.sqrt(error) <= bound * Math.sqrt(norm), `${label}: relative error ${Math.sqrt(error / norm)}`);
}

for (const [part, whole] of Object.entries(PRECISIONS)) {
  test(`fft and ifft match the defining sum, in ${part}`, () => {
    for (const n of LENGTHS) {
      const x = randomComplex([n > 200 ? 1 : random.int(1, 9), n], part);
      assert.deepEqual([x.fft().shape, x.fft().dtype], [x.shape, whole]);
      assertClose(tf.fft(x).dataSync(), plainTransform(x), `fft [${x.shape}]`);
      assertClose(tf.ifft(x).dataSync(), plainTransform(x, {sign: 1}), `ifft [${x.shape}]`);
    }
  });

  test(`rfft matches the defining sum, and irfft undoes it, in ${part}`, () => {
    for (const n of LENGTHS) {
      const [x, kept] = [random.tensor([n > 200 ? 1 : random.int(1, 9), n], part), (n >> 1) + 1];
      const spectrum = tf.spectral.rfft(x);
      assert.deepEqual(spectrum.shape, [x.shape[0], kept]);
      assertClose(spectrum.dataSync(), plainTransform(x, {kept}), `rfft [${x.shape}]`);
      assertClose(tf.irfft(spectrum, n).dataSync(), x.dataSync(), `irfft [${x.shape}]`);
    }
  });

  test(`long transforms stay accurate, in ${part}`, () => {
    // The last four are folded into grids, whose sides are odd, short of a whole strip or round.
    for (const n of [1 << 16, 44100, 3 ** 9, 65537, 3 ** 10, 2 * 29 * 31 * 31, 131101, 17 << 16]) {
      const x = randomComplex([n], part);
      const [data, spectrum] = [x.dataSync(), x.fft().dataSync()];
      const picks = Array.from({length: n > 1e6 ? 4 : 8}, () => random.int(0, n - 1));
      const want = picks.flatMap((k) => frequency(data, 0, n, k));
      assertClose(
        spectrum.constructor.from(picks.flatMap((k) => [spectrum[2 * k], spectrum[2 * k + 1]])),
        want,
        `fft ${n}`,
      );
      assertClose(x.fft().ifft().dataSync(), data, `round trip ${n}`);
    }
  });

  test(`a row does not depend on the rest of its batch, in ${part}`, () => {
    for (const n of [6, 64, 74]) {
      const rows = random.tensor([1501, n], part);
      const all = tf.concat([tf.fill([1, n], NaN), rows]).rfft();
      for (const row of [0, 750, 1500]) {
        assert.deepEqual(all.slice([row + 1], [1]).dataSync(), rows.slice([row], [1]).rfft().dataSync());
      }
    }
  });
}

test('rfft takes any real dtype and length, and irfft keeps the batch axes', () => {
  for (const dtype of REALS) assertTensor(tf.rfft(tf.ones([4], dtype)).real(), [3], [4, 0, 0]);
  assertTensor(tf.rfft([1, 3, 5, 6]).abs(), [3], [15, 5, 3], {tolerance: 1e-6});
  assertTensor(tf.rfft([1, 2, 9], 2).real(), [2], [3, -1]);
  assertTensor(tf.rfft([[1, 2]], 4).imag(), [1, 3], [0, -2, 0]);
  assertTensor(tf.irfft(tf.complex([4, 0, 0], [7, 0, 7])), [4], [1, 1, 1, 1]);
  assert.deepEqual(tf.irfft(randomComplex([2, 3, 2, 5])).shape, [2, 3, 2, 8]);
  assert.deepEqual(tf.fft(tf.zeros([0, 2 ** 31 - 1], 'complex64')).shape, [0, 2 ** 31 - 1]);
});

test('frame matches a plain loop', () => {
  for (let trial = 0; trial < 300; trial++) {
    const [samples, length, step, padEnd] = [random.int(0, 20), random.int(1, 9), random.int(1, 11), trial % 2 === 0];
    const x = random.tensor([2, samples], random.pick(['float32', 'float64', 'int8', 'int16']));
    const [data, frames] = [x.dataSync(), Math.max(0, Math.ceil((padEnd ? samples : samples - length + 1) / step))];
    const want = ([row, frame, i]) => (frame * step + i < samples ? data[row * samples + frame * step + i] : 7);
    assertTensor(tf.signal.frame(x, length, step, padEnd, 7), [2, frames, length], want, {dtype: x.dtype});
  }
});

test('windows and stft', () => {
  for (const [n, period] of [
    [400, 400],
    [401, 400],
  ]) {
    const want = ([i]) => 0.54 - 0.46 * Math.cos((2 * Math.PI * i) / period);
    assertTensor(tf.signal.hammingWindow(n), [n], want, {tolerance: 6e-8});
  }
  assertTensor(tf.signal.hannWindow(1), [1], [1]);
  assert.deepEqual([0, 1, 3, 2 ** 29, 2 ** 29 + 1].map(tf.enclosingPowerOfTwo), [0, 1, 4, 2 ** 29, 2 ** 30]);
  const x = random.tensor([2, 100]);
  const spectra = tf.signal.stft(x, 12, 5);
  assert.deepEqual(spectra.shape, [2, 18, 9]);
  const piece = x
    .slice([1, 15], [1, 12])
    .mul(tf.signal.hannWindow(12))
    .pad([
      [0, 0],
      [0, 4],
    ]);
  assertClose(spectra.slice([1, 3], [1, 1]).dataSync(), plainTransform(piece, {kept: 9}), 'stft');
});

test('a float64 signal comes back from its spectrogram in double precision', () => {
  const x = random.tensor([64], 'float64');
  const back = tf.signal.inverseStft(tf.signal.stft(x, 12, 4), 12, 4, 16, tf.signal.inverseStftWindowFn(4));
  assertTensor(back.slice(8, 48), [48], x.slice(8, 48).dataSync(), {dtype: 'float64', tolerance: 1e-14});
  const window = ([i]) => 0.5 - 0.5 * Math.cos((2 * Math.PI * i) / 12);
  assertTensor(tf.signal.hannWindow(12, 'float64'), [12], window, {dtype: 'float64', tolerance: 1e-15});
});

test('complex parts', () => {
  for (let n = 0; n < 20; n++) {
    const [re, im] = [random.tensor([n]), random.tensor([n])];
    assertTensor(tf.complex(re, im).real(), [n], re.dataSync());
    assertTensor(tf.complex(re, im).imag(), [n], im.dataSync());
  }
  const z = tf.complex([[3, 5]], [[4, -12]]);
  assert.deepEqual([...tf.transpose(z, [1, 0], true).dataSync()], [3, -4, 5, 12]);
  assert.deepEqual([...z.neg().dataSync()], [-3, -4, -5, 12]);
  assertTensor(z.abs(), [1, 2], [5, 13], {dtype: 'float32'});
  assertTensor(tf.imag(z.mul(tf.scalar(3))), [1, 2], [12, -36]);
  assertTensor(tf.imag(tf.ones([2], 'int8')), [2], [0, 0], {dtype: 'int8'});
});

test('bad input is refused', () => {
  const [x, empty] = [tf.ones([4]), tf.zeros([2, 0], 'complex64')];
  assertRefuses(() => tf.complex([1], [1, 2]), /^complex: real has shape \[1\], but imag has shape \[2\]/);
  assertRefuses(() => tf.fft(['a']), /^fft: input has dtype string/);
  assertRefuses(() => tf.irfft(x, 0), /^irfft: length must be 1 or more/);
  assertRefuses(() => tf.signal.hannWindow(4, 'int32'), /^signal.hannWindow: dtype must be float32 or float64/);
  assertRefuses(() => tf.irfft(empty), /^irfft: input must have a last axis that is not empty/);
  assertRefuses(() => tf.rfft(1), /^rfft: input must have a last axis/);
  assertRefuses(() => tf.rfft(x, 0), /^rfft: fftLength must be 1 or more/);
  assertRefuses(() => tf.rfft(x, 2 ** 31 - 1), /^rfft: .*past the limit/);
  assertRefuses(() => tf.signal.frame(x, 2, 0), /^signal.frame: frameStep must be 1 or more/);
  assertRefuses(() => tf.signal.frame(x, 2 ** 31 - 1, 1, true), /^signal.frame: .*past the limit/);
  assertRefuses(() => tf.signal.stft(x, 2, 1, 2, 'hann'), /^signal.stft: windowFn must be a function/);
});

test('fft, ifft, fft2 and ifft2 first cut or pad to the lengths given', () => {
  const x = tf.tensor([
    [1, 2, 3],
    [4, 5, 7],
  ]);
  for (const name of ['fft', 'ifft']) {
    assert.deepEqual(
      tf[name](x, 4).arraySync(),
      tf[name](
        x.pad([
          [0, 0],
          [0, 1],
        ]),
      ).arraySync(),
    );
    assert.deepEqual(
      tf[`${name}2`](x, [3, 2]).arraySync(),
      tf[`${name}2`]([
        [1, 2],
        [4, 5],
        [0, 0],
      ]).arraySync(),
    );
  }
  assert.throws(() => tf.fft2(x, [3]), {message: /^fft2: lengths must be \[rows, columns\]/});
});
