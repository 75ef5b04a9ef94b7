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
use crate::ops::layout::parts::{Parts, part};
use crate::pool;
use crate::tensor::DType::*;
use crate::tensor::{MAX_ELEMENTS, Shape, Tensor};

/// A tensor of `shape` in which row `t` is the sum of the rows of `x` whose target is `t`; other targets are left out.
/// The targets are those of the rows that `picks` names, or else of all. Bools are counted, as int32.
#[inline(never)]
#[optimize(size)]
pub fn sum_rows(x: &Tensor, name: &str, picks: Option<&Tensor>, targets: &[u32], shape: &Shape) -> Result<Tensor> {
    let (summer, dtype, total_dtype) = match x.dtype() {
        String => return Err(x.unsupported(name)),
        F32 | Complex64 => (&segment::F32, x.dtype(), F64),
        F64 => (&segment::F64, F64, F64),
        I64 | U64 => (&segment::I64, I64, I64),
        _ => (&segment::I32, I32, I32),
    };
    let result = if x.dtype() == Bool { I32 } else { x.dtype() };
    if shape.size() == 0 {
        return Tensor::zeros(result, shape);
    }
    let (x, groups) = (cast(x, dtype)?, shape[0]);
    let inner = shape.size() / groups * if dtype == Complex64 { 2 } else { 1 };
    let sums = if inner < COLUMNS {
        let x = picks.map_or(Ok(x.clone()), |picks| gather(&x, picks, 0, 0))?;
        let totals = Tensor::build(total_dtype, &Shape::new(&[groups, inner])?, |totals: &mut [u8]| {
            totals.fill(0);
            (summer.scatter)(x.bytes(), inner, targets, totals);
        })?;
        cast(&totals, if dtype == Complex64 { F32 } else { dtype })?.reinterpreted(dtype, shape)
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

/// The result's shape, and `ids` as int32. Their shape is the start of that of `x`. Rows with a negative id are left out.
#[inline(never)]
#[optimize(size)]
fn plan_unsorted(x: &Tensor, ids: &Tensor, segments: usize) -> Result<(Shape, Tensor)> {
    let Some(rest) = x.shape().strip_prefix(&ids.shape()[..]) else {
        refuse!("the shape of segmentIds, {}, must be the start of that of x, {}", ids.shape(), x.shape());
    };
    let (shape, ids) = (Shape::join(&[&[segments], rest])?, saturated(ids, "segmentIds")?);
    let largest = ids.data::<i32>().iter().fold(-1, |largest, &id| largest.max(id));
    ensure!(largest < segments as i32, "segmentIds holds {largest}, which is out of range for numSegments {segments}");
    Ok((shape, ids))
}

/// Reduces the rows of `x` in each segment with `reduce`. Narrow integers are converted for that, so many are taken in parts, whose
/// results the elementwise op called `fold` combines.
#[inline(never)]
#[optimize(size)]
fn reduce_unsorted(x: &Tensor, ids: &Tensor, segments: usize, fold: &str, reduce: Reduce) -> Result<Tensor> {
    let (shape, ids) = plan_unsorted(x, ids, segments)?;
    match Parts::to_fold(x, &shape).filter(|_| ids.rank() > 0) {
        Some(parts) => parts.fold(fold, &|rows| reduce(&part(x, 0, &rows)?, part(&ids, 0, &rows)?.data(), &shape)),
        None => reduce(x, ids.data(), &shape),
    }
}

/// From rows, their segments and the result's shape.
type Reduce<'a> = &'a dyn Fn(&Tensor, &[u32], &Shape) -> Result<Tensor>;

pub fn unsorted_segment_sum(x: &Tensor, ids: &Tensor, segments: usize) -> Result<Tensor> {
    reduce_unsorted(x, ids, segments, "add", &|x, targets, shape| sum_rows(x, "x", None, targets, shape))
}

/// As in TensorFlow, a segment with no rows gives the finite value at the other end of the dtype's range.
pub fn unsorted_segment_extreme(x: &Tensor, ids: &Tensor, segments: usize, largest: bool) -> Result<Tensor> {
    let fold = if largest { "maximum" } else { "minimum" };
    let found = reduce_unsorted(x, ids, segments, fold, &|x, targets, shape| extreme_rows(x, targets, shape, largest))?;
    // The fold turns bools into int32.
    cast(&found, x.dtype())
}

#[optimize(size)]
fn extreme_rows(x: &Tensor, targets: &[u32], shape: &Shape, largest: bool) -> Result<Tensor> {
    let segments = shape[0];
    let (dtype, improve): (_, fn(&Groups, &mut [u8])) = match x.dtype() {
        Complex64 | String => return Err(x.unsupported("x")),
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
    let ids = rising_indices(ids, MAX_ELEMENTS, "segmentIds")?;
    let ids = ids.data::<u32>();
    ensure!(ids.len() == picks.size(), "segmentIds has {} entries, but indices has {}", ids.len(), picks.size());
    let shape = data.shape().with(0, ids.last().map_or(0, |&last| u64::from(last) + 1))?;
    let dtype = data.dtype();
    if mean && dtype == Bool {
        return Err(data.unsupported("data"));
    }
    // The mean of narrow integers fits their dtype even where their sum does not.
    let wide = if mean && dtype.is_integer() && dtype != U64 { I64 } else { dtype };
    let sums = sum_rows(&cast(data, wide)?, "data", Some(&picks), ids, &shape)?;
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
    let part = if dtype == Complex64 { F32 } else { dtype };
    let parts = sums.reinterpreted(part, &Shape::new(&[shape[0], sums.bytes().len() / part.width() / shape[0]])?);
    let counts = cast(&counts, part)?.reshaped(&Shape::new(&[shape[0], 1])?);
    Ok(apply("div", &[&parts, &counts])?.reinterpreted(dtype, shape))
}
