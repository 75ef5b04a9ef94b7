//! The smooth activations, and the error function that GELU is made from.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, SQRT_2};

use super::{Doubles, exp, expm1, factorial_series, log1p};
use crate::simd::*;

pub const SELU_SLOPE: f64 = 1.050_700_987_355_480_5;
pub const SELU_DEPTH: f64 = 1.758_099_340_847_376_8;

/// The terms of `2 sqrt(2 / pi) (x + 0.044715 x^3)`.
pub const GELU_LINEAR: f64 = SQRT_2 * FRAC_2_SQRT_PI;
pub const GELU_CUBIC: f64 = 0.044715 * GELU_LINEAR;

/// `erf(x) = x P(x^2)` for `|x| <= 1/2`.
const ERF_NEAR: [f64; 12] = {
    let (mut terms, mut k) = (factorial_series(0, 1, -1.0), 0);
    while k < terms.len() {
        terms[k] *= FRAC_2_SQRT_PI / (2 * k + 1) as f64;
        k += 1;
    }
    terms
};

/// `erfc(x) = exp(-x^2) P((x - 4) / (x + 4)) / (x + 4)` for `1/2 <= x <= 27.5`, as printed by `scripts/fit-erfc.py`.
const ERF_FAR: [f64; 21] = [
    1.095995661000491,
    -0.976548729080882,
    0.773208702265237,
    -0.5408538313132363,
    0.33085158787802743,
    -0.17401093723990269,
    0.07638151490878482,
    -0.026370053340632374,
    0.0061120556642842,
    -0.0002809588649156219,
    -0.00045505276330576067,
    0.00017681282853265295,
    -3.6347270404941763e-06,
    -1.8860968420264647e-05,
    4.692859347341719e-06,
    1.4244695478117365e-06,
    -8.428006393143402e-07,
    -7.600751842315198e-08,
    1.196684229100061e-07,
    1.2785073154553692e-09,
    -1.2210089164012381e-08,
];

/// 1 / (1 + e^-x), within 3.5 ULP.
#[inline(never)]
pub fn sigmoid(x: Doubles) -> Doubles {
    let (e, one) = (exp(-x.abs()), constant(&1.0));
    blend(x.simd_lt(Simd::splat(0.0)), e, one) / (e + one)
}

/// ln(1 + e^x), within 3.5 ULP.
#[inline(never)]
pub fn softplus(x: Doubles) -> Doubles {
    pmax(x, Simd::splat(0.0)) + log1p(exp(-x.abs()))
}

/// `slope x` from zero up and `depth (e^x - 1)` below.
#[inline(never)]
pub fn scaled_elu(x: Doubles, slope: f64, depth: f64) -> Doubles {
    blend(x.simd_lt(Simd::splat(0.0)), expm1(x) * Simd::splat(depth), x * Simd::splat(slope))
}

/// `erf(x) + offset`, where the offset is 0 or 1. Far below zero the latter sum keeps all its digits.
#[inline(never)]
fn erf_plus(x: Doubles, offset: f64) -> Doubles {
    let (size, four, offset) = (pmin(x.abs(), constant(&38.0)), constant(&4.0), Simd::splat(offset));
    let inverse = constant(&1.0) / (size + four);
    let tail = exp(-size * size) * inverse * polynomial((size - four) * inverse, &ERF_FAR);
    let far = constant(&1.0).copysign(x) + offset - tail.copysign(x);
    blend(size.simd_lt(constant(&0.5)), x * polynomial(size * size, &ERF_NEAR) + offset, far)
}

/// The error function, within 5 ULP.
#[inline(always)]
pub fn erf(x: Doubles) -> Doubles {
    // Adding -0 changes nothing, not even the sign of a zero.
    erf_plus(x, -0.0)
}

/// `x gate`, which is -0 where the gate has vanished, even for an infinite x.
#[inline(always)]
fn gated(x: Doubles, gate: Doubles) -> Doubles {
    pmax(x, constant(&f64::MIN)) * gate
}

#[inline(always)]
pub fn silu(x: Doubles) -> Doubles {
    gated(x, sigmoid(x))
}

#[inline(always)]
pub fn gelu(x: Doubles) -> Doubles {
    gated(x, erf_plus(x * constant(&FRAC_1_SQRT_2), 1.0) * constant(&0.5))
}

#[inline(always)]
pub fn gelu_tanh(x: Doubles) -> Doubles {
    gated(x, sigmoid(x * mul_add(x * x, constant(&GELU_CUBIC), constant(&GELU_LINEAR))))
}
