//! Transposed convolutions to a few channels, too few to fill a panel. Each pixel is multiplied by all the taps at once, which
//! gives the product that many times the columns, and each tap's share is then added to the pixel that it read ("col2im").
//!
//! A convolution without strides is the transpose of its reverse, so one with few output channels is computed this way too.

use super::Geometry;
use crate::error::AllocResult;
use crate::kernels::dense::gemm::{Matrix, PANEL, Panels, Store, Target, multiply, store_late, tasks_for};
use crate::kernels::windows::grid::Weights;
use crate::kernels::windows::slide::Slide;
use crate::kernels::windows::taps::{Taps, for_strips};
use crate::kernels::windows::walk::Walk;
use crate::pool;
use crate::tensor::Scratch;

/// Products made at a time, unless a line has more.
const STRIP: usize = 8192;

/// The most products of one line, which should stay in the second-level cache.
const MAX_LINE: usize = 1 << 18;

/// Whether the method is the fastest for the input gradient of `geometry`.
#[inline(never)]
pub fn suits(geometry: &Geometry) -> bool {
    let Geometry { window: [z, y, x], in_channels, out_channels, .. } = *geometry;
    let repays = match in_channels {
        1..PANEL => out_channels >= PANEL || y.stride > 1 || x.stride > 1,
        _ => in_channels < 3 * PANEL && !in_channels.is_multiple_of(PANEL) && out_channels >= 4 * PANEL,
    };
    repays && z == Slide::POINT && geometry.taps() > 1 && x.output.saturating_mul(geometry.size().depth) <= MAX_LINE
}

/// The input gradient of `geometry`. `filter` has a row for each channel of `dy`.
#[optimize(size)]
pub fn input_gradient(
    geometry: &Geometry,
    dy: &[f32],
    filter: Panels,
    store: &Store,
    out: &mut [f32],
) -> AllocResult<()> {
    let Geometry { window: window @ [_, y, x], images, in_channels, out_channels } = *geometry;
    let walk = Walk { window, images, channels: in_channels };
    let columns = geometry.size().depth.next_multiple_of(PANEL / 2);
    let taps = Taps::new(&walk, columns);
    let height = (STRIP / taps.dy_row).clamp(1, y.output);
    // Tasks repeat the products at their borders, so a spare one is worth having only if it is much taller than the window.
    let (lines, reach) = (images * y.input, (y.filter - 1) * y.dilation + 1);
    let tasks = tasks_for(geometry.size().work()).min((lines / reach / 16).max(1).next_multiple_of(pool::threads()));
    let mut rooms = Scratch::with_lengths(&[tasks, height, taps.dy_row])?;
    let piece_len = lines.div_ceil(tasks) * taps.x_row;
    pool::for_paired_pieces(out, piece_len, &mut rooms, height * taps.dy_row, &|start, out, room| {
        let first = start / taps.x_row;
        for_strips(first..first + out.len() / taps.x_row, y.input, y.input, &mut |image, inputs| {
            let top = image * y.input + inputs.start;
            let out = &mut out[(top - first) * taps.x_row..][..inputs.len() * taps.x_row];
            out.fill(0.0);
            let strip = y.strip(inputs.clone());
            // These strips end at multiples of `height` whatever the task is, which fixes the order of each sum.
            for_strips(strip.outputs(y.filter - 1).start..strip.outputs(0).end, height, height, &mut |part, lines| {
                let outputs = part * height + lines.start..part * height + lines.end;
                let (from, pixels) = ((image * y.output + outputs.start) * x.output, outputs.len() * x.output);
                let left = Matrix::new(&dy[from * out_channels..], pixels, out_channels);
                multiply(&left, filter, &Store::PLAIN, &mut Target::new(room, pixels, columns));
                taps.for_grids(inputs.clone(), outputs, &mut |tap, grid| {
                    grid.spread(&room[tap..], Weights::Uniform(1.0), out);
                });
            });
            store_late(&store.skip(top * x.input, 0), &mut Target::new(out, inputs.len() * x.input, in_channels));
        });
    });
    Ok(())
}
