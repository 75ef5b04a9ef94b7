//! Vector maths on `float64` lanes, with the same guarantees as on `float32`.
//!
//! The few long functions are called rather than inlined, so that the many built on them add little to the download. Most
//! polynomials are Taylor series, cut where the next term is below a tenth of an ULP.

mod activation;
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

/// Four registers, which are enough to hide the latency of a polynomial's steps.
pub type Doubles = f64x8;

/// Adding this rounds a small number to a whole one, which is then the sum's low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

#[inline(always)]
fn any_lane(mask: Mask<i64, 8>) -> bool {
    let halves: i32x16 = from_registers::<_, _, i32, 4>(|i| register(mask.to_simd(), i));
    any(halves.simd_ne(Simd::splat(0)))
}

/// `x` with all but its leading `BITS` bits cleared, so that products of such numbers are exact.
#[inline(always)]
fn leading<const BITS: u32>(x: Doubles) -> Doubles {
    Doubles::from_bits(x.to_bits() & constant(&const { !0 << (53 - BITS) }))
}

/// The coefficients `sign^k / (first + k step)!`, for k from 0 up.
const fn factorial_series<const TERMS: usize>(first: usize, step: usize, sign: f64) -> [f64; TERMS] {
    let (mut terms, mut k, mut n, mut factorial) = ([0.0; TERMS], 0, 1, 1.0);
    while k < TERMS {
        while n < first + k * step {
            n += 1;
            factorial *= n as f64;
        }
        terms[k] = if k % 2 == 1 { sign } else { 1.0 } / factorial;
        k += 1;
    }
    terms
}

/// The coefficients `numerator sign^k / (first + 2k)`, for k from 0 up.
const fn odd_series<const TERMS: usize>(numerator: f64, first: usize, sign: f64) -> [f64; TERMS] {
    let (mut terms, mut k) = ([0.0; TERMS], 0);
    while k < TERMS {
        terms[k] = if k % 2 == 1 { sign } else { 1.0 } * numerator / (first + 2 * k) as f64;
        k += 1;
    }
    terms
}
