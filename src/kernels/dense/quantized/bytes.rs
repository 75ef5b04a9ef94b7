//! The tiles for eight-bit weights.
//!
//! A tile has two accumulators for each row and panel. With words, each holds two partial sums of two channels. With planes,
//! one holds the four channels' sums for the low bits and the other for the high.
#![allow(unsafe_code)]

use super::layout::{Layout, NIBBLE_OFFSET, Step, ZERO_POINT_SHIFT};
use super::round::{Encoding, OFFSET_BITS};
use super::tile::{MAX_PAIRS, MAX_ROWS, Pairs, STREAMS, Stream, Tile, Tiles, Trailer};
use crate::simd::*;

/// These share the widening of a step among their rows.
pub const WORDS: Tiles =
    Tiles { encoding: &Encoding::WORDS, tall: tile::<4, 1, false>(), flat: tile::<1, STREAMS, false>() };

/// These share each load of a row between two panels.
pub const PLANES: Tiles =
    Tiles { encoding: &Encoding::RAISED_PLANES, tall: tile::<3, 2, true>(), flat: tile::<1, STREAMS, true>() };

const fn tile<const R: usize, const P: usize, const PLANES: bool>() -> Tile {
    assert!(R * P <= MAX_PAIRS && R <= MAX_ROWS);
    Tile { rows: R, panels: P, add_products: add_runs::<R, P, PLANES> }
}

/// # Safety
/// The rows and panels are whole.
unsafe fn add_runs<const R: usize, const P: usize, const PLANES: bool>(
    mut rows: *const u64,
    streams: &[Stream; STREAMS],
    layout: &Layout,
) {
    for run in 0..layout.runs {
        let (at, steps) = (layout.run(run), layout.quads_in(run));
        // SAFETY: the caller's promise, and a `Layout` has a run only for steps that exist.
        unsafe {
            add_run::<R, P, PLANES>(rows, streams, at.weights, at.extras, steps);
            rows = rows.add(R * (steps + 1));
        }
    }
}

/// Inlined in a loop, V8 would spill half of the sums and take a quarter longer.
///
/// # Safety
/// `steps` is positive. The rows have that many and then their trailers, and the first `P` panels have that many from `weights` on.
#[inline(never)]
unsafe fn add_run<const R: usize, const P: usize, const PLANES: bool>(
    mut rows: *const u64,
    streams: &[Stream; STREAMS],
    weights: usize,
    extras: usize,
    mut steps: usize,
) {
    let trailers = rows.wrapping_add(R * steps);
    // All of them, since LLVM would keep just two in the halves of one integer.
    let (mut panels, mut pairs) = (streams.map(|stream| stream.panel.wrapping_add(weights)), Pairs::default());
    loop {
        rows = opaque_pointer(rows);
        panels[..P].iter_mut().for_each(|panel| *panel = opaque_pointer(*panel));
        // The exit after each step keeps the compilers from interleaving the steps, which would spill.
        macro_rules! steps {
            ($($step:literal)*) => {$(
                // SAFETY: `$step < steps`, or the step before would have ended the loop.
                unsafe { add_step::<R, P, PLANES>(rows, &panels, $step, &mut pairs) };
                if steps == $step + 1 {
                    break;
                }
            )*};
        }
        steps!(0 1 2 3);
        (rows, panels, steps) = (rows.wrapping_add(4 * R), panels.map(|panel| panel.wrapping_add(4)), steps - 4);
    }
    for (i, stream) in streams[..P].iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe {
            let (panel, trailers) = (opaque_load(&stream.panel), opaque_pointer(trailers));
            let scales = f32x4::from_bits(Simd::from(*panel));
            let extras = u32x4::from(*panel.add(extras)).cast::<i32>();
            let zero_points = (extras >> ZERO_POINT_SHIFT).cast() * constant(&(1.0 / NIBBLE_OFFSET as f32));
            for row in 0..R {
                let ([a, b], trailer) = (pairs[i * R + row], trailers.add(row));
                let (even, odd) = a.deinterleave(b);
                let exact = if PLANES { a + (b << 7) - (extras << OFFSET_BITS) } else { even + odd };
                let centred = exact.cast() + zero_points * Trailer::correction(trailer).cast();
                stream.add(row, centred * (scales * Trailer::scale(trailer)));
            }
        }
    }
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
