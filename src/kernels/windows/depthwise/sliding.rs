//! The kernel for a 3x3 filter without a stride, whose weights for four channels fit in registers. It slides along a tile one
//! column at a time, with the unfinished sums of the two outputs that have read the last.

use std::array::from_fn;

use super::tiling::{Row, Tiling};
use super::{Depthwise, LANES};
use crate::kernels::dense::activation::{Activation, clamp, prelu};
use crate::kernels::windows::{advance, cover, load, store};
use crate::simd::*;

/// With its two outer columns, a tile fills the mask.
pub const PIXELS: usize = 30;

// How a sum is finished. An enum would become a jump table within the loop.
const AS_IT_IS: usize = 0;
const CLAMPED: usize = 1;
const SCALED: usize = 2;
const SLOPED: usize = 3;

/// # Safety
/// `tiling` was made for `op`, and `row` lies within its operands. No column is padding but a tile's first and last.
#[inline(never)]
pub unsafe fn convolve_row(op: &Depthwise, tiling: &Tiling, row: &Row) {
    let Tiling { pixel, pitch, down, .. } = *tiling;
    let [top, middle, bottom] = from_fn(|tap| match row.taps.contains(&tap) {
        true => row.x.wrapping_byte_add((tap - row.taps.start) * down),
        false => row.zeros,
    });
    let below = [middle, bottom].map(|line| opaque_load(&line.expose_provenance().wrapping_sub(top.addr())));
    let (finishing, bounds) = match op.activation {
        Activation::Linear | Activation::Function(_) => (AS_IT_IS, [f32x4::splat(0.0); 2]),
        Activation::Clamp { low, high } => (CLAMPED, [low, high].map(f32x4::splat)),
        Activation::Slopes(_) => (SLOPED, [f32x4::splat(0.0); 2]),
        Activation::Scaled(scaling) => (SCALED, *scaling.bounds),
    };
    let [first_list, second_list] = op.activation.per_channel().unwrap_or_default().map(<[f32]>::as_ptr);
    for &[[first, count], [start, mask]] in tiling.records.as_chunks().0.iter().filter(|record| record[0][1] > 0) {
        let whole = count - 1 + (mask >> (count + 1));
        // SAFETY: `channel + LANES` is at most `channels`, the columns in `mask` exist, and so do `count` outputs.
        unsafe {
            cover(
                op.channels,
                LANES,
                #[inline(always)]
                |channel| {
                    let (mut filter, bias) = (op.filter.as_ptr().add(channel), row.bias.add(channel));
                    let weights: [f32x4; 9] = from_fn(|_| {
                        let weight = load(filter);
                        filter = advance(filter, pixel);
                        weight
                    });
                    let mut x = advance(top.add(channel), start);
                    let mut next_column = || {
                        let column = [load(x), load(advance(x, below[0])), load(advance(x, below[1]))];
                        x = advance(x, pitch);
                        column
                    };
                    let add = |sum: f32x4, tap: usize, column: [f32x4; 3]| {
                        (0..3).fold(sum, |sum, line| mul_add(column[line], weights[3 * line + tap], sum))
                    };
                    let finish = |out: *const f32, sum: f32x4| {
                        // What the activation needs stays in memory, as no register is left for it.
                        let clamped = |sum| clamp(sum, opaque_load(&bounds[0]), opaque_load(&bounds[1]));
                        let finishing = opaque_each_time(finishing);
                        let activated = if finishing == AS_IT_IS {
                            sum
                        } else if finishing == CLAMPED {
                            clamped(sum)
                        } else if opaque_each_time(finishing) == SCALED {
                            clamped(sum * load(first_list.add(channel)) + load(second_list.add(channel)))
                        } else {
                            prelu(sum, load(first_list.add(channel)))
                        };
                        store(out.cast_mut(), activated);
                    };
                    // The sums that have had one column, and two.
                    let mut begun = if mask & 1 == 0 { load(bias) } else { add(load(bias), 0, next_column()) };
                    let column = next_column();
                    let mut pending = add(begun, 1, column);
                    begun = add(load(bias), 0, column);
                    let mut out = advance(row.out.add(channel), first);
                    let end = advance(out, whole * pitch);
                    while out != end {
                        let column = next_column();
                        finish(out, add(pending, 2, column));
                        (pending, begun) = (add(begun, 1, column), add(load(bias), 0, column));
                        out = advance(out, pitch);
                    }
                    if whole < count {
                        finish(out, pending);
                    }
                },
            );
        }
    }
}
