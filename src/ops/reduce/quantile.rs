//! Quantiles over any set of axes.

use super::fold::Reduction;
use super::*;
use crate::kernels::reduce::quantile::Quantiles;
use crate::ops::elementwise::power::saturated;
use crate::ops::layout::broadcast::broadcast_to;
use crate::ops::layout::permute;
use crate::plan::{Nest, strides};
use crate::tensor::Scratch;

/// `q` holds float64 fractions, which the wrapper has checked to be from 0 to 1. Its axes come first in the result.
#[optimize(size)]
pub fn quantile(x: &Tensor, q: &Tensor, axes: &[i32], keep_dims: bool, skips_nan: bool) -> Result<Tensor> {
    let reduction = Reduction::new(x.shape(), axes, keep_dims)?;
    let shape = Shape::join(&[q.shape(), &reduction.result])?;
    let dtype = exact_float(real_dtype(x)?);
    if x.size() == 0 {
        return broadcast_to(&saturated(f64::NAN, dtype)?, &shape);
    }
    let by_row = Tensor::try_build(dtype, &Shape::new(&[reduction.result.size(), q.size()])?, |out| {
        let [falling, _] = sort_rows(&q.reshaped(&Shape::new(&[q.size()])?), false)?;
        let job = Quantiles {
            dtype: x.dtype(),
            len: reduction.count,
            fractions: q.data(),
            falling: falling.data(),
            skips_nan,
        };
        job.run(&mut copy_as_rows(x, &reduction)?, dtype.width(), out);
        Ok(())
    })?;
    Ok(permute(&by_row, &[1, 0])?.reshaped(&shape))
}

/// A copy of `x` with the reduced axes last.
#[optimize(size)]
fn copy_as_rows(x: &Tensor, reduction: &Reduction) -> Result<Scratch<u8>> {
    let (mut nest, strides, mut inside) = (Nest::new(), strides(x.shape()), x.size());
    for is_reduced in [false, true] {
        for axis in (0..x.rank()).filter(|&axis| reduction.reduced[axis] == is_reduced) {
            inside /= x.shape()[axis];
            nest.push(x.shape()[axis], [strides[axis], inside as isize]);
        }
    }
    let mut rows = Scratch::new(x.bytes().len())?;
    crate::kernels::layout::copy(&nest, x.width(), x.bytes(), 0, &mut rows, 0);
    Ok(rows)
}
