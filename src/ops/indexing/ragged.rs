//! Ragged tensors: flat values, cut into rows of any length by a partition, whose rows the partition before cuts in turn.

use bytemuck::cast_slice_mut;

use super::gather::{checked_indices, gather};
use super::indices::{index_list, rising_indices, row_splits, saturated};
use crate::error::{List, Result};
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::broadcast::broadcast_to;
use crate::ops::layout::join::concat;
use crate::tensor::{DType, MAX_ELEMENTS, MAX_RANK, Shape, Tensor};

/// The splits of `rows` rows with the given lengths.
#[inline(never)]
#[optimize(size)]
fn splits_of(rows: usize, length: &dyn Fn(usize) -> u64) -> Result<Tensor> {
    let mut total = 0u64;
    let splits = index_list(rows as u64 + 1, &mut |splits| {
        splits[0] = 0;
        for (row, end) in splits[1..].iter_mut().enumerate() {
            total = total.saturating_add(length(row));
            *end = total as u32;
        }
    })?;
    ensure!(total <= MAX_ELEMENTS as u64, "rows of {total} items in all are past the limit of {MAX_ELEMENTS}");
    Ok(splits)
}

/// A vector of `dtype` in which `write` fills each of the rows that `splits` marks.
#[inline(never)]
fn rows_of(dtype: DType, splits: &Tensor, write: &dyn Fn(usize, &mut [u8])) -> Result<Tensor> {
    let splits = splits.data::<u32>();
    Tensor::build(dtype, &Shape::new(&[splits[splits.len() - 1] as usize])?, |out: &mut [u8]| {
        for (row, split) in splits.windows(2).enumerate() {
            write(row, &mut out[split[0] as usize * dtype.width()..split[1] as usize * dtype.width()]);
        }
    })
}

/// The splits of the result, outermost first, and then its values. The axes of `indices` become ragged ones.
#[optimize(size)]
pub fn ragged_gather(nested: &[Tensor], values: &Tensor, indices: &Tensor, ragged_rank: usize) -> Result<Vec<Tensor>> {
    ensure!(
        (1..MAX_RANK).contains(&nested.len()),
        "paramsNestedSplits must hold 1 to 15 tensors, got {}",
        nested.len()
    );
    values.expect_min_rank(1, "paramsDenseValues")?;
    let levels = nested.len() + indices.rank() - 1;
    ensure!(ragged_rank == levels, "outputRaggedRank must be {levels} for these splits and indices, got {ragged_rank}");
    let rows_in = |level: usize| nested.get(level).map_or(values.shape()[0], |splits| splits.size().saturating_sub(1));
    let mut picks = checked_indices(indices, rows_in(0), "indices")?.reshaped(&Shape::new(&[indices.size()])?);
    let mut results = Vec::new();
    for axis in 1..indices.rank() {
        let (rows, len, _) = indices.shape().around(axis);
        results.push(splits_of(rows, &|_| len as u64)?);
    }
    for (level, splits) in nested.iter().enumerate() {
        let splits = row_splits(splits, rows_in(level + 1), "paramsNestedSplits")?;
        let (splits, rows) = (splits.data::<u32>(), picks.data::<u32>());
        let items = |row: usize| splits[rows[row] as usize]..splits[rows[row] as usize + 1];
        let kept = splits_of(rows.len(), &|row| items(row).len() as u64)?;
        picks = rows_of(DType::I32, &kept, &|row, out| {
            cast_slice_mut::<u8, u32>(out).iter_mut().zip(items(row)).for_each(|(a, b)| *a = b)
        })?;
        if level > 0 || indices.rank() > 0 {
            results.push(kept);
        }
    }
    results.push(gather(values, &picks, 0, 0)?);
    Ok(results)
}

