// NumPy's convolution and correlation of two vectors.
import {operand} from '../../core/convert.js';
import {isComplex, isIntegral} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor1D, TensorInput} from '../../core/tensor.js';
import {upcastType} from '../../utilities/environment.js';
import {add, floorDiv, mod, mul, sub} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {complex, conj, imag, real} from '../elementwise/complex.js';
import {round} from '../elementwise/math.js';
import {reshape, reverse} from '../layout/shape.js';
import {convolveFloats, peakOf, type Span} from './sliding.js';

type Mode = 'full' | 'same' | 'valid';

/** While the product of two vectors' norms is below this, the error of convolving them in float64 stays below a half. */
const EXACT_NORMS = 2 ** 42;

/** For int64s, whose sums wrap. Those that are too large for float64 are split into their high and low bits. */
const convolveIntegers = op('convolve', (signal: Tensor, filter: Tensor, span: Span): Tensor => {
  const floats = [signal, filter].map((x) => cast(x, 'float64'));
  const [ofSignal, ofFilter] = floats.map(peakOf);
  if (ofSignal * ofFilter * Math.sqrt(signal.size * filter.size) < EXACT_NORMS) {
    return cast(round(convolveFloats(floats[0], floats[1], span)), 'int64');
  }
  const larger = ofSignal > ofFilter ? signal : filter;
  const base = 2 ** Math.ceil(Math.log2(Math.max(ofSignal, ofFilter)) / 2);
  const [high, low] = [floorDiv(larger, base), mod(larger, base)].map((part) =>
    larger === signal ? convolveIntegers(part, filter, span) : convolveIntegers(signal, part, span),
  );
  return add(mul(high, base), low);
});

function convolveComplex(signal: Tensor, filter: Tensor, span: Span): Tensor {
  const [[a, b], [c, d]] = [signal, filter].map((z) => [real(z), imag(z)]);
  const times = (x: Tensor, y: Tensor) => convolveFloats(x, y, span);
  return complex(sub(times(a, c), times(b, d)), add(times(a, d), times(b, c)));
}

/** The operands as vectors of their common dtype. */
function vectors(a: TensorInput, v: TensorInput): Tensor[] {
  const operands = [operand(a, 'a', v, true), operand(v, 'v', a, true)];
  operands.forEach((x, at) => {
    if (x.rank > 1 || x.size === 0 || x.dtype === 'string') {
      refuse(`${'av'[at]} must be a vector of one or more numbers, got ${x.dtype} [${x.shape}]`);
    }
  });
  const dtypes = operands.map(({dtype}) => dtype);
  const common = upcastType(dtypes[0], dtypes[1]);
  // NumPy's promotion, in which float32 does not hold int32.
  const dtype = dtypes.includes('int32') && !isIntegral(common) ? upcastType(common, 'float64') : common;
  return operands.map((x) => cast(reshape(x, [x.size]), dtype));
}

/** Where 'same' must drop an odd number of results, it drops the extra one from the end, or from the start if `isLate`. */
function slide(a: Tensor, v: Tensor, mode: Mode, isLate: boolean): Tensor1D {
  const [signal, filter] = a.size < v.size ? [v, a] : [a, v];
  const overhang = filter.size - 1;
  const dropped = [0, overhang, 2 * overhang][['full', 'same', 'valid'].indexOf(mode)];
  if (dropped === undefined) expected('mode', "'full', 'same' or 'valid'", mode);
  const span = {start: (dropped + Number(isLate)) >> 1, count: signal.size + overhang - dropped};
  if (!isIntegral(a.dtype))
    return (isComplex(a.dtype) ? convolveComplex : convolveFloats)(signal, filter, span) as Tensor1D;
  return cast(convolveIntegers(cast(signal, 'int64'), cast(filter, 'int64'), span), a.dtype) as Tensor1D;
}

/**
 * The convolution of two vectors: wherever they overlap, or with 'same' as long as the longer, or with 'valid' only where they
 * overlap fully. Integers are exact, and wrap. Two long vectors take O(n log n).
 * @example
 * tf.convolve([1, 2, 3], [1, -1]).print(); // → [1, 1, 1, -3]
 */
export const convolve = op('convolve', (a: TensorInput, v: TensorInput, mode: Mode = 'full'): Tensor1D => {
  const [x, y] = vectors(a, v);
  return slide(x, y, mode, false);
});

/**
 * The sum of `a[n + k] * conj(v[n])` over `n`, for each lag `k`. The modes are those of `convolve`.
 * @example
 * tf.correlate([1, 2, 4], [1, -1]).print(); // → [-1, -2]
 */
export const correlate = op('correlate', (a: TensorInput, v: TensorInput, mode: Mode = 'valid'): Tensor1D => {
  const [x, y] = vectors(a, v);
  return slide(x, conj(reverse(y)), mode, x.size < y.size);
});
