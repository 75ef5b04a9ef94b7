//! Ops that show the same elements in another shape or order.

pub mod batch;
pub mod broadcast;
pub mod join;
pub mod pad;
pub mod placed;
pub mod rearrange;

use crate::error::{List, Result};
use crate::kernels::layout::copy;
use crate::plan::{Loop, Nest, strides};
use crate::tensor::{PerAxis, Shape, Tensor};

/// A tensor of `shape` whose elements, in order, are those of `x` that `loops` visit from element `start` on. Each loop is
/// a length and a stride, which may be zero or negative. Where that is all of `x` in order, the buffer is shared.
pub fn materialise(
    x: &Tensor,
    start: usize,
    loops: impl IntoIterator<Item = (usize, isize)>,
    shape: &Shape,
) -> Result<Tensor> {
    materialise_loops(x, start, &mut loops.into_iter(), shape)
}

#[inline(never)]
fn materialise_loops(
    x: &Tensor,
    start: usize,
    loops: &mut dyn Iterator<Item = (usize, isize)>,
    shape: &Shape,
) -> Result<Tensor> {
    let (mut nest, size) = (Nest::new(), shape.size());
    if size == 0 {
        return Tensor::zeros(x.dtype(), shape);
    }
    let mut out_stride = size;
    for (len, stride) in loops {
        out_stride /= len;
        nest.push(len, [stride, out_stride as isize]);
    }
    if size == x.size() && matches!(nest.loops(), [] | [Loop { strides: [1, 1], .. }]) {
        return Ok(x.reshaped(shape));
    }
    Tensor::build(x.dtype(), shape, |out| copy(&nest, x.width(), x.bytes(), start, out, 0))
}

/// One length may be -1, which takes what the others leave.
pub fn reshape(x: &Tensor, lengths: &[i32]) -> Result<Tensor> {
    let unknown = lengths.iter().position(|&length| length == -1);
    let negatives = lengths.iter().filter(|&&length| length < 0).count();
    ensure!(
        negatives == usize::from(unknown.is_some()),
        "shape may hold one -1 and no other negative size, got {}",
        List(lengths)
    );
    let mut shape = Shape::collect(lengths.iter().map(|length| length.unsigned_abs().into()))?;
    if let Some(axis) = unknown {
        ensure!(shape.size() > 0, "the -1 in shape {} could be any size, as another axis is empty", List(lengths));
        shape = shape.with(axis, (x.size() / shape.size()) as u64)?;
    }
    ensure!(
        shape.size() == x.size(),
        "x of shape {} has {} elements, which do not fit shape {}",
        x.shape(),
        x.size(),
        List(lengths)
    );
    Ok(x.reshaped(&shape))
}

pub fn expand_dims(x: &Tensor, axis: i32) -> Result<Tensor> {
    let (before, after) = x.shape().split_at(x.shape().new_axis(axis)?);
    Ok(x.reshaped(&Shape::join(&[before, &[1], after])?))
}

/// No `axes` means every axis of length 1.
pub fn squeeze(x: &Tensor, axes: &[i32]) -> Result<Tensor> {
    let (shape, axes) = (x.shape(), x.shape().axes(axes, "axis")?);
    for &axis in &axes {
        ensure!(shape[axis] == 1, "axis {axis} of shape {shape} does not have size 1");
    }
    let stays = |&axis: &usize| if axes.is_empty() { shape[axis] != 1 } else { !axes.contains(&axis) };
    Ok(x.reshaped(&Shape::collect((0..x.rank()).filter(stays).map(|axis| shape[axis] as u64))?))
}

pub fn transpose(x: &Tensor, perm: &[i32]) -> Result<Tensor> {
    ensure!(perm.len() == x.rank(), "perm {} must name each axis of shape {}", List(perm), x.shape());
    permute(x, &x.shape().axes(perm, "perm")?)
}

/// [`transpose`] by an `order` that is known to name each axis once.
pub fn permute(x: &Tensor, order: &[usize]) -> Result<Tensor> {
    let (shape, strides) = (x.shape(), strides(x.shape()));
    let permuted = Shape::collect(order.iter().map(|&axis| shape[axis] as u64))?;
    materialise(x, 0, order.iter().map(|&axis| (shape[axis], strides[axis])), &permuted)
}

pub fn reverse(x: &Tensor, axes: &[i32]) -> Result<Tensor> {
    let (shape, mut strides, mut start) = (x.shape(), strides(x.shape()), 0);
    for axis in shape.axes(axes, "axis")? {
        start += shape[axis].saturating_sub(1) * strides[axis] as usize;
        strides[axis] = -strides[axis];
    }
    materialise(x, start, shape.iter().copied().zip(strides), shape)
}

/// Axes past the end of `begin` start at 0; those past the end of `size`, or with a size of -1, run to their end.
pub fn slice(x: &Tensor, begin: &[i32], size: &[i32]) -> Result<Tensor> {
    x.expect_min_rank(1, "x")?;
    let (mut starts, mut lengths) = (PerAxis::new(), PerAxis::new());
    let mut fits = begin.len() <= x.rank() && size.len() <= x.rank();
    for (axis, &length) in x.shape().iter().enumerate() {
        let start = *begin.get(axis).unwrap_or(&0) as usize;
        let wanted =
            size.get(axis).filter(|&&size| size != -1).map_or(length.wrapping_sub(start), |&size| size as usize);
        fits &= start <= length && wanted <= length - start;
        starts.push(start);
        lengths.push(wanted);
    }
    ensure!(fits, "begin {} and size {} do not lie within shape {}", List(begin), List(size), x.shape());
    block(x, &starts, &Shape::new(&lengths)?)
}

/// The block of `x` with this corner and shape, which lie within it.
pub fn block(x: &Tensor, corner: &[usize], shape: &Shape) -> Result<Tensor> {
    let strides = strides(x.shape());
    let start = if shape.size() == 0 { 0 } else { crate::plan::offset(corner, &strides) };
    materialise(x, start, shape.iter().copied().zip(strides), shape)
}
