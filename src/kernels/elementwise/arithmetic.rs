//! The arithmetic that takes more than an operator.

use crate::simd::*;

/// Sets the lanes where `b` is NaN to NaN, which is all that `pmin(a, b)` and `pmax(a, b)` miss. It works on one register
/// at a time. Given a wider mask and a broadcast `b`, LLVM would hoist the mask out of the loop packed into bytes, and
/// unpack it again in every iteration.
#[inline(always)]
pub fn keep_nan<T: Float, const N: usize>(result: Simd<T, N>, b: Simd<T, N>) -> Simd<T, N> {
    from_registers(
        #[inline(always)]
        |i| {
            let is_nan: i32x4 = match size_of::<T>() {
                4 => register::<f32, 4, _, _>(b, i).is_nan().to_simd(),
                _ => register(register::<f64, 2, _, _>(b, i).is_nan().to_simd(), 0),
            };
            register::<i32, 4, _, _>(result, i) | is_nan
        },
    )
}

/// The wrapping products of bytes, which wasm has no instruction for.
#[inline(always)]
pub fn mul_bytes(a: u8x16, b: u8x16) -> u8x16 {
    (a.cast::<u16>() * b.cast::<u16>()).cast()
}

/// Rounds the quotient down. Dividing by zero gives zero, as in NumPy.
#[inline(always)]
pub fn floor_div(a: i64, b: i64) -> i64 {
    if b == 0 {
        return 0;
    }
    let quotient = a.wrapping_div(b);
    quotient - i64::from(quotient.wrapping_mul(b) != a && (a ^ b) < 0)
}

/// The remainder with the divisor's sign, or zero for a divisor of zero.
#[inline(always)]
pub fn floor_mod(a: i64, b: i64) -> i64 {
    if b == 0 { 0 } else { a.wrapping_sub(floor_div(a, b).wrapping_mul(b)) }
}

#[inline(never)]
pub fn floor_mod_f64(a: f64, b: f64) -> f64 {
    // A quotient of up to 26 bits has exact products with each half of `b`, so the remainder is exact too. If the quotient
    // was rounded up to a whole number, the remainder has the wrong sign.
    let (quotient, high) = ((a / b).trunc(), f64::from_bits(b.to_bits() & !0 << 27));
    let short = a - quotient * high - quotient * (b - high);
    let remainder =
        if quotient.abs() < (1 << 26) as f64 && short * a.signum() >= 0.0 { short } else { libm::fmod(a, b) };
    (if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) { remainder + b } else { remainder }).copysign(b)
}

/// In `f64` the product of an `f32` and a quotient below 2^28 is exact, so the remainder is too.
#[inline(always)]
pub fn floor_mod_f32(a: f32x4, b: f32x4) -> f32x4 {
    let (a, b) = (a.cast::<f64>(), b.cast::<f64>());
    let quotient = (a / b).floor();
    let exact = quotient.abs().simd_lt(Simd::splat((1 << 28) as f64)) & b.is_finite();
    (if exact.all() { (a - quotient * b).copysign(b) } else { lanewise(a, b, floor_mod_f64) }).cast()
}

/// Shifts each lane by its own count, which wasm has no instruction for: one step for each bit of the count. A count that is
/// negative or past the width shifts everything out, as in NumPy.
#[inline(always)]
pub fn shift_lanes<T: SimdElement<Mask = i32>>(
    mut x: Simd<T, 4>,
    counts: u32x4,
    shift: impl Fn(Simd<T, 4>, u32) -> Simd<T, 4>,
) -> Simd<T, 4> {
    for step in [1, 2, 4, 8, 16] {
        x = blend((counts & Simd::splat(step)).simd_eq(Simd::splat(0)), x, shift(x, step));
    }
    blend(counts.simd_lt(Simd::splat(32)), x, shift(shift(x, 31), 1))
}

/// [`floor_div`] of int32s. A quotient never rounds to a whole number that it is not, in a float that holds the dividend
/// exactly. So `f32`, which is twice as fast, serves for small dividends such as all those widened from 8 and 16 bits.
#[inline(always)]
pub fn floor_div_i32(a: i32x4, b: i32x4) -> i32x4 {
    // Each sum has the quotient in its low bits. That wraps the one quotient that is too large, which a cast would not.
    let quotient = if any((a.abs() >> 22).simd_ne(Simd::splat(0))) {
        ((a.cast::<f64>() / b.cast::<f64>()).floor() + constant(&((3u64 << 51) as f64))).to_bits().cast()
    } else {
        let shift: f32x4 = constant(&((3 << 22) as f32));
        (((a.cast::<f32>() / b.cast::<f32>()).floor() + shift).to_bits() - shift.to_bits()).cast()
    };
    blend(b.simd_eq(Simd::splat(0)), b, quotient)
}

/// [`floor_mod`] of int32s.
#[inline(always)]
pub fn floor_mod_i32(a: i32x4, b: i32x4) -> i32x4 {
    blend(b.simd_eq(Simd::splat(0)), b, a - floor_div_i32(a, b) * b)
}
