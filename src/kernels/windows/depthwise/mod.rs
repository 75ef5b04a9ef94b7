//! Depthwise convolution of float32 images with at least four channels, which are last.
//!
//! A *tile* is some outputs of one row, and a *column* is the input pixels that one tap of one of them reads in each filter row.
//! A mask says which of a tile's columns exist.

mod in_registers;
mod sliding;
mod tiling;

use tiling::{Row, Tiling};

use super::slide::Slide;
use crate::error::AllocResult;
use crate::kernels::dense::activation::Activation;
use crate::kernels::dense::gemm::tasks_for;
use crate::pool;
use crate::tensor::Scratch;

pub const LANES: usize = 4;

/// A multiply-add takes about twice as long as in a matrix product. It counts as more, as a layer that is not shared out has to
/// fetch half of its input from the core that made it.
const COST: u64 = 4;

/// The operands, whose lengths agree with the geometry.
pub struct Depthwise<'a> {
    pub x: &'a [f32],
    pub filter: &'a [f32],
    pub bias: Option<&'a [f32]>,
    pub activation: Activation<'a>,
    pub rows: Slide,
    pub columns: Slide,
    pub channels: usize,
}

type Kernel = unsafe fn(&Depthwise, &Tiling, &Row);

impl Depthwise<'_> {
    /// Sliding is up to 30% faster, but its long tiles overflow a cache set when pixels are whole kilobytes apart. With a stride
    /// it is slower (Chromium 156, Emerald Rapids).
    fn slides(&self) -> bool {
        let Self { rows, columns, channels, .. } = *self;
        let fits =
            (rows.filter, columns.filter, columns.stride) == (3, 3, 1) && columns.outputs(1) == (0..columns.output);
        fits && !channels.is_multiple_of(256)
    }

    /// The kernel, the taps of a filter row that it takes together, and the outputs in its tiles.
    fn kernel(&self) -> (Kernel, usize, usize) {
        let Slide { filter, stride, dilation, .. } = self.columns;
        match (filter, stride, dilation) {
            _ if self.slides() => (sliding::convolve_row, 3, sliding::PIXELS),
            (3, 2, 1) => (in_registers::convolve_row::<3, 2>, 3, in_registers::PIXELS),
            (3, 1, _) => (in_registers::convolve_row::<3, 1>, 3, in_registers::PIXELS),
            (5, 1, _) => (in_registers::convolve_row::<5, 1>, 5, in_registers::PIXELS),
            (5, 2, 1) => (in_registers::convolve_row::<5, 2>, 5, in_registers::PIXELS),
            _ => (in_registers::convolve_row::<1, 1>, 1, in_registers::PIXELS),
        }
    }

    #[optimize(size)]
    pub fn run(&self, out: &mut [f32]) -> AllocResult<()> {
        let Self { rows, columns, channels, .. } = *self;
        let (x_row, filter_row, out_row) =
            (columns.input * channels, columns.filter * channels, columns.output * channels);
        let images = out.len() / out_row / rows.output;
        assert!(
            channels >= LANES
                && self.bias.is_none_or(|bias| bias.len() == channels)
                && self.filter.len() == rows.filter * filter_row
        );
        assert!(self.x.len() == images * rows.input * x_row && out.len() == images * rows.output * out_row);
        assert!(self.activation.per_channel().iter().flatten().all(|values| values.len() == channels));
        let (kernel, taps, width) = self.kernel();
        let (tiling, zeros) = (
            Tiling::new(&rows, &columns, channels, taps, width)?,
            Scratch::zeroed(if self.slides() { x_row } else { channels })?,
        );
        let rows_per_task =
            (images * rows.output).div_ceil(tasks_for(COST * out.len() as u64 * (rows.filter * columns.filter) as u64));
        pool::for_pieces(out, rows_per_task * out_row, &|start, out| {
            for (index, out) in (start / out_row..).zip(out.chunks_exact_mut(out_row)) {
                let (image, y) = (index / rows.output, index % rows.output);
                let taps = rows.taps(y);
                let top = image * rows.input + rows.source(y, taps.start).unwrap_or(0);
                let row = Row {
                    x: self.x.as_ptr().wrapping_add(top * x_row),
                    filter: self.filter[taps.start * filter_row..].as_ptr(),
                    taps,
                    bias: self.bias.unwrap_or(&zeros).as_ptr(),
                    zeros: zeros.as_ptr(),
                    out: out.as_mut_ptr(),
                };
                // SAFETY: the lengths were checked above, and `taps` holds only rows of the image.
                unsafe { kernel(self, &tiling, &row) };
                self.activation.finish(out);
            }
        });
        Ok(())
    }
}
