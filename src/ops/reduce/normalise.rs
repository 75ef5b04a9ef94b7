//! `layerNorm` and `rmsNorm` along the last axis.

use super::*;
use crate::kernels::reduce::normalise::{self as kernel, Settings};
use crate::ops::layout::broadcast::broadcast_to;

/// Scales each row to a mean square of 1, after taking away its mean if `centred`.
#[optimize(size)]
#[inline(never)]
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
    let (shape, mut result) = (x.shape(), F32);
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
            result = F64;
        }
    }
    if x.size() == 0 {
        return cast(x, result);
    }
    let dtype = if result == F64 { F64 } else { exact_float(x.dtype()) };
    // Adding -0 changes nothing, not even the sign of a zero.
    let (gain, bias) = (per_column(gain, 1.0, dtype, &row)?, per_column(bias, -0.0, dtype, &row)?);
    let normalise = if dtype == F32 { kernel::single } else { kernel::double };
    let settings = Settings { gain: gain.bytes(), bias: bias.bytes(), epsilon, centred };
    map_rows(x, dtype, result, &|x| {
        Tensor::build(dtype, x.shape(), |out: &mut [u8]| kernel::for_rows(normalise, x.bytes(), &settings, out))
    })
}

#[inline(never)]
#[optimize(size)]
fn per_column(given: Option<&Tensor>, neutral: f32, dtype: DType, row: &Shape) -> Result<Tensor> {
    let values =
        given.map_or_else(|| Tensor::from_slice(F32, &Shape::SCALAR, &[neutral]), |given| Ok(given.clone()))?;
    broadcast_to(&cast(&values, dtype)?, row)
}
