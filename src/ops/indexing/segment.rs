//! Sums and means of the rows that share a segment id.

use super::gather::gather;
use super::indices::{group, index_list, index_vector, rising_indices, saturated, tally};
use crate::error::Result;
use crate::kernels::indexing::extremes::{self, Groups};
use crate::kernels::indexing::segment::{self, COLUMNS};
use crate::kernels::layout::{copy_rows, fill};
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::cast;
use crate::ops::elementwise::power::saturated as nearest_value;
use crate::ops::parts::{Compute, REDUCED, Split, in_parts, is_large};
use crate::ops::reduce::{real_dtype, total_dtype};
use crate::pool;
use crate::tensor::DType::{self, *};
use crate::tensor::{MAX_ELEMENTS, Shape, Tensor};

/// A tensor of `shape` in which row `t` is the sum of the rows of `x` whose target is `t`; other targets are left out.
/// The targets are those of the rows that `picks` names, or else of all. `result` is the dtype of `x`, or for integers any other.
#[inline(never)]
#[optimize(size)]
pub fn sum_rows(x: &Tensor, picks: Option<&Tensor>, targets: &[u32], result: DType, shape: &Shape) -> Result<Tensor> {
    let (summer, dtype, total_dtype) = match result {
        F32 | Complex64 => (&segment::F32, result, F64),
        F64 | Complex128 => (&segment::F64, result, F64),
        I64 | U64 => (&segment::I64, I64, I64),
        _ => (&segment::I32, I32, I32),
    };
    if shape.size() == 0 {
        return Tensor::zeros(result, shape);
    }
    let (x, groups) = (cast(x, dtype)?, shape[0]);
    let inner = shape.size() / groups * if dtype.is_complex() { 2 } else { 1 };
    let sums = if inner < COLUMNS {
        let x = picks.map_or(Ok(x.clone()), |picks| gather(&x, picks, 0, 0))?;
        let totals = Tensor::build(total_dtype, &Shape::new(&[groups, inner])?, |totals: &mut [u8]| {
            totals.fill(0);
            (summer.scatter)(x.bytes(), inner, targets, totals);
        })?;
        cast(&totals, dtype.part())?.reinterpreted(dtype, shape)
    } else {
        let (order, splits) = group(targets, groups)?;
        let order = picks.map_or(Ok(order.clone()), |picks| gather(picks, &order, 0, 0))?;
        let (rows, order, splits) = (x.bytes(), order.data::<u32>(), splits.data::<u32>());
        Tensor::build(dtype, shape, |out: &mut [u8]| {
            let unit = out.len() / groups;
            let groups_per_task = pool::TASK_BYTES / unit / (1 + order.len() / groups) + 1;
            pool::for_pieces(out, groups_per_task * unit, &|start, out| {
                for (out, split) in out.chunks_exact_mut(unit).zip(splits[start / unit..].windows(2)) {
                    (summer.gather)(rows, inner, &order[split[0] as usize..split[1] as usize], out);
                }
            });
        })?
    };
    cast(&sums, result)
}

/// The dtype of sums of the argument `name`.
#[inline(never)]
pub fn summed_dtype(x: &Tensor, name: &str) -> Result<DType> {
    if x.dtype() == String { Err(x.unsupported(name)) } else { Ok(total_dtype(x.dtype())) }
}

/// From rows, their segments and the result's shape.
type Reduce<'a> = &'a dyn Fn(&Tensor, &[u32], &Shape) -> Result<Tensor>;

/// Reduces the rows of `x` in each segment. The shape of `ids` is the start of that of `x`, and rows with a negative id are left
/// out. Where `reduce` widens them, many are taken in parts, whose results the elementwise op called `fold` combines.
#[inline(never)]
#[optimize(size)]
fn by_segment(
    x: &Tensor,
    ids: &Tensor,
    segments: usize,
    dtype: DType,
    fold: Option<&str>,
    reduce: Reduce,
) -> Result<Tensor> {
    let Some(rest) = x.shape().strip_prefix(&ids.shape()[..]) else {
        refuse!("the shape of segmentIds, {}, must be the start of that of x, {}", ids.shape(), x.shape());
    };
    let compute = |x: &Tensor, ids: &Tensor, shape: &Shape| {
        let ids = saturated(ids, "segmentIds")?;
        let largest = ids.data::<i32>().iter().fold(-1, |largest, &id| largest.max(id));
        ensure!(
            largest < segments as i32,
            "segmentIds holds {largest}, which is out of range for numSegments {segments}"
        );
        reduce(x, ids.data(), shape)
    };
    let shape = Shape::join(&[&[segments], rest])?;
    let Some(fold) = fold.filter(|_| is_large(x.size()) && segments > 0 && ids.dtype().is_integer()) else {
        return compute(x, ids, &shape);
    };
    let (count, inner) = (ids.size(), x.size() / ids.size());
    let (rows, ids) = (x.reshaped(&Shape::new(&[count, inner])?), ids.reshaped(&Shape::new(&[count])?));
    // An extremum of bools is int32.
    let combine: Compute = &|pair| cast(&apply(fold, pair)?, dtype);
    let split = Split { large: 0, labels: &["ri", "r", "si"], grain: &[segments, REDUCED], fold: Some(combine) };
    let reduced = in_parts(&[&rows, &ids], dtype, &Shape::new(&[segments, inner])?, &split, &|parts| {
        compute(parts[0], parts[1], &parts[0].shape().with(0, segments as u64)?)
    })?;
    Ok(reduced.reshaped(&shape))
}

