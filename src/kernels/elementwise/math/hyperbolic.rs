//! The hyperbolic functions and their inverses, in forms that neither cancel near zero nor overflow early.

use super::exponential::{SATURATION, exp, expm1_bounded};
use super::logarithm::log1p;
use super::{Floats, flip_sign, odd, sign_bit};
use crate::simd::*;
use std::f32::consts::LN_2;

/// Past this, x^2 ± 1 rounds to x^2, so `asinh` and `acosh` are both ln(2x).
const LARGE: f32 = 8192.0;

/// The hyperbolic tangent, within 3 ULP.
#[inline(always)]
pub fn tanh<const N: usize>(x: Floats<N>) -> Floats<N> {
    let t = expm1_bounded(pmax(x.abs() * constant(&-2.0), constant(&-SATURATION)));
    flip_sign((t / (t + constant(&2.0))).abs(), sign_bit(x))
}

/// `moderate(e^x - 1, e^x)` for x up to [`SATURATION`]; above it, both functions are `e^x / 2`.
#[inline(always)]
fn growing<const N: usize>(x: Floats<N>, moderate: impl Fn(Floats<N>, Floats<N>) -> Floats<N>) -> Floats<N> {
    let t = expm1_bounded(x);
    let result = moderate(t, t + constant(&1.0));
    let large = x.simd_gt(constant(&SATURATION));
    if !any(large) {
        return result;
    }
    // e^x / 2 is still finite for some x at which e^x overflows, so e^x is never formed.
    const HALF_E_SQUARED: f32 = (std::f64::consts::E * std::f64::consts::E / 2.0) as f32;
    blend(large, exp(x - constant(&2.0)) * constant(&HALF_E_SQUARED), result)
}

/// The hyperbolic sine, within 3 ULP.
#[inline(always)]
pub fn sinh<const N: usize>(x: Floats<N>) -> Floats<N> {
    odd(x, |x| growing(x, |t, e| (t + t / e) * constant(&0.5)))
}

/// The hyperbolic cosine, within 2.5 ULP.
#[inline(always)]
pub fn cosh<const N: usize>(x: Floats<N>) -> Floats<N> {
    growing(x.abs(), |t, e| mul_add(t / e, t * constant(&0.5), constant(&1.0)))
}

/// ln(2x) where x is [`LARGE`], and `ln(1 + moderate)` elsewhere.
#[inline(always)]
fn inverse<const N: usize>(x: Floats<N>, moderate: Floats<N>) -> Floats<N> {
    let large = x.simd_gt(constant(&LARGE));
    log1p(blend(large, x - constant(&1.0), moderate)) + blend(large, constant(&LN_2), Simd::splat(0.0))
}

/// The inverse hyperbolic sine, within 3 ULP.
#[inline(always)]
pub fn asinh<const N: usize>(x: Floats<N>) -> Floats<N> {
    let one = constant(&1.0);
    odd(x, |x| inverse(x, x + x * x / (one + mul_add(x, x, one).sqrt())))
}

/// The inverse hyperbolic cosine, within 3 ULP.
#[inline(always)]
pub fn acosh<const N: usize>(x: Floats<N>) -> Floats<N> {
    let t = x - constant(&1.0);
    inverse(x, t + blend(t.simd_lt(Simd::splat(0.0)), t, mul_add(t, t, t + t)).sqrt())
}

/// The inverse hyperbolic tangent, within 3 ULP.
#[inline(always)]
pub fn atanh<const N: usize>(x: Floats<N>) -> Floats<N> {
    odd(x, |x| log1p((x + x) / (constant(&1.0) - x)) * constant(&0.5))
}
