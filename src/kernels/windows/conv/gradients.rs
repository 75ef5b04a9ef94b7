//! A convolution's gradients. The one for its input is also the transposed convolution.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::Geometry;
use crate::error::AllocResult;
use crate::kernels::dense::gemm::{
    Addend, Batches, Left, Matrix, Panels, ROW_GROUP, Right, Size, Store, Target, blocked_product, copy, multiply,
    pack, packed_len, pieces, stack_floats, store_late, tasks_for,
};
use crate::kernels::windows::slide::Slide;
use crate::kernels::windows::taps::for_strips;
use crate::pool;
use crate::tensor::Scratch;

/// Elements of the patches that are gathered at a time, and the most columns of them.
const ROOM: usize = 32 * 1024;
const MAX_WEIGHTS: usize = 8 * ROW_GROUP;

/// A filter's gradient is cut into about this many tasks, however many threads there are. If it has too few weights for
/// that, it is summed in parts of at least `PART_PIXELS`.
const TASKS: usize = 16;
const PART_PIXELS: usize = 512;

/// The pixels of `dy` that every tap meets before the next ones, so that the sums of a long line stay in cache.
const PIECE: usize = 6 * ROW_GROUP;

/// The transposed patches times `dy`. Neither is empty.
#[optimize(size)]
pub fn filter_gradient(geometry: &Geometry, input: &[f32], dy: &[f32], out: &mut [f32]) -> AllocResult<()> {
    let Size { rows: pixels, depth: weights, columns, .. } = geometry.size();
    let height = weights.div_ceil(weights.div_ceil(MAX_WEIGHTS)).next_multiple_of(ROW_GROUP);
    let blocks = weights.div_ceil(height);
    let per_part = pixels.div_ceil((pixels / PART_PIXELS).min(TASKS / blocks).max(1));
    let (parts, len) = (pixels.div_ceil(per_part), out.len());
    let mut partial = Scratch::with_lengths(&[if parts > 1 { parts } else { 0 }, blocks, height, columns])?;
    pool::for_pieces(if parts > 1 { &mut partial } else { out }, height * columns, &|start, sums| {
        let (part, top) = (start / columns / height / blocks, start / columns % (blocks * height));
        let (rows, first) = (top..weights.min(top + height), part * per_part);
        let mut room = MaybeUninit::uninit();
        let room = stack_floats::<ROOM>(&mut room);
        for pixels in pieces(first..pixels.min(first + per_part), ROOM / height) {
            let size = Size { batches: 1, rows: rows.len(), depth: pixels.len(), columns };
            let right = Right::Stored(Matrix::new(&dy[pixels.start * columns..], size.depth, columns));
            let addend = if pixels.start == first { Addend::Nothing } else { Addend::Target };
            geometry.with_patches(input, |patches| {
                let patches = match patches {
                    Left::Stored(matrix) => matrix.block(pixels, rows.clone()),
                    Left::Gathered(patches) => {
                        patches.gather(pixels, rows.clone(), &mut Target::new(room, size.depth, size.rows));
                        Matrix::new(room, size.depth, size.rows)
                    }
                };
                let left = Left::Stored(patches.transposed());
                blocked_product(&size, &left, &right, Batches::ONE, &Store { addend, ..Store::PLAIN }, sums);
            });
        }
    });
    if parts > 1 {
        out.fill(0.0);
        for part in partial.chunks(blocks * height * columns) {
            out.iter_mut().zip(&part[..len]).for_each(|(total, sum)| *total += sum);
        }
    }
    Ok(())
}

impl Geometry {
    /// Without strides, the input's gradient is a convolution of `dy` with the [`reverse_filter`], and this is its
    /// geometry.
    #[inline(never)]
    #[optimize(size)]
    pub fn reversed(&self) -> Option<Geometry> {
        let mut window = self.window;
        for slide in &mut window {
            let reach = (slide.filter - 1) * slide.dilation;
            if slide.stride != 1 || slide.before > reach || slide.input + reach > isize::MAX as usize {
                return None;
            }
            *slide = Slide { input: slide.output, output: slide.input, before: reach - slide.before, ..*slide };
        }
        Some(Geometry { window, in_channels: self.out_channels, out_channels: self.in_channels, ..*self })
    }

