//! Winograd's F(2x2, 3x3) (Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks").
//!
//! Each *square* of 2x2 outputs comes from 4x4 inputs with 16 multiplies a pair of channels instead of 36: transform the
//! inputs and the filter, take one matrix product at each of the 16 *points*, and transform back. The transforms only
//! add, subtract and halve, so small integers stay exact.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Geometry;
use crate::kernels::dense::gemm::{
    Addend, Batches, Left, Matrix, Panels, ROW_GROUP, Right, Size, Store, Target, gemm, multiply, pack, packed_len,
    pieces, stack_floats,
};
use crate::kernels::windows::slide::Slide;
use crate::kernels::windows::taps::for_strips;
use crate::kernels::windows::{self, cover, load};
use crate::pool;
use crate::simd::*;

pub const POINTS: usize = 16;

/// The most input channels, which a task's stack decides.
const MAX_CHANNELS: usize = 512;

/// Output channels finished at a time.
const WIDTH: usize = 64;

/// Elements from one point's matrix to the next, for the inputs and for the products. Each has a row for each of a task's
/// squares. The odd cache line keeps the points out of each other's cache sets.
const INPUT_STEP: usize = 10 * MAX_CHANNELS + 16;
const PRODUCT_STEP: usize = ROW_GROUP * WIDTH + 16;

const LANES: usize = 4;

/// What the padding reads.
static ZEROS: [f32; MAX_CHANNELS] = [0.0; MAX_CHANNELS];

/// Whether the method applies, and has enough channels and squares to repay its transforms.
#[inline(never)]
pub fn suits(geometry: &Geometry) -> bool {
    let Geometry { window: [z, y, x], in_channels, out_channels, .. } = *geometry;
    let fits = |slide: Slide| slide.filter == 3 && slide.stride == 1 && slide.dilation == 1 && slide.output >= 4;
    z.filter == 1
        && fits(y)
        && fits(x)
        && (8..=MAX_CHANNELS).contains(&in_channels)
        && out_channels >= 8
        && !(1..LANES).contains(&(out_channels % WIDTH))
        && squares(geometry).size().rows >= 32
}

/// The geometry whose outputs are the squares.
fn squares(geometry: &Geometry) -> Geometry {
    let [z, y, x] = geometry.window;
    let halved = |slide: Slide| Slide { filter: 4, stride: 2, output: slide.output.div_ceil(2), ..slide };
    Geometry { window: [z, halved(y), halved(x)], ..*geometry }
}

/// Writes a packed matrix for each point to `out`. `weights` is room for one tap's.
pub fn transform_filter(geometry: &Geometry, filter: &[f32], weights: &mut [f32], out: &mut [f32]) {
    const MIX: [[f32; 3]; 4] = [[1.0, 0.0, 0.0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0.0, 0.0, 1.0]];
    let Geometry { in_channels, out_channels, .. } = *geometry;
    for (point, out) in out.chunks_exact_mut(packed_len(in_channels, out_channels)).enumerate() {
        let shares: [f32; 9] = from_fn(|tap| MIX[point / 4 % 4][tap / 3] * MIX[point % 4][tap % 3]);
        mix_taps(&shares, filter, weights);
        pack(&Matrix::new(weights, in_channels, out_channels), out);
    }
}

/// Writes the sum of the first taps of `filter`, each times its share, to `weights`, which is as long as one.
#[inline(never)]
pub(super) fn mix_taps(shares: &[f32], filter: &[f32], weights: &mut [f32]) {
    let size = Size { batches: 1, rows: 1, depth: shares.len(), columns: weights.len() };
    let (shares, taps) = (Matrix::new(shares, 1, size.depth), Matrix::new(filter, size.depth, size.columns));
    gemm(&size, &Left::Stored(shares), &Right::Stored(taps), Batches::ONE, &Store::PLAIN, weights);
}

/// Convolves, and returns whether every sum was finite. If not, the result must be computed directly: the transforms
/// subtract an infinity from itself.
#[must_use]
#[optimize(size)]
pub fn convolve(geometry: &Geometry, input: &[f32], filter: &[f32], store: &Store, out: &mut [f32]) -> bool {
    let Geometry { window: [z, y, x], in_channels, out_channels, .. } = *geometry;
    let (count, [_, down, across]) = (squares(geometry).size().rows, squares(geometry).window);
    let width = out_channels.next_multiple_of(LANES).min(WIDTH);
    let most = (INPUT_STEP / in_channels).min(PRODUCT_STEP / width) / 5 * 5;
    let per_task = count.div_ceil(count.div_ceil(most).next_multiple_of(pool::threads()));
    let out = Target::new(out, geometry.size().rows, out_channels);
    let finite = AtomicBool::new(true);
    pool::for_each(count.div_ceil(per_task), &|task| {
        let squares = task * per_task..count.min((task + 1) * per_task);
        let (mut inputs, mut products) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let inputs = stack_floats::<{ POINTS * INPUT_STEP }>(&mut inputs);
        let products = stack_floats::<{ POINTS * PRODUCT_STEP }>(&mut products);
        // The squares in each line of them: the first one's row in the matrices, its plane, its line and their places.
        let for_lines = |visit: &mut dyn FnMut(usize, usize, usize, Range<usize>)| {
            for_strips(squares.clone(), across.output, across.output, &mut |line, places| {
                let row = line * across.output + places.start - squares.start;
                visit(row, line / down.output, line % down.output, places)
            })
        };
        for_lines(&mut |row, plane, line, places| {
            let line_len = x.input * in_channels;
            let lines: [&[f32]; 4] = from_fn(|tap| match (z.source(plane % z.output, 0), down.source(line, tap)) {
                (Some(at_z), Some(at_y)) => {
                    &input[((plane / z.output * z.input + at_z) * y.input + at_y) * line_len..][..line_len]
                }
                _ => &[],
            });
            transform_inputs(&lines, &across, places, in_channels, &mut inputs[row * in_channels..]);
        });
        for channels in pieces(0..out_channels, WIDTH) {
            let (rows, width) = (squares.len(), channels.len().next_multiple_of(LANES));
            for point in 0..POINTS {
                let left = Matrix::new(&inputs[point * INPUT_STEP..], rows, in_channels);
                let right = Panels::new(&filter[point * packed_len(in_channels, out_channels)..], in_channels);
                let mut sums = Target::new(&mut products[point * PRODUCT_STEP..], rows, width);
                multiply(&left, right.skip(0, channels.start), &Store::PLAIN, &mut sums);
            }
            for_lines(&mut |row, plane, line, places| {
                for half in 0..2.min(y.output - 2 * line) {
                    let first = (plane * y.output + 2 * line + half) * x.output;
                    let pixels = first + 2 * places.start..first + x.output.min(2 * places.end);
                    let store = store.skip(pixels.start, channels.start);
                    // SAFETY: squares do not overlap, and each belongs to one task.
                    let mut pixels = unsafe { out.claim(pixels, channels.clone()) };
                    if !transform_outputs(&products[half * 4 * PRODUCT_STEP + row * width..], half, &store, &mut pixels)
                    {
                        finite.store(false, Relaxed);
                    }
                    store.finish(&mut pixels);
                }
            });
        }
    });
    finite.into_inner()
}

