//! `log` and `log1p`, by writing x as `2^e m` with e whole and m close to 1.

use super::{Floats, coefficients::LOG};
use crate::simd::*;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

/// The lanes that are not positive normal numbers.
#[inline(always)]
pub(super) fn is_unusual<const N: usize>(x: Floats<N>) -> Mask<i32, N> {
    // The addition makes infinity and NaN negative, so one comparison checks both ends.
    (x.to_bits().cast::<i32>() + constant(&(1 << 23))).simd_lt(constant(&(2 << 23)))
}

/// Returns e, and m between sqrt(1/2) and sqrt(2), for positive normal x. Both are always finite.
#[inline(always)]
pub(super) fn split_normal<const N: usize>(x: Floats<N>) -> (Floats<N>, Floats<N>) {
    let bits = x.to_bits().cast::<i32>();
    let exponent = (bits - constant(&const { FRAC_1_SQRT_2.to_bits().cast_signed() })) >> 23;
    (exponent.cast(), Floats::from_bits((bits - (exponent << 23)).cast()))
}

/// [`split_normal`] for any x. Where the logarithm is infinite or NaN, so is e.
#[inline(always)]
pub(super) fn split<const N: usize>(x: Floats<N>) -> (Floats<N>, Floats<N>) {
    let zero = Floats::splat(0.0);
    let tiny = x.simd_lt(constant(&f32::MIN_POSITIVE));
    // A denormal's bits, read as a whole number, are its value times 2^149.
    let (exponent, mantissa) = split_normal(blend(tiny, x.to_bits().cast::<i32>().cast(), x));
    let exponent = exponent - blend(tiny, constant(&149.0), zero);
    let exponent = blend(x.simd_lt(constant(&f32::INFINITY)), exponent, x);
    let exponent = blend(x.simd_eq(zero), constant(&f32::NEG_INFINITY), exponent);
    (blend(x.simd_lt(zero), constant(&f32::NAN), exponent), mantissa)
}

/// The natural logarithm, within 1.5 ULP.
#[inline(always)]
pub fn log<const N: usize>(x: Floats<N>) -> Floats<N> {
    let (exponent, mantissa) = if any(is_unusual(x)) { split(x) } else { split_normal(x) };
    let f = mantissa - constant(&1.0);
    mul_add(exponent, constant(&LN_2), mul_add(polynomial(f, &LOG), f * f, f))
}

/// ln(1 + x), within 2 ULP.
#[inline(always)]
pub fn log1p<const N: usize>(x: Floats<N>) -> Floats<N> {
    let one = constant(&1.0);
    let sum = x + one;
    // The rounding error of `1 + x`, times the logarithm's derivative there, corrects the result. It is NaN at -1 and at
    // infinity, where no correction is needed.
    let excess = (sum - one - x) / sum;
    blend(x.simd_eq(Simd::splat(0.0)), x, log(sum) - blend(excess.is_nan(), Simd::splat(0.0), excess))
}
