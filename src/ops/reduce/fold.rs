//! Reductions over any set of axes. Neighbouring axes are folded as one, and separate runs of them in turn.

use super::*;
use crate::kernels::reduce::fold::{self, Fold};
use crate::ops::elementwise::apply;
use crate::ops::elementwise::power::saturated;
use crate::ops::layout::broadcast::broadcast_to;
use crate::tensor::{MAX_RANK, PerAxis};

/// How a reduction combines elements.
struct Combiner {
    /// The elementwise op that combines two.
    name: &'static str,
    /// For each dtype, in the order of [`kernel_index`] and then `u64` and `u8`.
    folds: &'static [Fold],
    /// Without one, an empty axis is an error.
    identity: Option<f64>,
}

static SUM: Combiner = Combiner { name: "add", folds: &fold::SUMS, identity: Some(0.0) };
static PRODUCT: Combiner = Combiner { name: "mul", folds: &fold::PRODUCTS, identity: Some(1.0) };
static MINIMUM: Combiner = Combiner { name: "minimum", folds: &fold::MINIMA, identity: None };
static MAXIMUM: Combiner = Combiner { name: "maximum", folds: &fold::MAXIMA, identity: None };
static ALL: Combiner = Combiner { name: "logicalAnd", folds: &fold::MINIMA, identity: Some(1.0) };
static ANY: Combiner = Combiner { name: "logicalOr", folds: &fold::MAXIMA, identity: Some(0.0) };

impl Combiner {
    /// The dtype in which one pass folds `x` on the way to a `result`, and its kernel.
    #[inline(always)]
    fn kernel(&self, x: DType, result: DType) -> (DType, &'static Fold) {
        let is_extremum = self.folds.len() > fold::SUMS.len();
        let (dtype, index) = match result {
            U8 | Bool => (result, 5),
            U32 | U64 if is_extremum => (U64, 4),
            // A span of narrow integers cannot overflow int32, whose sums take a fraction of the time.
            I64 | U64 if x.width() < 4 && std::ptr::eq(self, &SUM) => (I32, 2),
            Complex64 | Complex128 => (result, kernel_index(result.part())),
            _ => (widened(result), kernel_index(widened(result))),
        };
        (dtype, &self.folds[index])
    }
}

/// A shape, with the axes that are reduced marked.
pub struct Reduction {
    pub reduced: [bool; MAX_RANK],
    pub result: Shape,
    /// How many elements make each result.
    pub count: usize,
}

impl Reduction {
    #[optimize(size)]
    pub fn new(shape: &Shape, axes: &[i32], keep_dims: bool) -> Result<Reduction> {
        let (mut reduced, mut count) = ([false; MAX_RANK], 1);
        for axis in shape.axes(axes, "axis")? {
            (reduced[axis], count) = (true, count * shape[axis]);
        }
        let kept = shape.iter().zip(reduced).filter(|&(_, reduced)| keep_dims || !reduced);
        let result = Shape::new(&kept.map(|(&len, reduced)| if reduced { 1 } else { len }).collect::<PerAxis<_>>())?;
        Ok(Reduction { reduced, result, count })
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

    /// Folds `x` into a result of `dtype`. One of its elements may be several of the fold's, as a complex number is two floats.
    #[optimize(size)]
    fn run(&self, x: &Tensor, combiner: &Combiner, dtype: DType) -> Result<Tensor> {
        if x.size() == 0 {
            let Some(identity) = combiner.identity.or((self.count > 0).then_some(0.0)) else {
                refuse!("an axis to reduce in shape {} is empty, so there is no extreme element", x.shape());
            };
            return broadcast_to(&cast(&saturated(identity, F32)?, dtype)?, &self.result);
        }
        let (mut x, mut lengths) = (x.clone(), x.shape().iter().copied().collect::<PerAxis<_>>());
        while let (len @ 2.., axes) = self.longest_run(&lengths) {
            let (working, fold) = combiner.kernel(x.dtype(), dtype);
            let outer = lengths[..axes.start].iter().product::<usize>();
            let inner = x.size() / outer / len;
            lengths[axes.clone()].fill(1);
            if needs_parts(&x, working) {
                x = fold_in_parts(&x.reshaped(&Shape::new(&[outer, len, inner])?), combiner, dtype)?;
                continue;
            }
            let extent = Extent { outer, len, inner: inner * (working.width() / fold.width()) };
            let axis = axes.into_iter().find(|&axis| self.reduced[axis]).expect("a run holds a reduced axis");
            lengths[axis] = fold.len_after_pass(extent);
            let size = outer * lengths[axis] * inner;
            let shape = if size == self.result.size() { self.result } else { Shape::new(&[size])? };
            if x.dtype() != working {
                x = cast(&x, working)?;
            }
            x = Tensor::build(working, &shape, |out| fold.pass(extent, x.bytes(), out))?;
        }
        let x = cast(&x, dtype)?;
        Ok(if *x.shape() == self.result { x } else { x.reshaped(&self.result) })
    }
}

/// Folds the middle one of the three axes of `x`.
#[inline(never)]
#[optimize(size)]
fn fold_in_parts(x: &Tensor, combiner: &Combiner, dtype: DType) -> Result<Tensor> {
    let combine: Compute = &|pair| apply(combiner.name, pair);
    let split = Split { grain: &[REDUCED, 1], fold: Some(combine), ..Split::unlabelled(0) };
    in_parts(&[x], dtype, &x.shape().with(1, 1)?, &split, &|part| reduce(part[0], &[1], true, combiner, dtype))
}

#[inline(never)]
fn reduce(x: &Tensor, axes: &[i32], keep_dims: bool, combiner: &Combiner, dtype: DType) -> Result<Tensor> {
    Reduction::new(x.shape(), axes, keep_dims)?.run(x, combiner, dtype)
}

fn summed_dtype(x: &Tensor) -> Result<DType> {
    Ok(if x.dtype().is_complex() { x.dtype() } else { total_dtype(real_dtype(x)?) })
}

pub fn sum(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    reduce(x, axes, keep_dims, &SUM, summed_dtype(x)?)
}

pub fn prod(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    reduce(x, axes, keep_dims, &PRODUCT, total_dtype(real_dtype(x)?))
}

/// Integers are summed in a dtype in which they cannot wrap. The mean of nothing is NaN.
pub fn mean(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    /// float32 holds the sum of this many 16-bit integers exactly.
    const EXACT_IN_FLOAT32: usize = 256;
    let (reduction, summed) = (Reduction::new(x.shape(), axes, keep_dims)?, summed_dtype(x)?);
    let working = if x.width() < 4 && reduction.count > EXACT_IN_FLOAT32 { summed } else { exact_float(x.dtype()) };
    let total = reduction.run(x, &SUM, working)?;
    let count = saturated(reduction.count as f64, if working.part() == F32 { F32 } else { F64 })?;
    cast(&apply("div", &[&total, &count])?, x.dtype().to_float())
}

pub fn min(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    reduce(x, axes, keep_dims, &MINIMUM, real_dtype(x)?)
}

pub fn max(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    reduce(x, axes, keep_dims, &MAXIMUM, real_dtype(x)?)
}

pub fn all(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    x.expect_dtype(Bool, "x")?;
    reduce(x, axes, keep_dims, &ALL, Bool)
}

pub fn any(x: &Tensor, axes: &[i32], keep_dims: bool) -> Result<Tensor> {
    x.expect_dtype(Bool, "x")?;
    reduce(x, axes, keep_dims, &ANY, Bool)
}
