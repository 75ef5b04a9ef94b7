//! Shares out the heads, and blocks of their queries, among tasks.
#![allow(unsafe_code)]

use super::blocks::{self, QUERY_BLOCK};
use super::{Head, double};
use crate::error::AllocResult;
use crate::kernels::dense::gemm::{Target, tasks_for};
use crate::plan::Loop;
use crate::pool;
use crate::tensor::Scratch;

/// Writes the result of each head. `loops`, from the innermost out, lead from `first` to the others, by their strides in `q`,
/// `k`, `v`, the mask and `out`. The rows of a head's result are `out_step` elements apart. Elements are float32, or float64 if
/// `is_double`.
#[optimize(size)]
pub fn attend(first: &Head, loops: &[Loop<5>], is_double: bool, out: &mut [f32], out_step: usize) -> AllocResult<()> {
    let Head { queries, keys, width, value_width, .. } = *first;
    let heads: usize = loops.iter().map(|each| each.len).product();
    // A few queries wait for their keys and values to arrive, which takes as long as several multiply-adds.
    let work =
        ((heads * queries) as u64).max(4 * heads as u64).saturating_mul(keys as u64 * (width + value_width) as u64);
    let blocks = queries.div_ceil(QUERY_BLOCK);
    let tasks = tasks_for(work).min(heads * blocks);
    let mut rooms = Scratch::with_lengths(&[tasks, blocks::room_len(first)])?;
    let room_len = rooms.len() / tasks;

    let words = 1 + usize::from(is_double);
    let rows = out.len() / words / out_step;
    let out = Target::new(out, rows, out_step * words);
    pool::for_pieces(&mut rooms, room_len, &|start, room| {
        let mut head = *first;
        blocks::prepare(room);
        // Later blocks of a causal head take longer, so tasks take them in turn, from another block in each head.
        for unit in (start / room_len..heads * blocks).step_by(tasks) {
            let index = unit / blocks;
            let first_query = (unit + index) % blocks * QUERY_BLOCK;
            let rows = first_query..queries.min(first_query + QUERY_BLOCK);
            let [q, k, v, mask, at] = starts(loops, index);
            (head.q.start, head.k.start, head.v.start, head.mask.start) = (q, k, v, mask);
            let (row, column) = (at / out_step, at % out_step * words);
            // SAFETY: each unit is another block of the result.
            let mut out = unsafe { out.claim(row + rows.start..row + rows.end, column..column + value_width * words) };
            if is_double {
                rows.enumerate()
                    .for_each(|(i, query)| double::attend(&head, query, bytemuck::cast_slice_mut(out.row(i))));
            } else {
                blocks::attend(&head, rows, room, &mut out);
            }
        }
    });
    Ok(())
}

/// Where each operand of a head starts. Unlike a `Cursor`, it takes next to no time beside a small head.
#[inline(always)]
fn starts(loops: &[Loop<5>], mut index: usize) -> [usize; 5] {
    let mut starts = [0; 5];
    for Loop { len, strides } in loops {
        starts = std::array::from_fn(|i| starts[i] + index % len * strides[i] as usize);
        index /= len;
    }
    starts
}
