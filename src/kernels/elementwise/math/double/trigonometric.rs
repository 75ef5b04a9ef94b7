//! The circular functions and their inverses.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI};

use super::{Doubles, ROUNDER, any_lane, factorial_series, odd_series};
use crate::simd::*;

/// pi / 2 in parts. All but the last have 33 bits, so their products with a count below [`HUGE`] are exact.
const QUARTER_TURN: [f64; 4] =
    [1.570_796_326_734_125_6, 6.077_100_506_303_966e-11, 2.022_266_248_711_166_5e-21, 8.478_427_660_368_9e-32];
const HUGE: f64 = (1 << 20) as f64;

/// `sin(r) = r - r^3 P(r^2)` and `cos(r) = 1 - r^2 P(r^2)` for `|r| <= pi / 4`.
const SIN: [f64; 8] = factorial_series(3, 2, -1.0);
const COS: [f64; 8] = factorial_series(2, 2, -1.0);
/// `atan(u) = u - u^3 P(u^2)` for `|u| <= 1/4`.
const ATAN: [f64; 12] = odd_series(1.0, 3, -1.0);
const ATAN_HALF: f64 = 0.463_647_609_000_806_1;

#[derive(Clone, Copy, PartialEq)]
enum Circular {
    Sine,
    Cosine,
    Tangent,
}

/// Writes |x| as `n pi / 2 + r`. Lanes past [`HUGE`] go to libm.
#[inline(never)]
fn circular(x: Doubles, function: Circular) -> Doubles {
    let (size, rounder) = (x.abs(), constant(&ROUNDER));
    let rounded = mul_add(size, constant(&FRAC_2_PI), rounder);
    let [first, second, third, fourth] = QUARTER_TURN.each_ref().map(|part| (rounded - rounder) * Simd::splat(*part));
    // Only this difference can be inexact, and what it loses is put back.
    let rough = size - first - second;
    let r = rough + (size - first - rough - second - third) - fourth;
    let square = r * r;
    let sine = r - square * r * polynomial(square, &SIN);
    let cosine = constant(&1.0) - square * polynomial(square, &COS);

    let n = rounded.to_bits() + Simd::splat(u64::from(function == Circular::Cosine));
    let is_odd = (n << 63).cast::<i64>().is_negative();
    let (mut result, mut sign) = (blend(is_odd, cosine, sine), n << 62);
    if function == Circular::Tangent {
        (result, sign) = (result / blend(is_odd, sine, cosine), n << 63);
    }
    sign ^= x.to_bits() & Simd::splat(if function == Circular::Cosine { 0 } else { !0 });
    let mut results = Doubles::from_bits(result.to_bits() ^ sign & constant(&(1 << 63))).to_array();
    if any_lane(size.simd_ge(constant(&HUGE))) {
        redo_huge(x.as_array(), &mut results, [libm::sin, libm::cos, libm::tan][function as usize]);
    }
    results.into()
}

#[cold]
#[inline(never)]
#[optimize(size)]
fn redo_huge(arguments: &[f64], results: &mut [f64], scalar: fn(f64) -> f64) {
    for (&x, result) in arguments.iter().zip(results).filter(|(x, _)| x.abs() >= HUGE) {
        *result = scalar(x);
    }
}

/// The sine, within 2 ULP.
#[inline(always)]
pub fn sin(x: Doubles) -> Doubles {
    circular(x, Circular::Sine)
}

/// The cosine, within 2 ULP.
#[inline(always)]
pub fn cos(x: Doubles) -> Doubles {
    circular(x, Circular::Cosine)
}

/// The tangent, within 4 ULP.
#[inline(always)]
pub fn tan(x: Doubles) -> Doubles {
    circular(x, Circular::Tangent)
}

/// The angle of the point (x, y), within 3.5 ULP. Special cases follow IEEE 754.
#[inline(never)]
pub fn atan2(y: Doubles, x: Doubles) -> Doubles {
    let (rise, run, zero, one) = (y.abs(), x.abs(), Doubles::splat(0.0), constant(&1.0));
    // The operands are ordered so that a NaN in either reaches the quotient.
    let t = pmin(rise, run) / pmax(run, rise);
    // Two zeros or two infinities have no quotient.
    let t = blend(rise.simd_eq(run), blend(rise.simd_eq(zero), zero, one), t);
    // The angle is measured from that of the nearest of the slopes 0, 1/2 and 1.
    let slope = t + constant(&(ROUNDER / 2.0)) - constant(&(ROUNDER / 2.0));
    let start = slope * blend(slope.simd_eq(one), constant(&FRAC_PI_4), constant(&(2.0 * ATAN_HALF)));
    let u = (t - slope) / mul_add(t, slope, one);
    let angle = start + (u - u * u * u * polynomial(u * u, &ATAN));
    let angle = blend(rise.simd_gt(run), constant(&FRAC_PI_2) - angle, angle);
    blend(x.is_sign_negative(), constant(&PI) - angle, angle).copysign(y)
}

/// `sqrt(1 - x^2)`, without cancellation near 1.
#[inline(never)]
fn other_leg(x: Doubles) -> Doubles {
    let one = constant(&1.0);
    ((one - x) * (one + x)).sqrt()
}

/// The inverse tangent, within 3 ULP.
#[inline(always)]
pub fn atan(x: Doubles) -> Doubles {
    atan2(x, constant(&1.0))
}

/// The inverse sine, within 3.5 ULP.
#[inline(always)]
pub fn asin(x: Doubles) -> Doubles {
    atan2(x, other_leg(x))
}

/// The inverse cosine, within 3.5 ULP.
#[inline(always)]
pub fn acos(x: Doubles) -> Doubles {
    atan2(other_leg(x), x)
}
