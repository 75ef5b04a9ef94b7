// Complex numbers, Fourier transforms and sampling.
import type * as tfjs from '@tensorflow/tfjs-core';
import {asFloat} from '../../internal/math.js';
import {complex, imag, real} from '../../ops/complex.js';
import {multinomial} from '../../ops/sampling.js';
import {fft, ifft} from '../../ops/spectral.js';
import type {Kernels} from '../kernel.js';

export const signal: Kernels = {
  Complex: (parts) => complex(parts.real, parts.imag),
  Real: ({input}) => real(input),
  Imag: ({input}) => imag(input),
  FFT: ({input}) => fft(input),
  IFFT: ({input}) => ifft(input),
  Multinomial: ({logits}, {numSamples, seed, normalized}: tfjs.MultinomialAttrs) =>
    multinomial(asFloat(logits), numSamples, seed, normalized),
};
