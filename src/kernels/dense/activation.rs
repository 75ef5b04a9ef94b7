//! What a fused op does to each sum before storing it.

use crate::kernels::elementwise::Kernel;
use crate::simd::*;

#[derive(Clone, Copy)]
pub enum Activation<'a> {
    Linear,
    /// relu and relu6.
    Clamp {
        low: f32,
        high: f32,
    },
    /// prelu and leakyrelu: a slope for negative values, for each output channel.
    Slopes(&'a [f32]),
    /// Any unary kernel. It needs more registers than a tile leaves, so it runs on each finished block, while that is in cache.
    Function(&'a Kernel),
}

impl<'a> Activation<'a> {
    pub fn slopes(&self) -> Option<&'a [f32]> {
        if let Activation::Slopes(slopes) = *self { Some(slopes) } else { None }
    }

    /// Applies an [`Activation::Function`] to sums that are already stored. The other kinds were applied before the store.
    #[inline(always)]
    pub fn finish(&self, sums: &mut [f32]) {
        if let Activation::Function(kernel) = self {
            kernel.run_in_place(sums);
        }
    }
}

/// A NaN stays NaN, because `pmin` and `pmax` then return their first operand.
#[inline(always)]
pub fn clamp<const N: usize>(x: Simd<f32, N>, low: Simd<f32, N>, high: Simd<f32, N>) -> Simd<f32, N> {
    pmin(pmax(x, low), high)
}

#[inline(always)]
pub fn prelu<const N: usize>(x: Simd<f32, N>, slope: Simd<f32, N>) -> Simd<f32, N> {
    blend(x.simd_lt(Simd::splat(0.0)), x * slope, x)
}
