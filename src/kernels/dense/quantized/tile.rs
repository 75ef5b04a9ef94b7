//! The register tile: sums the products of a few rounded rows and a few panels.
//!
//! A tile has two accumulators for each row and panel. With words, each holds two partial sums of two channels. With planes,
//! one holds the four channels' sums for the low bits and the other for the high.
#![allow(unsafe_code)]

use std::array::from_fn;

use super::round::OFFSET_BITS;
use super::{Layout, QUAD, RUN, Step};
use crate::simd::*;

/// The most pairs of accumulators, which leave x86 three registers. No tile has more rows than this.
pub const MAX_PAIRS: usize = 6;

/// A single row reads this many panels at once, far apart, so that the CPU fetches several streams from memory.
const STREAMS: usize = 4;

type Sums = [[i32x4; 2]; MAX_PAIRS];

pub struct Tile {
    pub rows: usize,
    panels: usize,
    planes: bool,
    sum_products: unsafe fn(*const u64, &[*const Step; STREAMS], usize, &mut Sums),
}

impl Tile {
    /// The tile for many rows, and the one for a single row.
    ///
    /// Words share the widening of a step among six rows. Planes share each load of a row between two panels.
    pub fn tall_and_flat(planes: bool) -> &'static [Tile; 2] {
        match planes {
            true => &const { [Self::new::<3, 2, true>(), Self::new::<1, STREAMS, true>()] },
            false => &const { [Self::new::<MAX_PAIRS, 1, false>(), Self::new::<1, STREAMS, false>()] },
        }
    }

    const fn new<const R: usize, const P: usize, const PLANES: bool>() -> Self {
        assert!(R * P <= MAX_PAIRS && P <= STREAMS);
        Self { rows: R, panels: P, planes: PLANES, sum_products: sum_products::<R, P, PLANES> }
    }

    /// Adds the products of each of its rows with whole `panels` to that row of `out`. The rows are interleaved: first their
    /// scales, then each of their steps.
    #[inline(never)]
    pub fn sweep(&self, rows: &[u64], panels: &[Step], layout: Layout, out: &mut [[f32; QUAD]]) {
        let (Layout { header, steps }, count) = (layout, panels.len() / layout.panel_len());
        assert!(self.rows * layout.row_len() <= rows.len() && self.rows * count <= out.len());
        let (spacing, mut sums) = (count.div_ceil(self.panels), Sums::default());
        for first in 0..spacing {
            for run in 0..header - 1 {
                let start = run * RUN;
                let head = |panel: usize| panels.as_ptr().wrapping_add(panel * layout.panel_len());
                // Panels past the last repeat it, and their sums are dropped.
                let sources = from_fn(|i| head((first + i * spacing).min(count - 1)).wrapping_add(header + start));
                // SAFETY: each panel is below `count`, a `Layout` has a run only for each `RUN` of its steps, and the
                // assertion above covers the rows and the result.
                unsafe {
                    let left = rows.as_ptr().add(self.rows * (1 + start));
                    (self.sum_products)(left, &sources, RUN.min(steps - start), &mut sums);
                    let (mut panel, mut pair) = (first, sums.as_ptr());
                    while panel < count {
                        let scales = f32x4::from_bits(Simd::from(*head(panel)));
                        let offsets = u32x4::from(*head(panel).add(1 + run)).cast() << OFFSET_BITS;
                        for row in 0..self.rows {
                            let [a, b] = *pair;
                            let (even, odd) = a.deinterleave(b);
                            let exact = if self.planes { a + (b << 7) - offsets } else { even + odd };
                            let scale = scales * Simd::splat(f32::from_bits(*rows.get_unchecked(row) as u32));
                            let sum = out.get_unchecked_mut(row * count + panel);
                            (*sum, pair) = ((exact.cast() * scale + f32x4::from(*sum)).into(), pair.add(1));
                        }
                        panel += spacing;
                    }
                }
            }
        }
    }
}

/// Writes the sums by panel, then by row. Inlined in a loop, V8 would spill half of them and take a quarter longer.
///
/// # Safety
/// `steps` is positive, and `rows` and the first `P` of `panels` have that many.
#[inline(never)]
unsafe fn sum_products<const R: usize, const P: usize, const PLANES: bool>(
    mut rows: *const u64,
    panels: &[*const Step; STREAMS],
    mut steps: usize,
    out: &mut Sums,
) {
    // All of them, since LLVM would keep just two in the halves of one integer.
    let (mut panels, mut sums) = (*panels, Sums::default());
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
        steps!(0 1);
        (rows, panels, steps) = (rows.wrapping_add(2 * R), panels.map(|panel| panel.wrapping_add(2)), steps - 2);
    }
    out[..R * P].copy_from_slice(&sums[..R * P]);
}

/// # Safety
/// `rows` and the first `P` of `panels` have this step.
#[inline(always)]
unsafe fn add_step<const R: usize, const P: usize, const PLANES: bool>(
    rows: *const u64,
    panels: &[*const Step; STREAMS],
    step: usize,
    sums: &mut Sums,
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
