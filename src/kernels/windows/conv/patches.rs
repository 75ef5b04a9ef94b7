//! The matrix of patches ("im2col"), of which only the block about to be multiplied is ever written out.

use std::ops::Range;

use super::Geometry;
use crate::kernels::dense::gemm::{Gather, Matrix, Target, copy};
use crate::simd::opaque;

pub struct Patches<'a> {
    pub input: &'a [f32],
    pub geometry: Geometry,
}

impl Gather for Patches<'_> {
    fn gather(&self, pixels: Range<usize>, columns: Range<usize>, out: &mut Target) {
        let Geometry { window: [z, y, x], in_channels, .. } = self.geometry;
        let line_len = x.input * in_channels;
        // Neighbouring taps read neighbouring pixels, so a whole row of the filter is one run: an RGB stem copies 9
        // values at a time, not 3.
        let (run_len, runs_across) =
            if x.dilation == 1 { (x.filter * in_channels, 1) } else { (in_channels, x.filter) };
        let (first_run, first_skipped) = (columns.start / run_len, columns.start % run_len);
        let first_tap =
            [first_run / runs_across / y.filter, first_run / runs_across % y.filter, first_run % runs_across];
        let mut pixel = pixels.start;
        while pixel < pixels.end {
            let (line, at_x) = (pixel / x.output, pixel % x.output);
            let (plane, at_y) = (line / y.output, line % y.output);
            let (image, at_z) = (plane / z.output, plane % z.output);
            let count = (x.output - at_x).min(pixels.end - pixel);
            let rows = pixel - pixels.start..pixel - pixels.start + count;
            let ([mut tap_z, mut tap_y, mut tap_x], mut skipped, mut done) = (first_tap, first_skipped, 0);
            while done < columns.len() {
                let len = (run_len - skipped).min(columns.len() - done);
                let line = match (z.source(at_z, tap_z), y.source(at_y, tap_y)) {
                    (Some(from_z), Some(from_y)) => {
                        &self.input[((image * z.input + from_z) * y.input + from_y) * line_len..][..line_len]
                    }
                    _ => &[],
                };
                let from_x = (at_x * x.stride + tap_x * x.dilation) as i64 - x.before as i64;
                let (start, step) =
                    (from_x * in_channels as i64 + skipped as i64, x.stride as i64 * in_channels as i64);
                copy_runs(line, start, step, &mut out.block(rows.clone(), done..done + len));
                (skipped, done, tap_x) = (0, done + len, tap_x + 1);
                if tap_x == runs_across {
                    (tap_y, tap_x) = (tap_y + 1, 0);
                    if tap_y == y.filter {
                        (tap_z, tap_y) = (tap_z + 1, 0);
                    }
                }
            }
            pixel += count;
        }
    }
}

static ZEROS: [f32; 64] = [0.0; 64];

/// Fills row `i` of `out` from `line[start + i * step..]`, with zeros for what lies outside `line`.
#[inline(always)]
fn copy_runs(line: &[f32], start: i64, step: i64, out: &mut Target) {
    let (mut rows, len) = (0..out.rows(), out.columns());
    if line.is_empty() && len <= ZEROS.len() {
        return copy(&Matrix::strided(&ZEROS, rows.len(), len, 0), out);
    }
    let start_of = |row: usize| start + row as i64 * step;
    while !rows.is_empty() && start_of(rows.start) < 0 {
        copy_clipped(line, start_of(rows.start), out.row(rows.start));
        rows.start += 1;
    }
    while !rows.is_empty() && start_of(rows.end - 1) + len as i64 > line.len() as i64 {
        rows.end -= 1;
        copy_clipped(line, start_of(rows.end), out.row(rows.end));
    }
    if !rows.is_empty() {
        let inside = Matrix::strided(&line[start_of(rows.start) as usize..], rows.len(), len, step as usize);
        copy(&inside, &mut out.block(rows, 0..len));
    }
}

#[inline(never)]
fn copy_clipped(line: &[f32], start: i64, out: &mut [f32]) {
    /// Up to here a loop beats the calls to fill and copy.
    const SHORT: usize = 12;
    if out.len() <= SHORT {
        let start = start.clamp(-(SHORT as i64), line.len() as i64) as isize;
        for (i, out) in out.iter_mut().enumerate() {
            *out = line.get(opaque(i).wrapping_add_signed(start)).map_or(0.0, |&value| value);
        }
        return;
    }
    out.fill(0.0);
    let (from, to) = (start.max(0), (start + out.len() as i64).min(line.len() as i64));
    if from < to {
        let len = (to - from) as usize;
        copy(
            &Matrix::new(&line[from as usize..], 1, len),
            &mut Target::new(&mut out[(from - start) as usize..], 1, len),
        );
    }
}
