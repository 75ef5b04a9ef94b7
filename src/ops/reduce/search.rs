//! Where the extreme elements are.

use super::*;
use crate::kernels::reduce::argmax::SEARCHES;
use crate::kernels::reduce::topk::{self, RANKINGS};
use crate::tensor::Scratch;

#[optimize(size)]
fn arg_extremum(x: &Tensor, axis: i32, smallest: bool) -> Result<Tensor> {
    let (shape, axis, dtype) = (x.shape(), x.shape().axis(axis, "axis")?, widened(real_dtype(x)?));
    ensure!(shape[axis] > 0, "axis {axis} of shape {shape} is empty, so there is no extreme element");
    Tensor::try_build(I32, &Shape::join(&[&shape[..axis], &shape[axis + 1..]])?, |out: &mut [i32]| {
        let extent = extent(shape, axis);
        if needs_parts(x, dtype) {
            return search_in_parts(x, extent, smallest, out);
        }
        SEARCHES[kernel_index(dtype)].run(extent, cast(x, dtype)?.bytes(), bits_to_flip(dtype, smallest), out);
        Ok(())
    })
}

/// For bools and narrow integers. A later part's extreme counts if it beats the best so far.
#[inline(never)]
#[optimize(size)]
fn search_in_parts(x: &Tensor, Extent { outer, len, inner }: Extent, smallest: bool, out: &mut [i32]) -> Result<()> {
    let flip = bits_to_flip(I32, smallest) as i32;
    for_parts(&Shape::new(&[outer, len, inner])?, &[REDUCED, 1], false, &mut |part| {
        let found = arg_extremum(&part.of(x)?, 1, smallest)?;
        let [block, first_row, first_column, ..] = part.corner;
        // Only a part that has the whole axis and every column spans several blocks.
        let bests = &mut out[block * inner + first_column..][..found.size()];
        if first_row == 0 {
            bests.copy_from_slice(found.data());
            return Ok(());
        }
        for ((best, found), column) in bests.iter_mut().zip(found.data::<i32>()).zip(first_column..) {
            let rank = |row: i32| narrow_element(x, (block * len + row as usize) * inner + column) ^ flip;
            let row = first_row as i32 + found;
            if rank(row) > rank(*best) {
                *best = row;
            }
        }
        Ok(())
    })
}

/// The element at `index` of a tensor of bools, or of integers narrower than 32 bits.
#[inline(never)]
fn narrow_element(x: &Tensor, index: usize) -> i32 {
    let bits = if x.width() == 1 { x.bytes()[index].into() } else { i32::from(x.data::<u16>()[index]) };
    let spare = if x.dtype().is_signed_integer() { 32 - 8 * x.width() } else { 0 };
    bits << spare >> spare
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
    let wide = if x.dtype() == U32 { U64 } else { widened(real_dtype(x)?) };
    let ranking = &RANKINGS[if wide == U64 { 4 } else { kernel_index(wide) }];
    let best_indices: Compute = &|rows| {
        let job = topk::Job { len, k, rows: rows[0].size() / len.max(1), rising };
        let part_shape = if job.rows * k == shape.size() { shape } else { Shape::new(&[job.rows, k])? };
        Tensor::try_build(I32, &part_shape, |indices| {
            let mut scratch = Scratch::<u8>::with_lengths(&ranking.scratch_lengths(job))?;
            ranking.run(job, cast(rows[0], wide)?.bytes(), &mut scratch, indices);
            Ok(())
        })
    };
    let indices = if needs_parts(x, wide) {
        in_parts(&[x], I32, &shape, &Split { grain: &[WHOLE], ..Split::unlabelled(0) }, best_indices)?
    } else {
        best_indices(&[x])?
    };
    let values = Tensor::build(x.dtype(), &shape, |out: &mut [u8]| {
        let rows = x.bytes().chunks(len * x.width()).zip(out.chunks_mut(k * x.width()));
        for ((row, out), indices) in rows.zip(indices.data::<u32>().chunks(k)) {
            crate::kernels::layout::take(row, indices, x.width(), out);
        }
    })?;
    Ok([values, indices])
}
