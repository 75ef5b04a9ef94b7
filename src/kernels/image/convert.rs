//! Bilinear sampling of images that are not float32. Only the pixels that are read get converted.

use bytemuck::{Pod, cast_slice};

use super::lerp;
use crate::simd::*;
use crate::tensor::DType;

/// Writes a row of pixels of `channels` from two input rows, each given with all that follows it in the tensor. Each span is
/// where the pixel's left and right neighbours start, and the bits of the weight of the right one.
pub type Sample = fn(rows: [&[u8]; 2], spans: &[[u32; 3]], down: f32, channels: usize, out: &mut [f32]);

/// The rarer dtypes have none, and are cast whole.
pub fn sampler(dtype: DType) -> Option<Sample> {
    macro_rules! through {
        ($element:ty, $read:expr) => {
            |rows, spans, down, channels, out| sample::<$element>(rows, spans, down, channels, out, $read)
        };
    }
    Some(match dtype {
        DType::U8 => through!(u8, |x| x.cast::<u16>().cast::<i32>().cast()),
        DType::I8 => through!(i8, |x| x.cast::<i16>().cast::<i32>().cast()),
        DType::U16 => through!(u16, |x| x.cast::<i32>().cast()),
        DType::I16 => through!(i16, |x| x.cast::<i32>().cast()),
        DType::I32 => through!(i32, |x| x.cast()),
        DType::F64 => through!(f64, demote),
        _ => return None,
    })
}

/// Four channels at a time. What a vector writes past its pixel, the next pixel overwrites.
#[inline(always)]
fn sample<T: SimdElement + Pod>(
    rows: [&[u8]; 2],
    spans: &[[u32; 3]],
    down: f32,
    channels: usize,
    out: &mut [f32],
    convert: impl Fn(Simd<T, 4>) -> f32x4,
) {
    let [top, bottom] = rows.map(cast_slice::<u8, T>);
    let readable = top.len().min(bottom.len());
    let (top, bottom, mut spare) = (&top[..readable], &bottom[..readable], [[T::zeroed(); 4]; 4]);
    for (pixel, &[left, right, across]) in spans.iter().enumerate() {
        let (across, mut channel) = (f32x4::splat(f32::from_bits(across)), 0);
        while channel < channels {
            let (left, right) = (left as usize + channel, right as usize + channel);
            let corners = [&top[left..], &top[right..], &bottom[left..], &bottom[right..]];
            let [a, b, c, d] = match corners.map(|rest| rest.first_chunk()) {
                [Some(a), Some(b), Some(c), Some(d)] => [a, b, c, d],
                _ => {
                    copy_heads(corners.map(cast_slice), bytemuck::bytes_of_mut(&mut spare));
                    spare.each_ref()
                }
            };
            let read = |corner: &[T; 4]| convert(Simd::from_array(*corner));
            let values = lerp(lerp(read(a), read(b), across), lerp(read(c), read(d), across), Simd::splat(down));
            let rest = &mut out[pixel * channels + channel..];
            match rest.first_chunk_mut() {
                Some(vector) => *vector = values.to_array(),
                None => rest.copy_from_slice(&values.to_array()[..rest.len()]),
            }
            channel = opaque(channel + 4);
        }
    }
}

/// Fills each quarter of `spare` with as much as its corner has before the end of the tensor.
#[cold]
#[inline(never)]
fn copy_heads(corners: [&[u8]; 4], spare: &mut [u8]) {
    for (to, from) in spare.chunks_exact_mut(spare.len() / 4).zip(corners) {
        let len = to.len().min(from.len());
        to[..len].copy_from_slice(&from[..len]);
    }
}
