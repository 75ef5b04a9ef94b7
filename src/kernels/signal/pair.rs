//! One complex128 in a register.
#![allow(unsafe_code)]

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::lanes::Lanes;
use crate::kernels::elementwise::complex::times_i;
use crate::simd::*;

/// The real part and the imaginary part.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Pair(pub f64x2);

// SAFETY: it is two `f64`s with no padding.
unsafe impl Zeroable for Pair {}
// SAFETY: as above.
unsafe impl Pod for Pair {}

impl Lanes for Pair {
    type Part = f64;

    #[inline(always)]
    fn splat(parts: [f64; 2]) -> Pair {
        Pair(parts.into())
    }

    #[inline(always)]
    fn plus_scaled(self, other: Pair, factor: f64) -> Pair {
        Pair(mul_add(other.0, Simd::splat(factor), self.0))
    }

    #[inline(always)]
    fn plus_minus_i(self, other: Pair) -> (Pair, Pair) {
        let turned = Pair(times_i(other.0));
        (self + turned, self - turned)
    }
}

impl Add for Pair {
    type Output = Pair;

    #[inline(always)]
    fn add(self, other: Pair) -> Pair {
        Pair(self.0 + other.0)
    }
}

impl Sub for Pair {
    type Output = Pair;

    #[inline(always)]
    fn sub(self, other: Pair) -> Pair {
        Pair(self.0 - other.0)
    }
}

impl Mul for Pair {
    type Output = Pair;

    /// The sign goes on `other`, which a pass keeps for many products.
    #[inline(always)]
    fn mul(self, other: Pair) -> Pair {
        let [re, im] = other.0.to_array();
        Pair(mul_add(self.0, Simd::splat(re), self.0.reverse() * f64x2::from_array([-im, im])))
    }
}
