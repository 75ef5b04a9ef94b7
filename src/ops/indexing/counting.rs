//! Histograms.

use super::indices::{index_list, index_vector, saturated, tally};
use super::segment::{sum_rows, summed_dtype};
use crate::error::Result;
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::cast;
use crate::ops::parts::{Compute, Split, in_parts, is_large};
use crate::tensor::{DType, Shape, Tensor};

/// Counts the values below `size` in `x`, or in each of its rows if it is a matrix and `by_row` is set. The result has the
/// dtype of a sum of `weights`, which are added up instead unless there are none. `binary` only marks the values that occur.
#[optimize(size)]
pub fn bincount(x: &Tensor, weights: &Tensor, size: usize, by_row: bool, binary: bool) -> Result<Tensor> {
    ensure!(!by_row || x.rank() <= 2, "x must have rank 2 or less, got shape {}", x.shape());
    let valid = weights.size() == 0 || weights.size() == x.size();
    ensure!(valid, "weights must be empty or match x of shape {}, got shape {}", x.shape(), weights.shape());
    let batch = &x.shape()[..usize::from(by_row && x.rank() == 2)];
    let (shape, dtype) = (Shape::join(&[batch, &[size]])?, summed_dtype(weights, "weights")?);
    let rows = if batch.is_empty() { x.reshaped(&Shape::new(&[x.size()])?) } else { x.clone() };
    let is_weighted = weights.size() > 0 && !binary;
    let operands: &[&Tensor] = if is_weighted { &[&rows, &weights.reshaped(rows.shape())] } else { &[&rows] };
    let total = if is_weighted { dtype } else { DType::I32 };
    let compute: Compute = &|operands| bin_totals(operands[0], operands.get(1).copied(), size, total);
    // Sums of floats are more exact whole, and the bins then take no more room than the weights.
    let widens = if is_weighted { dtype != weights.dtype() } else { x.dtype() != DType::I32 };
    let totals = if widens && is_large(x.size()) && x.dtype().is_integer() && size > 0 {
        let labels = &["n", "n", "s"][2 - operands.len()..];
        let split = Split { large: 0, labels, grain: &[size], fold: Some(&|pair| apply("add", pair)) };
        in_parts(operands, total, &shape, &split, compute)?
    } else {
        compute(operands)?
    };
    cast(&cast(&totals, if binary { DType::Bool } else { total })?, dtype)
}

/// The counts, or the sums of `weights` as `dtype`, for the vector `x` or for each row of the matrix.
#[inline(never)]
fn bin_totals(x: &Tensor, weights: Option<&Tensor>, size: usize, dtype: DType) -> Result<Tensor> {
    let shape = x.shape().with(x.rank() - 1, size as u64)?;
    let mut bins = saturated(x, "x")?;
    let least = bins.data::<i32>().iter().fold(0, |least, &bin| least.min(bin));
    ensure!(least >= 0, "x must not hold a negative number, got {least}");
    if x.rank() == 2 {
        bins = index_list(x.size() as u64, &mut |out| {
            let (columns, size) = (x.shape()[1], size as u32);
            for (row, (out, bins)) in out.chunks_mut(columns).zip(bins.data::<u32>().chunks(columns)).enumerate() {
                for (slot, &bin) in out.iter_mut().zip(bins) {
                    *slot = if bin < size { row as u32 * size + bin } else { u32::MAX };
                }
            }
        })?;
    }
    match weights {
        Some(weights) => {
            Ok(sum_rows(weights, None, bins.data(), dtype, &Shape::new(&[shape.size()])?)?.reshaped(&shape))
        }
        None => histogram(&bins, &shape),
    }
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
