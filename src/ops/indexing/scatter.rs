//! Reading and writing slices at points: the last axis of `indices` holds coordinates on a tensor's leading axes.

use super::distinct::label;
use super::gather::gather;
use super::indices::{places, saturated};
use super::segment::{sum_rows, summed_dtype};
use crate::error::Result;
use crate::kernels::layout::{fill, put};
use crate::ops::check_size;
use crate::ops::layout::pad::constant;
use crate::tensor::{Scratch, Shape, Tensor};

fn product(lengths: &[usize]) -> usize {
    lengths.iter().product()
}

/// Points, as the numbers of the rows that they name in a tensor whose leading axes are merged.
struct Points {
    rows: Tensor,
    /// The tensor's shape with those axes merged.
    merged: Shape,
    /// The shape of the slices at all the points.
    slices: Shape,
}

impl Points {
    /// `layout` is the shape of `indices`, with a last axis of 1 added where that is implied.
    #[inline(never)]
    #[optimize(size)]
    fn new(indices: &Tensor, layout: &[usize], shape: &Shape) -> Result<Points> {
        let Some((&depth, batch)) = layout.split_last().filter(|(depth, _)| **depth <= shape.rank()) else {
            refuse!(
                "indices of shape {} must end in an axis no longer than the rank of shape {shape}",
                indices.shape()
            );
        };
        let (leading, rest) = shape.split_at(depth);
        let (merged, slices) = (Shape::join(&[&[product(leading)], rest])?, Shape::join(&[batch, rest])?);
        // With a last axis of 0, `indices` is empty however many points it has. If the slices are empty too, the points are
        // skipped, as there may be billions.
        let count = if depth == 0 && slices.size() == 0 { 0 } else { product(batch) };
        Ok(Points { rows: places(indices, count, leading, "indices")?, merged, slices })
    }

    /// For writing `updates`. A vector of indices holds points of one coordinate.
    #[optimize(size)]
    fn for_updates(indices: &Tensor, updates: &Tensor, shape: &Shape) -> Result<Points> {
        let column = [indices.size(), 1];
        let points = Points::new(indices, if indices.rank() == 1 { &column } else { indices.shape() }, shape)?;
        ensure!(
            *updates.shape() == points.slices,
            "updates must have shape {} for indices of shape {} into shape {shape}, got {}",
            points.slices,
            indices.shape(),
            updates.shape()
        );
        Ok(points)
    }
}

/// A tensor of `shape` filled with `ground`, which is the bytes of either one element or the whole tensor. The `rows`, of
/// `inner` elements each, are then overwritten with `values`, which holds either one value for all of them or one for each.
#[inline(never)]
#[optimize(size)]
fn overlay(ground: &[u8], shape: &Shape, rows: &[u32], inner: usize, values: &Tensor) -> Result<Tensor> {
    Tensor::build(values.dtype(), shape, |out: &mut [u8]| {
        if ground.len() == out.len() {
            out.copy_from_slice(ground);
        } else if ground.iter().all(|&byte| byte == 0) {
            out.fill(0);
        } else {
            fill(out, ground);
        }
        let unit = inner * values.width();
        put(values.bytes(), if values.rank() == 0 { 0 } else { unit }, rows, unit, out);
    })
}

#[optimize(size)]
pub fn gather_nd(x: &Tensor, indices: &Tensor) -> Result<Tensor> {
    x.expect_min_rank(1, "x")?;
    let Points { rows, merged, slices } = Points::new(indices, indices.shape(), x.shape())?;
    Ok(gather(&x.reshaped(&merged), &rows, 0, 0)?.reshaped(&slices))
}

/// Updates at the same point add up. `seed` is for [`label`].
#[optimize(size)]
pub fn scatter_nd(indices: &Tensor, updates: &Tensor, shape: &Shape, seed: i32) -> Result<Tensor> {
    /// With this many rows for each update, totals are kept only for the rows that get one.
    const SPARSE: usize = 8;
    let Points { rows, merged, .. } = Points::for_updates(indices, updates, shape)?;
    summed_dtype(updates, "updates")?;
    let sum = |targets: &Tensor, shape: &Shape| sum_rows(updates, None, targets.data(), updates.dtype(), shape);
    if merged[0] / SPARSE <= rows.size() {
        return Ok(sum(&rows, &merged)?.reshaped(shape));
    }
    let (firsts, labels) = label(&rows, seed)?;
    let totals = sum(&labels, &merged.with(0, firsts.size() as u64)?)?;
    overlay(&[0], shape, gather(&rows, &firsts, 0, 0)?.data(), product(&merged[1..]), &totals)
}

/// The last of several updates at one point stays.
#[optimize(size)]
pub fn tensor_scatter_update(x: &Tensor, indices: &Tensor, updates: &Tensor) -> Result<Tensor> {
    updates.expect_dtype(x.dtype(), "updates")?;
    let Points { rows, merged, .. } = Points::for_updates(indices, updates, x.shape())?;
    overlay(x.bytes(), x.shape(), rows.data(), product(&merged[1..]), updates)
}

/// The last of several values at one point stays.
#[optimize(size)]
pub fn sparse_to_dense(indices: &Tensor, values: &Tensor, shape: &Shape, default: &Tensor) -> Result<Tensor> {
    let length = |axis: usize| *indices.shape().get(axis).unwrap_or(&1);
    let (count, valid) = (length(0), indices.rank() <= 2 && length(1) == shape.rank());
    ensure!(valid, "sparseIndices of shape {} is no list of points in outputShape {shape}", indices.shape());
    let valid = values.rank() == 0 || values.shape()[..] == [count];
    ensure!(valid, "sparseValues must have shape [] or [{count}], got {}", values.shape());
    let default = constant(default, values, "defaultValue")?;
    overlay(default, shape, places(indices, count, shape, "sparseIndices")?.data(), 1, values)
}

/// `on` and `off` are scalars of one dtype. An index out of range gives a row of `off`.
pub fn one_hot(indices: &Tensor, depth: i32, on: &Tensor, off: &Tensor) -> Result<Tensor> {
    ensure!(depth >= 2, "depth must be 2 or more, got {depth}");
    let (shape, depth) = (Shape::join(&[indices.shape(), &[depth as usize]])?, depth as u32);
    check_size(on.dtype(), &shape)?;
    let (mut hot, mut count) = (Scratch::<u32>::new(indices.size())?, 0);
    for (row, &index) in saturated(indices, "indices")?.data::<u32>().iter().enumerate() {
        hot[count] = (row as u32 * depth).wrapping_add(index);
        count += usize::from(index < depth);
    }
    overlay(constant(off, on, "offValue")?, &shape, &hot[..count], 1, on)
}
