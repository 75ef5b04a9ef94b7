//! `log` and `log1p`, by writing x as `2^e m` with e whole and m close to 1. Then `ln(m) = 2 atanh(s)`, for the small
//! `s = (m - 1) / (m + 1)`.

use std::f64::consts::FRAC_1_SQRT_2;

use super::exponential::{LN_2_HIGH, LN_2_LOW};
use super::{Doubles, any_lane, odd_series};
use crate::simd::*;

/// `2 atanh(s) = 2s + s^3 P(s^2)` for `|s| <= 3 - sqrt(8)`.
const ATANH: [f64; 10] = odd_series(2.0, 3, 1.0);

/// Whether some lane is not a positive normal number.
#[inline(always)]
pub(super) fn has_unusual(x: Doubles) -> bool {
    // The addition makes infinity and NaN negative, so one comparison checks both ends.
    any_lane((x.to_bits().cast::<i64>() + constant(&(1 << 52))).simd_lt(constant(&(2 << 52))))
}

/// Returns e, and m between sqrt(1/2) and sqrt(2). Unless `unusual`, x is positive and normal. Where the logarithm is
/// infinite or NaN, so is e.
#[inline(always)]
pub(super) fn split(x: Doubles, unusual: bool) -> (Doubles, Doubles) {
    const LEAST: u64 = FRAC_1_SQRT_2.to_bits();
    const TWO_52: f64 = (1u64 << 52) as f64;
    if unusual {
        let (mut exponents, mut mantissas) = ([0.0; 8], x.to_array());
        split_each(&mut exponents, &mut mantissas);
        return (exponents.into(), mantissas.into());
    }
    let bits = x.to_bits() + constant(&const { 1f64.to_bits() - LEAST });
    // Wasm converts 64-bit integers one at a time, so the exponent becomes the low bits of 2^52 instead.
    let exponent = Doubles::from_bits(bits >> 52 | constant(&TWO_52).to_bits()) - constant(&(TWO_52 + 1023.0));
    (exponent, Doubles::from_bits((bits & constant(&((1 << 52) - 1))) + constant(&LEAST)))
}

/// [`split`] for any values, which `mantissas` holds at first.
#[inline(never)]
#[optimize(size)]
fn split_each(exponents: &mut [f64], mantissas: &mut [f64]) {
    for (exponent, mantissa) in exponents.iter_mut().zip(mantissas).take(opaque(8)) {
        let (x, (fraction, power)) = (*mantissa, libm::frexp(*mantissa));
        (*exponent, *mantissa) = match x {
            0.0 => (f64::NEG_INFINITY, 1.0),
            // The root is NaN for a negative number, and else keeps infinity and NaN.
            _ if x < 0.0 || !x.is_finite() => (x.sqrt(), 1.0),
            _ if fraction < FRAC_1_SQRT_2 => (f64::from(power - 1), 2.0 * fraction),
            _ => (f64::from(power), fraction),
        };
    }
}

/// The natural logarithm, within 1.5 ULP.
#[inline(never)]
pub fn log(x: Doubles) -> Doubles {
    let (exponent, mantissa) = split(x, has_unusual(x));
    let f = mantissa - constant(&1.0);
    let s = f / (f + constant(&2.0));
    // As `2s = f - sf`, the rounding of s touches only a small term.
    let shortfall = s * (f - s * s * polynomial(s * s, &ATANH));
    mul_add(exponent, constant(&LN_2_HIGH), f + (exponent * constant(&LN_2_LOW) - shortfall))
}

/// ln(1 + x), within 2 ULP.
#[inline(never)]
pub fn log1p(x: Doubles) -> Doubles {
    let one = constant(&1.0);
    let sum = x + one;
    // What rounding added to the sum, times the slope there. It is NaN at -1 and at infinity.
    let excess = (sum - one - x) / sum;
    (log(sum) - blend(excess.is_nan(), Simd::splat(0.0), excess)).copysign(x)
}
