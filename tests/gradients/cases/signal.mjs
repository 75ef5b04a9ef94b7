import * as tf from 'tilewise';
import {check} from '../differences.mjs';

const spectral = (name, length) =>
  check(`${name} of ${length}`, [[2, length], [2, length]], (real, imag) => tf[name](tf.complex(real, imag)).mul(0.2)); // prettier-ignore

// prettier-ignore
export default [
  ...['fft', 'ifft', 'irfft'].flatMap((name) => [1, 2, 5].map((length) => spectral(name, length))),
  ...[1, 6, 7].map((length) => check(`rfft of ${length}`, [[2, length]], (x) => [x.rfft(), x.rfft(4)])),
  check('transforms of real rows', [[2, 5]], (x) => [x.fft(), x.ifft(), x.irfft()]),
  ...[1, 4, 7].map((length) => check(`irfft to ${length}`, [[2, 3], [2, 3]], (real, imag) => tf.complex(real, imag).irfft(length))),
  check('fft2, ifft2 and their shifts', [[3, 4]], (x) => [tf.fftshift(tf.fft2(x)), tf.ifft2(tf.ifftshift(x))]),
  check('conj and angle', [[5], [5]], (real, imag) => [tf.complex(real, imag).conj(), tf.complex(real, imag).angle()]),
  check('convolve and correlate', [[7], [4]], (a, v) => [tf.convolve(a, v), tf.correlate(tf.complex(v, v.square()), a, 'same')]),
  check('convolve of long vectors', [[300], [280]], (a, v) => tf.convolve(a, v, 'valid').mul(0.1)),
  check('frame', [[2, 9]], (x) => [tf.signal.frame(x, 4, 2), tf.signal.frame(x, 4, 3, true, 5), tf.signal.frame(x, 10, 1)]),
  check('the magnitude of stft', [[12]], (x) => tf.signal.stft(x, 4, 2).abs(), {orders: 1}),
  check('inverseStft', [[12]], (x) => tf.signal.inverseStft(tf.signal.stft(x, 5, 2, 5), 5, 2, 5)),
];