    /// Each tap's weights, from the output channels to the input channels.
    fn backward_taps<'a>(&self, filter: &'a [f32]) -> impl DoubleEndedIterator<Item = Matrix<'a>> {
        let (rows, columns) = (self.in_channels, self.out_channels);
        filter.chunks_exact(rows * columns).map(move |tap| Matrix::new(tap, rows, columns).transposed())
    }
}

/// Reverses the order of the taps and swaps the channel axes.
#[inline(never)]
#[optimize(size)]
pub fn reverse_filter(geometry: &Geometry, filter: &[f32], out: &mut [f32]) {
    for (i, tap) in geometry.backward_taps(filter).rev().enumerate() {
        copy(&tap, &mut Target::new(&mut out[i * tap.rows * tap.columns..], tap.rows, tap.columns));
    }
}

/// Packs each tap's transposed weights for [`input_gradient`].
#[optimize(size)]
pub fn pack_taps(geometry: &Geometry, filter: &[f32], out: &mut [f32]) {
    for (i, tap) in geometry.backward_taps(filter).enumerate() {
        pack(&tap, &mut out[i * packed_len(tap.rows, tap.columns)..]);
    }
}

/// For any strides. Each line of the result collects one product for each tap that read it, so no multiply is spent on
/// the zeros between strides and no two tasks share a line.
#[optimize(size)]
pub fn input_gradient(geometry: &Geometry, dy: &[f32], packed_taps: &[f32], store: &Store, out: &mut [f32]) {
    let Geometry { window: [z, y, x], in_channels, out_channels, .. } = *geometry;
    let tap_len = packed_len(out_channels, in_channels);
    // Adds what a row of the filter makes of a line of `dy` to `piece`, which holds the pixels at `places` of a line.
    let add_line = |dy_line: usize, filter_row: usize, places: &Range<usize>, piece: &mut [f32]| {
        for tap in 0..x.filter {
            let reaching = |place: usize| (place + x.before).saturating_sub(tap * x.dilation).div_ceil(x.stride);
            let outputs = reaching(places.start)..reaching(places.end).min(x.output);
            let Some(first) = outputs.clone().next().and_then(|at| x.source(at, tap)) else { continue };
            let dy =
                Matrix::new(&dy[(dy_line * x.output + outputs.start) * out_channels..], outputs.len(), out_channels);
            let weights = Panels::new(&packed_taps[(filter_row * x.filter + tap) * tap_len..], out_channels);
            let step = x.stride.saturating_mul(in_channels);
            let mut pixels =
                Target::strided(&mut piece[(first - places.start) * in_channels..], dy.rows, in_channels, step);
            multiply(&dy, weights, &Store { addend: Addend::Target, ..Store::PLAIN }, &mut pixels);
        }
    };
    let per_task = (out.len() / in_channels).div_ceil(tasks_for(geometry.size().work()));
    let per_task = if per_task > x.input { per_task.next_multiple_of(x.input) } else { per_task };
    pool::for_pieces(out, per_task * in_channels, &|start, pixels| {
        let (first, count) = (start / in_channels, pixels.len() / in_channels);
        for_strips(first..first + count, x.input, x.stride.saturating_mul(PIECE), &mut |index, places| {
            let at = index * x.input + places.start;
            let piece = &mut pixels[(at - first) * in_channels..][..places.len() * in_channels];
            piece.fill(0.0);
            let (plane, at_y) = (index / y.input, index % y.input);
            for (from_z, tap_z) in z.readers(plane % z.input) {
                for (from_y, tap_y) in y.readers(at_y) {
                    let dy_line = (plane / z.input * z.output + from_z) * y.output + from_y;
                    add_line(dy_line, tap_z * y.filter + tap_y, &places, piece);
                }
            }
            store_late(&store.skip(at, 0), &mut Target::new(piece, places.len(), in_channels));
        });
    });
}

impl Slide {
    /// Each output and tap that reads input `at`.
    fn readers(&self, at: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..self.filter).filter_map(move |tap| {
            let offset = (at + self.before).checked_sub(tap * self.dilation)?;
            (offset % self.stride == 0 && offset / self.stride < self.output).then_some((offset / self.stride, tap))
        })
    }
}
