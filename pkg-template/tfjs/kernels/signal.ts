import {fft, ifft} from '../../ops/signal/spectral.js';
import type {Kernels} from '../kernel.js';

export const signal: Kernels = {
  FFT: ({input}) => fft(input),
  IFFT: ({input}) => ifft(input),
};
