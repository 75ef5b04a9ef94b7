import {isComplex} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';
import {zeros} from '../../ops/create/values.js';
import {add, mul, sub} from '../../ops/elementwise/arithmetic.js';
import {asFloat, cast} from '../../ops/elementwise/cast.js';
import {equal, greater, greaterEqual, lessEqual, logicalAnd} from '../../ops/elementwise/comparison.js';
import {complex, imag, real} from '../../ops/elementwise/complex.js';
import {log, neg, pow, rsqrt, square} from '../../ops/elementwise/math.js';
import {where} from '../../ops/elementwise/select.js';
import {conjugate} from '../backward.js';
import {unchanged, type Call, type Rules} from '../rule.js';
import {ROWS, masked, type RowRule} from './rows.js';

const rowNames: string[] = [];

function rowRule(call: Call, code: number, a: Tensor, b = a): void {
  const name = (rowNames[code] ??= wasm.row_name(code));
  const rule = ROWS[name] as RowRule | undefined;
  if (rule) return rule(call, a, b);
  for (const operand of [a, b]) call.pass(operand, [], () => refuse(`${name} has no gradient`));
}

export const scaled = (x: Tensor, factor: Tensor | undefined): Tensor => (factor ? mul(x, factor) : x);

export const ELEMENTWISE: Rules = {
  unary: rowRule,
  binary: rowRule,
  convert: (call, x) => call.pass(x, [], unchanged),
  select(call, condition, a, b) {
    call.ignore(condition);
    call.pass(a, [condition], masked);
    call.pass(b, [condition], (dy, condition) => where(condition, 0, dy));
  },
  power(call, base, exponent) {
    call.pass(base, [base, exponent], (dy, base, exponent) => {
      const [x, n] = [cast(base, dy.dtype), cast(exponent, dy.dtype)];
      // The slope of x^0 is 0 at 0 too, where the formula has 0 times infinity.
      const safe = where(logicalAnd(equal(x, 0), equal(n, 0)), 1, x);
      return mul(mul(dy, n), pow(safe, sub(n, 1)));
    });
    call.pass(exponent, [base, call.result], (dy, base, y) =>
      mul(mul(dy, y), log(where(greater(base, 0), cast(base, dy.dtype), 1))),
    );
  },
  clip_by_value: (call, x, low, high) =>
    call.pass(x, [x], (dy, x) => masked(dy, logicalAnd(greaterEqual(x, low), lessEqual(x, high)))),

  normalise_batch(call, x, mean, variance, offset, scale, epsilon) {
    const {dtype} = call.result;
    const inverse = (variance: Tensor) => rsqrt(add(cast(variance, dtype), epsilon));
    const centred = (x: Tensor, mean: Tensor) => sub(asFloat(x), mean);
    call.pass(x, [variance, scale], (dy, variance, scale) => mul(dy, scaled(inverse(variance), scale)));
    call.pass(mean, [variance, scale], (dy, variance, scale) => mul(dy, neg(scaled(inverse(variance), scale))));
    call.pass(variance, [x, mean, variance, scale], (dy, x, mean, variance, scale) => {
      const factor = inverse(variance);
      return mul(mul(dy, centred(x, mean)), scaled(mul(square(factor), mul(factor, -0.5)), scale));
    });
    call.pass(offset, [], unchanged);
    call.pass(scale, [x, mean, variance], (dy, x, mean, variance) => mul(mul(dy, centred(x, mean)), inverse(variance)));
  },

  complex(call, realPart, imaginaryPart) {
    call.pass(realPart, [], real);
    call.pass(imaginaryPart, [], (dy) => neg(imag(dy)));
  },
  real: (call, x) => call.pass(x, [], unchanged),
  imag(call, x) {
    if (isComplex(x.dtype)) call.pass(x, [], (dy) => complex(zeros(dy.shape, dy.dtype), neg(dy)));
    else call.ignore(x);
  },
  conjugate: (call, x) => call.pass(x, [], conjugate),
};
