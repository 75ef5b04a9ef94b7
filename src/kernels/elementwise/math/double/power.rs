//! `pow`, as `2^(y log2(x))`, and the logarithms to other bases.
//!
//! The product magnifies the logarithm's error up to a thousand times, so that is kept as a sum of two numbers. The first
//! has few enough bits for its products to be exact without a fused multiply-add.

use std::f64::consts::{LN_2, LOG10_2};

use super::exponential::{EXP, EXPONENT_ROUNDER, LN_2_HIGH, LN_2_LOW, halves};
use super::logarithm::{has_unusual, split};
use super::{Doubles, any_lane, leading, odd_series};
use crate::simd::*;

/// `3 atanh(s) = 3s + s^3 + s^5 P(s^2)` for `|s| <= 3 - sqrt(8)`.
const ATANH: [f64; 11] = odd_series(3.0, 5, 1.0);

/// `2 / (3 ln(2))` and `log10(2)`, each in two parts, the first of 26 bits.
const TO_LOG2: [f64; 2] = [0.961_796_686_053_276_1, 7.872_699_542_894_897e-9];
const TO_LOG10: [f64; 2] = [0.301_029_995_083_808_9, 5.801_722_962_879_576e-10];

/// log2(x) to some 63 bits, as a number of 26 bits and the rest. Where the first is not finite, the second is 0.
#[inline(never)]
fn precise_log2(x: Doubles) -> (Doubles, Doubles) {
    let (exponent, mantissa) = split(x, has_unusual(x));
    let (one, three) = (constant(&1.0), constant(&3.0));
    let (f, inverse, divisor) = (mantissa - one, one / (mantissa + one), leading::<26>(mantissa + one));
    // With 17 bits, the cube is exact.
    let high = leading::<17>(f * inverse);
    let low = (f - high * divisor - high * (mantissa - (divisor - one))) * inverse;
    let (s, linear, cubic) = (high + low, three * high, high * high * high);
    let square = s * s;
    let small = square * square * s * polynomial(square, &ATANH) + low * (three + square + (s + high) * high);
    let high = leading::<26>(linear + cubic);
    let low = linear - high + cubic + small;
    let (high, low) =
        (high * constant(&TO_LOG2[0]), low * constant(&(TO_LOG2[0] + TO_LOG2[1])) + high * constant(&TO_LOG2[1]));
    let total = leading::<26>(exponent + high + low);
    let rest = exponent - total + high + low;
    (total, blend(rest.is_nan(), Simd::splat(0.0), rest))
}

/// The logarithm to base 2, within 0.6 ULP.
#[inline(always)]
pub fn log2(x: Doubles) -> Doubles {
    let (high, low) = precise_log2(x);
    high + low
}

/// The logarithm to base 10, within 0.6 ULP, so that a power of 10 gives a whole number.
#[inline(always)]
pub fn log10(x: Doubles) -> Doubles {
    let (high, low) = precise_log2(x);
    high * constant(&TO_LOG10[0]) + (high * constant(&TO_LOG10[1]) + low * constant(&LOG10_2))
}

/// x^y, within 1 ULP. A result that is a `float64` comes out exactly, short of the extremes. Special cases follow IEEE 754.
#[inline(never)]
pub fn pow(x: Doubles, y: Doubles) -> Doubles {
    let ((high, low), y_high) = (precise_log2(x.abs()), leading::<26>(y));
    // Past these bounds the result is 0 or infinite, and the parts may be NaN.
    let rough = pmin(pmax(y * high, constant(&-2046.0)), constant(&1030.0));
    let is_moderate = rough.simd_eq(y * high);
    let (high, low) =
        (blend(is_moderate, y_high * high, rough), blend(is_moderate, (y - y_high) * high + y * low, Simd::splat(0.0)));

    let (rounder, one) = (constant(&EXPONENT_ROUNDER), constant(&1.0));
    let rounded = high + rounder;
    let fraction = high - (rounded - rounder);
    let high = leading::<26>(fraction + low);
    let (high, low) =
        (high * constant(&LN_2_HIGH), (fraction - high + low) * constant(&LN_2) + high * constant(&LN_2_LOW));
    let (r, sum, (first, second)) = (high + low, one + high, halves(rounded));
    let magnitude = (sum + (one - sum + high + low + r * r * polynomial(r, &EXP))) * first * second;
    if !any_lane(x.is_sign_negative()) && !any_lane(magnitude.is_nan()) {
        return magnitude;
    }
    let mut results = magnitude.to_array();
    for lane in 0..opaque(results.len()) {
        results[lane] = special_case(x[lane], y[lane], results[lane]);
    }
    results.into()
}

/// x^y, given |x|^y, which is NaN where it came of zero times infinity.
#[inline(never)]
fn special_case(x: f64, y: f64, magnitude: f64) -> f64 {
    let magnitude = if x.abs() == 1.0 && !y.is_nan() { 1.0 } else { magnitude };
    match y - 2.0 * (0.5 * y).floor() {
        _ if x == 1.0 || y == 0.0 => 1.0,
        _ if y.floor() != y => {
            if x < 0.0 && x.is_finite() {
                f64::NAN
            } else {
                magnitude
            }
        }
        1.0 => magnitude.copysign(x),
        _ => magnitude,
    }
}
