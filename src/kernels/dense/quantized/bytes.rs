//! The tiles for eight-bit weights.
//!
//! A tile has two accumulators for each row and panel. With words, each holds two partial sums of two channels. With planes,
//! one holds the four channels' sums for the low bits and the other for the high.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::layout::{Layout, NIBBLE_OFFSET, Step, ZERO_POINT_SHIFT};
use super::round::{Encoding, OFFSET_BITS};
use super::tile::{STREAMS, Sums, Tile, Tiles, Trailer};
use crate::simd::*;

/// The most pairs of accumulators, which leave x86 three registers.
const MAX_PAIRS: usize = 6;

type Pairs = [[i32x4; 2]; MAX_PAIRS];

/// These share the widening of a step among their rows.
pub const WORDS: Tiles =
    Tiles { encoding: &Encoding::WORDS, tall: tile::<4, 1, false>(), flat: tile::<1, STREAMS, false>() };

/// These share each load of a row between two panels.
pub const PLANES: Tiles =
    Tiles { encoding: &Encoding::RAISED_PLANES, tall: tile::<3, 2, true>(), flat: tile::<1, STREAMS, true>() };

const fn tile<const R: usize, const P: usize, const PLANES: bool>() -> Tile {
    assert!(R * P <= MAX_PAIRS && P <= STREAMS);
    let add_products = |rows, panels: &_, layout: &_, sums: &mut _| {
        // SAFETY: the promise that `Tile::add_products` asks for.
        unsafe { add_runs(rows, panels, layout, sums, [R, P], PLANES, sum_products::<R, P, PLANES>) }
    };
    Tile { rows: R, panels: P, add_products }
}

/// # Safety
/// The rows and panels are whole, and `sum_products` is for a tile of this `height` and `width`.
#[inline(never)]
unsafe fn add_runs(
    mut rows: *const u64,
    panels: &[*const Step; STREAMS],
    layout: &Layout,
    sums: &mut Sums,
    [height, width]: [usize; 2],
    planes: bool,
    sum_products: unsafe fn(*const u64, &[*const Step; STREAMS], usize, *mut Pairs),
) {
    let mut pairs = MaybeUninit::uninit();
    for run in 0..layout.runs {
        let (at, steps) = (layout.run(run), layout.quads_in(run));
        // SAFETY: the caller's promise, and a `Layout` has a run only for steps that exist.
        unsafe {
            sum_products(rows, &panels.map(|panel| panel.add(at.weights)), steps, pairs.as_mut_ptr());
            rows = rows.add(height * steps);
            let (mut pair, mut sum) = (pairs.as_ptr().cast::<[i32x4; 2]>(), sums.as_mut_ptr());
            for panel in &panels[..width] {
                let (scales, extras) =
                    (f32x4::from_bits(Simd::from(**panel)), u32x4::from(*panel.add(at.extras)).cast::<i32>());
                let offsets = extras << OFFSET_BITS;
                let zero_points = (extras >> ZERO_POINT_SHIFT).cast() * constant(&(1.0 / NIBBLE_OFFSET as f32));
                for trailer in (0..height).map(|row| rows.add(row)) {
                    let [a, b] = *pair;
                    let (even, odd) = a.deinterleave(b);
                    let exact = if planes { a + (b << 7) - offsets } else { even + odd };
                    let centred = exact.cast() + zero_points * Trailer::correction(trailer).cast();
                    *sum += centred * (scales * Trailer::scale(trailer));
                    (pair, sum) = (pair.add(1), sum.add(1));
                }
            }
            rows = rows.add(height);
        }
    }
}

/// Writes the sums by panel, then by row. Inlined in a loop, V8 would spill half of them and take a quarter longer.
///
/// # Safety
/// `steps` is positive, and `rows` and the first `P` of `panels` have that many. `out` is valid to write.
#[inline(never)]
unsafe fn sum_products<const R: usize, const P: usize, const PLANES: bool>(
    mut rows: *const u64,
    panels: &[*const Step; STREAMS],
    mut steps: usize,
    out: *mut Pairs,
) {
    // All of them, since LLVM would keep just two in the halves of one integer.
    let (mut panels, mut sums) = (*panels, Pairs::default());
    loop {
        rows = opaque_pointer(rows);
        panels[..P].iter_mut().for_each(|panel| *panel = opaque_pointer(*panel));
        // The exit after each step keeps the compilers from interleaving the steps, which would spill.
        macro_rules! steps {
            ($($step:literal)*) => {$(
                // SAFETY: `$step < steps`, or the step before would have ended the loop.
                unsafe { add_step::<R, P, PLANES>(rows, &panels, $step, &mut sums) };
                if steps == $step + 1 {
                    break;
                }
            )*};
        }
        steps!(0 1 2 3);
        (rows, panels, steps) = (rows.wrapping_add(4 * R), panels.map(|panel| panel.wrapping_add(4)), steps - 4);
    }
    // SAFETY: the caller's promise.
    (0..R * P).for_each(|i| unsafe { (*out)[i] = sums[i] });
}

/// # Safety
/// `rows` and the first `P` of `panels` have this step.
#[inline(always)]
unsafe fn add_step<const R: usize, const P: usize, const PLANES: bool>(
    rows: *const u64,
    panels: &[*const Step; STREAMS],
    step: usize,
    sums: &mut Pairs,
) {
    for row in 0..R {
        for half in [0, 1] {
            for (i, panel) in panels[..P].iter().enumerate() {
                let sum = &mut sums[i * R + row][half];
                // SAFETY: the caller's promise. LLVM loads each operand once, however many products share it.
                *sum = unsafe {
                    let (row, step) = (rows.add(step * R + row), panel.add(step));
                    if PLANES {
                        let plane = register(u32x4::splat(*row.cast::<u32>().add(half)), 0);
                        dot_bytes(step.cast::<i8x16>().read_unaligned(), plane, *sum)
                    } else {
                        let words = step.cast::<i8x8>().add(half).read_unaligned().cast();
                        *sum + dot_words(words, register(u64x2::splat(*row), 0))
                    }
                };
            }
        }
    }
}
