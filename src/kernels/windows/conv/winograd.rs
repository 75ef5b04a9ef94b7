//! Winograd's F(2x2, 3x3) (Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks").
//!
//! Each *square* of 2x2 outputs comes from 4x4 inputs with 16 multiplies a pair of channels instead of 36: transform the
//! inputs and the filter, take one matrix product at each of the 16 *points*, and transform back. The transforms only
//! add, subtract and halve, so small integers stay exact.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Geometry, Patches};
use crate::kernels::dense::gemm::{
    Addend, Batches, Gather, Left, Matrix, Panels, ROW_GROUP, Right, Size, Store, Target, gemm, multiply, pack,
    packed_len, pieces, stack_floats,
};
use crate::kernels::windows::slide::Slide;
use crate::pool;
use crate::simd::*;

pub const POINTS: usize = 16;

/// The most input channels, which a task's stack decides.
const MAX_CHANNELS: usize = 512;

/// Output channels finished at a time.
const WIDTH: usize = 64;

/// A cache line between squares keeps their rows out of each other's cache sets.
const GAP: usize = 16;

const INPUT_ROOM: usize = 10 * (POINTS * MAX_CHANNELS + GAP);
const PRODUCT_STEP: usize = POINTS * WIDTH + GAP;

/// Whether the method applies, and has enough channels and squares to repay its transforms.
pub fn suits(geometry: &Geometry) -> bool {
    let Geometry { window: [z, y, x], in_channels, out_channels, .. } = *geometry;
    let fits = |slide: Slide| slide.filter == 3 && slide.stride == 1 && slide.dilation == 1 && slide.output >= 4;
    z.filter == 1
        && fits(y)
        && fits(x)
        && (16..=MAX_CHANNELS).contains(&in_channels)
        && out_channels >= 16
        && in_channels.is_multiple_of(4)
        && out_channels.is_multiple_of(4)
        && squares(geometry).size().rows >= 32
}

/// The geometry whose outputs are the squares, and whose patches are their inputs.
fn squares(geometry: &Geometry) -> Geometry {
    let [z, y, x] = geometry.window;
    let halved = |slide: Slide| Slide { filter: 4, stride: 2, output: slide.output.div_ceil(2), ..slide };
    Geometry { window: [z, halved(y), halved(x)], ..*geometry }
}

/// Writes a packed matrix for each point to `out`. `weights` is room for one tap's.
pub fn transform_filter(geometry: &Geometry, filter: &[f32], weights: &mut [f32], out: &mut [f32]) {
    const MIX: [[f32; 3]; 4] = [[1.0, 0.0, 0.0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0.0, 0.0, 1.0]];
    let Geometry { in_channels, out_channels, .. } = *geometry;
    let taps = Matrix::new(filter, 9, weights.len());
    for (point, out) in out.chunks_exact_mut(packed_len(in_channels, out_channels)).enumerate() {
        let shares: [f32; 9] = from_fn(|tap| MIX[point / 4 % 4][tap / 3] * MIX[point % 4][tap % 3]);
        let size = Size { batches: 1, rows: 1, depth: taps.rows, columns: taps.columns };
        gemm(
            &size,
            &Left::Stored(Matrix::new(&shares, 1, 9)),
            &Right::Stored(taps),
            Batches::ONE,
            &Store::PLAIN,
            weights,
        );
        pack(&Matrix::new(weights, in_channels, out_channels), out);
    }
}

