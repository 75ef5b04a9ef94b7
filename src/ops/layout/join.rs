//! Joining tensors along an axis, and cutting them apart.

use super::materialise;
use crate::error::{List, Result};
use crate::kernels::layout::copy_rows;
use crate::ops::elementwise::cast::{cast, common_dtype};
use crate::ops::{check_size, results};
use crate::pool;
use crate::tensor::{DType, Shape, Tensor};

pub fn concat(tensors: &[Tensor], axis: i32) -> Result<Tensor> {
    let dtype = common_dtype(tensors.iter().map(Tensor::dtype))?;
    let first = tensors[0].shape();
    if tensors.len() == 1 && first.rank() == 0 {
        return Ok(tensors[0].clone());
    }
    let axis = first.axis(axis, "axis")?;
    for (i, x) in tensors.iter().enumerate() {
        let fits =
            x.rank() == first.rank() && (0..x.rank()).all(|other| other == axis || x.shape()[other] == first[other]);
        ensure!(
            fits,
            "tensors[{i}] of shape {} and tensors[0] of shape {first} may differ only on axis {axis}",
            x.shape()
        );
        ensure!(
            dtype != DType::Complex64 || x.dtype() == dtype,
            "tensors[{i}] of dtype {} cannot join complex64 tensors",
            x.dtype()
        );
    }
    let shape = first.with(axis, tensors.iter().map(|x| x.shape()[axis] as u64).sum())?;
    if tensors.iter().all(|x| x.dtype() == dtype) {
        return interleave(tensors, axis, &shape);
    }
    check_size(dtype, &shape)?;
    interleave(&results(tensors.len(), |i| cast(&tensors[i], dtype))?, axis, &shape)
}

pub fn stack(tensors: &[Tensor], axis: i32) -> Result<Tensor> {
    let first = same_dtype(tensors)?.shape();
    for (i, x) in tensors.iter().enumerate() {
        ensure!(x.shape() == first, "tensors[{i}] has shape {}, but tensors[0] has shape {first}", x.shape());
    }
    let axis = first.new_axis(axis)?;
    interleave(tensors, axis, &Shape::join(&[&first[..axis], &[tensors.len()], &first[axis..]])?)
}

/// The first of one or more tensors, which must all have its dtype.
pub fn same_dtype(tensors: &[Tensor]) -> Result<&Tensor> {
    let dtype = common_dtype(tensors.iter().take(1).map(Tensor::dtype))?;
    for (i, x) in tensors.iter().enumerate() {
        ensure!(x.dtype() == dtype, "tensors[{i}] has dtype {}, but tensors[0] has dtype {dtype}", x.dtype());
    }
    Ok(&tensors[0])
}

/// Concatenates along `axis`. A row here is everything from `axis` inwards, so each row of the result is the tensors' rows
/// end to end.
fn interleave(tensors: &[Tensor], axis: usize, shape: &Shape) -> Result<Tensor> {
    /// Output rows are finished a band at a time, while they are in the first-level cache.
    const BAND_BYTES: usize = 16 << 10;
    if let [only] = tensors {
        return Ok(only.reshaped(shape));
    }
    let parts = results(tensors.len(), |i| Ok(tensors[i].bytes()))?;
    Tensor::build(tensors[0].dtype(), shape, |out: &mut [u8]| {
        let rows = shape.around(axis).0;
        let row_bytes = out.len() / rows;
        let band = (BAND_BYTES / row_bytes).max(if row_bytes < tensors.len() * 64 { 16 } else { 1 }).min(rows);
        let piece = (band * pool::TASK_BYTES.div_ceil(band * row_bytes)).min(rows) * row_bytes;
        pool::for_pieces(out, piece, &|start, out| {
            for (i, out) in out.chunks_mut(band * row_bytes).enumerate() {
                let (first, mut column) = (start / row_bytes + i * band, 0);
                for part in parts.iter().filter(|part| !part.is_empty()) {
                    let unit = part.len() / rows;
                    copy_rows(out.len() / row_bytes, unit, &part[first * unit..], unit, &mut out[column..], row_bytes);
                    column += unit;
                }
            }
        });
    })
}

/// Elements `start..start + len` along `axis`, as a tensor of `shape`.
fn cut(x: &Tensor, axis: usize, start: usize, len: usize, shape: &Shape) -> Result<Tensor> {
    let (outer, whole, inner) = x.shape().around(axis);
    materialise(x, start * inner, [(outer, (whole * inner) as isize), (len * inner, 1)], shape)
}

pub fn split_evenly(x: &Tensor, count: i32, axis: i32) -> Result<Vec<Tensor>> {
    let axis = x.shape().axis(axis, "axis")?;
    let whole = x.shape()[axis];
    ensure!(
        count > 0 && whole.is_multiple_of(count as usize),
        "axis {axis} of shape {} does not split into {count} equal parts",
        x.shape()
    );
    let len = whole / count as usize;
    let shape = x.shape().with(axis, len as u64)?;
    results(count as usize, |i| cut(x, axis, i * len, len, &shape))
}

/// One size may be -1, which takes what the others leave.
pub fn split(x: &Tensor, sizes: &[i32], axis: i32) -> Result<Vec<Tensor>> {
    let axis = x.shape().axis(axis, "axis")?;
    let rest = x.shape()[axis] as i64 - sizes.iter().map(|&size| i64::from(size.max(0))).sum::<i64>();
    let mut negatives = sizes.iter().filter(|&&size| size < 0);
    let fits = matches!((negatives.next(), negatives.next(), rest), (None, _, 0) | (Some(-1), None, 0..));
    ensure!(fits, "sizes {} must add up to axis {axis} of shape {}, with at most one -1", List(sizes), x.shape());
    let mut end = 0;
    results(sizes.len(), |i| {
        let len = if sizes[i] < 0 { rest as usize } else { sizes[i] as usize };
        end += len;
        cut(x, axis, end - len, len, &x.shape().with(axis, len as u64)?)
    })
}

pub fn unstack(x: &Tensor, axis: i32) -> Result<Vec<Tensor>> {
    let axis = x.shape().axis(axis, "axis")?;
    results(x.shape()[axis], |i| pick(x, axis, i))
}

/// The slice at `index` along `axis`, without that axis.
pub fn pick(x: &Tensor, axis: usize, index: usize) -> Result<Tensor> {
    cut(x, axis, index, 1, &Shape::join(&[&x.shape()[..axis], &x.shape()[axis + 1..]])?)
}
