//! Histograms.

use super::indices::{index_list, index_vector, saturated, tally};
use super::segment::sum_rows;
use crate::error::Result;
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::parts::{Parts, part};
use crate::tensor::{DType, Shape, Tensor};

/// Counts the values below `size` in `x`, or in each of its rows if it is a matrix and `by_row` is set. The result has the
/// dtype of `weights`, which are added up instead unless there are none. `binary` only marks the values that occur.
pub fn bincount(x: &Tensor, weights: &Tensor, size: usize, by_row: bool, binary: bool) -> Result<Tensor> {
    ensure!(!by_row || x.rank() <= 2, "x must have rank 2 or less, got shape {}", x.shape());
    let valid = weights.size() == 0 || weights.size() == x.size();
    ensure!(valid, "weights must be empty or match x of shape {}, got shape {}", x.shape(), weights.shape());
    let batch = &x.shape()[..usize::from(by_row && x.rank() == 2)];
    let shape = Shape::join(&[batch, &[size]])?;
    if batch.is_empty()
        && weights.size() == 0
        && let Some(parts) = Parts::to_fold(x, &shape)
    {
        let none = Tensor::zeros(DType::I32, weights.shape())?;
        let counts = parts.fold("add", &|range| bincount(&part(x, 0, &range)?, &none, size, false, false))?;
        return as_result(&counts, weights, binary);
    }
    let mut bins = saturated(x, "x")?;
    let least = bins.data::<i32>().iter().fold(0, |least, &bin| least.min(bin));
    ensure!(least >= 0, "x must not hold a negative number, got {least}");
    if !batch.is_empty() {
        bins = index_list(x.size() as u64, &mut |out| {
            let (columns, size) = (x.shape()[1], size as u32);
            for (row, (out, bins)) in out.chunks_mut(columns).zip(bins.data::<u32>().chunks(columns)).enumerate() {
                for (slot, &bin) in out.iter_mut().zip(bins) {
                    *slot = if bin < size { row as u32 * size + bin } else { u32::MAX };
                }
            }
        })?;
    }
    if weights.size() > 0 && !binary {
        return Ok(sum_rows(weights, "weights", None, bins.data(), &Shape::new(&[shape.size()])?)?.reshaped(&shape));
    }
    as_result(&histogram(&bins, &shape)?, weights, binary)
}

#[inline(never)]
#[optimize(size)]
fn as_result(counts: &Tensor, weights: &Tensor, binary: bool) -> Result<Tensor> {
    let dtype = if weights.dtype() == DType::Bool { DType::I32 } else { weights.dtype() };
    cast(&cast(counts, if binary { DType::Bool } else { DType::I32 })?, dtype)
}

#[optimize(size)]
fn histogram(bins: &Tensor, shape: &Shape) -> Result<Tensor> {
    let counts = index_list(shape.size() as u64, &mut |counts| {
        counts.fill(0);
        tally(bins.data(), counts);
    })?;
    Ok(counts.reshaped(shape))
}

#[optimize(size)]
pub fn confusion_matrix(labels: &Tensor, predictions: &Tensor, classes: usize) -> Result<Tensor> {
    ensure!(classes > 0, "numClasses must be 1 or more, got 0");
    let shape = Shape::new(&[classes, classes])?;
    let (rows, columns) =
        (index_vector(labels, classes, "labels")?, index_vector(predictions, classes, "predictions")?);
    ensure!(
        rows.size() == columns.size(),
        "predictions has {} entries, but labels has {}",
        columns.size(),
        rows.size()
    );
    let cells = index_list(rows.size() as u64, &mut |cells| {
        for ((cell, row), column) in cells.iter_mut().zip(rows.data::<u32>()).zip(columns.data::<u32>()) {
            *cell = row * classes as u32 + column;
        }
    })?;
    histogram(&cells, &shape)
}
