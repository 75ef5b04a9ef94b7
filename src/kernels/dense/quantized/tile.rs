//! The register tile: sums the products of `R` rounded rows and `P` panels.
//!
//! A tile has two accumulators for each row and panel. With words, each holds two partial sums of two channels. With planes,
//! one holds the four channels' sums for the low bits and the other for the high.
#![allow(unsafe_code)]

use std::array::from_fn;

use super::round::OFFSET_BITS;
use super::{Layout, QUAD, RUN, Step};
use crate::simd::*;

/// The rows of the tall tile, whose 12 accumulators leave x86 three registers.
pub const TALL: usize = 6;

/// A single row reads this many panels at once, far apart, since one stream does not use all of the memory's bandwidth.
const STREAMS: usize = 4;

/// Takes rows, interleaved as their scales and then their steps, and whole panels. Adds each row's products with them to its
/// part of the result.
pub type Sweep = fn(&[u64], &[Step], Layout, &mut [[f32; QUAD]]);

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
    panels: &[Step],
    layout: Layout,
    out: &mut [[f32; QUAD]],
) {
    let (Layout { header, steps }, count) = (layout, panels.len() / layout.panel_len());
    assert!(R * layout.row_len() <= rows.len() && R * count <= out.len());
    let spacing = count.div_ceil(P);
    for first in 0..spacing {
        // Panels past the last repeat the first.
        let chosen: [usize; P] =
            from_fn(|i| first + i * spacing).map(|panel| if panel < count { panel } else { first });
        for run in 0..header - 1 {
            let start = run * RUN;
            // SAFETY: each chosen panel is below `count`, a `Layout` has a run only for each `RUN` of its steps, and the
            // assertion above covers the rows and the result.
            unsafe {
                let heads = chosen.map(|panel| panels.as_ptr().add(panel * layout.panel_len()));
                let (left, right) = (rows.as_ptr().add(R * (1 + start)), heads.map(|head| head.add(header + start)));
                let sums = sum_products::<R, P, PLANES>(left, right, RUN.min(steps - start));
                let scales = heads.map(|head| f32x4::from_bits(Simd::from(*head)));
                let totals = heads.map(|head| u32x4::from(*head.add(1 + run)).cast::<i32>());
                for (row, sums) in sums.into_iter().enumerate() {
                    let row_scale = Simd::splat(f32::from_bits(*rows.get_unchecked(row) as u32));
                    let products: [f32x4; P] = from_fn(|i| {
                        let [a, b] = sums[i];
                        let (even, odd) = a.deinterleave(b);
                        let exact = if PLANES { a + (b << 7) - (totals[i] << OFFSET_BITS) } else { even + odd };
                        exact.cast() * (scales[i] * row_scale)
                            + f32x4::from(*out.get_unchecked(row * count + chosen[i]))
                    });
                    // Only now, or a repeated panel would be added twice.
                    for (panel, product) in chosen.into_iter().zip(products) {
                        *out.get_unchecked_mut(row * count + panel) = product.into();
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
