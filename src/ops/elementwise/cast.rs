//! Changing a tensor's dtype.

use super::map;
use crate::error::Result;
use crate::kernels::elementwise::cast::step;
use crate::ops::parts::{Split, in_parts, is_large};
use crate::tensor::{DType, Tensor};

/// Floats truncate towards zero, integers wrap, anything non-zero is true, and a complex number keeps its real part,
/// except that a complex128 is true if either part is not zero. A tensor that already has the dtype is returned as it is.
pub fn cast(x: &Tensor, dtype: DType) -> Result<Tensor> {
    let mut x = x.clone();
    while x.dtype() != dtype {
        ensure!(x.dtype().promote(dtype).is_some(), "cannot convert dtype {} to {dtype}", x.dtype());
        x = match step(x.dtype(), dtype) {
            (next, Some(_)) if is_large(x.size()) && next != dtype && step(next, dtype).1.is_some() => {
                in_parts(&[&x], dtype, x.shape(), &Split::unlabelled(0), &|parts| cast(parts[0], dtype))?
            }
            (next, Some(kernel)) => map(&kernel, &[&x], next)?,
            (next, None) => x.reinterpreted(next, x.shape()),
        };
    }
    Ok(x)
}

/// The dtype that one or more operands promote to.
#[inline]
pub fn common_dtype(dtypes: impl IntoIterator<Item = DType>) -> Result<DType> {
    let mut common = None;
    for dtype in dtypes {
        let so_far = common.unwrap_or(dtype);
        common = if so_far == dtype { Some(dtype) } else { so_far.promote(dtype) };
        ensure!(common.is_some(), "dtypes {so_far} and {dtype} do not mix");
    }
    match common {
        Some(dtype) => Ok(dtype),
        None => refuse!("needs at least one tensor, got an empty list"),
    }
}
