//! Projective maps of images, which rotation is a case of.

use crate::kernels::copy::take;
use crate::pool;

/// Where a point outside the image reads.
#[derive(Clone, Copy)]
pub enum Border {
    Constant,
    Reflect,
    Wrap,
    Nearest,
}

impl Border {
    fn map(self, at: f64, len: usize) -> f64 {
        let (len, last) = (len as f64, len as f64 - 1.0);
        let moved = match self {
            Border::Constant => return at,
            _ if (0.0..=last).contains(&at) => return at,
            _ if last <= 0.0 => 0.0,
            Border::Nearest => at,
            Border::Reflect => {
                let phase = at - 2.0 * len * (at / (2.0 * len)).floor();
                if phase < len { phase } else { 2.0 * len - 1.0 - phase }
            }
            // TensorFlow counts the turns in units of `last`, but moves by `len` for each.
            Border::Wrap => at - len * ((at / last).trunc() - f64::from(at < 0.0)),
        };
        if moved > last {
            last
        } else if moved < 0.0 {
            0.0
        } else {
            moved
        }
    }
}

/// Writes one output pixel from the four around a point, in reading order, given how far across and down it lies.
pub type Blend = fn(&mut [u8], [&[u8]; 4], [f64; 2]);

pub struct Warp<'a> {
    pub x: &'a [u8],
    /// Height and width.
    pub input: [usize; 2],
    pub output: [usize; 2],
    /// One for all images or one for each: the rows of a 3x3 matrix without its last element, which is 1. It takes an
    /// output's column and row, less `origin`, to the input's.
    pub matrices: &'a [[f64; 8]],
    pub origin: [f64; 2],
    pub border: Border,
    /// The pixel that lies outside the image.
    pub fill: &'a [u8],
    /// `None` takes the nearest pixel.
    pub blend: Option<Blend>,
}

impl Warp<'_> {
    pub fn run(&self, out: &mut [u8]) {
        let ([height, width], unit) = (self.input, self.fill.len());
        let out_row = self.output[1] * unit;
        pool::for_pieces(out, (pool::TASK_BYTES / 8).next_multiple_of(out_row), &|start, out| {
            for (index, out) in (start / out_row..).zip(out.chunks_exact_mut(out_row)) {
                let (image, v) = (index / self.output[0], (index % self.output[0]) as f64 - self.origin[1]);
                let m = &self.matrices[image % self.matrices.len()];
                let pixel = |x: f64, y: f64| {
                    let inside = x >= 0.0 && y >= 0.0 && x < width as f64 && y < height as f64;
                    if inside {
                        &self.x[((image * height + y as usize) * width + x as usize) * unit..][..unit]
                    } else {
                        self.fill
                    }
                };
                for (column, out) in out.chunks_exact_mut(unit).enumerate() {
                    let u = column as f64 - self.origin[0];
                    let depth = m[6] * u + m[7] * v + 1.0;
                    let x = self.border.map((m[0] * u + m[1] * v + m[2]) / depth, width);
                    let y = self.border.map((m[3] * u + m[4] * v + m[5]) / depth, height);
                    match self.blend {
                        _ if depth == 0.0 || !(x + y).is_finite() => take(self.fill, &[0], unit, out),
                        None => take(pixel((x + 0.5).floor(), (y + 0.5).floor()), &[0], unit, out),
                        Some(blend) => {
                            let (left, top) = (x.floor(), y.floor());
                            let corners = std::array::from_fn(|i| pixel(left + (i % 2) as f64, top + (i / 2) as f64));
                            blend(out, corners, [x - left, y - top]);
                        }
                    }
                }
            }
        });
    }
}

macro_rules! blend {
    ($name:ident, $float:ty) => {
        /// A bilinear [`Blend`].
        pub fn $name(out: &mut [u8], corners: [&[u8]; 4], weights: [f64; 2]) {
            let [across, down] = weights.map(|weight| weight as $float);
            let lerp =
                |a: $float, b: $float, weight: $float| if weight == 0.0 { a } else { (1.0 - weight) * a + weight * b };
            let [a, b, c, d] = corners.map(bytemuck::cast_slice::<u8, $float>);
            for (i, out) in bytemuck::cast_slice_mut(out).iter_mut().enumerate() {
                *out = lerp(lerp(a[i], b[i], across), lerp(c[i], d[i], across), down);
            }
        }
    };
}

blend!(blend_f32, f32);
blend!(blend_f64, f64);
