//! Matrix products and factorisations.

pub mod activation;
pub mod attention;
pub mod gemm;
pub mod householder;
pub mod quantized;

use crate::simd::*;

/// Whether no value is infinite or NaN. There are at least 8.
#[inline(never)]
pub fn all_finite(values: &[f32]) -> bool {
    let mut largest = u32x8::splat(0);
    for &values in values.as_chunks().0.iter().chain(values.last_chunk()) {
        largest = largest.simd_max(f32x8::from(values).to_bits() << 1);
    }
    !any(largest.simd_ge(Simd::splat(f32::INFINITY.to_bits() << 1)))
}
