//! Reductions over any set of axes. Neighbouring axes are folded as one, and separate runs of them in turn.

use super::blocks::for_blocks;
use super::*;
use crate::kernels::reduce::fold::{self, Fold};
use crate::ops::elementwise::apply;
use crate::ops::elementwise::power::saturated;
use crate::tensor::{MAX_RANK, PerAxis};

/// A shape, with the axes that are reduced marked.
struct Reduction {
    lengths: Shape,
    reduced: [bool; MAX_RANK],
    result: Shape,
    /// How many elements make each result.
    count: usize,
}

impl Reduction {
    #[optimize(size)]
    fn new(shape: &Shape, axes: &[i32], keep_dims: bool) -> Result<Reduction> {
        let (mut reduced, mut count) = ([false; MAX_RANK], 1);
        for axis in shape.axes(axes, "axis")? {
            (reduced[axis], count) = (true, count * shape[axis]);
        }
        let kept = shape.iter().zip(reduced).filter(|&(_, reduced)| keep_dims || !reduced);
        let result = Shape::new(&kept.map(|(&len, reduced)| if reduced { 1 } else { len }).collect::<PerAxis<_>>())?;
        Ok(Reduction { lengths: *shape, reduced, result, count })
    }

    /// The longest run of neighbouring reduced axes, as folding it first leaves the least to do. Axes of length 1 join any run.
    fn longest_run(&self, lengths: &[usize]) -> (usize, std::ops::Range<usize>) {
        let (mut best, mut start, mut len) = ((1, 0..0), 0, 1);
        for (axis, &length) in lengths.iter().enumerate() {
            (start, len) = if self.reduced[axis] || length == 1 { (start, len * length) } else { (axis + 1, 1) };
            if len > best.0 {
                best = (len, start..axis + 1);
            }
        }
        best
    }

    /// Folds `x` as `dtype`. One of its elements may be several of the fold's, as a complex number is two floats. Without an
    /// `identity`, an empty axis is an error.
    #[optimize(size)]
    fn run(&self, x: &Tensor, dtype: DType, fold: &Fold, identity: Option<f64>) -> Result<Tensor> {
        if x.size() == 0 {
            let Some(identity) = identity.or((self.count > 0).then_some(0.0)) else {
                refuse!("an axis to reduce in shape {} is empty, so there is no extreme element", x.shape());
            };
            return crate::ops::layout::broadcast::broadcast_to(
                &cast(&saturated(identity, F32)?, dtype)?,
                &self.result,
            );
        }
        let (mut x, mut lengths) = (x.clone(), self.lengths.iter().copied().collect::<PerAxis<_>>());
        while let (len @ 2.., axes) = self.longest_run(&lengths) {
            let outer = lengths[..axes.start].iter().product::<usize>();
            let extent = Extent { outer, len, inner: x.size() / outer / len * (dtype.width() / fold.width()) };
            lengths[axes.clone()].fill(1);
            let axis = axes.into_iter().find(|&axis| self.reduced[axis]).expect("a run holds a reduced axis");
            lengths[axis] = fold.len_after_pass(extent);
            let size = x.size() / len * lengths[axis];
            let shape = if size == self.result.size() { self.result } else { Shape::new(&[size])? };
            x = Tensor::try_build(dtype, &shape, |out| {
                if x.dtype() != dtype {
                    return converting_pass(&x, dtype, fold, extent, out);
                }
                fold.pass(extent, x.bytes(), out);
                Ok(())
            })?;
        }
        let x = cast(&x, dtype)?;
        Ok(if *x.shape() == self.result { x } else { x.reshaped(&self.result) })
    }

    /// Sums `x` as `dtype`, which is its own or a float.
    fn sum(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        let dtype = if dtype.is_float() || dtype == Complex64 { dtype } else { widened(x)? };
        self.run(x, dtype, &fold::SUMS[if dtype == Complex64 { 0 } else { kernel_index(dtype) }], Some(0.0))
    }
}

#[inline(never)]
#[optimize(size)]
fn converting_pass(x: &Tensor, dtype: DType, fold: &Fold, extent: Extent, out: &mut [u8]) -> Result<()> {
    let (span, spans) = (fold.span(extent), fold.len_after_pass(extent));
    for_blocks(x, dtype, extent, span, false, &mut |block| {
        let ([outer, row, column], part) = (block.corner, block.extent);
        let out = &mut out[((outer * spans + row / span) * extent.inner + column) * fold.width()..];
        fold.pass(part, block.bytes, &mut out[..part.outer * part.len.div_ceil(span) * part.inner * fold.width()]);
        Ok(())
    })
}

pub fn sum(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    Reduction::new(x.shape(), axes, keep_dims)?.sum(x, x.dtype())
}

pub fn prod(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    let (reduction, dtype) = (Reduction::new(x.shape(), axes, keep_dims)?, widened(x)?);
    reduction.run(x, dtype, &fold::PRODUCTS[kernel_index(dtype)], Some(1.0))
}

/// Integers are summed as floats that hold them, so that the sum cannot wrap. The mean of nothing is NaN.
pub fn mean(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    let (reduction, result) = (Reduction::new(x.shape(), axes, keep_dims)?, x.dtype().to_float());
    let total = reduction.sum(x, if x.dtype() == I32 { F64 } else { result })?;
    let count = saturated(reduction.count as f64, if total.dtype() == F64 { F64 } else { F32 })?;
    cast(&apply("div", &[&total, &count])?, result)
}

fn extremum(x: &Tensor, axes: &[i32], keep_dims: bool, folds: &[Fold; 6], identity: Option<f64>) -> Result<Tensor> {
    let (wide, index) = match x.dtype() {
        U8 | Bool => (x.dtype(), 5),
        U32 | U64 => (U64, 4),
        dtype => (widened(x)?, kernel_index(if x.width() < 4 { I32 } else { dtype })),
    };
    cast(&Reduction::new(x.shape(), axes, keep_dims)?.run(x, wide, &folds[index], identity)?, x.dtype())
}

pub fn min(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    extremum(x, axes, keep_dims, &fold::MINIMA, None)
}

pub fn max(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    extremum(x, axes, keep_dims, &fold::MAXIMA, None)
}

pub fn all(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    x.expect_dtype(Bool, "x")?;
    extremum(x, axes, keep_dims, &fold::MINIMA, Some(1.0))
}

pub fn any(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    x.expect_dtype(Bool, "x")?;
    extremum(x, axes, keep_dims, &fold::MAXIMA, Some(0.0))
}
