//! Winograd's F(2, 3) along one axis, for filters of any length and dilation.
//!
//! A *pair* is two outputs that lie a dilation apart, and so read nearly the same inputs. Each *group* of three taps gives a
//! pair with 4 multiplies instead of 6: one *term* for each of four *points*. A point's terms from all groups make one matrix
//! product. As in two dimensions, small integers stay exact.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Geometry;
use super::winograd::mix_taps;
use crate::kernels::dense::gemm::{
    Addend, MAX_DEPTH, Matrix, PANEL, Panels, ROW_GROUP, Store, Target, multiply, pack, packed_len, pieces,
    stack_floats, store_late,
};
use crate::kernels::windows::slide::Slide;
use crate::kernels::windows::{self, load};
use crate::pool;
use crate::simd::*;

const POINTS: usize = 4;
const GROUP: usize = 3;

/// The pairs and the output channels of a task. Its weights then stay in the second-level cache for four blocks of rows.
const HEIGHT: usize = 4 * ROW_GROUP;
const WIDTH: usize = 128;

/// Elements from one point's products to the next. The odd cache line keeps them out of each other's cache sets.
const PRODUCT_STEP: usize = HEIGHT * WIDTH + 16;

/// Input channels that are combined at a time.
const LANES: usize = 16;

/// What the padding reads.
static ZEROS: [f32; MAX_DEPTH] = [0.0; MAX_DEPTH];

/// One of the four inputs under a group, plus `sign` times another, times the group's taps mixed by `shares`.
struct Term {
    inputs: [u8; 2],
    sign: f32,
    shares: &'static [f32],
}

const fn term(inputs: [u8; 2], sign: f32, shares: &'static [f32]) -> Term {
    Term { inputs, sign, shares }
}

/// For groups of one, two and three taps, the terms of the points that have one. With the points' sums `a` to `d`, a pair is
/// `a + (c + d)` and `b + (c - d)`.
static TERMS: [&[Term]; GROUP] = [
    &[term([0, 0], 0.0, &[1.0]), term([1, 1], 0.0, &[1.0])],
    &[term([0, 1], -1.0, &[1.0, 0.0]), term([2, 1], -1.0, &[0.0, 1.0]), term([1, 1], 0.0, &[1.0, 1.0])],
    &[
        term([0, 2], -1.0, &[1.0, 0.0, 0.0]),
        term([3, 1], -1.0, &[0.0, 0.0, 1.0]),
        term([1, 2], 1.0, &[0.5, 0.5, 0.5]),
        term([2, 1], -1.0, &[0.5, -0.5, 0.5]),
    ],
];

/// Whether the method applies, which takes whole vectors of channels, and has enough channels and pairs to repay its transforms.
#[inline(never)]
pub fn suits(geometry: &Geometry) -> bool {
    let Geometry { window: [z, y, x], in_channels, out_channels, .. } = *geometry;
    let keeps_lines =
        |slide: Slide| slide.filter == 1 && slide.stride == 1 && slide.output == slide.input && slide.before == 0;
    keeps_lines(z)
        && keeps_lines(y)
        && x.filter >= GROUP
        && x.stride == 1
        && x.dilation <= HEIGHT.min(x.output / 8)
        && x.output >= 48
        && in_channels > 0
        && in_channels.is_multiple_of(LANES)
        && out_channels >= 24
        && out_channels.is_multiple_of(PANEL)
}

/// The groups that have a term for `point`.
#[inline(never)]
fn groups(taps: usize, point: usize) -> usize {
    taps / GROUP + usize::from(!taps.is_multiple_of(GROUP) && point <= taps % GROUP)
}

#[inline(never)]
fn term_of(taps: usize, group: usize, point: usize) -> &'static Term {
    &TERMS[(taps - group * GROUP).min(GROUP) - 1][point]
}

/// The terms of all points. The transformed filter has a packed matrix's rows for each.
pub fn terms(geometry: &Geometry) -> usize {
    geometry.taps() + geometry.taps().div_ceil(GROUP)
}

/// Writes a packed matrix for each point to `out`. `weights` is room for the filter.
#[optimize(size)]
pub fn transform_filter(geometry: &Geometry, filter: &[f32], weights: &mut [f32], mut out: &mut [f32]) {
    let (taps, Geometry { in_channels, out_channels, .. }) = (geometry.taps(), *geometry);
    let tap_len = in_channels * out_channels;
    for point in 0..opaque(POINTS) {
        let groups = groups(taps, point);
        for group in 0..groups {
            let mixed = &mut weights[group * tap_len..][..tap_len];
            mix_taps(term_of(taps, group, point).shares, &filter[group * GROUP * tap_len..], mixed);
        }
        let depth = groups * in_channels;
        pack(&Matrix::new(weights, depth, out_channels), out);
        out = &mut out[packed_len(depth, out_channels)..];
    }
}

