//! The smooth activations, and the error function that GELU is made from.

use super::coefficients::{ERF_FAR, ERF_NEAR, LOG1P};
use super::exponential::{SATURATION, exp_nonpositive, expm1_bounded};
use super::{Floats, odd};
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
