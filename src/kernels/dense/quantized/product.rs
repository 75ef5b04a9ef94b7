//! Rounds the rows of a product, cuts it into blocks, and feeds those to the tile.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;

use super::round::Encoding;
use super::tile::{TALL, sweeps};
use super::{QUAD, RUN, Weights};
use crate::kernels::dense::gemm::{Matrix, Store, Target, copy, stack_floats, store_late, tasks_for};
use crate::pool;

/// The bytes of weights in a block, which stay in the second-level cache while every row passes.
const BLOCK_BYTES: usize = 256 << 10;

const MAX_BLOCK_PANELS: usize = 256;

/// Room for the rounded rows: an element for each of their steps, and one for each of their scales.
pub type Room<'a> = (&'a mut [u64], &'a mut [f32]);

/// `out = left x weights`, for a `left` with contiguous rows. `planes` picks the relaxed dot product.
#[optimize(size)]
pub fn multiply(
    left: &Matrix,
    weights: &Weights,
    planes: bool,
    (rounded, scales): Room,
    store: &Store,
    out: &mut [f32],
) {
    let (rows, steps, panels) = (left.rows, weights.steps, weights.scales.len());
    round_rows(left, if planes { &Encoding::PLANES } else { &Encoding::WORDS }, rounded, scales);

    let (columns, sweeps) = (out.len() / rows, sweeps(planes));
    let tasks = tasks_for(out.len() as u64 * left.columns as u64);
    let width = (BLOCK_BYTES / 16 / steps).min(panels.div_ceil(tasks)).clamp(1, MAX_BLOCK_PANELS).next_multiple_of(4);
    let across = panels.div_ceil(width);
    let height = rows.div_ceil(tasks.div_ceil(across)).next_multiple_of(TALL);
    let out = Target::new(out, rows, columns);
    let task = |task: usize| {
        let (mut row, panel) = (task / across * height, task % across * width);
        let (end, block) = (rows.min(row + height), weights.panels(panel..panels.min(panel + width)));
        let (columns, padded) = (panel * QUAD..columns.min((panel + width) * QUAD), block.scales.len() * QUAD);
        let mut space = MaybeUninit::uninit();
        let space = stack_floats::<{ TALL * MAX_BLOCK_PANELS * QUAD }>(&mut space);
        while row < end {
            let (count, sweep) = if row + TALL <= end { (TALL, sweeps[0]) } else { (1, sweeps[1]) };
            let sums = &mut space[..count * padded];
            sums.fill(0.0);
            sweep(&rounded[row * steps..], &scales[row..], &block, sums.as_chunks_mut().0);
            // SAFETY: each task has a block of its own.
            let mut out = unsafe { out.claim(row..row + count, columns.clone()) };
            copy(&Matrix::strided(sums, count, columns.len(), padded), &mut out);
            if !store.is_plain() {
                store_late(&store.skip(row, columns.start), &mut out);
            }
            row += count;
        }
    };
    let blocks = across * rows.div_ceil(height);
    if tasks == 1 { (0..blocks).for_each(task) } else { pool::for_each(blocks, &task) }
}

/// Interleaves the rows of each tall tile. Those that are left over follow one by one.
#[optimize(size)]
fn round_rows(left: &Matrix, encoding: &Encoding, rounded: &mut [u64], scales: &mut [f32]) {
    let steps = left.columns.div_ceil(QUAD);
    let per_task = pool::TASK_BYTES.div_ceil(steps * 16).next_multiple_of(TALL);
    let scales = pool::SharedPtr::new(scales[..left.rows].as_mut_ptr());
    pool::for_pieces(&mut rounded[..left.rows * steps], per_task * steps, &|start, out| {
        let count = out.len() / steps;
        for i in 0..count {
            let row = start / steps + i;
            let line = &left.data[row * left.row_step..][..left.columns];
            let (scale, factor) = encoding.scale(line);
            let (lane, stride) = if i < count / TALL * TALL { (i % TALL, TALL) } else { (0, 1) };
            encoding.encode(line, factor, &mut out[(i - lane) * steps + lane..], stride);
            // SAFETY: there is a scale for each row, and a row belongs to one task.
            unsafe { *scales.get().add(row) = scale };
        }
    });
}

impl Weights<'_> {
    fn panels(&self, range: Range<usize>) -> Self {
        Self {
            values: &self.values[range.start * self.steps..],
            totals: &self.totals[range.start * self.steps.div_ceil(RUN)..],
            scales: &self.scales[range],
            steps: self.steps,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::dense::quantized::pack;

    /// An engine runs only one of the two, by what its CPU has.
    #[test]
    fn words_and_planes_give_the_same_bits() {
        let floats: Vec<f32> = (0..90_000).map(|i| (i as f32).sin()).collect();
        for (rows, depth, columns) in [(1, 1, 1), (5, 7, 9), (13, 38, 21), (7, 4101, 18usize)] {
            let (panels, steps) = (columns.div_ceil(QUAD), usize::div_ceil(depth, QUAD));
            let runs = steps.div_ceil(RUN);
            let (mut values, mut totals) = (vec![[0; 16]; panels * steps], vec![[0; QUAD]; panels * runs]);
            let mut scales = vec![[0.0; QUAD]; panels];
            pack(&floats[3..][..columns * depth], depth, &mut values, &mut scales, &mut totals);
            let weights = Weights { values: &values, scales: &scales, totals: &totals, steps };
            let [words, planes] = [false, true].map(|planes| {
                let (left, mut out) = (Matrix::new(&floats[1..], rows, depth), vec![f32::NAN; rows * columns]);
                let room: Room = (&mut vec![0; rows * steps], &mut vec![0.0; rows]);
                multiply(&left, &weights, planes, room, &Store::PLAIN, &mut out);
                out
            });
            assert_eq!(words, planes, "{rows} x {depth} x {columns}");
        }
    }
}