/// The splits and the values of one range to a row. Each argument is a vector, or a scalar that serves every row.
#[optimize(size)]
pub fn ragged_range(starts: &Tensor, limits: &Tensor, deltas: &Tensor) -> Result<[Tensor; 2]> {
    let dtype = starts.dtype();
    if !dtype.is_float() && !dtype.is_integer() {
        return Err(starts.unsupported("starts"));
    }
    let rows = [starts, limits, deltas].iter().find(|x| x.rank() > 0).map_or(1, |x| x.shape()[0]);
    let wide = if dtype.is_float() { DType::F64 } else { DType::I64 };
    let widen = |x: &Tensor, name: &str| {
        x.expect_dtype(dtype, name)?;
        ensure!(x.rank() == 0 || x.shape()[..] == [rows], "{name} must have shape [] or [{rows}], got {}", x.shape());
        broadcast_to(&cast(x, wide)?, &Shape::new(&[rows])?)
    };
    let (starts, limits, deltas) = (widen(starts, "starts")?, widen(limits, "limits")?, widen(deltas, "deltas")?);
    ensure!(!cast(&deltas, DType::Bool)?.bytes().contains(&0), "deltas must not hold 0");
    let (splits, values);
    if dtype.is_float() {
        let [starts, limits, deltas] = [&starts, &limits, &deltas].map(Tensor::data::<f64>);
        let valid = [starts, limits, deltas].iter().all(|x| x.iter().all(|value| value.is_finite()));
        ensure!(valid, "starts, limits and deltas must not hold NaN or an infinity");
        splits = splits_of(rows, &|row| {
            // The quotient is rounded to the operands' precision. Otherwise float32's 0.3 would be slightly more than three
            // steps of 0.1, and the row would get a fourth value.
            let steps = (limits[row] - starts[row]) / deltas[row];
            (if dtype == DType::F32 { f64::from(steps as f32) } else { steps }).ceil() as u64
        })?;
        values = rows_of(wide, &splits, &|row, out| {
            cast_slice_mut::<u8, f64>(out)
                .iter_mut()
                .zip(0..)
                .for_each(|(slot, i)| *slot = starts[row] + deltas[row] * f64::from(i));
        })?;
    } else {
        let [starts, limits, deltas] = [&starts, &limits, &deltas].map(Tensor::data::<i64>);
        // Flipping the top bit gives uint64s the order of int64s.
        let flip = if dtype == DType::U64 { i64::MIN } else { 0 };
        splits = splits_of(rows, &|row| {
            let (start, limit, delta) = (starts[row] ^ flip, limits[row] ^ flip, deltas[row]);
            let falls = delta < 0 && flip == 0;
            let distance = if (limit < start) == falls { limit.abs_diff(start) } else { 0 };
            distance.div_ceil(if falls { delta.unsigned_abs() } else { delta as u64 })
        })?;
        values = rows_of(wide, &splits, &|row, out| {
            cast_slice_mut::<u8, i64>(out)
                .iter_mut()
                .zip(0..)
                .for_each(|(slot, i)| *slot = starts[row].wrapping_add(deltas[row].wrapping_mul(i)));
        })?;
    }
    Ok([splits, cast(&values, dtype)?])
}

/// How a partition is given, in the order of the wrapper's `PARTITION_TYPES`.
const FIRST_DIM_SIZE: i32 = 0;
const VALUE_ROWIDS: i32 = 1;

/// How items are divided into rows, once checked: either the rows' splits or, if `by_ids`, each item's row number, in
/// rising order.
struct Partition {
    entries: Tensor,
    by_ids: bool,
}

impl Partition {
    #[optimize(size)]
    fn new(x: &Tensor, kind: i32, rows: usize) -> Result<Partition> {
        const NAME: &str = "rowPartitionTensors";
        ensure!(kind != FIRST_DIM_SIZE, "rowPartitionTypes may hold 'FIRST_DIM_SIZE' only at its start");
        if kind == VALUE_ROWIDS {
            return Ok(Partition { entries: rising_indices(x, rows, NAME)?, by_ids: true });
        }
        let entries = row_splits(x, MAX_ELEMENTS, NAME)?;
        let splits = entries.data::<u32>();
        ensure!(
            splits.len() == rows + 1 && splits[0] == 0,
            "{NAME} must split {rows} rows from 0, got {}",
            List(splits)
        );
        Ok(Partition { entries, by_ids: false })
    }

    fn items(&self) -> usize {
        let entries = self.entries.data::<u32>();
        if self.by_ids { entries.len() } else { entries[entries.len() - 1] as usize }
    }

    fn longest_row(&self) -> usize {
        let entries = self.entries.data::<u32>();
        if self.by_ids {
            return entries.chunk_by(u32::eq).fold(0, |longest, row| longest.max(row.len()));
        }
        entries.windows(2).fold(0, |longest, split| longest.max(split[1] - split[0])) as usize
    }

