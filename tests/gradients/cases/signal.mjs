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
  check('frame', [[2, 9]], (x) => [tf.signal.frame(x, 4, 2), tf.signal.frame(x, 4, 3, true, 5), tf.signal.frame(x, 10, 1)]),
  check('the magnitude of stft', [[12]], (x) => tf.signal.stft(x, 4, 2).abs(), {orders: 1}),
  check('inverseStft', [[12]], (x) => tf.signal.inverseStft(tf.signal.stft(x, 5, 2, 5), 5, 2, 5)),
];
