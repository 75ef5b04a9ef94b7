//! Vector maths on `float32` lanes; `double` has the same for `float64`.
//!
//! Each function states its worst error in units in the last place (ULP), which holds whether or not
//! multiply-adds are fused. A lane's result never depends on its neighbours: where rare arguments
//! take a slower branch, that branch leaves the other lanes as they were.

mod activation;
mod coefficients;
pub mod double;
mod exponential;
mod hyperbolic;
mod logarithm;
mod power;
mod trigonometric;

pub use activation::*;
pub use exponential::*;
pub use hyperbolic::*;
pub use logarithm::*;
pub use power::*;
pub use trigonometric::*;

use crate::simd::*;

type Floats<const N: usize> = Simd<f32, N>;

#[inline(always)]
fn sign_bit<const N: usize>(x: Floats<N>) -> Simd<u32, N> {
    x.to_bits() & constant(&0x8000_0000)
}

/// Negates the lanes whose `sign` is the sign bit; in the others it must be zero.
#[inline(always)]
fn flip_sign<const N: usize>(x: Floats<N>, sign: Simd<u32, N>) -> Floats<N> {
    Floats::from_bits(x.to_bits() ^ sign)
}

/// For `abs`, V8 loads its mask again between any two stores, which takes two thirds longer (Node 26, Zen 3).
#[inline(always)]
pub fn magnitude<const N: usize>(x: Floats<N>) -> Floats<N> {
    Floats::from_bits(x.to_bits() & constant(&0x7fff_ffff))
}

/// `-x`, written so for the same reason as [`magnitude`].
#[inline(always)]
pub fn negated<const N: usize>(x: Floats<N>) -> Floats<N> {
    flip_sign(x, constant(&0x8000_0000))
}

/// The odd function that equals `positive` for arguments from +0 up.
#[inline(always)]
fn odd<const N: usize>(x: Floats<N>, positive: impl Fn(Floats<N>) -> Floats<N>) -> Floats<N> {
    let sign = sign_bit(x);
    flip_sign(positive(flip_sign(x, sign)), sign)
}
