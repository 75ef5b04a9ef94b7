//! Ops along axes: reductions, running totals, softmax and top-k.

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
use crate::kernels::reduce::Extent;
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
fn widened(x: &Tensor) -> Result<Tensor> {
    if !x.dtype().is_real() {
        return Err(x.unsupported("x"));
    }
    cast(x, if x.width() < 4 { I32 } else { x.dtype() })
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
