//! Rounds the rows of a product, cuts it into blocks, and feeds those to the tile.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::round::Scale;
use super::tile::{MAX_PANELS, MAX_ROWS, Sums, Tiles, Trailer};
use super::{Layout, QUAD, Step, bytes, nibbles};
use crate::kernels::dense::activation::Activation;
use crate::kernels::dense::gemm::{Addend, Matrix, Store, Target, copy, stack_floats, store_late, tasks_for};
use crate::pool;

/// The bytes of weights in a block, which stay in the second-level cache while every row passes.
const BLOCK_BYTES: usize = 256 << 10;

/// The largest magnitude of a rounded row.
const LARGEST: f32 = 8191.0;

static NO_BIAS: [f32; MAX_PANELS * QUAD] = [0.0; _];

/// `out = left x weights`, for a `left` with contiguous rows. `rounded` is room for them, and `planes` picks the relaxed dot
/// product.
#[optimize(size)]
pub fn multiply(
    left: &Matrix,
    (weights, layout): (&[Step], &Layout),
    planes: bool,
    rounded: &mut [u64],
    store: &Store,
    out: &mut [f32],
) {
    let tiles @ Tiles { tall, flat, .. } = match (layout.is_nibbles, planes) {
        (false, false) => &bytes::WORDS,
        (false, true) => &bytes::PLANES,
        (true, false) => &nibbles::WORDS,
        (true, true) => &nibbles::PLANES,
    };
    if layout.runs > 0 {
        round_rows(left, layout, tiles, rounded);
    }

    let (rows, columns, panel_len) = (left.rows, out.len() / left.rows, layout.panel_len);
    let panels = columns.div_ceil(QUAD);
    let tasks = tasks_for(out.len() as u64 * left.columns as u64);
    let width =
        (BLOCK_BYTES / 16 / panel_len.max(1)).min(panels.div_ceil(tasks)).clamp(1, MAX_PANELS).next_multiple_of(4);
    let across = panels.div_ceil(width);
    let height = rows.div_ceil(tasks.div_ceil(across)).next_multiple_of(tall.rows);
    let out = Target::new(out, rows, columns);
    // The sums start from the bias.
    let rest = Store { bias: None, ..*store };
    let task = |task: usize| {
        let (mut row, panel) = (task / across * height, task % across * width);
        let (end, last) = (rows.min(row + height), panels.min(panel + width));
        let block = &weights[panel * panel_len..last * panel_len];
        let columns = panel * QUAD..columns.min(last * QUAD);
        let mut space = MaybeUninit::uninit();
        let space = stack_floats::<{ size_of::<Sums>() / size_of::<f32>() }>(&mut space);
        let step = space.len() / MAX_ROWS;
        let bias = store.bias.map_or(&NO_BIAS[..], |bias| &bias[columns.start..]);
        while row < end {
            let tile = if row + tall.rows <= end { tall } else { flat };
            let count = tile.rows;
            // Sums past the last column start from stale values, and are dropped.
            copy(
                &Matrix::strided(bias, count, columns.len(), 0),
                &mut Target::strided(space, count, columns.len(), step),
            );
            let sums = space.as_chunks_mut().0.as_chunks_mut().0.as_mut_array().expect("the room is that of `Sums`");
            tile.sweep(&rounded[row * layout.row_len()..], block, last - panel, layout, sums);
            // SAFETY: each task has a block of its own.
            let mut out = unsafe { out.claim(row..row + count, columns.clone()) };
            copy(&Matrix::strided(space, count, columns.len(), step), &mut out);
            if let Store { addend: Addend::Nothing, activation: Activation::Function(_), .. } = rest {
                rest.finish(&mut out);
            } else if !rest.is_plain() {
                store_late(&rest.skip(row, columns.start), &mut out);
            }
            row += count;
        }
    };
    let blocks = across * rows.div_ceil(height);
    if tasks == 1 { (0..blocks).for_each(task) } else { pool::for_each(blocks, &task) }
}

