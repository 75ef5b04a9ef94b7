//! Finding things: true elements, places in sorted rows, and ranks within a row. NaN is greater than every number.

use bytemuck::{Pod, cast_slice};

use super::gather::gather;
use super::indices::{count_true, first_true_positions, saturated, true_positions, unravel};
use crate::error::Result;
use crate::ops::check_size;
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::{cast, common_dtype};
use crate::ops::parts::{Compute, Split, WHOLE, in_parts, needs_parts};
use crate::pool;
use crate::tensor::DType::{self, *};
use crate::tensor::{Shape, Tensor};

/// The coordinates of the true elements, one to a row.
#[optimize(size)]
pub fn true_points(condition: &Tensor) -> Result<Tensor> {
    condition.expect_dtype(Bool, "condition")?;
    let (count, rank) = (count_true(condition), condition.rank());
    let shape = Shape::new(&[count, rank])?;
    check_size(I32, &shape)?;
    let positions = first_true_positions(condition, count)?;
    if rank == 1 {
        return Ok(positions.reshaped(&shape));
    }
    Tensor::build(I32, &shape, |out: &mut [i32]| {
        for (point, &position) in out.chunks_exact_mut(rank).zip(positions.data::<u32>()) {
            unravel(position.into(), condition.shape(), point);
        }
    })
}

/// The axes of `x` that `mask` covers, from `axis` on, become one that holds the slices at which it is true.
#[optimize(size)]
pub fn boolean_mask(x: &Tensor, mask: &Tensor, axis: i32) -> Result<Tensor> {
    mask.expect_dtype(Bool, "mask")?;
    mask.expect_min_rank(1, "mask")?;
    let (before, rest) = x.shape().split_at(x.shape().axis(axis, "axis")?);
    let Some(after) = rest.strip_prefix(&mask.shape()[..]) else {
        refuse!("mask of shape {} does not match shape {} from axis {axis} on", mask.shape(), x.shape());
    };
    let merged = x.reshaped(&Shape::join(&[before, &[mask.size()], after])?);
    gather(&merged, &true_positions(mask)?, before.len() as i32, 0)
}

/// The loops for one dtype, over bytes.
struct Order {
    dtype: DType,
    insertion_points: fn(sorted: &[u8], values: &[u8], right: bool, out: &mut [u32]),
    rank: fn(row: &[u8], index: usize) -> usize,
}

impl Order {
    const fn of<T: Pod + PartialOrd>(dtype: DType) -> Order {
        Order { dtype, insertion_points: insertion_points::<T>, rank: rank::<T> }
    }

    /// The loops for a dtype that holds every value of `dtype`, if that is real.
    fn find(dtype: DType) -> Option<&'static Order> {
        Some(match dtype {
            Complex64 | Complex128 | String => return None,
            F32 => &const { Order::of::<f32>(F32) },
            F64 => &const { Order::of::<f64>(F64) },
            I64 | U32 => &const { Order::of::<i64>(I64) },
            U64 => &const { Order::of::<u64>(U64) },
            _ => &const { Order::of::<i32>(I32) },
        })
    }
}

fn is_nan<T: PartialOrd>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}

fn insertion_points<T: Pod + PartialOrd>(sorted: &[u8], values: &[u8], right: bool, out: &mut [u32]) {
    let sorted = cast_slice::<u8, T>(sorted);
    for (slot, &value) in out.iter_mut().zip(cast_slice::<u8, T>(values)) {
        *slot = match (is_nan(value), right) {
            (false, false) => sorted.partition_point(|&item| item < value),
            (false, true) => sorted.partition_point(|&item| item <= value),
            (true, _) => sorted.partition_point(|&item| right || !is_nan(item)),
        } as u32;
    }
}

/// How many elements beat the one at `index`, where the earlier wins a tie. A NaN has no rank.
fn rank<T: Pod + PartialOrd>(row: &[u8], index: usize) -> usize {
    let row = cast_slice::<u8, T>(row);
    let target = row[index];
    if is_nan(target) {
        return usize::MAX;
    }
    let earlier = row[..index].iter().filter(|&&item| item < target).count();
    row.len() - earlier - row[index..].iter().filter(|&&item| item <= target).count()
}

