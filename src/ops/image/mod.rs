//! The ops of `tf.image` that have kernels. Images are `[batch, height, width, channels]`.

pub mod pixels;
pub mod resize;
pub mod suppression;
pub mod warp;

use crate::error::Result;
use crate::ops::elementwise::cast::cast;
use crate::tensor::{DType, Shape, Tensor};

/// The grey level that best splits the rounded `levels` in two by Otsu's criterion, or -1 if they are all alike.
#[optimize(size)]
pub fn otsu_threshold(levels: &Tensor) -> Result<Tensor> {
    let mut histogram = [0_u32; 256];
    for &level in cast(levels, DType::F32)?.data::<f32>() {
        histogram[level.round_ties_even() as u8 as usize] += 1;
    }
    let moment = |level: usize| level as f64 * f64::from(histogram[level]);
    let (pixels, total) = (levels.size() as f64, (0..histogram.len()).map(moment).sum::<f64>());
    let (mut dark, mut dark_total, mut best, mut threshold) = (0.0, 0.0, 0.0, -1.0);
    for (level, &count) in histogram.iter().enumerate() {
        dark += f64::from(count);
        dark_total += moment(level);
        let gap = dark_total / dark - (total - dark_total) / (pixels - dark);
        let variance = dark * (pixels - dark) * gap * gap;
        if variance > best {
            (best, threshold) = (variance, level as f32);
        }
    }
    Tensor::from_slice(DType::F32, &Shape::SCALAR, &[threshold])
}

/// `x` as float32, in which TensorFlow interpolates every dtype.
fn to_float32(x: &Tensor, name: &str) -> Result<Tensor> {
    if x.dtype().is_real() { cast(x, DType::F32) } else { Err(x.unsupported(name)) }
}
