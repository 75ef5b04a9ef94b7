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
    /// A batch norm, and the clamp or function after it. Scaling the weights instead could overflow where this does not.
    Scaled(Scaling<'a>),
}

/// `function(clamp(sum * scales + shifts))`, with a scale and a shift for each output channel.
#[derive(Clone, Copy)]
pub struct Scaling<'a> {
    pub scales: &'a [f32],
    pub shifts: &'a [f32],
    pub bounds: &'a [f32x4; 2],
    pub function: Option<&'a Kernel>,
}

impl Scaling<'_> {
    /// All but the function, for the vectors that some pixels or rows have at `channel`.
    #[inline(always)]
    pub fn apply<const N: usize>(&self, sums: &mut [Simd<f32, N>], channel: usize) {
        let [scale, shift] = [self.scales, self.shifts].map(|values| Simd::from_slice(&values[channel..]));
        let [low, high] = self.bounds.map(|bound| Simd::splat(bound[0]));
        sums.iter_mut().for_each(|sum| *sum = clamp(*sum * scale + shift, low, high));
    }
}

impl<'a> Activation<'a> {
    /// The lists that have a value for each channel. Slopes are both.
    pub fn per_channel(&self) -> Option<[&'a [f32]; 2]> {
        match *self {
            Activation::Slopes(slopes) => Some([slopes; 2]),
            Activation::Scaled(Scaling { scales, shifts, .. }) => Some([scales, shifts]),
            _ => None,
        }
    }

    /// The same with other lists, where it has any.
    #[inline(always)]
    pub fn with_per_channel(self, lists: Option<[&'a [f32]; 2]>) -> Self {
        match (self, lists) {
            (Activation::Slopes(_), Some([slopes, _])) => Activation::Slopes(slopes),
            (Activation::Scaled(old), Some([scales, shifts])) => Activation::Scaled(Scaling { scales, shifts, ..old }),
            _ => self,
        }
    }

    #[inline(always)]
    pub fn function(&self) -> Option<&'a Kernel> {
        match *self {
            Activation::Function(kernel) => Some(kernel),
            Activation::Scaled(scaling) => scaling.function,
            _ => None,
        }
    }

    /// Applies its function, if it has one, to sums that are already stored. The rest was applied before the store.
    #[inline(always)]
    pub fn finish(&self, sums: &mut [f32]) {
        if let Some(kernel) = self.function() {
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