/// Where each value would go in its row of `sorted`. One sorted row serves values of any shape.
#[optimize(size)]
pub fn search_sorted(sorted: &Tensor, values: &Tensor, side: &str) -> Result<Tensor> {
    ensure!(matches!(side, "left" | "right"), "side must be 'left' or 'right', got '{side}'");
    sorted.expect_min_rank(1, "sortedSequence")?;
    let rows_of = |x: &Tensor| x.shape()[..x.rank().saturating_sub(1)].iter().product::<usize>();
    let (rows, right) = (rows_of(sorted), side == "right");
    ensure!(
        sorted.rank() == 1 || rows == rows_of(values),
        "values of shape {} must have a row for each of sortedSequence, of shape {}",
        values.shape(),
        sorted.shape()
    );
    // Mixed dtypes that promote to float32 are compared in float64, as float32 would round large int32s.
    let common = common_dtype([sorted.dtype(), values.dtype()])?;
    let order = Order::find(if common == F32 && sorted.dtype() != values.dtype() { F64 } else { common });
    let Some(order) = order else { refuse!("values of dtype {common} have no order") };
    if values.size() == 0 || !(needs_parts(sorted, order.dtype) || needs_parts(values, order.dtype)) {
        return search_rows(order, sorted, values, rows, right);
    }
    let as_rows = |x: &Tensor| Shape::new(&[rows, x.size() / rows]).map(|shape| x.reshaped(&shape));
    let cut_values: Compute = &|operands| {
        let (sorted, values) = (cast(operands[0], order.dtype)?, operands[1]);
        let split = Split { labels: &["n", "v", "v"], ..Split::unlabelled(1) };
        in_parts(&[&sorted, values], I32, values.shape(), &split, &|parts| {
            search_rows(order, parts[0], parts[1], parts[0].shape()[0], right)
        })
    };
    let operands = [&as_rows(sorted)?, &as_rows(values)?];
    let points = if needs_parts(sorted, order.dtype) {
        // A value's place in a row is the sum of its places in the row's parts.
        let (labels, grain) = (&["n", "v", "v"], &[values.size() / rows]);
        let split = Split { large: 0, labels, grain, fold: Some(&|pair| apply("add", pair)) };
        in_parts(&operands, I32, operands[1].shape(), &split, cut_values)?
    } else {
        cut_values(&operands)?
    };
    Ok(points.reshaped(values.shape()))
}

#[inline(never)]
#[optimize(size)]
fn search_rows(order: &Order, sorted: &Tensor, values: &Tensor, rows: usize, right: bool) -> Result<Tensor> {
    /// The searches that make a task.
    const SEARCHES: usize = 4096;
    Tensor::try_build(I32, values.shape(), |out: &mut [u32]| {
        let (sorted, wide) = (cast(sorted, order.dtype)?, cast(values, order.dtype)?);
        let (sorted, values, width) = (sorted.bytes(), wide.bytes(), wide.width());
        let (unit, columns) = (sorted.len() / rows, out.len() / rows);
        pool::for_pieces(out, SEARCHES, &|mut start, mut out| {
            while !out.is_empty() {
                let (now, later) = out.split_at_mut(out.len().min(columns - start % columns));
                (order.insertion_points)(
                    &sorted[start / columns * unit..][..unit],
                    &values[start * width..],
                    right,
                    now,
                );
                (start, out) = (start + now.len(), later);
            }
        });
        Ok(())
    })
}

/// Whether each target's prediction is among the `k` greatest of its row. A target out of range is not.
#[optimize(size)]
pub fn in_top_k(predictions: &Tensor, targets: &Tensor, k: usize) -> Result<Tensor> {
    predictions.expect_min_rank(2, "predictions")?;
    let (shape, order) =
        (predictions.shape(), Order::find(predictions.dtype()).ok_or_else(|| predictions.unsupported("predictions"))?);
    let (batch, classes) = (&shape[..shape.rank() - 1], shape[shape.rank() - 1]);
    let valid = targets.shape()[..] == *batch;
    ensure!(valid, "targets of shape {} must have an entry for each row of predictions, {shape}", targets.shape());
    ensure!((1..=classes).contains(&k), "k must be from 1 to the {classes} classes, got {k}");
    let compute: Compute = &|operands| {
        let (scores, targets) = (cast(operands[0], order.dtype)?, operands[1]);
        Tensor::build(Bool, targets.shape(), |out: &mut [u8]| {
            let rows = scores.bytes().chunks_exact(classes * scores.width());
            for ((slot, row), &target) in out.iter_mut().zip(rows).zip(targets.data::<u32>()) {
                *slot = u8::from((target as usize) < classes && (order.rank)(row, target as usize) < k);
            }
        })
    };
    let operands = [predictions, &saturated(targets, "targets")?];
    if !needs_parts(predictions, order.dtype) {
        return compute(&operands);
    }
    let split = Split { labels: &["c"], grain: &[WHOLE], ..Split::unlabelled(0) };
    in_parts(&operands, Bool, targets.shape(), &split, compute)
}
