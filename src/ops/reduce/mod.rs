//! Ops along axes: reductions, running totals, quantiles, softmax and top-k.

mod fold;
mod normalise;
mod quantile;
mod scan;
mod search;
mod softmax;

pub use fold::{all, any, max, mean, min, prod, sum};
pub use normalise::normalise;
pub use quantile::quantile;
pub use scan::{cumprod, cumsum};
pub use search::{arg_max, arg_min, sort_rows, top_k};
pub use softmax::softmax;

use crate::error::Result;
use crate::kernels::fusion::Reducer;
use crate::kernels::reduce::Extent;
use crate::kernels::reduce::argmax::SEARCHES;
use crate::kernels::reduce::fold::{MAXIMA, MINIMA, PRODUCTS, SUMS};
use crate::ops::elementwise::cast::cast;
use crate::ops::parts::{Compute, REDUCED, Split, WHOLE, for_parts, in_parts, needs_parts};
use crate::tensor::DType::{self, *};
use crate::tensor::{Shape, Tensor};

#[inline(never)]
#[optimize(size)]
fn extent(shape: &Shape, axis: usize) -> Extent {
    let (outer, len, inner) = shape.around(axis);
    Extent { outer, len, inner }
}

/// The dtype of sums and products: tfjs's for its own dtypes, and NumPy's for the rest.
pub fn total_dtype(dtype: DType) -> DType {
    match dtype {
        Bool => I32,
        I8 | I16 => I64,
        U8 | U16 | U32 => U64,
        _ => dtype,
    }
}

/// The float in which to work on `dtype`. Rounding int32 to float32 first would lose the spread of, say, timestamps.
fn exact_float(dtype: DType) -> DType {
    if dtype == I32 { F64 } else { dtype.to_float() }
}

/// Runs `compute`, which keeps the shape and treats each row along the last axis by itself, on `x` as `working`.
#[inline(never)]
#[optimize(size)]
fn map_rows(x: &Tensor, working: DType, result: DType, compute: &dyn Fn(&Tensor) -> Result<Tensor>) -> Result<Tensor> {
    if x.dtype() == working {
        return compute(x);
    }
    let converting: Compute = &|x| cast(&compute(&cast(x[0], working)?)?, result);
    if !needs_parts(x, working) {
        return converting(&[x]);
    }
    in_parts(&[x], result, x.shape(), &Split { grain: &[WHOLE], ..Split::unlabelled(0) }, converting)
}

#[inline(never)]
pub fn real_dtype(x: &Tensor) -> Result<DType> {
    if x.dtype().is_real() { Ok(x.dtype()) } else { Err(x.unsupported("x")) }
}

/// Bools and integers of fewer than 32 bits are searched as int32.
fn widened(dtype: DType) -> DType {
    if dtype.width() < 4 { I32 } else { dtype }
}

/// The place of a [`widened`] dtype's kernel in a list for `f32`, `f64`, `i32` and `i64`. Unsigned integers wrap alike.
fn kernel_index(dtype: DType) -> usize {
    match dtype {
        F32 => 0,
        F64 => 1,
        I32 | U32 => 2,
        _ => 3,
    }
}

shared! {
    /// What a fused loop can reduce a tile by.
    pub enum Reduction { Sum, Prod, Min, Max, ArgMin, ArgMax }
}

/// The kernel that reduces a tile of a fused loop. `dtype` is float32, float64 or int32, or bool for an extremum.
#[optimize(size)]
pub fn reducer(kind: Reduction, dtype: DType) -> Reducer {
    let index = if dtype == Bool { 5 } else { kernel_index(dtype) };
    match kind {
        Reduction::Sum => Reducer::Fold(&SUMS[index]),
        Reduction::Prod => Reducer::Fold(&PRODUCTS[index]),
        Reduction::Min => Reducer::Fold(&MINIMA[index]),
        Reduction::Max => Reducer::Fold(&MAXIMA[index]),
        _ => Reducer::Search(&SEARCHES[index], search::bits_to_flip(dtype, kind == Reduction::ArgMin)),
    }
}