#[inline(never)]
fn sum_segments(x: &Tensor, ids: &Tensor, segments: usize, dtype: DType) -> Result<Tensor> {
    let fold = (dtype != x.dtype()).then_some("add");
    by_segment(x, ids, segments, dtype, fold, &|x, targets, shape| sum_rows(x, None, targets, dtype, shape))
}

pub fn unsorted_segment_sum(x: &Tensor, ids: &Tensor, segments: usize) -> Result<Tensor> {
    sum_segments(x, ids, segments, summed_dtype(x, "x")?)
}

/// As in TensorFlow, a segment with no rows gives the finite value at the other end of the dtype's range.
pub fn unsorted_segment_extreme(x: &Tensor, ids: &Tensor, segments: usize, largest: bool) -> Result<Tensor> {
    let dtype = real_dtype(x)?;
    let fold = (!dtype.is_float() && dtype.width() < 8).then_some(if largest { "maximum" } else { "minimum" });
    by_segment(x, ids, segments, dtype, fold, &|x, targets, shape| extreme_rows(x, targets, shape, largest))
}

#[optimize(size)]
fn extreme_rows(x: &Tensor, targets: &[u32], shape: &Shape, largest: bool) -> Result<Tensor> {
    let segments = shape[0];
    let (dtype, improve): (_, fn(&Groups, &mut [u8])) = match x.dtype() {
        F32 => (F32, extremes::improve::<f32>),
        I64 => (I64, extremes::improve::<i64>),
        U64 => (U64, extremes::improve::<u64>),
        _ => (F64, extremes::improve::<f64>),
    };
    let end = if dtype == F32 { f32::MAX.into() } else { f64::MAX };
    let (rows, empty) = (cast(x, dtype)?, cast(&nearest_value(if largest { -end } else { end }, x.dtype())?, dtype)?);
    let found = Tensor::build(dtype, shape, |out: &mut [u8]| {
        let unit = out.len() / segments;
        fill(out, empty.bytes());
        // Each segment starts from a row of its own, as an infinite one would lose to `empty`.
        for (row, &target) in rows.bytes().chunks_exact(unit).zip(targets).filter(|(_, id)| (**id as usize) < segments)
        {
            copy_rows(1, unit, row, 0, &mut out[target as usize * unit..], 0);
        }
        improve(&Groups { rows: rows.bytes(), inner: unit / rows.width(), targets, largest }, out);
    })?;
    cast(&found, x.dtype())
}

/// Sums or averages the rows of `data` that `indices` pick. A segment with no rows gives zeros.
#[optimize(size)]
pub fn sparse_segment(data: &Tensor, indices: &Tensor, ids: &Tensor, mean: bool) -> Result<Tensor> {
    data.expect_min_rank(1, "data")?;
    let picks = index_vector(indices, data.shape()[0], "indices")?;
    let segment_ids = rising_indices(ids, MAX_ELEMENTS, "segmentIds")?;
    let ids = segment_ids.data::<u32>();
    ensure!(ids.len() == picks.size(), "segmentIds has {} entries, but indices has {}", ids.len(), picks.size());
    let shape = data.shape().with(0, ids.last().map_or(0, |&last| u64::from(last) + 1))?;
    let dtype = data.dtype();
    if mean && dtype == Bool {
        return Err(data.unsupported("data"));
    }
    // The mean of int32 fits it even where the sum does not.
    let total = if mean && dtype == I32 { I64 } else { summed_dtype(data, "data")? };
    let sums = if total == dtype {
        sum_rows(data, Some(&picks), ids, total, &shape)?
    } else {
        sum_segments(&gather(data, &picks, 0, 0)?, &segment_ids, shape[0], total)?
    };
    if !mean {
        return Ok(sums);
    }
    cast(&divide_rows(&sums, ids)?, dtype)
}

/// Divides each row of `sums` by how often `ids` names it. Integers, which have 64 bits, round towards zero.
#[optimize(size)]
fn divide_rows(sums: &Tensor, ids: &[u32]) -> Result<Tensor> {
    let (dtype, shape) = (sums.dtype(), sums.shape());
    if sums.size() == 0 {
        return Ok(sums.clone());
    }
    let counts = index_list(shape[0] as u64, &mut |counts| {
        counts.fill(0);
        tally(ids, counts);
        counts.iter_mut().for_each(|count| *count = (*count).max(1));
    })?;
    if dtype.is_integer() {
        return Tensor::build(dtype, shape, |out: &mut [i64]| {
            let (counts, inner) = (counts.data::<u32>(), out.len() / shape[0]);
            for (at, (slot, &sum)) in out.iter_mut().zip(sums.data::<i64>()).enumerate() {
                let count = counts[at / inner];
                *slot = if dtype == U64 { (sum as u64 / u64::from(count)) as i64 } else { sum / i64::from(count) };
            }
        });
    }
    // A complex number is divided as its two parts.
    let part = dtype.part();
    let parts = sums.reinterpreted(part, &Shape::new(&[shape[0], sums.bytes().len() / part.width() / shape[0]])?);
    let counts = cast(&counts, part)?.reshaped(&Shape::new(&[shape[0], 1])?);
    Ok(apply("div", &[&parts, &counts])?.reinterpreted(dtype, shape))
}
