// The matrices of the Fourier transforms are symmetric, so each transform is its own transpose.
import * as rust from '../../generated/exports.js';
import {ones} from '../../ops/create/values.js';
import {add, div, mul} from '../../ops/elementwise/arithmetic.js';
import {pad} from '../../ops/layout/pad.js';
import {withRowLength} from '../../ops/signal/rows.js';
import {fft, rfft} from '../../ops/signal/spectral.js';
import {conjugate} from '../backward.js';
import type {Rules} from '../rule.js';
import {elsewhere, passMoved} from './moves.js';

export const SIGNAL: Rules = {
  fft: (call, x, inverse) => call.pass(x, [], (dy) => rust.fft(dy, inverse)),
  rfft: (call, x) => call.pass(x, [], (dy) => fft(withRowLength(dy, x.shape.at(-1)!))),
  irfft: (call, x) =>
    call.pass(x, [], (dy) => {
      const [bins, samples] = [x.shape.at(-1)!, dy.shape.at(-1)!];
      if (bins === 1) return dy;
      // Each bin but the outer two also stands for its mirror image.
      const counts = add(pad(ones([bins - 2], dy.dtype), [[1, 1]]), 1);
      return mul(conjugate(rfft(dy)), div(counts, samples));
    }),
  frame: (call, x, length, step, filler) =>
    passMoved(call, x, [], (positions) => rust.frame(positions, length, step, filler && elsewhere())),
};
