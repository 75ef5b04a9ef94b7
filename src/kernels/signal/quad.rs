//! Four complex numbers, with their real parts in one register and their imaginary parts in another.
#![allow(unsafe_code)]

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::lanes::Lanes;
use crate::simd::*;

/// A real part and an imaginary part, as a tensor stores them.
pub type Complex = [f32; 2];

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Quad {
    pub re: f32x4,
    pub im: f32x4,
}

// SAFETY: it is eight `f32`s with no padding.
unsafe impl Zeroable for Quad {}
// SAFETY: as above.
unsafe impl Pod for Quad {}

impl Quad {
    /// The four numbers from `at` on.
    #[inline(always)]
    pub fn load(values: &[Complex], at: usize) -> Quad {
        let parts = values[at..at + 4].as_flattened();
        let (re, im) = f32x4::from_slice(parts).deinterleave(f32x4::from_slice(&parts[4..]));
        Quad { re, im }
    }

    #[inline(always)]
    pub fn store(self, values: &mut [Complex], at: usize) {
        let (parts, (low, high)) = (values[at..at + 4].as_flattened_mut(), self.re.interleave(self.im));
        low.copy_to_slice(parts);
        high.copy_to_slice(&mut parts[4..]);
    }

    #[inline(always)]
    pub fn from_array([a, b, c, d]: [Complex; 4]) -> Quad {
        Quad { re: [a[0], b[0], c[0], d[0]].into(), im: [a[1], b[1], c[1], d[1]].into() }
    }

    #[inline(always)]
    pub fn to_array(self) -> [Complex; 4] {
        std::array::from_fn(|lane| [self.re[lane], self.im[lane]])
    }

    /// Multiplies the real parts by one factor and the imaginary parts by the other, which can also conjugate.
    #[inline(always)]
    pub fn scaled(self, [re, im]: [f32; 2]) -> Quad {
        Quad { re: self.re * Simd::splat(re), im: self.im * Simd::splat(im) }
    }

    /// The conjugates, in reverse order.
    #[inline(always)]
    pub fn mirrored(self) -> Quad {
        Quad { re: self.re.reverse(), im: -self.im.reverse() }
    }
}

impl Lanes for Quad {
    type Part = f32;

    #[inline(always)]
    fn splat([re, im]: Complex) -> Quad {
        Quad { re: Simd::splat(re), im: Simd::splat(im) }
    }

    #[inline(always)]
    fn plus_scaled(self, other: Quad, factor: f32) -> Quad {
        let factor = Simd::splat(factor);
        Quad { re: mul_add(other.re, factor, self.re), im: mul_add(other.im, factor, self.im) }
    }

    #[inline(always)]
    fn plus_minus_i(self, other: Quad) -> (Quad, Quad) {
        (
            Quad { re: self.re - other.im, im: self.im + other.re },
            Quad { re: self.re + other.im, im: self.im - other.re },
        )
    }
}

impl Add for Quad {
    type Output = Quad;

    #[inline(always)]
    fn add(self, other: Quad) -> Quad {
        Quad { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Quad {
    type Output = Quad;

    #[inline(always)]
    fn sub(self, other: Quad) -> Quad {
        Quad { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Quad {
    type Output = Quad;

    #[inline(always)]
    fn mul(self, other: Quad) -> Quad {
        Quad { re: self.re * other.re - self.im * other.im, im: mul_add(self.re, other.im, self.im * other.re) }
    }
}
