import type * as tfjs from '@tensorflow/tfjs-core';
import {asFloat} from '../../ops/elementwise/cast.js';
import {multinomial} from '../../ops/random/sampling.js';
import type {Kernels} from '../kernel.js';

export const random: Kernels = {
  Multinomial: ({logits}, {numSamples, seed, normalized}: tfjs.MultinomialAttrs) =>
    multinomial(asFloat(logits), numSamples, seed, normalized),
};
