//! Indices as NumPy reads them, where a negative one counts from the end.

use super::gather::gather;
use super::indices::saturated;
use crate::error::Result;
use crate::ops::elementwise::apply;
use crate::tensor::{DType, Shape, Tensor};

/// [`gather`] that also takes negative indices. It looks for them only after a refusal, which saves the others a pass.
#[optimize(size)]
pub fn take(x: &Tensor, indices: &Tensor, axis: i32, batch_dims: i32) -> Result<Tensor> {
    gather(x, indices, axis, batch_dims).or_else(|_| {
        let len = x.shape()[x.shape().axis(axis, "axis")?];
        gather(x, &scaled(indices, len as i32, 1)?, axis, batch_dims)
    })
}

/// For each point of `lists`, which broadcast together, the sum of its indices times the `strides` of their axes. The axes
/// are those of one tensor, so no sum overflows.
#[optimize(size)]
pub fn list_offsets(lists: &[Tensor], lengths: &[i32], strides: &[i32]) -> Result<Tensor> {
    let mut shape = Shape::SCALAR;
    for list in lists {
        shape = shape.broadcast(list.shape())?;
    }
    let mut total = None;
    // As in NumPy, an index that belongs to no point is not checked.
    for ((list, &len), &stride) in lists.iter().zip(lengths).zip(strides).filter(|_| shape.size() > 0) {
        let term = scaled(list, len, stride)?;
        total = Some(match total {
            Some(total) => apply("add", &[&total, &term])?,
            None => term,
        });
    }
    total.map_or_else(|| Tensor::zeros(DType::I32, &shape), Ok)
}

/// `indices` into an axis of `len`, counted from its start and multiplied by `stride`.
#[inline(never)]
fn scaled(indices: &Tensor, len: i32, stride: i32) -> Result<Tensor> {
    let indices = saturated(indices, "indices")?;
    let from_start = |index: i32| if index < 0 { index + len } else { index } as u32;
    Tensor::try_build(DType::I32, indices.shape(), |out: &mut [u32]| {
        let (indices, mut largest) = (indices.data::<i32>(), 0);
        for (slot, &index) in out.iter_mut().zip(indices) {
            largest = largest.max(from_start(index));
            *slot = from_start(index).wrapping_mul(stride as u32);
        }
        if largest >= len as u32 {
            let stray = indices.iter().find(|&&index| from_start(index) == largest).unwrap_or(&0);
            refuse!("indices holds {stray}, which is out of range for a size of {len}");
        }
        Ok(())
    })
}
