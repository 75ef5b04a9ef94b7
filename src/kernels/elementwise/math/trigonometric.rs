//! The circular functions and their inverses.

use super::coefficients::{ATAN, COS, SIN};
use super::{Floats, flip_sign, odd, sign_bit};
use crate::simd::*;
use std::f32::consts::{FRAC_PI_2, PI};

/// pi / 2 in two parts. The first has 29 bits, so its product with a count below [`HUGE`] is exact unfused.
const QUARTER_TURN_HIGH: f64 = 1.570_796_325_802_803;
const QUARTER_TURN_LOW: f64 = 9.920_935_796_805_404e-10;
const HUGE: f32 = (1 << 24) as f32;
/// Adding this rounds a double to a whole number, which is then the sum's low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// Writes x as `n pi / 2 + r`, and calls `combine` with n, sin(r) and cos(r). Lanes past [`HUGE`] go to `scalar`.
#[inline(always)]
fn circular<const N: usize>(
    x: Floats<N>,
    scalar: fn(f64) -> f64,
    combine: impl Fn(Simd<u32, N>, Floats<N>, Floats<N>) -> Floats<N>,
) -> Floats<N> {
    // Near a multiple of pi / 2, more bits cancel than a float32 has.
    let (wide, rounder) = (x.cast::<f64>(), constant(&ROUNDER));
    let rounded = mul_add(wide, constant(&std::f64::consts::FRAC_2_PI), rounder);
    let n = rounded - rounder;
    let r = mul_add(n, constant(&-QUARTER_TURN_HIGH), wide);
    let r = demote(mul_add(n, constant(&-QUARTER_TURN_LOW), r));
    let square = r * r;
    let sine = mul_add(polynomial(square, &SIN), square * r, r);
    let cosine = mul_add(polynomial(square, &COS), square, constant(&1.0));
    let result = combine(rounded.to_bits().cast(), sine, cosine);
    if !any(x.simd_ge(constant(&HUGE))) {
        return result;
    }
    let mut result = result.to_array();
    redo_huge(&x.to_array(), &mut result, scalar);
    result.into()
}

#[cold]
#[inline(never)]
fn redo_huge(arguments: &[f32], results: &mut [f32], scalar: fn(f64) -> f64) {
    for (&x, result) in arguments.iter().zip(results) {
        if x >= HUGE {
            *result = scalar(x.into()) as f32;
        }
    }
}

#[inline(always)]
fn is_odd<const N: usize>(n: Simd<u32, N>) -> Mask<i32, N> {
    (n << 31).cast::<i32>().is_negative()
}

/// sin(n pi / 2 + r).
#[inline(always)]
fn turned<const N: usize>(n: Simd<u32, N>, sine: Floats<N>, cosine: Floats<N>) -> Floats<N> {
    flip_sign(blend(is_odd(n), cosine, sine), sign_bit(Floats::from_bits(n << 30)))
}

/// The sine, within 2 ULP.
#[inline(always)]
pub fn sin<const N: usize>(x: Floats<N>) -> Floats<N> {
    odd(
        x,
        #[inline(always)]
        |x| circular(x, libm::sin, turned),
    )
}

/// The cosine, within 2 ULP.
#[inline(always)]
pub fn cos<const N: usize>(x: Floats<N>) -> Floats<N> {
    circular(x.abs(), libm::cos, |n, sine, cosine| turned(n + constant(&1), sine, cosine))
}

/// The tangent, within 4 ULP.
#[inline(always)]
pub fn tan<const N: usize>(x: Floats<N>) -> Floats<N> {
    let ratio =
        |n, sine: Floats<N>, cosine: Floats<N>| blend(is_odd(n), -cosine, sine) / blend(is_odd(n), sine, cosine);
    odd(
        x,
        #[inline(always)]
        |x| circular(x, libm::tan, ratio),
    )
}

/// The angle of the point (x, y), within 3 ULP. Special cases follow IEEE 754.
#[inline(always)]
pub fn atan2<const N: usize>(y: Floats<N>, x: Floats<N>) -> Floats<N> {
    let (rise, run, zero) = (y.abs(), x.abs(), Floats::splat(0.0));
    // The operands are ordered so that a NaN in either reaches the quotient.
    let t = pmin(rise, run) / pmax(run, rise);
    // Two zeros or two infinities have no quotient.
    let t = blend(rise.simd_eq(run), blend(rise.simd_eq(zero), zero, constant(&1.0)), t);
    let square = t * t;
    let angle = mul_add(polynomial(square, &ATAN), square * t, t);
    let angle = blend(rise.simd_gt(run), constant(&FRAC_PI_2) - angle, angle);
    let angle = blend(x.is_sign_negative(), constant(&PI) - angle, angle);
    flip_sign(angle, sign_bit(y))
}

/// `sqrt(1 - x^2)`, without cancellation near 1.
#[inline(always)]
fn other_leg<const N: usize>(x: Floats<N>) -> Floats<N> {
    let one = constant(&1.0);
    ((one - x) * (one + x)).sqrt()
}

/// The inverse tangent, within 2.5 ULP.
#[inline(always)]
pub fn atan<const N: usize>(x: Floats<N>) -> Floats<N> {
    atan2(x, Simd::splat(1.0))
}

/// The inverse sine, within 3 ULP.
#[inline(always)]
pub fn asin<const N: usize>(x: Floats<N>) -> Floats<N> {
    atan2(x, other_leg(x))
}

/// The inverse cosine, within 3 ULP.
#[inline(always)]
pub fn acos<const N: usize>(x: Floats<N>) -> Floats<N> {
    atan2(other_leg(x), x)
}