    /// The first item of a row. Rows past the last are empty.
    #[inline(never)]
    fn start(&self, row: u32) -> u32 {
        let entries = self.entries.data::<u32>();
        if self.by_ids {
            return entries.partition_point(|&id| id < row) as u32;
        }
        entries[(row as usize).min(entries.len() - 1)]
    }
}

/// Pads or cuts the rows to `shape`, in which -1 stands for the longest; a scalar -1 stands for that on every axis.
#[optimize(size)]
pub fn to_dense(
    shape: &Tensor,
    values: &Tensor,
    default: &Tensor,
    tensors: &[Tensor],
    kinds: &[i32],
) -> Result<Tensor> {
    values.expect_min_rank(1, "values")?;
    default.expect_dtype(values.dtype(), "defaultValue")?;
    let valid = tensors.len() == kinds.len() && (1..=MAX_RANK).contains(&kinds.len());
    ensure!(valid, "rowPartitionTensors and rowPartitionTypes must have one length, from 1 to {MAX_RANK}");
    ensure!(kinds[0] != VALUE_ROWIDS, "rowPartitionTypes must have 'FIRST_DIM_SIZE' before 'VALUE_ROWIDS'");
    let (mut rows, sized) = (tensors[0].size().saturating_sub(1), kinds[0] == FIRST_DIM_SIZE);
    if sized {
        ensure!(tensors[0].size() == 1, "a 'FIRST_DIM_SIZE' must be one number, got shape {}", tensors[0].shape());
        rows = checked_indices(&tensors[0], MAX_ELEMENTS, "rowPartitionTensors")?.data::<u32>()[0] as usize;
    }
    let (outer_rows, mut partitions, mut lengths) = (rows, Vec::new(), vec![rows]);
    for (tensor, &kind) in tensors.iter().zip(kinds).skip(sized.into()) {
        let partition = Partition::new(tensor, kind, rows)?;
        rows = partition.items();
        lengths.push(partition.longest_row());
        partitions.push(partition);
    }
    ensure!(
        rows == values.shape()[0],
        "rowPartitionTensors hold {rows} items, but values has shape {}",
        values.shape()
    );
    let (element, ragged_axes) = (Shape::new(&values.shape()[1..])?, lengths.len());
    let valid = default.shape().stretches_to(&element);
    ensure!(valid, "defaultValue of shape {} does not broadcast to one value, of shape {element}", default.shape());
    lengths.extend_from_slice(&element);
    let result = fitted(shape, &lengths, ragged_axes)?;
    if result.size() == 0 {
        return Tensor::zeros(values.dtype(), &result);
    }

    // For each place in the result, the index of the item that goes there, worked out from the outermost level in. The
    // index one past the last item stands for padding.
    let mut shown = index_list(result[0] as u64, &mut |out| {
        out.iter_mut().zip(0..).for_each(|(slot, row)| *slot = (outer_rows as u32).min(row));
    })?;
    for (partition, &width) in partitions.iter().zip(&result[1..]) {
        shown = index_list((shown.size() * width) as u64, &mut |out| {
            let padding = partition.items() as u32;
            for (out, &row) in out.chunks_exact_mut(width).zip(shown.data::<u32>()) {
                let mut items = partition.start(row)..partition.start(row + 1);
                out.fill_with(|| items.next().unwrap_or(padding));
            }
        })?;
    }
    let padding = broadcast_to(default, &values.shape().with(0, 1)?)?;
    Ok(gather(&concat(&[values.clone(), padding], 0)?, &shown, 0, 0)?.reshaped(&result))
}

/// `lengths` with those that `shape` gives in their place. It may change only the first `free` of them.
#[optimize(size)]
fn fitted(shape: &Tensor, lengths: &[usize], free: usize) -> Result<Shape> {
    let (narrow, mut result) = (saturated(shape, "shape")?, lengths.to_vec());
    let wanted = narrow.data::<i32>();
    let mut valid = if shape.rank() == 0 { wanted[0] == -1 } else { shape.shape()[..] == [lengths.len()] };
    for (axis, (len, &wanted)) in result.iter_mut().zip(wanted).enumerate() {
        if wanted != -1 {
            valid &= wanted >= 0 && (axis < free || *len == wanted as usize);
            *len = wanted as usize;
        }
    }
    ensure!(valid, "shape {} does not suit a ragged tensor of shape {}", List(wanted), List(lengths));
    Shape::new(&result)
}
