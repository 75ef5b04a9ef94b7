//! Fourier transforms along the last axis.

use std::cell::RefCell;
use std::rc::Rc;

use crate::error::Result;
use crate::heap;
use crate::heap::cache::{Cached, Kind};
use crate::kernels::signal::{Complex, Plan, Quad, RealPlan};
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
}

/// The length in complex numbers, and whether those are pairs of real ones.
type Key = (usize, bool);

/// The most recently used comes first.
#[thread_local]
static PLANS: RefCell<[Option<(Key, Cached)>; KEPT_PLANS]> = RefCell::new([const { None }; KEPT_PLANS]);

#[optimize(size)]
fn plan(key @ (len, real): Key) -> Result<Rc<AnyPlan>> {
    let mut plans = PLANS.borrow_mut();
    let found = plans.iter().position(|kept| kept.as_ref().is_some_and(|kept| kept.0 == key));
    let mut moving = found.and_then(|index| plans[index].take());
    let plan = match moving.as_ref().and_then(|kept| kept.1.get()) {
        Some(plan) => plan,
        None => {
            let before = heap::uncached_bytes();
            let plan =
                Rc::new(if real { AnyPlan::Real(RealPlan::new(len)?) } else { AnyPlan::Complex(Plan::new(len)?) });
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
fn transform(x: &Tensor, key: Key, inverse: bool, dtype: DType, out_len: usize) -> Result<Tensor> {
    Tensor::try_build(dtype, &x.shape().with(x.rank() - 1, out_len as u64)?, |out: &mut [Complex]| {
        let (plan, src, rows) = (&*plan(key)?, x.data::<Complex>(), x.size() / x.shape()[x.rank() - 1]);
        let work_len = match plan {
            AnyPlan::Complex(plan) => plan.work_len(),
            AnyPlan::Real(plan) => plan.work_len(),
        };
        let tasks = (size_of_val(src) / (pool::TASK_BYTES / 4)).clamp(1, pool::threads());
        let (step, src_len, dst_len) = (rows.div_ceil(tasks), src.len() / rows, out.len() / rows);
        let mut work = Scratch::<Quad>::with_lengths(&[rows.div_ceil(step), work_len])?;
        pool::for_paired_pieces(out, step * dst_len, &mut work, work_len, &|start, dst, work| {
            let src = &src[start / dst_len * src_len..][..dst.len() / dst_len * src_len];
            match plan {
                AnyPlan::Complex(plan) => plan.run(src, dst, work, inverse),
                AnyPlan::Real(plan) => plan.run(src, dst, work, inverse),
            }
        });
        Ok(())
    })
}

fn row_len(x: &Tensor) -> Result<usize> {
    match x.shape().last() {
        Some(&len @ 1..) => Ok(len),
        _ => refuse!("input must have a last axis that is not empty, got shape {}", x.shape()),
    }
}

pub fn fft(x: &Tensor, inverse: bool) -> Result<Tensor> {
    x.expect_dtype(DType::Complex64, "input")?;
    let len = row_len(x)?;
    transform(x, (len, false), inverse, DType::Complex64, len)
}

#[optimize(size)]
pub fn rfft(x: &Tensor) -> Result<Tensor> {
    ensure!(x.dtype().is_real(), "input must hold real numbers, got dtype {}", x.dtype());
    let len = row_len(x)?;
    if len.is_multiple_of(2) {
        return transform(&cast(x, DType::F32)?, (len / 2, true), false, DType::Complex64, len / 2 + 1);
    }
    let kept = x.shape().with(x.rank() - 1, len as u64 / 2 + 1)?;
    let spectrum = fft(&cast(x, DType::Complex64)?, false)?;
    block(&spectrum, &[0; MAX_RANK][..x.rank()], &kept)
}

/// As in tfjs, a spectrum of one element gives one sample.
pub fn irfft(x: &Tensor) -> Result<Tensor> {
    x.expect_dtype(DType::Complex64, "input")?;
    match row_len(x)? - 1 {
        0 => cast(x, DType::F32),
        half => transform(x, (half, true), true, DType::F32, 2 * half),
    }
}
