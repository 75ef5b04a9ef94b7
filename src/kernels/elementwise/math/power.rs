//! `pow`, as `2^(y log2(x))` in `float64`, since the product magnifies the logarithm's error up to 150 times.

use super::coefficients::{WIDE_EXP2, WIDE_LOG2};
use super::logarithm::{is_unusual, split, split_normal};
use super::{Floats, flip_sign, sign_bit};
use crate::simd::*;

/// Adding this rounds a small double to a whole number, whose biased exponent is then the sum's low bits.
const ROUNDER: f64 = ((3u64 << 51) + 1023) as f64;

/// x^y, within 0.6 ULP, so that a result which is a `float32` comes out exactly. Special cases follow IEEE 754.
#[inline(always)]
pub fn pow<const N: usize>(x: Floats<N>, y: Floats<N>) -> Floats<N> {
    // The sum is NaN where y is not finite.
    let unusual = any(is_unusual(mul_add(y, Simd::splat(0.0), x)));
    let log2 = wide_log2(if unusual { split(x.abs()) } else { split_normal(x) });
    let magnitude = demote(exp2(log2 * y.cast::<f64>()));
    if unusual { with_special_cases(x, y, magnitude) } else { magnitude }
}

/// The logarithm to the base for which that of 2 is `of_two`, within 0.6 ULP, so that a power of the base gives a whole number.
#[inline(never)]
pub fn log_to_base(x: f32x8, of_two: f64) -> f32x8 {
    demote(wide_log2(split(x)) * Simd::splat(of_two))
}

#[inline(always)]
fn wide_log2<const N: usize>((exponent, mantissa): (Floats<N>, Floats<N>)) -> Simd<f64, N> {
    let (mantissa, one) = (mantissa.cast::<f64>(), constant(&1.0));
    let s = (mantissa - one) / (mantissa + one);
    mul_add(polynomial(s * s, &WIDE_LOG2), s, exponent.cast())
}

/// 2^x over the range of `float32`.
#[inline(always)]
fn exp2<const N: usize>(x: Simd<f64, N>) -> Simd<f64, N> {
    let (x, rounder) = (pmin(pmax(x, constant(&-200.0)), constant(&200.0)), constant(&ROUNDER));
    let rounded = x + rounder;
    let (r, scale) = (x - (rounded - rounder), Simd::<f64, N>::from_bits(rounded.to_bits() << 52));
    mul_add(polynomial(r, &WIDE_EXP2), r * scale, scale)
}

/// x^y, given |x|^y. The blends are nested because LLVM joins masks wider than a register one lane at a time.
#[inline(always)]
fn with_special_cases<const N: usize>(x: Floats<N>, y: Floats<N>, magnitude: Floats<N>) -> Floats<N> {
    let (zero, one, infinity) = (Floats::splat(0.0), constant(&1.0), constant(&f32::INFINITY));
    let magnitude = blend(x.abs().simd_eq(one), one, magnitude);
    let is_odd = mul_add((y * constant(&0.5)).floor(), constant(&-2.0), y).simd_eq(one);
    let signed = blend(is_odd, flip_sign(magnitude, sign_bit(x)), magnitude);
    let real = blend(y.floor().simd_eq(y), signed, constant(&f32::NAN));
    let result = blend(x.simd_lt(zero), blend(x.abs().simd_eq(infinity), signed, real), signed);
    blend(y.simd_eq(zero), one, result)
}

/// x^(1/2), which unlike the square root is +0 at -0 and infinite at both infinities.
#[inline(always)]
pub fn pow_half<const N: usize>(x: Floats<N>) -> Floats<N> {
    blend(x.simd_eq(constant(&f32::NEG_INFINITY)), x, x.sqrt()).abs()
}

/// A wrapping power by repeated squaring. Narrower integers keep the low bits of the result.
pub fn unsigned_pow(mut base: u64, mut exponent: u64) -> u64 {
    let mut power = 1u64;
    while exponent != 0 {
        power = power.wrapping_mul(if exponent & 1 == 1 { base } else { 1 });
        (base, exponent) = (base.wrapping_mul(base), exponent >> 1);
    }
    power
}

/// A negative exponent gives the quotient truncated towards zero, and 0 for a base of 0, as integer division by zero does.
pub fn signed_pow(base: i64, exponent: i64) -> i64 {
    if exponent < 0 && base.unsigned_abs() != 1 { 0 } else { unsigned_pow(base as u64, exponent.unsigned_abs()) as i64 }
}
