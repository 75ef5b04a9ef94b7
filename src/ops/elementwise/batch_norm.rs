//! Batch normalisation, as one multiply-add for each element.

use super::cast::{cast, common_dtype};
use super::{apply, map_as};
use crate::error::Result;
use crate::kernels::elementwise::Kernel;
use crate::simd::*;
use crate::tensor::{DType, Shape, Tensor};

/// Not fused: `mean * factor` was rounded, and a value at the mean must cancel it exactly.
const MULTIPLY_ADD: Kernel = Kernel::ternary(|x: f32x8, factor: f32x8, shift| x * factor + shift);

/// `statistics` are the mean, the variance, the offset and the scale. Like TensorFlow, this folds them into a factor and a
/// shift first.
#[optimize(size)]
pub fn batch_norm(x: &Tensor, statistics: [Option<Tensor>; 4], epsilon: f64) -> Result<Tensor> {
    const NAMES: [&str; 4] = ["mean", "variance", "offset", "scale"];
    const DEFAULTS: [f64; 4] = [0.0, 1.0, 0.0, 1.0];
    let dtype = common_dtype(statistics.iter().flatten().chain([x]).map(Tensor::dtype))?.to_float();
    ensure!(dtype.is_float(), "operands of dtype {dtype} are not supported");
    let scalar = |value: f64| cast(&Tensor::from_slice(DType::F64, &Shape::SCALAR, &[value])?, dtype);
    let statistic = |index: usize| {
        let Some(given) = &statistics[index] else { return scalar(DEFAULTS[index]) };
        let (extra, shape) = given.shape().split_at(given.rank().saturating_sub(x.rank()));
        let shape = Shape::new(shape)?;
        ensure!(
            extra.iter().all(|&length| length == 1) && shape.stretches_to(x.shape()),
            "{} of shape {} does not broadcast to x of shape {}",
            NAMES[index],
            given.shape(),
            x.shape()
        );
        cast(&given.reshaped(&shape), dtype)
    };
    let (mean, variance, offset, scale) = (statistic(0)?, statistic(1)?, statistic(2)?, statistic(3)?);
    let deviation = apply("sqrt", &[&apply("add", &[&variance, &scalar(epsilon)?])?])?;
    let factor = apply("div", &[&scale, &deviation])?;
    let shift = apply("sub", &[&offset, &apply("mul", &[&mean, &factor])?])?;
    if dtype == DType::F64 {
        return apply("add", &[&apply("mul", &[x, &factor])?, &shift]);
    }
    map_as(&MULTIPLY_ADD, &[x, &factor, &shift], dtype, dtype)
}
