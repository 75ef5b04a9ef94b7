//! Runs an op that converts a large input on parts of it along one axis, so that no converted copy grows with the input.

use std::ops::Range;

use super::block;
use crate::error::Result;
use crate::kernels::layout::copy_rows;
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::cast;
use crate::ops::elementwise::slabs::CONVERTED_WHOLE;
use crate::tensor::{DType, MAX_RANK, Shape, Tensor};

/// Parts along an inner axis are at least this long, or copying each would read most of the tensor's cache lines.
const SHORTEST_INNER: usize = 64;

/// The op's result for a range of the axis.
type Compute<'a> = &'a dyn Fn(Range<usize>) -> Result<Tensor>;

/// An axis of `len`, cut at every `step`.
pub struct Parts {
    len: usize,
    step: usize,
}

impl Parts {
    /// The parts in which to convert `x` to `dtype`, unless it is better converted whole or `axis` is too short to cut.
    #[inline(never)]
    #[optimize(size)]
    pub fn along(x: &Tensor, axis: usize, dtype: DType) -> Option<Parts> {
        if x.dtype() == dtype || x.size() <= CONVERTED_WHOLE {
            return None;
        }
        let len = x.shape()[axis];
        let step = (CONVERTED_WHOLE / 2 / (x.size() / len)).max(if axis == 0 { 1 } else { SHORTEST_INNER });
        (step < len).then_some(Parts { len, step })
    }

    /// The parts of the first axis in which to widen narrow integers for a [`Parts::fold`]. Each part costs a pass over the
    /// `result`, which must therefore be small.
    pub fn to_fold(x: &Tensor, result: &Shape) -> Option<Parts> {
        Parts::along(x, 0, DType::I32).filter(|_| x.width() < 4 && result.size() <= CONVERTED_WHOLE)
    }

    fn range(&self, start: usize) -> Range<usize> {
        start..self.len.min(start + self.step)
    }

    /// The parts' results side by side along `axis`, in a tensor of `dtype` and `shape`.
    #[inline(never)]
    #[optimize(size)]
    pub fn join(&self, dtype: DType, shape: &Shape, axis: usize, compute: Compute) -> Result<Tensor> {
        Tensor::try_build(dtype, shape, |out: &mut [u8]| {
            let (outer, mut start) = (shape.around(axis).0, 0);
            let pitch = out.len() / outer;
            while start < self.len {
                let result = compute(self.range(start))?;
                let run = result.bytes().len() / outer;
                copy_rows(outer, run, result.bytes(), run, &mut out[pitch / self.len * start..], pitch);
                start += self.step;
            }
            Ok(())
        })
    }

    /// The parts' results, folded by the elementwise op called `name`.
    #[inline(never)]
    #[optimize(size)]
    pub fn fold(&self, name: &str, compute: Compute) -> Result<Tensor> {
        let (mut total, mut start) = (compute(self.range(0))?, self.step);
        while start < self.len {
            total = apply(name, &[&total, &compute(self.range(start))?])?;
            start += self.step;
        }
        Ok(total)
    }
}

/// What lies in `range` along `axis` of `x`.
#[inline(never)]
#[optimize(size)]
pub fn part(x: &Tensor, axis: usize, range: &Range<usize>) -> Result<Tensor> {
    let mut corner = [0; MAX_RANK];
    corner[axis] = range.start;
    block(x, &corner[..x.rank()], &x.shape().with(axis, range.len() as u64)?)
}

/// Runs `compute` on `x` as `dtype`. It keeps the dtype and shape, and treats each row along the last axis by itself.
#[inline(never)]
#[optimize(size)]
pub fn map_rows(x: &Tensor, dtype: DType, compute: &dyn Fn(&Tensor) -> Result<Tensor>) -> Result<Tensor> {
    for axis in 0..x.rank().saturating_sub(1) {
        if let Some(parts) = Parts::along(x, axis, dtype) {
            return parts.join(dtype, x.shape(), axis, &|range| map_rows(&part(x, axis, &range)?, dtype, compute));
        }
    }
    compute(&cast(x, dtype)?)
}
