//! Projective maps of images, which rotation is a case of.

use crate::kernels::layout::take;
use crate::pool;
use crate::simd::*;

/// Outputs that are located together.
const BATCH: usize = 64;

/// Where a point outside the image reads.
#[derive(Clone, Copy)]
pub enum Border {
    Constant,
    Reflect,
    Wrap,
    Nearest,
}

impl Border {
    /// Moves a point onto the image.
    fn map(self, at: f64, len: usize) -> f64 {
        let (len, last) = (len as f64, len as f64 - 1.0);
        let moved = match self {
            _ if (0.0..=last).contains(&at) => return at,
            _ if last <= 0.0 => 0.0,
            Border::Constant | Border::Nearest => at,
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
        let (out_row, image_len) = (self.output[1] * unit, (height * width).wrapping_mul(unit));
        pool::for_pieces(out, (pool::TASK_BYTES / 4).next_multiple_of(out_row), &|start, out| {
            for (index, out) in (start / out_row..).zip(out.chunks_exact_mut(out_row)) {
                let (image, row) = (index / self.output[0], index % self.output[0]);
                let (matrix, x) =
                    (&self.matrices[image % self.matrices.len()], &self.x[image * image_len..][..image_len]);
                for (first, out) in (0..).step_by(BATCH).zip(out.chunks_mut(unit.saturating_mul(BATCH))) {
                    let mut points = [[0.0; 2]; BATCH];
                    let points = &mut points[..out.len() / unit];
                    self.locate(matrix, first, row, points);
                    match self.blend {
                        None => self.copy_nearest(x, points, out),
                        Some(blend) => self.blend_around(blend, x, points, out),
                    }
                }
            }
        });
    }

    /// The column and row that each of a run of outputs reads; not finite where the map has no value.
    fn locate(&self, m: &[f64; 8], first: usize, row: usize, points: &mut [[f64; 2]]) {
        let (mut u, v) = (first as f64, row as f64 - self.origin[1]);
        let [across, down, shift] = [0, 1, 2].map(|i| f64x2::from_array([m[i], m[3 + i]]));
        for point in points.iter_mut() {
            let depth = m[6] * (u - self.origin[0]) + m[7] * v + 1.0;
            let scaled = across * Simd::splat(u - self.origin[0]) + down * Simd::splat(v) + shift;
            *point = (scaled / Simd::splat(depth)).to_array();
            u += 1.0;
        }
        if !matches!(self.border, Border::Constant) {
            for [x, y] in points.iter_mut().filter(|[x, y]| (x + y).is_finite()) {
                (*x, *y) = (self.border.map(*x, self.input[1]), self.border.map(*y, self.input[0]));
            }
        }
    }

    /// The index of the pixel at a whole column and row.
    #[inline(always)]
    fn pixel(&self, point: f64x2) -> Option<usize> {
        let [height, width] = self.input.map(|len| len as f64);
        let inside = point.simd_ge(Simd::splat(0.0)) & point.simd_lt(f64x2::from_array([width, height]));
        // The low bits of a small whole number plus 2^52 are that number, and wasm's own conversion is slow.
        inside.all().then(|| (point[1] * width + point[0] + (1_u64 << 52) as f64).to_bits() as u32 as usize)
    }

    fn copy_nearest(&self, x: &[u8], points: &[[f64; 2]], mut out: &mut [u8]) {
        const OUTSIDE: u32 = u32::MAX;
        let (mut pixels, unit) = ([0; BATCH], self.fill.len());
        for (pixel, &point) in pixels.iter_mut().zip(points) {
            *pixel = self.pixel((f64x2::from_array(point) + Simd::splat(0.5)).floor()).map_or(OUTSIDE, |at| at as u32);
        }
        for run in pixels[..points.len()].chunk_by(|&a, &b| (a == OUTSIDE) == (b == OUTSIDE)) {
            let (now, later) = out.split_at_mut(run.len() * unit);
            if run[0] == OUTSIDE {
                take(self.fill, &[0; BATCH][..run.len()], unit, now)
            } else {
                take(x, run, unit, now)
            }
            out = later;
        }
    }

    fn blend_around(&self, blend: Blend, x: &[u8], points: &[[f64; 2]], out: &mut [u8]) {
        let unit = self.fill.len();
        for (&point, out) in points.iter().zip(out.chunks_exact_mut(unit)) {
            let corner = f64x2::from_array(point).floor();
            let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|step| {
                self.pixel(corner + Simd::from_array(step)).map_or(self.fill, |at| &x[at * unit..][..unit])
            });
            // `pmax` turns the NaN of a point that is nowhere into 0.
            blend(out, corners, pmax(Simd::splat(0.0), f64x2::from_array(point) - corner).to_array());
        }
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
                let i = opaque(i);
                *out = lerp(lerp(a[i], b[i], across), lerp(c[i], d[i], across), down);
            }
        }
    };
}

blend!(blend_f32, f32);
blend!(blend_f64, f64);
