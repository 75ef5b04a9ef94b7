//! Fourier transforms along the last axis.

use std::cell::RefCell;
use std::rc::Rc;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::error::Result;
use crate::heap;
use crate::heap::cache::{Cached, Kind};
use crate::kernels::signal::{DoublePlan, Plan, Quad, RealPlan};
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::block;
use crate::pool;
use crate::tensor::{DType, MAX_RANK, Scratch, Tensor};

/// A plan's tables take several times as long as one transform, so those of the last few lengths are kept, up to this size.
const MAX_KEPT_BYTES: usize = 1 << 26;
const KEPT_PLANS: usize = 4;

enum AnyPlan {
    Complex(Plan),
    Real(RealPlan),
    Double(DoublePlan),
}

#[derive(Clone, Copy, PartialEq)]
struct Key {
    /// The length in complex numbers.
    len: usize,
    /// Whether those are pairs of real ones.
    real: bool,
    double: bool,
}

/// The most recently used comes first.
#[thread_local]
static PLANS: RefCell<[Option<(Key, Cached)>; KEPT_PLANS]> = RefCell::new([const { None }; KEPT_PLANS]);

#[optimize(size)]
fn plan(key @ Key { len, real, double }: Key) -> Result<Rc<AnyPlan>> {
    let mut plans = PLANS.borrow_mut();
    let found = plans.iter().position(|kept| kept.as_ref().is_some_and(|kept| kept.0 == key));
    let mut moving = found.and_then(|index| plans[index].take());
    let plan = match moving.as_ref().and_then(|kept| kept.1.get()) {
        Some(plan) => plan,
        None => {
            let before = heap::uncached_bytes();
            let plan = Rc::new(match (double, real) {
                (true, _) => AnyPlan::Double(DoublePlan::new(len, real)?),
                (false, true) => AnyPlan::Real(RealPlan::new(len)?),
                (false, false) => AnyPlan::Complex(Plan::new(len)?),
            });
            let bytes = heap::uncached_bytes().saturating_sub(before);
            if bytes > MAX_KEPT_BYTES {
                return Ok(plan);
            }
            moving = Some((key, Cached::new(plan.clone(), bytes, Kind::Table)));
            plan
        }
    };
    plans.iter_mut().take(found.unwrap_or(KEPT_PLANS) + 1).for_each(|slot| std::mem::swap(slot, &mut moving));
    Ok(plan)
}

/// Transforms each row of `x` into one of `out_len` elements of `dtype`. Each task has its own part of one work area.
#[optimize(size)]
fn transform(x: &Tensor, len: usize, real: bool, inverse: bool, dtype: DType, out_len: usize) -> Result<Tensor> {
    Tensor::try_build(dtype, &x.shape().with(x.rank() - 1, out_len as u64)?, |out: &mut [u8]| {
        let plan = &*plan(Key { len, real, double: dtype.part() == DType::F64 })?;
        let (src, rows) = (x.bytes(), x.size() / x.shape()[x.rank() - 1]);
        let work_len = match plan {
            AnyPlan::Complex(plan) => plan.work_len(),
            AnyPlan::Real(plan) => plan.work_len(),
            AnyPlan::Double(plan) => plan.work_len(),
        };
        let tasks = (src.len() / (pool::TASK_BYTES / 4)).clamp(1, pool::threads());
        let (step, src_len, dst_len) = (rows.div_ceil(tasks), src.len() / rows, out.len() / rows);
        let mut work = Scratch::<Quad>::with_lengths(&[rows.div_ceil(step), work_len])?;
        pool::for_paired_pieces(out, step * dst_len, &mut work, work_len, &|start, dst, work| {
            let src = &src[start / dst_len * src_len..][..dst.len() / dst_len * src_len];
            match plan {
                AnyPlan::Complex(plan) => plan.run(cast_slice(src), cast_slice_mut(dst), work, inverse),
                AnyPlan::Real(plan) => plan.run(cast_slice(src), cast_slice_mut(dst), work, inverse),
                AnyPlan::Double(plan) => plan.run(cast_slice(src), cast_slice_mut(dst), work, inverse),
            }
        });
        Ok(())
    })
}

/// The length of the rows of `x`, and the complex dtype in which they are transformed.
#[inline(never)]
fn rows_of(x: &Tensor) -> Result<(usize, DType)> {
    match x.shape().last() {
        _ if x.dtype() == DType::String => Err(x.unsupported("input")),
        Some(&len @ 1..) => Ok((len, x.dtype().to_complex())),
        _ => refuse!("input must have a last axis that is not empty, got shape {}", x.shape()),
    }
}

#[optimize(size)]
pub fn fft(x: &Tensor, inverse: bool) -> Result<Tensor> {
    let (len, dtype) = rows_of(x)?;
    transform(&cast(x, dtype)?, len, false, inverse, dtype, len)
}

#[optimize(size)]
pub fn rfft(x: &Tensor) -> Result<Tensor> {
    ensure!(x.dtype().is_real(), "input must hold real numbers, got dtype {}", x.dtype());
    let (len, dtype) = rows_of(x)?;
    if len.is_multiple_of(2) {
        return transform(&cast(x, dtype.part())?, len / 2, true, false, dtype, len / 2 + 1);
    }
    let kept = x.shape().with(x.rank() - 1, len as u64 / 2 + 1)?;
    block(&fft(x, false)?, &[0; MAX_RANK][..x.rank()], &kept)
}

/// As in tfjs, a spectrum of one element gives one sample.
#[optimize(size)]
pub fn irfft(x: &Tensor) -> Result<Tensor> {
    let (bins, dtype) = rows_of(x)?;
    match bins - 1 {
        0 => cast(x, dtype.part()),
        half => transform(&cast(x, dtype)?, half, true, true, dtype.part(), 2 * half),
    }
}
