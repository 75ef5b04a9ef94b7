//! Complex arithmetic. A register holds two complex64s or one complex128, each real part before its imaginary part.

use crate::simd::*;

/// Applies `f` to operands that each hold two complex64s, which the elementwise loop carries as 64-bit lanes.
#[inline(always)]
pub fn on_complex(a: u64x2, b: u64x2, f: impl Fn(f32x4, f32x4) -> f32x4) -> u64x2 {
    register(f(register(a, 0), register(b, 0)), 0)
}

#[inline(always)]
pub fn complex_mul(a: f32x4, b: f32x4) -> f32x4 {
    let crossed = simd_swizzle!(a, [1, 0, 3, 2]) * simd_swizzle!(b, [1, 1, 3, 3]);
    a * simd_swizzle!(b, [0, 0, 2, 2]) + crossed * f32x4::from_array([-1.0, 1.0, -1.0, 1.0])
}

/// Works in `f64`, where the squared magnitude of an `f32` neither overflows nor vanishes.
#[inline(always)]
pub fn complex_div(a: f32x4, b: f32x4) -> f32x4 {
    let parts = |z: f32x4| (simd_swizzle!(z, [0, 2]).cast::<f64>(), simd_swizzle!(z, [1, 3]).cast::<f64>());
    let ((a_re, a_im), (b_re, b_im)) = (parts(a), parts(b));
    let norm = b_re * b_re + b_im * b_im;
    // NumPy divides each part by a zero divisor, giving infinities where 0/0 would give NaN.
    let b_re = norm.simd_eq(Simd::splat(0.0)).select(Simd::splat(1.0), b_re);
    let (re, im) = ((a_re * b_re + a_im * b_im) / norm, (a_im * b_re - a_re * b_im) / norm);
    simd_swizzle!(re.cast::<f32>(), im.cast::<f32>(), [0, 2, 1, 3])
}

/// Compares two pairs of complex64s. They are equal where both their parts are.
#[inline(always)]
pub fn complex_eq(a: u64x2, b: u64x2) -> mask64x2 {
    let parts = register::<f32, 4, _, _>(a, 0).simd_eq(register(b, 0));
    register::<i64, 2, _, _>(parts.to_simd(), 0).simd_eq(Simd::splat(-1))
}

/// Flips the signs of the parts of a complex128 for which `signs` has a negative zero.
#[inline(always)]
fn flipped(z: f64x2, signs: &'static f64x2) -> f64x2 {
    f64x2::from_bits(z.to_bits() ^ opaque_load(signs).to_bits())
}

#[inline(always)]
pub fn conjugate(z: f64x2) -> f64x2 {
    flipped(z, &const { f64x2::from_array([0.0, -0.0]) })
}

#[inline(always)]
pub fn times_i(z: f64x2) -> f64x2 {
    flipped(z.reverse(), &const { f64x2::from_array([-0.0, 0.0]) })
}

#[inline(always)]
pub fn product(a: f64x2, b: f64x2) -> f64x2 {
    a * Simd::splat(b[0]) + times_i(a) * Simd::splat(b[1])
}

/// Smith's method, which scales by the ratio of the divisor's parts as their squares could overflow or vanish.
#[inline(always)]
pub fn quotient(a: f64x2, b: f64x2) -> f64x2 {
    let (a, b) = if b[0].abs() < b[1].abs() { (-times_i(a), -times_i(b)) } else { (a, b) };
    if b[0] == 0.0 && b[1] == 0.0 {
        return a / Simd::splat(0.0);
    }
    let ratio = b[1] / b[0];
    (a - times_i(a) * Simd::splat(ratio)) / Simd::splat(b[0] + b[1] * ratio)
}

/// As in `hypot`, an infinite part outweighs a NaN, and nothing overflows or vanishes on the way.
#[inline(always)]
pub fn modulus(z: f64x2) -> f64 {
    /// 2^600, which brings the square of any number that is too large or too small into range.
    const SCALE: f64 = f64::from_bits((1023 + 600) << 52);
    let squared = |z: f64x2| z[0] * z[0] + z[1] * z[1];
    let plain = squared(z);
    if (1e-290..f64::INFINITY).contains(&plain) {
        return plain.sqrt();
    }
    if z.is_infinite().any() {
        return f64::INFINITY;
    }
    let scale = if plain < 1.0 { SCALE } else { 1.0 / SCALE };
    squared(z * Simd::splat(scale)).sqrt() / scale
}
