//! Rounds the rows of a product, cuts it into blocks, and feeds those to the tile.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::round::Encoding;
use super::tile::{MAX_PAIRS, Tile};
use super::{Layout, QUAD, Step};
use crate::kernels::dense::gemm::{Matrix, Store, Target, copy, stack_floats, store_late, tasks_for};
use crate::pool;

/// The bytes of weights in a block, which stay in the second-level cache while every row passes.
const BLOCK_BYTES: usize = 256 << 10;

const MAX_BLOCK_PANELS: usize = 256;

/// `out = left x weights`, for a `left` with contiguous rows. `rounded` is room for them, and `planes` picks the relaxed dot
/// product.
#[optimize(size)]
pub fn multiply(left: &Matrix, weights: &[Step], planes: bool, rounded: &mut [u64], store: &Store, out: &mut [f32]) {
    let (rows, layout) = (left.rows, Layout::new(left.columns));
    let [tall, flat] = Tile::tall_and_flat(planes);
    round_rows(left, tall.rows, if planes { &Encoding::PLANES } else { &Encoding::WORDS }, rounded);

    let (columns, panel_len) = (out.len() / rows, layout.panel_len());
    let panels = columns.div_ceil(QUAD);
    let tasks = tasks_for(out.len() as u64 * left.columns as u64);
    let width =
        (BLOCK_BYTES / 16 / panel_len).min(panels.div_ceil(tasks)).clamp(1, MAX_BLOCK_PANELS).next_multiple_of(4);
    let across = panels.div_ceil(width);
    let height = rows.div_ceil(tasks.div_ceil(across)).next_multiple_of(tall.rows);
    let out = Target::new(out, rows, columns);
    // The sums start from the bias.
    let rest = Store { bias: None, ..*store };
    let task = |task: usize| {
        let (mut row, panel) = (task / across * height, task % across * width);
        let (end, last) = (rows.min(row + height), panels.min(panel + width));
        let block = &weights[panel * panel_len..last * panel_len];
        let (columns, padded) = (panel * QUAD..columns.min(last * QUAD), (last - panel) * QUAD);
        let mut space = MaybeUninit::uninit();
        let space = stack_floats::<{ MAX_PAIRS * MAX_BLOCK_PANELS * QUAD }>(&mut space);
        while row < end {
            let tile = if row + tall.rows <= end { tall } else { flat };
            let count = tile.rows;
            let sums = &mut space[..count * padded];
            sums.fill(0.0);
            if let Some(bias) = store.bias {
                let mut start = Target::strided(sums, count, columns.len(), padded);
                copy(&Matrix::strided(&bias[columns.start..], count, columns.len(), 0), &mut start);
            }
            tile.sweep(&rounded[row * layout.row_len()..], block, layout, sums.as_chunks_mut().0);
            // SAFETY: each task has a block of its own.
            let mut out = unsafe { out.claim(row..row + count, columns.clone()) };
            copy(&Matrix::strided(sums, count, columns.len(), padded), &mut out);
            if !rest.is_plain() {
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
fn round_rows(left: &Matrix, tall: usize, encoding: &Encoding, rounded: &mut [u64]) {
    let len = Layout::new(left.columns).row_len();
    pool::for_pieces(rounded, pool::TASK_BYTES.div_ceil(len * 16).next_multiple_of(tall) * len, &|start, out| {
        let count = out.len() / len;
        for i in 0..count {
            let line = &left.data[(start / len + i) * left.row_step..][..left.columns];
            let (scale, factor) = encoding.scale(line);
            let (lane, stride) = if i < count / tall * tall { (i % tall, tall) } else { (0, 1) };
            let out = &mut out[(i - lane) * len + lane..];
            out[0] = scale.to_bits().into();
            encoding.encode(line, factor, out.get_mut(stride..).unwrap_or_default(), stride);
        }
    });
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
            let layout = Layout::new(depth);
            let mut weights = vec![[1; QUAD]; columns.div_ceil(QUAD) * layout.panel_len()];
            pack(&floats[3..][..columns * depth], depth, &mut weights);
            let [words, planes] = [false, true].map(|planes| {
                let (left, mut out) = (Matrix::new(&floats[1..], rows, depth), vec![f32::NAN; rows * columns]);
                multiply(&left, &weights, planes, &mut vec![0; rows * layout.row_len()], &Store::PLAIN, &mut out);
                out
            });
            assert_eq!(words, planes, "{rows} x {depth} x {columns}");
        }
    }
}
