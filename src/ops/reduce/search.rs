//! Where the extreme elements are.

use super::blocks::{for_blocks, narrow_element};
use super::*;
use crate::kernels::reduce::argmax::SEARCHES;
use crate::kernels::reduce::topk::{self, RANKINGS};
use crate::tensor::{Output, Scratch};

/// The fewest rows in a block, which makes comparing the blocks' extremes a small part of the work.
const SEARCHED_SPAN: usize = 128;

#[optimize(size)]
fn arg_extremum(x: &Tensor, axis: i32, smallest: bool) -> Result<Tensor> {
    let (shape, axis, dtype) = (x.shape(), x.shape().axis(axis, "axis")?, widened(x)?);
    ensure!(shape[axis] > 0, "axis {axis} of shape {shape} is empty, so there is no extreme element");
    let flip = bits_to_flip(dtype, smallest);
    let extent @ Extent { len, inner, .. } = extent(shape, axis);
    Tensor::try_build(I32, &Shape::join(&[&shape[..axis], &shape[axis + 1..]])?, |out: &mut [i32]| {
        for_blocks(x, dtype, extent, SEARCHED_SPAN, false, &mut |block| {
            let ([outer, row, column], part, search) = (block.corner, block.extent, &SEARCHES[kernel_index(dtype)]);
            let best = &mut out[outer * inner + column..][..part.outer * part.inner];
            if row == 0 {
                search.run(part, block.bytes, flip, best);
                return Ok(());
            }
            // Only narrow dtypes come in blocks. A later one's extreme counts if it beats the best so far.
            let mut found = Scratch::new(best.len())?;
            search.run(part, block.bytes, flip, &mut found);
            for (column, (best, found)) in (column..).zip(best.iter_mut().zip(&*found)) {
                let rank = |row: i32| narrow_element(x, (outer * len + row as usize) * inner + column) ^ flip as i32;
                if rank(row as i32 + found) > rank(*best) {
                    *best = row as i32 + found;
                }
            }
            Ok(())
        })
    })
}

/// Flipping the sign bit reverses the order of floats, and makes unsigned integers order as signed ones.
pub(super) fn bits_to_flip(dtype: DType, smallest: bool) -> u64 {
    let sign = 1 << (8 * dtype.width() - 1);
    let reversal = if dtype.is_float() { sign } else { !0 };
    (if smallest { reversal } else { 0 }) ^ (if matches!(dtype, U32 | U64) { sign } else { 0 })
}

pub fn arg_max(x: &Tensor, axis: i32) -> Result<Tensor> {
    arg_extremum(x, axis, false)
}

pub fn arg_min(x: &Tensor, axis: i32) -> Result<Tensor> {
    arg_extremum(x, axis, true)
}

/// The `k` largest elements along the last axis in falling order, and their indices.
#[optimize(size)]
pub fn top_k(x: &Tensor, k: i32) -> Result<[Tensor; 2]> {
    x.expect_min_rank(1, "x")?;
    let len = x.shape()[x.rank() - 1];
    ensure!((0..=len as i32).contains(&k), "k must be from 0 to {len}, the length of the last axis, got {k}");
    rank_rows(x, k as usize, false)
}

/// The elements in order along the last axis, and their indices. Equal ones keep their order, and NaN is the largest.
pub fn sort_rows(x: &Tensor, rising: bool) -> Result<[Tensor; 2]> {
    x.expect_min_rank(1, "x")?;
    rank_rows(x, x.shape()[x.rank() - 1], rising)
}

#[inline(never)]
#[optimize(size)]
fn rank_rows(x: &Tensor, k: usize, rising: bool) -> Result<[Tensor; 2]> {
    let (shape, len) = (x.shape().with(x.rank() - 1, k as u64)?, x.shape()[x.rank() - 1]);
    let wide = if x.dtype() == U32 { U64 } else { widened(x)? };
    let ranking = &RANKINGS[if wide == U64 { 4 } else { kernel_index(wide) }];
    let mut values = Output::new(x.dtype(), &shape)?;
    let indices = Tensor::try_build(I32, &shape, |indices: &mut [i32]| {
        for_blocks(x, wide, extent(x.shape(), x.rank() - 1), len, false, &mut |block| {
            let job = topk::Job { len, k, rows: block.extent.outer, rising };
            let mut scratch = Scratch::<u8>::with_lengths(&ranking.scratch_lengths(job))?;
            ranking.run(job, block.bytes, &mut scratch, &mut indices[block.corner[0] * k..][..job.rows * k]);
            Ok(())
        })?;
        let rows = x.bytes().chunks(len * x.width()).zip(values.data::<u8>().chunks_mut(k * x.width()));
        for ((row, out), indices) in rows.zip(indices.chunks(k)) {
            crate::kernels::layout::take(row, bytemuck::cast_slice(indices), x.width(), out);
        }
        Ok(())
    })?;
    Ok([values.finish(), indices])
}
