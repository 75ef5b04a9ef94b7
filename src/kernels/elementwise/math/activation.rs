//! The smooth activations, and the error function.

use super::coefficients::{ERF_FAR, ERF_NEAR, LOG1P, NORMAL_TAIL};
use super::double::{GELU_CUBIC, GELU_LINEAR};
use super::exponential::{SATURATION, exp_nonpositive, expm1_bounded};
use super::{Floats, magnitude, odd};
use crate::simd::*;

/// e^-|x|, which cannot overflow.
#[inline(always)]
fn decay<const N: usize>(x: Floats<N>) -> Floats<N> {
    exp_nonpositive(Floats::from_bits(x.to_bits() | constant(&0x8000_0000)))
}

/// 1 / (1 + e^-x), within 3 ULP.
#[inline(always)]
pub fn sigmoid<const N: usize>(x: Floats<N>) -> Floats<N> {
    let (e, one) = (decay(x), constant(&1.0));
    blend(x.is_sign_negative(), e, one) / (e + one)
}

/// `x gate`, for a gate that is 0 from -128 down, where an infinite x must not make NaN of it.
#[inline(always)]
fn gated<const N: usize>(x: Floats<N>, gate: Floats<N>) -> Floats<N> {
    pmax(x, constant(&-128.0)) * gate
}

/// x sigmoid(x), within 4 ULP of its value at an argument within 2 ULP of x.
#[inline(always)]
pub fn silu<const N: usize>(x: Floats<N>) -> Floats<N> {
    gated(x, sigmoid(x))
}

/// x times the normal distribution function, as accurate as [`silu`]. Going through `1 + erf` would cancel for negative x.
#[inline(always)]
pub fn gelu<const N: usize>(x: Floats<N>) -> Floats<N> {
    let (t, one, three) = (magnitude(x), constant(&1.0), constant(&3.0));
    let u = three / (three + t);
    let tail = u * polynomial(u - one, &NORMAL_TAIL) * exp_nonpositive(t * t * constant(&-0.5));
    gated(x, blend(x.is_sign_negative(), tail, one - tail))
}

/// GPT-2's approximation of [`gelu`], as accurate as [`silu`]. Its `(1 + tanh(y)) / 2` is `sigmoid(2y)`, which does not cancel.
#[inline(always)]
pub fn gelu_tanh<const N: usize>(x: Floats<N>) -> Floats<N> {
    gated(x, sigmoid(x * mul_add(x * x, constant(&(GELU_CUBIC as f32)), constant(&(GELU_LINEAR as f32)))))
}

/// ln(1 + e^x), within 3 ULP.
#[inline(always)]
pub fn softplus<const N: usize>(x: Floats<N>) -> Floats<N> {
    let e = decay(x);
    pmax(x, Simd::splat(0.0)) + mul_add(polynomial(e, &LOG1P) * e, e, e)
}

/// `slope x` from zero up and `depth (e^x - 1)` below: ELU and SELU, within 2.5 ULP.
#[inline(always)]
pub fn scaled_elu<const N: usize>(x: Floats<N>, slope: f32, depth: f32) -> Floats<N> {
    let curve = expm1_bounded(pmax(x, constant(&-SATURATION)));
    blend(x.simd_lt(Simd::splat(0.0)), curve * Simd::splat(depth), x * Simd::splat(slope))
}

/// The error function, within 1.5 ULP.
#[inline(always)]
pub fn erf<const N: usize>(x: Floats<N>) -> Floats<N> {
    let one = constant(&1.0);
    odd(
        x,
        #[inline(always)]
        |x| {
            // From 4 up the result rounds to 1.
            let x = pmin(x, constant(&4.0));
            let near = mul_add(polynomial(x * x, &ERF_NEAR), x, x);
            let far = one - exp_nonpositive(polynomial(x - one, &ERF_FAR));
            blend(x.simd_lt(one), near, far)
        },
    )
}
