//! The kernel for any filter. For four channels at a time a tile's sums stay in registers, and each input column under it is
//! loaded once for all the taps of a filter row that read it.

use super::tiling::{Row, Tiling};
use super::{Depthwise, LANES};
use crate::kernels::dense::activation::{Activation, clamp, prelu};
use crate::kernels::windows::{advance, cover, load, store};
use crate::simd::*;

/// Eight sums hide the latency of two multiply-add units, and leave x86 the registers for a row of five weights.
pub const PIXELS: usize = 8;

/// Repeats `$body` for each column that a tile can have, as LLVM does not unroll a loop of this size.
macro_rules! for_columns {
    ($column:ident => $body:block) => {
        for_columns!($column, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18)
    };
    ($column:ident, $body:block, $($index:literal)+) => {{
        $({ let $column: usize = $index; $body })+
    }};
}

/// Adds `TAPS` taps of one filter row to the sums of a tile whose outputs are `STEP` columns apart.
///
/// The branch before each column also fixes the order of the multiply-adds. Without it LLVM groups them by sum, which keeps
/// more columns alive than there are registers.
///
/// # Safety
/// The columns in `mask`, which are `pitch` bytes apart from `x` on, are readable.
#[inline(always)]
#[expect(unused_assignments, reason = "nothing follows the last column")]
unsafe fn accumulate<const TAPS: usize, const STEP: usize>(
    sums: &mut [f32x4; PIXELS],
    weights: [f32x4; TAPS],
    mut x: *const f32,
    pitch: usize,
    mask: usize,
) {
    for_columns!(column => {
        if column < (PIXELS - 1) * STEP + TAPS {
            // A row of up to four outputs is common at the end of a model.
            if column == 3 * STEP + TAPS && mask >> column == 0 {
                return;
            }
            if mask & 1 << column != 0 {
                // SAFETY: the mask holds only columns of the image.
                let value = unsafe { load(x) };
                // Moved on outside the branch, Node 20 would redo all the steps so far for each column.
                x = advance(x, pitch);
                for (tap, &weight) in weights.iter().enumerate() {
                    if column >= tap && (column - tap).is_multiple_of(STEP) && (column - tap) / STEP < PIXELS {
                        let sum = &mut sums[(column - tap) / STEP];
                        *sum = mul_add(value, weight, *sum);
                    }
                }
            }
        }
    });
}

/// # Safety
/// `tiling` was made for `op`, and `row` lies within its operands.
#[inline(never)]
pub unsafe fn convolve_row<const TAPS: usize, const STEP: usize>(op: &Depthwise, tiling: &Tiling, row: &Row) {
    let Tiling { pixel, spacing, pitch, down, .. } = *tiling;
    let groups = if TAPS == 1 { tiling.groups } else { 1 };
    for record in tiling.records.chunks_exact(1 + groups) {
        let ([first, count], columns) = (&record[0], &record[1..]);
        // SAFETY: `channel + LANES` is at most `channels`, and the tile's first `count` outputs lie within the row.
        unsafe {
            cover(
                op.channels,
                LANES,
                #[inline(always)]
                |channel| {
                    let mut sums = [load(row.bias.add(channel)); PIXELS];
                    let (mut x, mut filter) = (row.x.wrapping_add(channel), row.filter.wrapping_add(channel));
                    for _ in 0..row.taps.len() {
                        for [start, mask] in columns {
                            let weights = std::array::from_fn(|_| {
                                let weight = load(filter);
                                filter = advance(filter, pixel);
                                weight
                            });
                            // Read each time, or V8 would keep each of its bits in a register of its own.
                            let mask = opaque_load(mask);
                            accumulate::<TAPS, STEP>(&mut sums, weights, advance(x, *start), pitch, mask);
                        }
                        x = advance(x, down);
                    }
                    match op.activation {
                        Activation::Linear | Activation::Function(_) => {}
                        Activation::Clamp { low, high } => {
                            sums = sums.map(|sum| clamp(sum, Simd::splat(low), Simd::splat(high)));
                        }
                        Activation::Scaled(scaling) => scaling.apply(&mut sums, channel),
                        Activation::Slopes(slopes) => {
                            let slope = load(slopes.as_ptr().add(channel));
                            sums = sums.map(|sum| prelu(sum, slope));
                        }
                    }
                    let (mut out, count) = (advance(row.out.wrapping_add(channel), *first), opaque_load(count));
                    for (pixel, sum) in sums.into_iter().enumerate() {
                        if pixel == count {
                            break;
                        }
                        store(out.cast_mut(), sum);
                        out = advance(out, spacing);
                    }
                },
            );
        }
    }
}
