//! The hyperbolic functions and their inverses, in forms that neither cancel near zero nor overflow early.

use std::f64::consts::{E, LN_2};

use super::exponential::{SATURATION, expm1};
use super::{Doubles, log1p};
use crate::simd::*;

/// Past this, 1 is lost beside x^2, and both inverses are ln(2x).
const LARGE: f64 = (1 << 28) as f64;

/// The hyperbolic tangent, within 3.5 ULP.
#[inline(always)]
pub fn tanh(x: Doubles) -> Doubles {
    let t = expm1(x.abs() * constant(&-2.0));
    (t / (t + constant(&2.0))).copysign(x)
}

/// The hyperbolic sine of |x|, or its cosine.
#[inline(never)]
fn growing(x: Doubles, is_sine: bool) -> Doubles {
    // Above the saturation both are e^x / 2, and e^x overflows before half of it does.
    let (x, one, half) = (x.abs(), constant(&1.0), constant(&0.5));
    let large = x.simd_gt(constant(&(SATURATION + 1.0)));
    let t = expm1(blend(large, x - one, x));
    let ratio = t / (t + one);
    let moderate = if is_sine { (t + ratio) * half } else { mul_add(ratio, t * half, one) };
    blend(large, t * constant(&(E / 2.0)), moderate)
}

/// The hyperbolic sine, within 3.5 ULP.
#[inline(always)]
pub fn sinh(x: Doubles) -> Doubles {
    growing(x, true).copysign(x)
}

/// The hyperbolic cosine, within 3 ULP.
#[inline(always)]
pub fn cosh(x: Doubles) -> Doubles {
    growing(x, false)
}

/// ln(2x) where x is [`LARGE`], and `ln(1 + moderate)` elsewhere.
#[inline(never)]
fn inverse(x: Doubles, moderate: Doubles) -> Doubles {
    let large = x.simd_gt(constant(&LARGE));
    log1p(blend(large, x - constant(&1.0), moderate)) + blend(large, constant(&LN_2), Simd::splat(0.0))
}

/// The inverse hyperbolic sine, within 3.5 ULP.
#[inline(always)]
pub fn asinh(x: Doubles) -> Doubles {
    let one = constant(&1.0);
    inverse(x.abs(), x.abs() + x * x / (one + mul_add(x, x, one).sqrt())).copysign(x)
}

/// The inverse hyperbolic cosine, within 3.5 ULP.
#[inline(always)]
pub fn acosh(x: Doubles) -> Doubles {
    let t = x - constant(&1.0);
    inverse(x, t + blend(t.simd_lt(Simd::splat(0.0)), t, mul_add(t, t, t + t)).sqrt())
}

/// The inverse hyperbolic tangent, within 3.5 ULP.
#[inline(always)]
pub fn atanh(x: Doubles) -> Doubles {
    let size = x.abs();
    (log1p((size + size) / (constant(&1.0) - size)) * constant(&0.5)).copysign(x)
}
