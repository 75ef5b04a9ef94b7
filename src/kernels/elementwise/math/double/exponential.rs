//! `exp` and `expm1`, by writing x as `n ln(2) + r` with n whole and r small.

use std::f64::consts::LOG2_E;

use super::{Doubles, ROUNDER, factorial_series};
use crate::simd::*;

/// ln(2) in two parts, the first of 26 bits.
pub(super) const LN_2_HIGH: f64 = 0.693_147_167_563_438_4;
pub(super) const LN_2_LOW: f64 = 1.299_650_689_388_988_9e-8;

/// `exp(r) = 1 + r + r^2 P(r)` for `|r| <= ln(2) / 2`.
pub(super) const EXP: [f64; 12] = factorial_series(2, 1, 1.0);

/// Added to a number, this rounds it to n, and leaves in the low bits what [`halves`] takes.
pub(super) const EXPONENT_ROUNDER: f64 = ROUNDER + 2046.0;

/// Past this, e^x is so far from 1 that the smaller of the two is lost in their sum.
pub(super) const SATURATION: f64 = 40.0;

/// Two factors of 2^n, which need not be a normal number itself. For n = -2046 both are 0.
#[inline(always)]
pub(super) fn halves(rounded: Doubles) -> (Doubles, Doubles) {
    let half = rounded.to_bits() >> 1;
    (Doubles::from_bits(half << 52), Doubles::from_bits((rounded.to_bits() - half) << 52))
}

/// `e^x - offset`, where the offset is 0 or, for x from -[`SATURATION`] up, 1.
#[inline(never)]
fn exp_less(x: Doubles, offset: f64) -> Doubles {
    // The lower bound makes n = -2046, so masked logits never make a slow denormal.
    let (x, rounder) = (pmin(pmax(x, constant(&-1418.2)), constant(&710.0)), constant(&EXPONENT_ROUNDER));
    let rounded = mul_add(x, constant(&LOG2_E), rounder);
    let n = rounded - rounder;
    let r = mul_add(n, constant(&-LN_2_LOW), mul_add(n, constant(&-LN_2_HIGH), x));
    let ((first, second), growth) = (halves(rounded), mul_add(polynomial(r, &EXP), r * r, r));
    // Negating the exponent's bits inverts a power of two.
    let inverse = Doubles::from_bits(constant(&(2046 << 52)) - second.to_bits());
    mul_add(growth, first, first - inverse * Simd::splat(offset)) * second
}

/// e^x, within 1.5 ULP.
#[inline(always)]
pub fn exp(x: Doubles) -> Doubles {
    exp_less(x, 0.0)
}

/// e^x - 1, within 2.5 ULP.
#[inline(never)]
pub fn expm1(x: Doubles) -> Doubles {
    exp_less(pmax(x, constant(&-SATURATION)), 1.0).copysign(x)
}
