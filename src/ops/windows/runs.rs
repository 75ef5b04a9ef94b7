//! Plans the windows that go through `kernels::windows::runs`.

use crate::error::Result;
use crate::kernels::windows::run_folds::FLOAT64_PRODUCTS;
use crate::kernels::windows::runs::{Fold, VECTOR_BYTES, Windows};
use crate::kernels::windows::slide::Slide;
use crate::kernels::windows::walk::Walk;
use crate::ops::layout::materialise;
use crate::tensor::{Shape, Tensor};

/// A window with no filter and no options.
pub fn windows<'a>(x: &'a Tensor, rows: &Slide, columns: &Slide, channels: usize) -> Windows<'a> {
    let (x, rows, columns) = (x.bytes(), *rows, *columns);
    Windows { x, rows, columns, channels, filter: &[], tap_len: 0, flip: 0, averages: false, within_image: false }
}

/// The result of `fold` over two axes, with a `filter` of the dtype of `x` that has an element for each tap and channel.
#[optimize(size)]
pub fn filtered(fold: Fold, x: &Tensor, filter: &Tensor, walk: &Walk, shape: &Shape) -> Result<Tensor> {
    let Walk { window: [_, rows, columns], channels, .. } = walk;
    Tensor::try_build(x.dtype(), shape, |out| {
        let (taps, copies) = (rows.filter * columns.filter, (VECTOR_BYTES / x.width()).div_ceil(*channels) + 1);
        let loops = [(taps, *channels as isize), (copies, 0), (*channels, 1)];
        let repeated = materialise(filter, 0, loops, &Shape::new(&[taps, copies, *channels])?)?;
        let (filter, tap_len) = (repeated.bytes(), copies * channels);
        Windows { filter, tap_len, ..windows(x, rows, columns, *channels) }.run(fold, out);
        Ok(())
    })
}

pub fn depthwise_f64(x: &Tensor, filter: &Tensor, walk: &Walk, shape: &Shape) -> Result<Tensor> {
    filtered(FLOAT64_PRODUCTS, x, filter, walk, shape)
}