/// Transforms the squares at `places` along four `lines` of the input, of which an empty one is padding.
#[inline(never)]
fn transform_inputs(lines: &[&[f32]; 4], across: &Slide, places: Range<usize>, channels: usize, out: &mut [f32]) {
    assert!((LANES..=MAX_CHANNELS).contains(&channels));
    assert!((POINTS - 1) * INPUT_STEP + places.len() * channels <= out.len());
    let mix = |[a, b, c, d]: [f32x4; 4]| [a - c, b + c, c - b, b - d];
    let mut pixels = [[ZEROS.as_ptr(); 4]; 4];
    let mut out = out.as_mut_ptr();
    for place in places {
        for (tap, column) in pixels.iter_mut().enumerate() {
            let start = across.source(place, tap).map_or(usize::MAX, |at| at * channels);
            *column = from_fn(|row| lines[row].get(start).map_or(ZEROS.as_ptr(), |_| lines[row][start..].as_ptr()));
        }
        // SAFETY: each line holds whole pixels, as `ZEROS` does, and `out` was checked above.
        cover(
            channels,
            LANES,
            #[inline(always)]
            |at| unsafe {
                let column = |tap: usize| mix(from_fn(|row| load(opaque_load(&pixels[tap][row]).add(at))));
                let (a, b, c, d, out) = (column(0), column(1), column(2), column(3), opaque_pointer(out.add(at)));
                for row in 0..4 {
                    for (tap, value) in mix([a[row], b[row], c[row], d[row]]).into_iter().enumerate() {
                        windows::store(out.add((4 * row + tap) * INPUT_STEP).cast_mut(), value);
                    }
                }
            },
        );
        out = out.wrapping_add(channels);
    }
}

/// Stores the upper or the lower `half` of squares side by side, from the twelve points that it needs, and returns whether its
/// sums were finite.
#[inline(never)]
fn transform_outputs(products: &[f32], half: usize, store: &Store, pixels: &mut Target) -> bool {
    let (count, channels, width) = (pixels.rows(), pixels.columns(), pixels.columns().next_multiple_of(LANES));
    assert!(channels >= LANES && 11 * PRODUCT_STEP + count.div_ceil(2) * width <= products.len());
    let sign = f32x4::splat(if half == 0 { 1.0 } else { -1.0 });
    let (mut poison, store) = (f32x4::splat(0.0), *store);
    for left in (0..count).step_by(2) {
        let (pair, square) = ([left, (count - 1).min(left + 1)], products[left / 2 * width..].as_ptr());
        let targets = pair.map(|pixel| pixels.row(pixel).as_mut_ptr());
        let residuals = match store.addend {
            Addend::Residual(matrix) => {
                Some(pair.map(|pixel| matrix.data[pixel * matrix.row_step..][..channels].as_ptr()))
            }
            _ => None,
        };
        // SAFETY: each vector lies within a pixel, and the products were checked above.
        cover(
            channels,
            LANES,
            #[inline(always)]
            |at| unsafe {
                let points = opaque_pointer(square.add(at));
                let [a, b, c, d] = from_fn(|column| {
                    let [top, middle, bottom] = from_fn(|row| load(points.add((4 * row + column) * PRODUCT_STEP)));
                    mul_add(middle + bottom, sign, top)
                });
                let bias = store.bias_at(at);
                let mut sums = [a + (b + c) + bias, b - (c + d) + bias];
                poison += (sums[0] + sums[1]) * f32x4::splat(0.0);
                if let Some(residuals) = residuals {
                    sums = from_fn(|i| sums[i] + load(residuals[i].add(at)));
                }
                store.activate(&mut sums, at);
                // Right to left, so that a lone pixel ends up with the left sum.
                windows::store(targets[1].add(at), sums[1]);
                windows::store(targets[0].add(at), sums[0]);
            },
        );
    }
    !poison.is_nan().any()
}
