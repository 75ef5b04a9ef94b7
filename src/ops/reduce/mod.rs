//! Ops along axes: reductions, running totals, softmax and top-k.

mod blocks;
mod fold;
mod normalise;
mod scan;
mod search;
mod softmax;

pub use fold::{all, any, max, mean, min, prod, sum};
pub use normalise::normalise;
pub use scan::{cumprod, cumsum};
pub use search::{arg_max, arg_min, sort_rows, top_k};
pub use softmax::softmax;

use crate::error::Result;
use crate::kernels::fusion::Reducer;
use crate::kernels::reduce::Extent;
use crate::kernels::reduce::argmax::SEARCHES;
use crate::kernels::reduce::fold::{MAXIMA, MINIMA, PRODUCTS, SUMS};
use crate::ops::elementwise::cast::cast;
use crate::tensor::DType::{self, *};
use crate::tensor::{Shape, Tensor};

#[inline(never)]
#[optimize(size)]
fn extent(shape: &Shape, axis: usize) -> Extent {
    let (outer, len, inner) = shape.around(axis);
    Extent { outer, len, inner }
}

/// Bools and integers of fewer than 32 bits are totalled, and searched, as int32.
#[inline(never)]
fn widened(x: &Tensor) -> Result<DType> {
    if !x.dtype().is_real() {
        return Err(x.unsupported("x"));
    }
    Ok(if x.width() < 4 { I32 } else { x.dtype() })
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

/// The kernel that reduces a tile of a fused loop. `kind` is an index into `REDUCTIONS` in pkg-template/compile/graph.ts, and
/// `dtype` is float32, float64 or int32, or bool for an extremum.
#[optimize(size)]
pub fn reducer(kind: usize, dtype: DType) -> Reducer {
    let index = if dtype == Bool { 5 } else { kernel_index(dtype) };
    match kind {
        0 => Reducer::Fold(&SUMS[index]),
        1 => Reducer::Fold(&PRODUCTS[index]),
        2 => Reducer::Fold(&MINIMA[index]),
        3 => Reducer::Fold(&MAXIMA[index]),
        _ => Reducer::Search(&SEARCHES[index], search::bits_to_flip(dtype, kind == 4)),
    }
}
