//! Between tensors and a canvas's pixels, which are four bytes each: red, green, blue and alpha.

use crate::error::Result;
use crate::ops::elementwise::cast::cast;
use crate::simd::*;
use crate::tensor::{DType, Shape, Tensor};

/// The first `channels` of each pixel in `rgba`, a uint8 tensor of shape `[height, width, 4]`, as int32s.
pub fn from_rgba(rgba: &Tensor, channels: usize) -> Result<Tensor> {
    ensure!((1..=4).contains(&channels), "numChannels must be from 1 to 4, got {channels}");
    Tensor::build(DType::I32, &rgba.shape().with(2, channels as u64)?, |out: &mut [u32]| {
        for (index, &pixel) in rgba.data::<[u8; 4]>().iter().enumerate() {
            // While there is room, all four are stored and the next pixel overwrites the surplus.
            let (values, rest) = (u8x4::from_array(pixel).cast::<u32>(), &mut out[index * channels..]);
            match rest.first_chunk_mut() {
                Some(four) => *four = values.to_array(),
                None => rest.copy_from_slice(&values[..rest.len()]),
            }
        }
    })
}

/// Pixels from a grey, RGB or RGBA image of floats from 0 to 1 or integers from 0 to 255. `alpha` serves those that have none.
#[optimize(size)]
pub fn to_rgba(image: &Tensor, alpha: f64) -> Result<Tensor> {
    let (height, width, channels) = match **image.shape() {
        [height, width] => (height, width, 1),
        [height, width, channels @ (1 | 3 | 4)] => (height, width, channels),
        _ => refuse!("image must have shape [height,width], or that and 1, 3 or 4 channels, got {}", image.shape()),
    };
    let (top, scale) = match image.dtype() {
        dtype if dtype.is_float() => (1, 255.0),
        dtype if dtype.is_integer() => (255, 1.0),
        _ => return Err(image.unsupported("image")),
    };
    Tensor::try_build(DType::U8, &Shape::new(&[height, width, 4])?, |out: &mut [[u8; 4]]| {
        let (values, opacity) = (cast(image, DType::F32)?, i32x4::splat((255.0 * alpha + 0.5) as i32));
        let (has_value, mut strays) = (mask32x4::from_array([true, true, true, channels == 4]), mask32x4::splat(false));
        for (pixel, values) in out.iter_mut().zip(values.data::<f32>().chunks_exact(channels)) {
            let values = match *values {
                [red, green, blue, ..] => f32x4::from_array([red, green, blue, values[channels - 1]]),
                _ => f32x4::splat(values[0]),
            };
            strays |= values.simd_lt(Simd::splat(0.0)) | values.simd_gt(Simd::splat(top as f32));
            // The product is exact in `f64`, and adding 2^52 leaves it, rounded, in the low bits.
            let scaled = pmax(Simd::splat(0.0), values).cast::<f64>() * Simd::splat(scale);
            let levels = (scaled + Simd::splat((1u64 << 52) as f64)).to_bits().cast::<i32>();
            *pixel = has_value.select(levels, opacity).cast().to_array();
        }
        ensure!(!strays.any(), "image has dtype {}, so its values must be from 0 to {top}", image.dtype());
        Ok(())
    })
}