/// Convolves, and returns whether every sum was finite. If not, the result must be computed directly.
#[must_use]
#[optimize(size)]
pub fn convolve(geometry: &Geometry, input: &[f32], filter: &[f32], store: &Store, out: &mut [f32]) -> bool {
    let Geometry { window: [_, _, x], in_channels, out_channels, .. } = *geometry;
    let (pixels, line_len) = (out.len() / out_channels, x.input * in_channels);
    // A task has a span of one line. Every span but the last is whole periods, which hold both outputs of their pairs.
    let period = 2 * x.dilation;
    let spans = x.output.div_ceil(HEIGHT / x.dilation * period).next_multiple_of(pool::threads());
    let span = x.output.div_ceil(spans).next_multiple_of(period);
    let per_line = x.output.div_ceil(span);
    let down = pixels / x.output * per_line;
    let out = Target::new(out, pixels, out_channels);
    let finite = AtomicBool::new(true);
    pool::for_each(down * out_channels.div_ceil(WIDTH), &|task| {
        let (line, start, column) = (task % down / per_line, task % per_line * span, task / down * WIDTH);
        let (first, rows) = (line * x.output + start, span.min(x.output - start));
        let (store, width) = (store.skip(first, column), WIDTH.min(out_channels - column));
        // SAFETY: each task has a block of its own.
        let mut out = unsafe { out.claim(first..first + rows, column..column + width) };
        let mut places = [0; HEIGHT];
        let places = &mut places[..rows / period * x.dilation + x.dilation.min(rows % period)];
        for (pair, place) in places.iter_mut().enumerate() {
            *place = pair + opaque(pair) / x.dilation * x.dilation;
        }

        let (mut operands, mut products) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let operands = stack_floats::<{ ROW_GROUP * MAX_DEPTH }>(&mut operands);
        let products = stack_floats::<{ POINTS * PRODUCT_STEP }>(&mut products);
        let (line, mut filter) = (&input[line * line_len..][..line_len], filter);
        for point in 0..opaque(POINTS) {
            let depth = groups(x.filter, point) * in_channels;
            let mut adding = Store { bias: store.bias.filter(|_| point < 2), ..Store::PLAIN };
            for run in pieces(0..depth, MAX_DEPTH) {
                let weights = Panels::new(filter, depth).skip(run.start, column);
                for pairs in pieces(0..places.len(), ROW_GROUP) {
                    gather(geometry, line, point, start, &places[pairs.clone()], run.clone(), operands);
                    let mut sums =
                        Target::new(&mut products[point * PRODUCT_STEP + pairs.start * width..], pairs.len(), width);
                    multiply(&Matrix::new(operands, pairs.len(), run.len()), weights, &adding, &mut sums);
                }
                (adding.bias, adding.addend) = (None, Addend::Target);
            }
            filter = &filter[packed_len(depth, out_channels)..];
        }
        if !combine(products, places, x.dilation, &store.addend, &mut out) {
            finite.store(false, Relaxed);
        }
        store_late(&Store { activation: store.activation, ..Store::PLAIN }, &mut out);
    });
    finite.into_inner()
}

/// Writes a row to `out` for each pair, whose first output is at `start` plus its place in `line`: the inputs that the `run` of
/// a point's terms multiplies.
#[inline(never)]
fn gather(
    geometry: &Geometry,
    line: &[f32],
    point: usize,
    start: usize,
    places: &[usize],
    run: Range<usize>,
    out: &mut [f32],
) {
    let Geometry { window: [_, _, x], in_channels, .. } = *geometry;
    assert!(line.len() == x.input * in_channels && places.len() * run.len() <= out.len() && run.len() <= MAX_DEPTH);
    let mut done = run.start;
    while done < run.end {
        let (group, channel) = (done / in_channels, done % in_channels);
        let len = (in_channels - channel).min(run.end - done);
        assert!(len.is_multiple_of(LANES));
        let Term { inputs, sign, .. } = *term_of(x.filter, group, point);
        let offsets =
            inputs.map(|tap| (start + (group * GROUP + usize::from(tap)) * x.dilation).wrapping_sub(x.before));
        let mut row = out.as_mut_ptr().wrapping_add(done - run.start);
        for place in places {
            let [first, second] = offsets.map(|offset| match place.wrapping_add(offset) {
                pixel if pixel < x.input => line.as_ptr().wrapping_add(pixel * in_channels + channel),
                _ => ZEROS.as_ptr(),
            });
            let mut at = 0;
            while at < len {
                // SAFETY: each source is a pixel of the line, or `ZEROS`. They and the row have `len` elements, in whole vectors.
                unsafe {
                    let read = |source: *const f32| load::<LANES>(opaque_pointer(source.add(at)));
                    let sum = mul_add(read(second), Simd::splat(sign), read(first));
                    windows::store(opaque_pointer(row.add(at)).cast_mut(), sum);
                }
                at = opaque(at + LANES);
            }
            row = row.wrapping_add(run.len());
        }
        done += len;
    }
}

/// Writes the pairs at `places` of `out` from their points' `products`, with any residual. Returns whether their sums were finite.
#[inline(never)]
fn combine(products: &[f32], places: &[usize], dilation: usize, addend: &Addend, out: &mut Target) -> bool {
    let width = out.columns();
    assert!(width.is_multiple_of(PANEL) && (POINTS - 1) * PRODUCT_STEP + places.len() * width <= products.len());
    let (residuals, step) = match addend {
        Addend::Residual(matrix) => (matrix.data, matrix.row_step),
        _ => (&ZEROS[..], 0),
    };
    let mut poison = f32x8::splat(0.0);
    for output in 0..2 * places.len() {
        let (pair, half) = (output / 2, output % 2);
        let row = places[pair] + half * dilation;
        if row >= out.rows() {
            continue;
        }
        let (residual, target) = (residuals[row * step..][..width].as_ptr(), out.row(row).as_mut_ptr());
        let sign = f32x8::splat(if half == 0 { 1.0 } else { -1.0 });
        let mut at = 0;
        while at < width {
            // SAFETY: the products were checked above, and each row is whole vectors.
            unsafe {
                let points = opaque_pointer(products.as_ptr().add(pair * width + at));
                let point = |index: usize| load(points.add(index * PRODUCT_STEP));
                let sum = point(half) + mul_add(point(3), sign, point(2));
                poison += sum * f32x8::splat(0.0);
                windows::store(target.add(at), sum + load(residual.add(at)));
            }
            at = opaque(at + PANEL);
        }
    }
    !poison.is_nan().any()
}
