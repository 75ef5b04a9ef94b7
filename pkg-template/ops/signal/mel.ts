import {float, positive} from '../../core/arguments.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor2D} from '../../core/tensor.js';
import {range} from '../create/values.js';
import {mul, sub} from '../elementwise/arithmetic.js';
import {relu} from '../elementwise/activations.js';
import {cast} from '../elementwise/cast.js';
import {abs, log1p} from '../elementwise/math.js';
import {reshape} from '../layout/shape.js';

/** The mel scale is proportional to `ln(1 + hertz / 700)`, as in HTK. The factor cancels out of the weights. */
const KNEE_HERTZ = 700;

/**
 * The matrix of triangular bands that takes a spectrogram's bins, by `matMul`, to `numMelBins` bins that are evenly spaced
 * on the mel scale.
 * @example
 * tf.signal.stft(tf.ones([1024]), 256, 128).abs().matMul(tf.signal.linearToMelWeightMatrix(8, 129)).print();
 */
export const linearToMelWeightMatrix = op(
  'signal.linearToMelWeightMatrix',
  (
    numMelBins: number = 20,
    numSpectrogramBins: number = 129,
    sampleRate: number = 8000,
    lowerEdgeHertz: number = 125,
    upperEdgeHertz: number = 3800,
    dtype: 'float32' | 'float64' = 'float32',
  ): Tensor2D => {
    positive(numMelBins, 'numMelBins');
    positive(numSpectrogramBins, 'numSpectrogramBins');
    if (dtype !== 'float32' && dtype !== 'float64') expected('dtype', 'float32 or float64', dtype);
    const nyquist = float(sampleRate, 'sampleRate') / 2;
    const edges = [float(lowerEdgeHertz, 'lowerEdgeHertz'), float(upperEdgeHertz, 'upperEdgeHertz')];
    if (!(edges[0] >= 0 && edges[0] < edges[1] && edges[1] <= nyquist && nyquist < Infinity)) {
      refuse(`lowerEdgeHertz and upperEdgeHertz must rise within 0 to ${nyquist}, half of sampleRate, got ${edges}`);
    }
    const [low, high] = edges.map((hertz) => Math.log1p(hertz / KNEE_HERTZ));
    const spacing = nyquist / Math.max(1, numSpectrogramBins - 1);
    const mels = log1p(mul(range(0, numSpectrogramBins, 1, 'float64'), spacing / KNEE_HERTZ));
    // In these units, band `i` peaks at `i + 1` and falls to 0 one unit to either side.
    const places = reshape(mul(sub(mels, low), (numMelBins + 1) / (high - low)), [-1, 1]);
    return cast(relu(sub(1, abs(sub(places, range(1, numMelBins + 1, 1, 'float64'))))), dtype) as Tensor2D;
  },
);
