//! Joins the planes of a JPEG whose brightness has fewer samples than its colours. The format allows that, and the decoder
//! does not.

use libjpeg_turbo_rs::RawImage;

use crate::picture::Picture;

/// The two samples on either side of `place`, of `count` in all, and the share of the second.
fn neighbours(place: f32, count: usize) -> (usize, usize, f32) {
    let centred = (place - 0.5).clamp(0.0, (count - 1) as f32);
    let first = centred as usize;
    (first, (first + 1).min(count - 1), centred.fract())
}

/// The RGB picture, `ratio` times smaller each way.
pub fn join(raw: &RawImage, ratio: usize) -> Picture {
    let widest = raw.plane_widths.iter().max().expect("there are three planes");
    let tallest = raw.plane_heights.iter().max().expect("there are three planes");
    let sample = |plane: usize, x: usize, y: usize| {
        let (stride, rows) = (raw.plane_widths[plane], raw.plane_heights[plane]);
        let along = |at: usize, length: usize, step: usize| {
            neighbours((at as f32 + 0.5) * ratio as f32 / step as f32, length.div_ceil(step))
        };
        let (left, right, across) = along(x, raw.width, widest / stride);
        let (top, bottom, down) = along(y, raw.height, tallest / rows);
        let at = |row: usize, column: usize| f32::from(raw.planes[plane][row * stride + column]);
        let in_row = |row: usize| at(row, left) * (1.0 - across) + at(row, right) * across;
        in_row(top) * (1.0 - down) + in_row(bottom) * down
    };
    let (height, width) = (raw.height.div_ceil(ratio), raw.width.div_ceil(ratio));
    let mut pixels = Vec::with_capacity(height * width * 3);
    for y in 0..height {
        for x in 0..width {
            let (luma, blue, red) = (sample(0, x, y), sample(1, x, y) - 128.0, sample(2, x, y) - 128.0);
            // The conversion that JFIF defines.
            let rgb = [luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red, luma + 1.772 * blue];
            pixels.extend(rgb.map(|value| value.round() as u8));
        }
    }
    Picture { pixels, height, width, channels: 3 }
}
