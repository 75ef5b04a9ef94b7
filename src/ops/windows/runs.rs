//! Plans the windows that go through `kernels::windows::runs`.

use crate::error::Result;
use crate::kernels::windows::run_folds::FLOAT64_PRODUCTS;
use crate::kernels::windows::runs::{Fold, Places, VECTOR_BYTES, Windows};
use crate::kernels::windows::slide::Slide;
use crate::kernels::windows::walk::Walk;
use crate::ops::layout::materialise;
use crate::tensor::{Shape, Tensor};

/// A window with no filter and no options.
pub fn windows<'a>(x: &'a Tensor, rows: &Slide, columns: &Slide, channels: usize) -> Windows<'a> {
    let (x, rows, columns) = (x.bytes(), *rows, *columns);
    Windows { x, rows, columns, channels, filter: &[], tap_len: 0, flip: 0, places: Places::LAST_INPUT }
}

/// A `filter` with an element for each tap and channel, as [`Windows`] wants it: its shape is taps, copies and channels.
#[inline(never)]
#[optimize(size)]
pub fn repeated(filter: &Tensor, channels: usize) -> Result<Tensor> {
    let (taps, copies) = (filter.size() / channels, (VECTOR_BYTES / filter.width()).div_ceil(channels) + 1);
    let loops = [(taps, channels as isize), (copies, 0), (channels, 1)];
    materialise(filter, 0, loops, &Shape::new(&[taps, copies, channels])?)
}

/// A window of two axes with a filter that is [`repeated`].
pub fn filtered_windows<'a>(x: &'a Tensor, filter: &'a Tensor, walk: &Walk) -> Windows<'a> {
    let Walk { window: [_, rows, columns], channels, .. } = walk;
    Windows { filter: filter.bytes(), tap_len: filter.shape()[1] * channels, ..windows(x, rows, columns, *channels) }
}

/// The result of `fold` over two axes, with a `filter` of the dtype of `x`.
#[optimize(size)]
pub fn filtered(fold: Fold, x: &Tensor, filter: &Tensor, walk: &Walk, shape: &Shape) -> Result<Tensor> {
    Tensor::try_build(x.dtype(), shape, |out| write_filtered(fold, x, filter, walk, out))
}

#[inline(never)]
#[optimize(size)]
pub fn write_filtered(fold: Fold, x: &Tensor, filter: &Tensor, walk: &Walk, out: &mut [u8]) -> Result<()> {
    filtered_windows(x, &repeated(filter, walk.channels)?, walk).run(fold, out);
    Ok(())
}

pub fn depthwise_f64(x: &Tensor, filter: &Tensor, walk: &Walk, shape: &Shape) -> Result<Tensor> {
    filtered(FLOAT64_PRODUCTS, x, filter, walk, shape)
}