/// Interleaves the rows of each tall tile. Those that are left over follow one by one.
#[optimize(size)]
fn round_rows(left: &Matrix, layout: &Layout, tiles: &Tiles, rounded: &mut [u64]) {
    let (len, tall) = (layout.row_len(), tiles.tall.rows);
    pool::for_pieces(rounded, pool::TASK_BYTES.div_ceil(len * 16).next_multiple_of(tall) * len, &|start, out| {
        let count = out.len() / len;
        for i in 0..count {
            let line = &left.data[(start / len + i) * left.row_step..][..left.columns];
            let scale = Scale::symmetric(line, LARGEST);
            let (lane, stride) = if i < count / tall * tall { (i % tall, tall) } else { (0, 1) };
            let mut at = (i - lane) * len + lane;
            for (run, values) in line.chunks(layout.run_len).enumerate() {
                let quads = layout.quads_in(run);
                let sum = tiles.encoding.encode(values, quads, scale.factor, &mut out[at..], stride);
                out[at + quads * stride] = Trailer::pack(scale.unit, sum);
                at += (1 + quads) * stride;
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::dense::quantized::{Given, expand, pack};

    const SIZES: [[usize; 3]; 4] = [[1, 1, 1], [5, 7, 9], [13, 38, 21], [9, 4101, 18]];

    fn packed(values: &[f32], columns: usize, layout: &Layout, given: Option<Given>) -> Vec<Step> {
        let mut weights = vec![[1; QUAD]; columns.div_ceil(QUAD) * layout.panel_len];
        pack(values, columns, layout, given, 0, &mut weights);
        weights
    }

    /// An engine runs only one of the two kinds of tile, by what its CPU has, so this holds them to the same bits.
    fn product(left: &Matrix, weights: &[Step], layout: &Layout, columns: usize) -> Vec<f32> {
        let [words, planes] = [false, true].map(|planes| {
            let (mut rounded, mut out) = (vec![0; left.rows * layout.row_len()], vec![f32::NAN; left.rows * columns]);
            multiply(left, (weights, layout), planes, &mut rounded, &Store::PLAIN, &mut out);
            out
        });
        assert_eq!(words, planes, "{} x {} x {columns}", left.rows, left.columns);
        words
    }

    #[test]
    fn words_and_planes_give_the_same_bits() {
        let floats: Vec<f32> = (0..90_000).map(|i| (i as f32).sin()).collect();
        for [rows, depth, columns] in SIZES {
            for layout in [Layout::bytes(depth), Layout::nibbles(depth, 32, false)] {
                let weights = packed(&floats[3..][..columns * depth], columns, &layout, None);
                product(&Matrix::new(&floats[1..], rows, depth), &weights, &layout, columns);
            }
        }
    }

    #[test]
    fn given_weights_are_kept_exactly() {
        let wholes =
            |count: usize, range: usize| (0..count).map(move |i| (i * 37 % 1009 % range) as i32 - range as i32 / 2);
        for [rows, depth, columns] in SIZES {
            let layouts = [Layout::bytes(depth), Layout::nibbles(depth, 16, true), Layout::nibbles(depth, 256, true)];
            for (layout, range) in layouts.into_iter().zip([256, 16, 16]) {
                let count = layout.scales();
                let values: Vec<f32> = wholes(columns * depth, range).map(|x| x as f32).collect();
                let scales: Vec<f32> = (0..columns * count).map(|i| (i as f32 + 1.0).cos()).collect();
                let zero_points: Vec<i32> = wholes(columns * count, range).rev().collect();
                let weights =
                    packed(&values, columns, &layout, Some(Given { scales: &scales, zero_points: &zero_points }));
                // Signs lose nothing when they are rounded.
                let signs: Vec<f32> = wholes(rows * depth, 3).map(|x| x as f32).collect();
                let sums = product(&Matrix::new(&signs, rows, depth), &weights, &layout, columns);
                for column in 0..columns {
                    let mut channel = vec![f32::NAN; depth];
                    expand(&weights, &layout, false, column, &mut channel);
                    for (k, &weight) in channel.iter().enumerate() {
                        let at = column * count + (k / layout.run_len).min(count - 1);
                        assert_eq!(weight, (values[column * depth + k] - zero_points[at] as f32) * scales[at]);
                    }
                    let bound = channel.iter().map(|weight| weight.abs()).sum::<f32>() * 1e-6;
                    for (row, signs) in signs.chunks(depth).enumerate() {
                        let want: f64 = signs.iter().zip(&channel).map(|(a, b)| f64::from(a * b)).sum();
                        assert!((sums[row * columns + column] - want as f32).abs() <= bound);
                    }
                }
            }
        }
    }
}
