//! Sparse tensors: a matrix with one point to a row, a vector of their values, and the shape of the dense whole, which
//! may have far more elements than a tensor can.

use super::gather::{checked_indices, gather};
use super::indices::{group, index_list, index_vector, ravel, saturated, unravel};
use crate::error::{List, Result};
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::join::{concat, pick};
use crate::ops::layout::pad::constant;
use crate::tensor::{DType, MAX_ELEMENTS, MAX_RANK, PerAxis, Shape, Tensor};

/// Indices that came in 64 bits go back in them, and the rest as int32.
fn index_dtype(indices: &Tensor) -> DType {
    if indices.width() == 8 { indices.dtype() } else { DType::I32 }
}

/// The lengths in the vector `shape`, of which `points` must have a coordinate for each.
#[optimize(size)]
fn dense_shape(shape: &Tensor, name: &str, points: &Tensor, points_name: &str) -> Result<PerAxis<usize>> {
    let lengths = index_vector(shape, MAX_ELEMENTS + 1, name)?;
    ensure!(lengths.size() <= MAX_RANK, "{name} has {} axes, past the limit of {MAX_RANK}", lengths.size());
    points.expect_rank(2, points_name)?;
    let valid = points.shape()[1] == lengths.size();
    ensure!(valid, "{points_name} must have {} columns to match {name}, got shape {}", lengths.size(), points.shape());
    Ok(lengths.data::<u32>().iter().map(|&len| len as usize).collect())
}

#[optimize(size)]
fn dense_size(lengths: &[usize], name: &str) -> Result<u64> {
    match lengths.iter().try_fold(1, |size: u64, &len| size.checked_mul(len as u64)) {
        Some(size) => Ok(size),
        None => refuse!("{name} {} is past the limit of 2^64 elements", List(lengths)),
    }
}

/// The points in the new shape, and that shape with its -1 worked out.
#[optimize(size)]
pub fn reshape(points: &Tensor, shape: &Tensor, new_shape: &Tensor) -> Result<[Tensor; 2]> {
    let old = dense_shape(shape, "inputShape", points, "inputIndices")?;
    new_shape.expect_rank(1, "newShape")?;
    let (size, wanted) = (dense_size(&old, "inputShape")?, saturated(new_shape, "newShape")?);
    let wanted = wanted.data::<i32>();
    ensure!(wanted.len() <= MAX_RANK, "newShape has {} axes, past the limit of {MAX_RANK}", wanted.len());
    let mut new: PerAxis<usize> = wanted.iter().map(|len| len.unsigned_abs() as usize).collect();
    let unknown = wanted.iter().position(|&len| len == -1);
    let mut valid = wanted.iter().filter(|&&len| len < 0).count() == usize::from(unknown.is_some());
    if let Some(axis) = unknown {
        let len = size.checked_div(dense_size(&new, "newShape")?).unwrap_or(u64::MAX);
        valid &= len <= MAX_ELEMENTS as u64;
        new[axis] = len as usize;
    }
    ensure!(
        valid && dense_size(&new, "newShape")? == size,
        "newShape {} must hold the {size} elements of inputShape {}, with one -1 at most and each size below 2^31",
        List(wanted),
        List(&old)
    );
    let (count, narrow) = (points.shape()[0], saturated(points, "inputIndices")?);
    let moved = Tensor::try_build(DType::I32, &Shape::new(&[count, new.len()])?, |out: &mut [i32]| {
        let points = narrow.data::<i32>();
        for (i, point) in out.chunks_exact_mut(new.len()).enumerate() {
            unravel(ravel(&points[i * old.len()..][..old.len()], &old, "inputIndices")?, &new, point);
        }
        Ok(())
    })?;
    let lengths = index_list(new.len() as u64, &mut |out| out.iter_mut().zip(&new).for_each(|(a, &b)| *a = b as u32))?;
    Ok([cast(&moved, index_dtype(points))?, cast(&lengths, index_dtype(new_shape))?])
}

/// Sorts the entries by row, keeping their order within each, and gives each empty row `default` at its start.
/// Returns the points, the values, which rows were empty, and where each entry went.
#[optimize(size)]
pub fn fill_empty_rows(points: &Tensor, values: &Tensor, shape: &Tensor, default: &Tensor) -> Result<[Tensor; 4]> {
    let lengths = dense_shape(shape, "denseShape", points, "indices")?;
    ensure!(!lengths.is_empty(), "denseShape must have at least one axis, got []");
    let (count, rank, rows) = (points.shape()[0], lengths.len(), lengths[0]);
    ensure!(values.shape()[..] == [count], "values must have shape [{count}] to match indices, got {}", values.shape());
    constant(default, values, "defaultValue")?;
    Shape::new(&[rows, rank])?;
    let (order, splits) = group(index_vector(&pick(points, 1, 0)?, rows, "indices")?.data(), rows)?;
    let (order, splits) = (order.data::<u32>(), splits.data::<u32>());
    let is_empty = Tensor::build(DType::Bool, &Shape::new(&[rows])?, |out: &mut [u8]| {
        out.iter_mut().zip(splits.windows(2)).for_each(|(slot, split)| *slot = u8::from(split[0] == split[1]));
    })?;
    let total = count + is_empty.bytes().iter().map(|&flag| usize::from(flag)).sum::<usize>();

    // The default value is treated as one more entry, whose index is `count`.
    let entries = |row: usize| match &order[splits[row] as usize..splits[row + 1] as usize] {
        [] => None,
        entries => Some(entries),
    };
    let sources = index_list(total as u64, &mut |out| {
        let (filler, mut slots) = ([count as u32], out.iter_mut());
        for row in 0..rows {
            entries(row).unwrap_or(&filler).iter().zip(&mut slots).for_each(|(&entry, slot)| *slot = entry);
        }
    })?;
    let destinations = index_list(count as u64, &mut |out| {
        for (place, &entry) in sources.data::<u32>().iter().enumerate() {
            if let Some(slot) = out.get_mut(entry as usize) {
                *slot = place as u32;
            }
        }
    })?;
    let narrow = checked_indices(points, MAX_ELEMENTS, "indices")?;
    let filled = Tensor::build(DType::I32, &Shape::new(&[total, rank])?, |out: &mut [u32]| {
        let (points, mut next_row) = (narrow.data::<u32>(), 0);
        for (point, &entry) in out.chunks_exact_mut(rank).zip(sources.data::<u32>()) {
            for (axis, slot) in point.iter_mut().enumerate() {
                *slot = *points.get(entry as usize * rank + axis).unwrap_or(if axis == 0 { &next_row } else { &0 });
            }
            next_row = point[0] + 1;
        }
    })?;
    let values = concat(&[values.clone(), default.reshaped(&Shape::new(&[1])?)], 0)?;
    let dtype = index_dtype(points);
    Ok([cast(&filled, dtype)?, gather(&values, &sources, 0, 0)?, is_empty, cast(&destinations, dtype)?])
}