/// Convolves, and returns whether every sum was finite. If not, the result must be computed directly: the transforms
/// subtract an infinity from itself.
#[must_use]
pub fn convolve(geometry: &Geometry, input: &[f32], filter: &[f32], store: &Store, out: &mut [f32]) -> bool {
    let Geometry { window: [_, y, x], in_channels, out_channels, .. } = *geometry;
    let patches = Patches { input, geometry: squares(geometry) };
    let (count, [_, down, across]) = (patches.geometry.size().rows, patches.geometry.window.map(|slide| slide.output));
    let input_step = POINTS * in_channels + GAP;
    let most = (INPUT_ROOM / input_step / 5 * 5).min(ROW_GROUP);
    let per_task = count.div_ceil(count.div_ceil(most));
    let out = Target::new(out, geometry.size().rows, out_channels);
    let finite = AtomicBool::new(true);
    pool::for_each(count.div_ceil(per_task), &|task| {
        let squares = task * per_task..count.min((task + 1) * per_task);
        let (mut inputs, mut products) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let inputs = stack_floats::<INPUT_ROOM>(&mut inputs);
        let products = stack_floats::<{ ROW_GROUP * PRODUCT_STEP }>(&mut products);
        let (rows, columns) = (squares.len(), POINTS * in_channels);
        patches.gather(squares.clone(), 0..columns, &mut Target::strided(inputs, rows, columns, input_step));
        for row in 0..rows {
            transform_input(&mut inputs[row * input_step..][..columns]);
        }
        for channels in pieces(0..out_channels, WIDTH) {
            for point in 0..POINTS {
                let left = Matrix::strided(&inputs[point * in_channels..], rows, in_channels, input_step);
                let right = Panels::new(&filter[point * packed_len(in_channels, out_channels)..], in_channels);
                let mut sums = Target::strided(&mut products[point * WIDTH..], rows, channels.len(), PRODUCT_STEP);
                multiply(&left, right.skip(0, channels.start), &Store::PLAIN, &mut sums);
            }
            for (square, products) in squares.clone().zip(products.chunks_exact_mut(PRODUCT_STEP)) {
                let (line, at_x) = (square / across, square % across * 2);
                let (plane, at_y) = (line / down, line % down * 2);
                for (half, at_y) in (at_y..y.output.min(at_y + 2)).enumerate() {
                    let first = (plane * y.output + at_y) * x.output;
                    let pixels = first + at_x..first + x.output.min(at_x + 2);
                    let store = store.skip(pixels.start, channels.start);
                    // SAFETY: squares do not overlap, and each belongs to one task.
                    let mut pixels = unsafe { out.claim(pixels, channels.clone()) };
                    if !transform_output(products, half, &store, &mut pixels) {
                        finite.store(false, Relaxed);
                    }
                    store.finish(&mut pixels);
                }
            }
        }
    });
    finite.into_inner()
}

/// Transforms 4x4 pixels in place: down the columns, then along each row.
fn transform_input(square: &mut [f32]) {
    let square = square.as_chunks_mut().0;
    mix_quarters(square);
    square.chunks_exact_mut(square.len() / 4).for_each(mix_quarters);
}

#[inline(never)]
fn mix_quarters(values: &mut [[f32; 4]]) {
    let len = values.len() / 4;
    let (front, back) = values.split_at_mut(2 * len);
    let ((a, b), (c, d)) = (front.split_at_mut(len), back.split_at_mut(len));
    for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
        let [p, q, r, s] = [*a, *b, *c, *d].map(f32x4::from);
        [*a, *b, *c, *d] = [p - r, q + r, r - q, q - s].map(f32x4::to_array);
    }
}

/// Stores the upper or the lower `half` of a square, which is one or two pixels, and returns whether its sums were
/// finite.
#[inline(never)]
fn transform_output(products: &[f32], half: usize, store: &Store, pixels: &mut Target) -> bool {
    const VECTORS: usize = WIDTH / 4;
    let points = &products.as_chunks::<4>().0[half * 4 * VECTORS..][..12 * VECTORS];
    let sign = f32x4::splat(if half == 0 { 1.0 } else { -1.0 });
    let (mut poison, last) = (f32x4::splat(0.0), pixels.rows() - 1);
    for at in 0..VECTORS.min(pixels.columns() / 4) {
        let [a, b, c, d] = from_fn(|column| {
            let [top, middle, bottom] = from_fn(|row| f32x4::from(points[(4 * row + column) * VECTORS + at]));
            mul_add(middle + bottom, sign, top)
        });
        let bias = store.bias_at(4 * at);
        let mut sums = [a + (b + c) + bias, b - (c + d) + bias];
        poison = mul_add(sums[0] + sums[1], f32x4::splat(0.0), poison);
        if let Addend::Residual(matrix) = store.addend {
            sums[0] += f32x4::from_slice(&matrix.data[4 * at..]);
            sums[1] += f32x4::from_slice(&matrix.data[last * matrix.row_step + 4 * at..]);
        }
        store.activate(&mut sums, 4 * at);
        // Right to left, so that a lone pixel ends up with the left sum.
        pixels.row(last).as_chunks_mut().0[at] = sums[1].into();
        pixels.row(0).as_chunks_mut().0[at] = sums[0].into();
    }
    !poison.is_nan().any()
}
