//! Convolutions as matrix products, channels last. A filter is a matrix as it is stored: a row for each tap and input
//! channel, and a column for each output channel.

mod gradients;
pub mod grouped;
pub mod pairs;
mod patches;
pub mod spread;
pub mod winograd;

pub use gradients::{filter_gradient, input_gradient, pack_taps, reverse_filter};
use patches::Patches;

use crate::error::AllocResult;
use crate::kernels::dense::gemm::{Batches, Gather, Left, Matrix, Size, Target, pieces, plain_product};
use crate::kernels::windows::slide::{Slide, Window};
use crate::tensor::Scratch;

#[derive(Clone, Copy)]
pub struct Geometry {
    pub window: Window,
    pub images: usize,
    pub in_channels: usize,
    pub out_channels: usize,
}

impl Geometry {
    fn product(&self, length: fn(&Slide) -> usize) -> usize {
        self.window.iter().map(length).product()
    }

    pub fn taps(&self) -> usize {
        self.product(|slide| slide.filter)
    }

    /// The product of the patches and the filter.
    #[inline(never)]
    pub fn size(&self) -> Size {
        let rows = self.images * self.product(|slide| slide.output);
        Size { batches: 1, rows, depth: self.taps() * self.in_channels, columns: self.out_channels }
    }

    /// Calls `then` with the matrix that has a row of the inputs under the filter for each output pixel.
    pub fn with_patches<T>(&self, input: &[f32], then: impl FnOnce(Left) -> T) -> T {
        let Size { rows, depth, .. } = self.size();
        let patches = Patches { input, geometry: *self };
        then(if self.is_own_patches() {
            Left::Stored(Matrix::new(input, rows, depth))
        } else {
            Left::Gathered(&patches)
        })
    }

    /// Whether the patches are just the input cut into rows: so with a 1x1 filter, or one as large as the image.
    fn is_own_patches(&self) -> bool {
        let all = |holds: fn(&Slide) -> bool| self.window.iter().all(|slide| slide.before == 0 && holds(slide));
        all(|slide| slide.filter == 1 && slide.output == slide.input && (slide.stride == 1 || slide.output == 1))
            || all(|slide| {
                slide.filter == slide.input && slide.output == 1 && (slide.dilation == 1 || slide.filter == 1)
            })
    }
}

/// Gathering only moves bits, so it serves float64 as twice as many float32 channels.
#[optimize(size)]
pub fn convolve_f64(geometry: &Geometry, input: &[f32], filter: &[f64], out: &mut [f64]) -> AllocResult<()> {
    const GATHERED: usize = 1 << 17;
    let size = geometry.size();
    let Size { depth, columns, .. } = size;
    let patches = Patches { input, geometry: Geometry { in_channels: 2 * geometry.in_channels, ..*geometry } };
    let height = (GATHERED / depth).clamp(1, size.rows);
    let mut room = Scratch::<f64>::with_lengths(&[height, depth])?;
    for rows in pieces(0..size.rows, height) {
        patches.gather(
            rows.clone(),
            0..2 * depth,
            &mut Target::new(bytemuck::cast_slice_mut(&mut room), rows.len(), 2 * depth),
        );
        let (left, right) = (Matrix::new(&room, rows.len(), depth), Matrix::new(filter, depth, columns));
        plain_product(
            &Size { rows: rows.len(), ..size },
            &left,
            &right,
            Batches::ONE,
            &mut out[rows.start * columns..],
        );
    }
    Ok(())
}
