//! What a transform needs of the numbers that it works on, in either precision.

use std::ops::{Add, Mul, Sub};

/// Complex numbers in registers, each of which belongs to a transform of its own.
pub trait Lanes: Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    type Part: Copy + Default;

    fn splat(number: [Self::Part; 2]) -> Self;

    /// `self + other * factor`.
    fn plus_scaled(self, other: Self, factor: Self::Part) -> Self;

    /// `self + i * other` and `self - i * other`.
    fn plus_minus_i(self, other: Self) -> (Self, Self);
}
