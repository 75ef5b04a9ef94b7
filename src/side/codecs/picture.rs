//! Pixels in memory.

use crate::Problem;

/// 8192 x 8192, which as an `int32` tensor of four channels takes 1 GiB.
pub const MAX_PIXELS: usize = 1 << 26;

/// Rows of pixels, each of which is grey, grey and alpha, RGB or RGBA.
pub struct Picture {
    pub pixels: Vec<u8>,
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

/// A small file can claim any size, so decoders ask this before they allocate.
pub fn check_size(width: usize, height: usize) -> Result<(), Problem> {
    if width.saturating_mul(height) <= MAX_PIXELS {
        return Ok(());
    }
    Err(format!("is a picture of {width} x {height} pixels, past the limit of {MAX_PIXELS}"))
}

/// ITU-R BT.601's weights, out of 2^15. They add up to exactly that, so a grey pixel keeps its value.
fn luma(red: u8, green: u8, blue: u8) -> u8 {
    ((9798 * u32::from(red) + 19235 * u32::from(green) + 3735 * u32::from(blue)) >> 15) as u8
}

impl Picture {
    /// Alpha is dropped without blending, or added as opaque.
    pub fn with_channels(self, channels: usize) -> Self {
        if channels == self.channels {
            return self;
        }
        let mut pixels = Vec::with_capacity(self.height * self.width * channels);
        for pixel in self.pixels.chunks_exact(self.channels) {
            let [red, green, blue] = *pixel.first_chunk().unwrap_or(&[pixel[0]; 3]);
            let alpha = if self.channels.is_multiple_of(2) { pixel[self.channels - 1] } else { u8::MAX };
            match channels {
                1 => pixels.push(luma(red, green, blue)),
                2 => pixels.extend([luma(red, green, blue), alpha]),
                3 => pixels.extend([red, green, blue]),
                _ => pixels.extend([red, green, blue, alpha]),
            }
        }
        Self { pixels, channels, ..self }
    }
}
