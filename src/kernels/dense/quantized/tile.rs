//! The register tile: sums the products of `R` rounded rows and `P` panels.
//!
//! A tile has two accumulators for each row and panel. With words, each holds two partial sums of two channels. With planes,
//! one holds the four channels' sums for the low bits and the other for the high.
#![allow(unsafe_code)]

use std::array::from_fn;

use super::round::OFFSET_BITS;
use super::{QUAD, RUN, Step, Weights};
use crate::simd::*;

/// The rows of the tall tile, whose 12 accumulators leave x86 three registers.
pub const TALL: usize = 6;

/// A single row reads this many panels at once, far apart, since one stream does not use all of the memory's bandwidth.
const STREAMS: usize = 4;

/// Takes rows that are interleaved step by step, their scales, and some panels. Adds each row's products to its part of the result.
pub type Sweep = fn(&[u64], &[f32], &Weights, &mut [[f32; QUAD]]);

/// The sweeps for [`TALL`] rows and for one.
pub fn sweeps(planes: bool) -> [Sweep; 2] {
    match planes {
        true => [sweep::<TALL, 1, true>, sweep::<1, STREAMS, true>],
        false => [sweep::<TALL, 1, false>, sweep::<1, STREAMS, false>],
    }
}

#[inline(never)]
fn sweep<const R: usize, const P: usize, const PLANES: bool>(
    rows: &[u64],
    row_scales: &[f32],
    weights: &Weights,
    out: &mut [[f32; QUAD]],
) {
    let Weights { values, scales, totals, steps } = *weights;
    let (panels, runs) = (scales.len(), steps.div_ceil(RUN));
    assert!(R * steps <= rows.len() && R <= row_scales.len() && R * panels <= out.len());
    assert!(panels * steps <= values.len() && panels * runs <= totals.len());
    let spacing = panels.div_ceil(P);
    for first in 0..spacing {
        // Panels past the last repeat the first.
        let chosen: [usize; P] =
            from_fn(|i| first + i * spacing).map(|panel| if panel < panels { panel } else { first });
        for run in 0..runs {
            let start = run * RUN;
            // SAFETY: each chosen panel is below `panels` and the run is within `steps`, so the assertions above cover
            // every index.
            unsafe {
                let sources = chosen.map(|panel| values.as_ptr().add(panel * steps + start));
                let sums = sum_products::<R, P, PLANES>(rows.as_ptr().add(R * start), sources, RUN.min(steps - start));
                for (row, sums) in sums.into_iter().enumerate() {
                    let products: [f32x4; P] = from_fn(|i| {
                        let ([a, b], panel) = (sums[i], chosen[i]);
                        let exact = if PLANES {
                            a + (b << 7) - (i32x4::from(*totals.get_unchecked(panel * runs + run)) << OFFSET_BITS)
                        } else {
                            let (even, odd) = a.deinterleave(b);
                            even + odd
                        };
                        let scale = f32x4::from(*scales.get_unchecked(panel)) * Simd::splat(row_scales[row]);
                        exact.cast() * scale + f32x4::from(*out.get_unchecked(row * panels + panel))
                    });
                    // Only now, or a repeated panel would be added twice.
                    for (panel, product) in chosen.into_iter().zip(products) {
                        *out.get_unchecked_mut(row * panels + panel) = product.into();
                    }
                }
            }
        }
    }
}

/// # Safety
/// `steps` is positive, and `rows` and each of `panels` have that many.
#[inline(always)]
unsafe fn sum_products<const R: usize, const P: usize, const PLANES: bool>(
    mut rows: *const u64,
    mut panels: [*const Step; P],
    mut steps: usize,
) -> [[[i32x4; 2]; P]; R] {
    let mut sums = [[[i32x4::splat(0); 2]; P]; R];
    loop {
        (rows, panels) = (opaque_pointer(rows), panels.map(opaque_pointer));
        // The exit after each step keeps the compilers from interleaving the steps, which would spill.
        macro_rules! steps {
            ($($step:literal)*) => {$(
                for (i, panel) in panels.into_iter().enumerate() {
                    // SAFETY: `$step < steps`, or the step before would have returned.
                    unsafe { add_step::<R, P, PLANES>(rows.add($step * R), panel.add($step), &mut sums, i) };
                }
                if steps == $step + 1 {
                    return sums;
                }
            )*};
        }
        steps!(0 1);
        (rows, panels, steps) = (rows.wrapping_add(2 * R), panels.map(|panel| panel.wrapping_add(2)), steps - 2);
    }
}

/// # Safety
/// There are `R` elements at `rows`, and one at `step`.
#[inline(always)]
unsafe fn add_step<const R: usize, const P: usize, const PLANES: bool>(
    rows: *const u64,
    step: *const Step,
    sums: &mut [[[i32x4; 2]; P]; R],
    panel: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let bytes = step.cast::<i8x16>().read_unaligned();
        let words: [i16x8; 2] = from_fn(|half| step.cast::<i8x8>().add(half).read_unaligned().cast());
        for (row, sums) in sums.iter_mut().enumerate() {
            for (half, sum) in sums[panel].iter_mut().enumerate() {
                *sum = if PLANES {
                    dot_bytes(bytes, register(u32x4::splat(*rows.add(row).cast::<u32>().add(half)), 0), *sum)
                } else {
                    *sum + dot_words(words[half], register(u64x2::splat(*rows.add(row)), 0))
                };
            }
        }
    }
}
