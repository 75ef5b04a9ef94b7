//! `softmax` and `logSoftmax` along the last axis.

use super::*;
use crate::kernels::reduce::softmax as kernel;
use crate::ops::elementwise::apply;

/// `axis` must name the last axis, as in tfjs. A scalar counts as one row.
#[optimize(size)]
pub fn softmax(logits: &Tensor, axis: i32, logarithm: bool) -> Result<Tensor> {
    let (shape, rank) = (logits.shape(), logits.rank() as i32);
    ensure!(axis == -1 || axis == rank - 1, "only the last axis is supported, got axis {axis} of shape {shape}");
    if !(logits.dtype().is_float() || logarithm && logits.dtype().is_real()) {
        return Err(logits.unsupported("logits"));
    }
    map_rows(logits, exact_float(logits.dtype()), logits.dtype().to_float(), &|x| of_floats(x, logarithm))
}

#[optimize(size)]
fn of_floats(x: &Tensor, logarithm: bool) -> Result<Tensor> {
    let shape = x.shape();
    if x.dtype() == F32 || x.size() == 0 {
        let len = shape.last().copied().unwrap_or(1);
        return Tensor::build(x.dtype(), shape, |out| {
            kernel::softmax(Extent { outer: x.size() / len, len, inner: 1 }, logarithm, x.data(), out);
        });
    }
    let last: &[i32] = if x.rank() == 0 { &[] } else { &[-1] };
    let shifted = apply("sub", &[x, &max(x, last, true)?])?;
    let powers = apply("exp", &[&shifted])?;
    let total = sum(&powers, last, true)?;
    if logarithm { apply("sub", &[&shifted, &apply("log", &[&total])?]) } else { apply("div", &[&powers, &total]) }
}
