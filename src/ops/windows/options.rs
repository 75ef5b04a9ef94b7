//! Checks the strides, dilations and padding that a user gives, and works out where the window goes.

use crate::error::{List, Result};
use crate::kernels::windows::slide::{AXES, Slide, Window};
use crate::kernels::windows::walk::Walk;
use crate::tensor::{DType, MAX_ELEMENTS, PerAxis, Shape, Tensor};

#[derive(Clone, Copy)]
pub enum Rounding {
    Floor,
    Round,
    Ceil,
}

#[derive(Clone, Copy)]
pub enum Padding {
    /// As much as gives one output for each stride of the input, with any odd element after.
    Same,
    /// Before and after each axis; 'valid' is all zeros.
    Explicit([[i32; 2]; AXES], Rounding),
}

/// What the user asked for, not yet checked.
#[derive(Clone, Copy)]
pub struct WindowOptions {
    pub strides: [i32; AXES],
    pub dilations: [i32; AXES],
    pub padding: Padding,
}

impl WindowOptions {
    /// The geometry for these spatial lengths of the input and the filter, of which there are equally many.
    #[optimize(size)]
    pub fn over(&self, input: &[usize], filter: &[usize]) -> Result<Window> {
        let first = AXES - input.len();
        let (strides, dilations) = (&self.strides[first..], &self.dilations[first..]);
        ensure!(strides.iter().all(|&stride| stride > 0), "strides must be positive, got {}", List(strides));
        ensure!(dilations.iter().all(|&dilation| dilation > 0), "dilations must be positive, got {}", List(dilations));
        ensure!(!filter.contains(&0), "the filter must not be empty, got size {}", List(filter));
        let mut window = [Slide::POINT; AXES];
        for (i, slide) in window[first..].iter_mut().enumerate() {
            let (len, stride) = (input[i] as u64, strides[i] as u64);
            let span = (filter[i] as u64 - 1) * dilations[i] as u64 + 1;
            let (before, output) = match self.padding {
                Padding::Same => {
                    let output = len.div_ceil(stride);
                    ((output.saturating_sub(1) * stride + span).saturating_sub(len) / 2, output)
                }
                Padding::Explicit(margins, rounding) => {
                    let [before, after] = margins[first + i];
                    ensure!(before >= 0 && after >= 0, "pad must not be negative, got [{before},{after}]");
                    let padded = len + before as u64 + after as u64;
                    ensure!(
                        span <= padded,
                        "a filter of size {} spans {span}, more than the {padded} of the padded input {}",
                        List(filter),
                        List(input)
                    );
                    let nudge = match rounding {
                        Rounding::Floor => 0,
                        Rounding::Round => stride / 2,
                        Rounding::Ceil => stride - 1,
                    };
                    (before as u64, (padded - span + nudge) / stride + 1)
                }
            };
            let reach = (output.saturating_sub(1) * stride + span).max(before + len);
            ensure!(reach <= MAX_ELEMENTS as u64, "a padded input of size {reach} is past the limit of {MAX_ELEMENTS}");
            let (stride, dilation) = (stride as usize, dilations[i] as usize);
            *slide = Slide {
                input: input[i],
                filter: filter[i],
                stride,
                dilation,
                before: before as usize,
                output: output as usize,
            };
        }
        Ok(window)
    }
}

/// The walk of a filter with these spatial lengths over `x`, which may lack the batch axis, and the result's shape.
#[optimize(size)]
pub fn plan(x: &Shape, filter: &[i32], options: &WindowOptions) -> Result<(Walk, Shape)> {
    let axes = filter.len();
    ensure!(
        x.rank() == axes + 1 || x.rank() == axes + 2,
        "x must have rank {} or {}, got shape {x}",
        axes + 1,
        axes + 2
    );
    ensure!(filter.iter().all(|&length| length > 0), "the filter's size must be positive, got {}", List(filter));
    let filter: PerAxis<usize> = filter.iter().map(|&length| length as usize).collect();
    let (batch, image) = x.split_at(x.rank() - axes - 1);
    let window = options.over(&image[..axes], &filter)?;
    let shape = Shape::join(&[batch, &window.map(|slide| slide.output)[AXES - axes..], &image[axes..]])?;
    Ok((Walk { window, images: batch.iter().product(), channels: image[axes] }, shape))
}

#[optimize(size)]
pub fn expect_gradient(dy: &Tensor, shape: &Shape) -> Result<()> {
    ensure!(dy.shape() == shape, "dy must have the result's shape {shape}, got {}", dy.shape());
    if dy.dtype().is_float() { Ok(()) } else { Err(dy.unsupported("dy")) }
}

/// The float dtype that `x` and `filter` share. Dividing a narrow integer gives float64, so the advice is about `x` first.
#[optimize(size)]
pub fn convolution_dtype(x: &Tensor, filter: &Tensor) -> Result<DType> {
    let (dtype, other) = (x.dtype(), filter.dtype());
    let advice = if other == DType::F32 { "x to float32" } else { "both to float32, or both to float64" };
    ensure!(dtype.is_float() && dtype == other, "x has dtype {dtype} and filter has dtype {other}; cast {advice}");
    Ok(dtype)
}
