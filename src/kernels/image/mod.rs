//! Resampling and warping of images whose channels are last.
#![allow(unsafe_code)]

pub mod convert;
pub mod resample;
pub mod warp;

use crate::simd::{Simd, mul_add};

#[inline(always)]
fn lerp<const N: usize>(from: Simd<f32, N>, to: Simd<f32, N>, weight: Simd<f32, N>) -> Simd<f32, N> {
    mul_add(to - from, weight, from)
}
