//! `layerNorm` and `rmsNorm` along the last axis.

use super::*;
use crate::kernels::reduce::normalise as kernel;
use crate::ops::elementwise::apply;
use crate::ops::layout::broadcast::broadcast_to;

/// Scales each row to a mean square of 1, after taking away its mean if `centred`.
#[optimize(size)]
pub fn normalise(
    x: &Tensor,
    gain: Option<&Tensor>,
    bias: Option<&Tensor>,
    epsilon: f64,
    centred: bool,
) -> Result<Tensor> {
    x.expect_min_rank(1, "x")?;
    ensure!(
        epsilon >= 0.0,
        "epsilon must be 0 or more, got {}",
        if epsilon < 0.0 { "a negative number" } else { "NaN" }
    );
    let (shape, mut dtype) = (x.shape(), F32);
    let row = Shape::new(&shape[shape.rank() - 1..])?;
    for (given, name) in [(Some(x), "x"), (gain, "gain"), (bias, "bias")] {
        let Some(given) = given else { continue };
        if !given.dtype().is_real() {
            return Err(given.unsupported(name));
        }
        let fits = name == "x" || given.shape().stretches_to(&row);
        ensure!(
            fits,
            "{name} must be a scalar or have shape {row} for x of shape {shape}, got shape {}",
            given.shape()
        );
        if given.dtype().to_float() == F64 {
            dtype = F64;
        }
    }
    let mut x = cast(x, dtype)?;
    if x.size() == 0 {
        return Ok(x);
    }
    let scalar = |value: f64| Tensor::from_slice(F64, &Shape::SCALAR, &[value]);
    let per_column = |given: Option<&Tensor>, neutral: f64| match given {
        Some(given) => broadcast_to(&cast(given, dtype)?, &row),
        None => broadcast_to(&cast(&scalar(neutral)?, dtype)?, &row),
    };
    // Adding -0 changes nothing, not even the sign of a zero.
    let (gain, bias) = (per_column(gain, 1.0)?, per_column(bias, -0.0)?);
    if dtype == F32 {
        return Tensor::build(F32, shape, |out| {
            kernel::normalise(x.data(), gain.data(), bias.data(), epsilon, centred, out)
        });
    }
    if centred {
        x = apply("sub", &[&x, &mean(&x, &[-1], true)?])?;
    }
    let spread = mean(&apply("square", &[&x])?, &[-1], true)?;
    x = apply("mul", &[&x, &apply("rsqrt", &[&apply("add", &[&spread, &scalar(epsilon)?])?])?])?;
    x = apply("mul", &[&x, &gain])?;
    apply("add", &[&x, &bias])
}
