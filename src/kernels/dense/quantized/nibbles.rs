//! The tiles for four-bit weights. They sum a block in integers, and then scale it. With planes, the second of each pair of
//! accumulators is for the high bits.
#![allow(unsafe_code)]

use super::layout::{Layout, NIBBLE_OFFSET, Step, ZERO_POINT_SHIFT};
use super::round::Encoding;
use super::tile::{MAX_PAIRS, MAX_ROWS, Pairs, STREAMS, Stream, Tile, Tiles, Trailer};
use crate::simd::*;

pub const WORDS: Tiles =
    Tiles { encoding: &Encoding::CROSSED_WORDS, tall: tile::<3, 2, false>(), flat: tile::<1, STREAMS, false>() };

pub const PLANES: Tiles = Tiles { encoding: &Encoding::PLANES, tall: tile::<4, 1, true>(), flat: tile::<1, 3, true>() };

const fn tile<const R: usize, const P: usize, const PLANES: bool>() -> Tile {
    assert!(R * P <= MAX_PAIRS && R <= MAX_ROWS);
    Tile { rows: R, panels: P, add_products: add_blocks::<R, P, PLANES> }
}

/// # Safety
/// The rows and panels are whole.
#[inline(never)]
unsafe fn add_blocks<const R: usize, const P: usize, const PLANES: bool>(
    mut rows: *const u64,
    streams: &[Stream; STREAMS],
    layout: &Layout,
) {
    let (mut panels, trailer) = (streams.map(|stream| stream.panel), 1 + usize::from(layout.has_extras));
    let mask = constant(if PLANES { &0x0f0f_0f0f } else { &0x000f_000f });
    for _ in 0..layout.runs {
        // SAFETY: the caller's promise, and every block is whole.
        unsafe {
            let pairs = sum_block::<R, P, PLANES>(&mut rows, &mut panels, mask, layout.run_len / 2);
            let trailers = opaque_pointer(rows);
            for (i, panel) in panels[..P].iter_mut().enumerate() {
                let scales = f32x4::from_bits(Simd::from(**panel));
                for row in 0..R {
                    let ([low, high], correction) = (pairs[i * R + row], Trailer::correction(trailers.add(row)));
                    let mut exact = low + (high << 7) + correction;
                    if layout.has_extras {
                        let zero_points = u32x4::from(*panel.add(1)).cast::<i32>() >> ZERO_POINT_SHIFT;
                        exact += (correction >> NIBBLE_OFFSET.ilog2() as i32) * zero_points;
                    }
                    streams[i].add(row, exact.cast() * (scales * Trailer::scale(trailers.add(row))));
                }
                *panel = panel.add(trailer);
            }
            rows = trailers.add(R);
        }
    }
}

/// Sums the products of a block, and moves `rows` and `panels` on to its trailers.
///
/// # Safety
/// The rows and the first `P` panels have `parts` quarters of a step, which is a positive multiple of 8.
#[inline(always)]
unsafe fn sum_block<const R: usize, const P: usize, const PLANES: bool>(
    rows: &mut *const u64,
    panels: &mut [*const Step; STREAMS],
    mask: u32x4,
    mut parts: usize,
) -> Pairs {
    // A single row has little work in a step, so it takes two on each turn.
    let (mut pairs, steps) = (Pairs::default(), if R == 1 { 2 } else { 1 });
    loop {
        panels[..P].iter_mut().for_each(|panel| *panel = opaque_pointer(*panel));
        let (values, weights) = (opaque_pointer(*rows), *panels);
        (*rows, *panels) = (values.wrapping_add(2 * R * steps), weights.map(|panel| panel.wrapping_add(steps)));
        parts = opaque(parts);
        // Only the last exit is ever taken. The others keep the compilers from interleaving the parts, which would spill.
        macro_rules! add_parts {
            ($($part:literal)*) => {$(
                if $part < 4 * steps {
                    // SAFETY: the caller's promise.
                    unsafe { add_part::<R, P, PLANES>(values, &weights, mask, $part, &mut pairs) };
                    if (R > 1 || $part % 2 == 1) && parts == $part + 1 {
                        return pairs;
                    }
                }
            )*};
        }
        add_parts!(0 1 2 3 4 5 6 7);
        parts -= 4 * steps;
    }
}

/// Adds a quarter of a step: two weights of each channel as words, or four times one plane.
///
/// # Safety
/// `rows` and the first `P` of `panels` have this part.
#[inline(always)]
unsafe fn add_part<const R: usize, const P: usize, const PLANES: bool>(
    rows: *const u64,
    panels: &[*const Step; STREAMS],
    mask: u32x4,
    part: usize,
    pairs: &mut Pairs,
) {
    let (quad, half) = (part / 2, part % 2);
    for row in 0..R {
        for (i, &panel) in panels[..P].iter().enumerate() {
            // SAFETY: the caller's promise. LLVM loads and unpacks each operand once, however many products share it.
            let (weights, value) =
                unsafe { (u32x4::from(*panel.add(quad / 2)), *rows.add(quad * R + row).cast::<u32>().add(half)) };
            let (words, value) = (register::<u16, 8, _, _>(weights, 0), u32x4::splat(value));
            let shift = 4 * (quad % 2) + if PLANES { 0 } else { 8 * half };
            let nibbles = if shift == 12 { words >> 12 } else { words >> shift as u16 & register(mask, 0) };
            let pair = &mut pairs[i * R + row];
            if PLANES {
                pair[half] = dot_bytes(register(value, 0), register(nibbles, 0), pair[half]);
            } else {
                pair[0] += dot_words(nibbles.cast(), register(value, 0));
            }
        }
    }
}
