//! `exp` and `expm1`, by writing x as `n ln(2) + r` with n whole and r small.

use super::{Floats, coefficients::EXP, flip_sign, sign_bit};
use crate::simd::*;
use std::f32::consts::LOG2_E;

/// Floats near this value are 1 apart. So adding it to a small float rounds that to a whole number, which can be read from
/// the low bits of the sum.
const ROUNDER: f32 = (3 << 22) as f32;
const EXPONENT_BIAS: f32 = 127.0;
/// ln(2) in two parts. The first has so few bits that its product with n is exact, even without a fused multiply-add.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;

/// Splits x into `n ln(2) + r`. Returns r, and an integer whose low bits are `n + bias`, where `rounder` is [`ROUNDER`]
/// plus that bias.
#[inline(always)]
fn reduce<const N: usize>(x: Floats<N>, rounder: &'static f32) -> (Floats<N>, Simd<u32, N>) {
    let rounder = constant(rounder);
    let rounded = mul_add(x, constant(&LOG2_E), rounder);
    let n = rounded - rounder;
    let r = mul_add(n, constant(&-LN_2_HIGH), x);
    (mul_add(n, constant(&-LN_2_LOW), r), rounded.to_bits())
}

#[inline(always)]
fn from_biased_exponent<const N: usize>(exponent: Simd<u32, N>) -> Floats<N> {
    Floats::from_bits(exponent << 23)
}

#[inline(always)]
fn expm1_reduced<const N: usize>(r: Floats<N>) -> Floats<N> {
    mul_add(polynomial(r, &EXP), r * r, r)
}

/// e^x, within 1.5 ULP.
#[inline(always)]
pub fn exp<const N: usize>(x: Floats<N>) -> Floats<N> {
    // At the lower bound both factors below are exactly 0. A very negative input, such as a masked logit, therefore makes
    // no denormal, which would be slow.
    let x = pmin(pmax(x, constant(&-176.0)), constant(&89.0));
    let (r, exponent) = reduce(x, &(ROUNDER + 2.0 * EXPONENT_BIAS));
    // 2^n itself may be outside the range of normal floats, so it is applied as two factors of about 2^(n/2).
    let half = exponent >> 1;
    let (first, second) = (from_biased_exponent(half), from_biased_exponent(exponent - half));
    mul_add(expm1_reduced(r), first, first) * second
}

/// e^x for x <= 0 or NaN, within 1.5 ULP, in fewer steps than [`exp`].
#[inline(always)]
pub fn exp_nonpositive<const N: usize>(x: Floats<N>) -> Floats<N> {
    // 2^n is multiplied by 2^32 to keep it a normal float, and the polynomial is divided by 2^32 to make up for that.
    const LOWERED: [f32; 7] = {
        let mut terms = [1.0 / (1u64 << 32) as f32; 7];
        let mut power = 2;
        while power < terms.len() {
            terms[power] *= EXP[power - 2];
            power += 1;
        }
        terms
    };
    let (r, exponent) = reduce(pmax(x, constant(&-110.2)), &(ROUNDER + EXPONENT_BIAS + 32.0));
    polynomial(r, &LOWERED) * from_biased_exponent(exponent)
}

/// e^x - 1 for |x| <= 88 or NaN. It does not keep the sign of zero.
#[inline(always)]
pub(super) fn expm1_bounded<const N: usize>(x: Floats<N>) -> Floats<N> {
    let (r, exponent) = reduce(x, &(ROUNDER + EXPONENT_BIAS));
    let scale = from_biased_exponent(exponent);
    mul_add(expm1_reduced(r), scale, scale - constant(&1.0))
}

/// Past this, e^x is so far from 1 that the smaller of the two is lost in their sum.
pub(super) const SATURATION: f32 = 20.0;

/// e^x - 1, within 2 ULP.
#[inline(always)]
pub fn expm1<const N: usize>(x: Floats<N>) -> Floats<N> {
    let moderate = flip_sign(expm1_bounded(pmax(x, constant(&-SATURATION))).abs(), sign_bit(x));
    let large = x.simd_gt(constant(&SATURATION));
    if any(large) { blend(large, exp(x), moderate) } else { moderate }
}
