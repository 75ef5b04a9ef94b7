//! Picking slices by index.

use crate::error::Result;
use crate::kernels::layout::take;
use crate::ops::elementwise::cast::cast;
use crate::ops::parts::{Split, in_parts, is_large};
use crate::pool;
use crate::tensor::{DType, Shape, Tensor};

#[inline(never)]
pub fn expect_integers(x: &Tensor, name: &str) -> Result<()> {
    const ADVICE: &str = "; write .cast('int32'), or keep int32 by adding tf.scalar(1, 'int32') and not a plain 1";
    let advice = if x.dtype() == DType::F32 { ADVICE } else { "" };
    ensure!(x.dtype().is_integer(), "{name} must have an integer dtype, got {}{advice}", x.dtype());
    Ok(())
}

/// `indices`, of any integer dtype, as a tensor of `u32`s that are all below `limit`.
pub fn checked_indices(indices: &Tensor, limit: usize, name: &str) -> Result<Tensor> {
    expect_integers(indices, name)?;
    let narrow = cast(indices, DType::U32)?;
    let largest = match indices.width() {
        8 => indices.data::<u64>().iter().copied().max(),
        _ => narrow.data::<u32>().iter().copied().max().map(u64::from),
    };
    if largest.is_some_and(|largest| largest >= limit as u64) {
        let wide = cast(indices, DType::I64)?;
        let stray = wide.data::<i64>().iter().find(|&&index| index as u64 >= limit as u64).unwrap_or(&0);
        refuse!("{name} holds {stray}, which is out of range for a size of {limit}");
    }
    Ok(narrow)
}

/// The first `batch_dims` axes of `x` and `indices` run together; the rest of `indices` replaces `axis`.
pub fn gather(x: &Tensor, indices: &Tensor, axis: i32, batch_dims: i32) -> Result<Tensor> {
    let (shape, axis) = (x.shape(), x.shape().axis(axis, "axis")?);
    let batch_rank = if batch_dims < 0 { batch_dims + indices.rank() as i32 } else { batch_dims } as usize;
    let fits = batch_rank <= axis.min(indices.rank()) && shape[..batch_rank] == indices.shape()[..batch_rank];
    ensure!(
        fits,
        "batchDims {batch_dims} must count axes before axis {axis} that x {shape} and indices {} share",
        indices.shape()
    );
    let result = Shape::join(&[&shape[..axis], &indices.shape()[batch_rank..], &shape[axis + 1..]])?;
    let (outer, len, inner) = shape.around(axis);
    if indices.width() < 4 && is_large(indices.size()) && batch_rank == 0 && result.size() > 0 {
        return Ok(gather_in_parts(&x.reshaped(&Shape::new(&[outer, len, inner])?), indices)?.reshaped(&result));
    }
    let indices = checked_indices(indices, len, "indices")?;
    Tensor::build(x.dtype(), &result, |out: &mut [u8]| {
        let (src, indices, unit) = (x.bytes(), indices.data::<u32>(), inner * x.width());
        let batches = shape[..batch_rank].iter().product::<usize>();
        let (picks, rows_per_batch) = (indices.len() / batches, outer / batches);
        pool::for_pieces(out, pool::TASK_BYTES.next_multiple_of(unit), &|start, mut out| {
            let (mut row, mut pick) = (start / unit / picks, start / unit % picks);
            while !out.is_empty() {
                let count = (picks - pick).min(out.len() / unit);
                let (now, later) = out.split_at_mut(count * unit);
                take(
                    &src[row * len * unit..][..len * unit],
                    &indices[row / rows_per_batch * picks + pick..][..count],
                    unit,
                    now,
                );
                (out, row, pick) = (later, row + 1, 0);
            }
        });
    })
}

/// Gathers along the middle one of the three axes of `x`, as a table is looked up for each pixel of an image.
#[inline(never)]
#[optimize(size)]
fn gather_in_parts(x: &Tensor, indices: &Tensor) -> Result<Tensor> {
    let flat = indices.reshaped(&Shape::new(&[indices.size()])?);
    let split = Split { labels: &["oni", "p", "opi"], ..Split::unlabelled(1) };
    let shape = x.shape().with(1, flat.size() as u64)?;
    in_parts(&[x, &flat], x.dtype(), &shape, &split, &|parts| gather(parts[0], parts[1], 1, 0))
}
