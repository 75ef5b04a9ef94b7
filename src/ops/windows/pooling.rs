//! Pooling over two or three spatial axes, and its gradients.

use bytemuck::cast_slice_mut;

use super::maxima::Search;
use super::options::{WindowOptions, expect_gradient, plan};
use super::runs::windows;
use crate::error::Result;
use crate::kernels::windows::grid::Weights;
use crate::kernels::windows::max_gradient::max_gradient;
pub use crate::kernels::windows::pooling::Pooling;
use crate::kernels::windows::pooling::pool as pool_rows;
use crate::kernels::windows::run_folds::INTEGER_MAXIMA;
use crate::kernels::windows::runs::{Places, Windows};
use crate::kernels::windows::slide::Slide;
use crate::kernels::windows::walk::Walk;
use crate::kernels::windows::{double_gradients, gradients};
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::cast;
use crate::ops::elementwise::power::saturated;
use crate::ops::layout::broadcast::broadcast_to;
use crate::tensor::{DType, Scratch, Shape, Tensor};

/// A window that reads more than this along one axis is summed in float64, so that it does not drift.
const LONGEST_FLOAT32_SUM: usize = 256;

/// A larger window is pooled across and then down, so that its time grows with its side and not with its area.
const LONGEST_UNSEPARATED_SIDE: usize = 3;

/// The gradient of a larger mean is spread one axis at a time.
const SMALL_WINDOW: f64 = 9.0;

pub fn pool(kind: Pooling, x: &Tensor, filter: &[i32], options: &WindowOptions) -> Result<Tensor> {
    let (walk, shape) = plan(x.shape(), filter, options)?;
    if x.dtype().is_float() && x.size() > 0 && walk.window.iter().all(keeps_pixels) {
        return Ok(x.clone());
    }
    if !(x.dtype().is_float() || kind == Pooling::Max && x.dtype().is_real()) {
        return Err(x.unsupported("x"));
    }
    if shape.size() == 0 || x.size() == 0 {
        return broadcast_to(
            &saturated(if kind == Pooling::Max { f64::NEG_INFINITY } else { 0.0 }, x.dtype())?,
            &shape,
        );
    }
    let is_short = walk.window.iter().all(|slide| slide.filter.min(slide.input) <= LONGEST_FLOAT32_SUM);
    let widens = x.dtype() == DType::F32 && !is_short && kind != Pooling::Max;
    let pooled = pool_axes(kind, &cast(x, if widens { DType::F64 } else { x.dtype() })?, &walk)?;
    cast(&pooled.reshaped(&shape), x.dtype())
}

/// Whether each window is the pixel in the same place. As in tfjs, one that holds only padding then counts as that too.
fn keeps_pixels(slide: &Slide) -> bool {
    let in_place = |at| slide.source(at, 0).is_none_or(|source| source == at);
    slide.filter == 1 && slide.output == slide.input && (0..slide.output).all(in_place)
}

/// A third axis is a second pass, over images whose one column is a whole plane.
#[optimize(size)]
fn pool_axes(kind: Pooling, x: &Tensor, walk: &Walk) -> Result<Tensor> {
    let pass = |x: &Tensor, images: usize, rows: &Slide, columns: &Slide, channels: usize| {
        let shape = Shape::new(&[images, rows.output, columns.output, channels])?;
        Tensor::try_build(x.dtype(), &shape, |out: &mut [u8]| {
            if x.dtype().is_float() {
                let is_double = x.dtype() == DType::F64;
                return Ok(pool_rows(kind, is_double, x.data(), rows, columns, channels, cast_slice_mut(out))?);
            }
            let flip = u64::from(!x.dtype().is_signed_integer()) << (8 * x.width() - 1);
            Windows { flip, ..windows(x, rows, columns, channels) }
                .run(INTEGER_MAXIMA[x.width().ilog2() as usize], out);
            Ok(())
        })
    };
    let [planes, rows, columns] = &walk.window;
    let images = walk.images * planes.input;
    // The kernel for floats separates the two axes by itself.
    let flat = if !x.dtype().is_float() && rows.filter.min(columns.filter) > LONGEST_UNSEPARATED_SIDE {
        let narrowed = pass(x, images * rows.input, &Slide::POINT, columns, walk.channels)?;
        pass(&narrowed, images, rows, &Slide::POINT, columns.output * walk.channels)?
    } else {
        pass(x, images, rows, columns, walk.channels)?
    };
    if *planes == Slide::POINT {
        return Ok(flat);
    }
    pass(&flat, walk.images, &Slide::POINT, planes, rows.output * columns.output * walk.channels)
}

/// Each of `dy` is shared among the inputs under its window; with `counts_padding`, the padding takes shares too.
#[optimize(size)]
pub fn mean_gradient(
    dy: &Tensor,
    x: &Shape,
    filter: &[i32],
    options: &WindowOptions,
    counts_padding: bool,
) -> Result<Tensor> {
    let (walk, shape) = plan(x, filter, options)?;
    expect_gradient(dy, &shape)?;
    if dy.size() == 0 || x.size() == 0 {
        return Tensor::zeros(dy.dtype(), x);
    }
    let spread = |walk: &Walk, dy: &Tensor, share: f64| {
        let [_, rows, columns] = walk.window;
        Tensor::try_build(
            dy.dtype(),
            &Shape::new(&[walk.images, rows.input, columns.input, walk.channels])?,
            |dx: &mut [f32]| {
                if dy.dtype() == DType::F64 {
                    double_gradients::spread(walk, share, dy.data(), cast_slice_mut(dx));
                    return Ok(());
                }
                Ok(gradients::input_gradient(walk, dy.data(), Weights::Uniform(share as f32), dx)?)
            },
        )
    };
    let is_even = counts_padding || walk.window.iter().all(|slide| slide.whole_windows() == (0..slide.output));
    let area = filter.iter().map(|&length| f64::from(length)).product::<f64>();
    let (mut result, mut share) = if is_even { (dy.clone(), 1.0 / area) } else { (shares(dy, &walk)?, 1.0) };
    if area <= SMALL_WINDOW && walk.window[0] == Slide::POINT {
        return Ok(spread(&walk, &result, share)?.reshaped(x));
    }
    // One axis at a time, as the columns of one image whose rows are the axes before it.
    let mut channels = walk.channels;
    for &slide in walk.window.iter().rev().filter(|&&slide| slide != Slide::POINT) {
        let lines = result.size() / channels / slide.output;
        let rows = Slide { input: lines, output: lines, ..Slide::POINT };
        result = spread(&Walk { window: [Slide::POINT, rows, slide], images: 1, channels }, &result, share)?;
        (channels, share) = (channels * slide.input, 1.0);
    }
    Ok(result.reshaped(x))
}

/// Each of `dy` over the number of inputs under its window.
#[optimize(size)]
fn shares(dy: &Tensor, walk: &Walk) -> Result<Tensor> {
    let [planes, rows, columns] = &walk.window;
    let pixels = planes.output * rows.output * columns.output;
    let counts = Tensor::try_build(DType::I32, &Shape::new(&[pixels, 1])?, |out: &mut [u32]| {
        let mut widths = Scratch::new(columns.output)?;
        widths.iter_mut().enumerate().for_each(|(at, width)| *width = columns.taps(at).len().max(1) as u32);
        for (line, out) in out.chunks_mut(columns.output).enumerate() {
            let lines = (planes.taps(line / rows.output).len() * rows.taps(line % rows.output).len()).max(1) as u32;
            out.iter_mut().zip(widths.iter()).for_each(|(out, width)| *out = lines * width);
        }
        Ok(())
    })?;
    apply("div", &[&dy.reshaped(&Shape::new(&[walk.images, pixels, walk.channels])?), &counts])
}

#[inline(never)]
#[optimize(size)]
fn search(x: &Tensor, filter: &[i32], options: &WindowOptions) -> Result<Search> {
    let (walk, shape) = plan(x.shape(), filter, options)?;
    Search::new(x, None, walk, shape)
}

/// As in tfjs, a tie goes to the first tap in two dimensions and to the last in three.
fn places_for(filter: &[i32]) -> Places {
    Places { first_wins: filter.len() < 3, ..Places::LAST_INPUT }
}

/// The maxima and their flat indices, within the whole of `x` or within each image.
#[optimize(size)]
pub fn max_pool_with_argmax(
    x: &Tensor,
    filter: &[i32],
    options: &WindowOptions,
    include_batch: bool,
) -> Result<[Tensor; 2]> {
    x.expect_rank(4, "x")?;
    let places = search(x, filter, options)?.places(Places { within_image: !include_batch, ..places_for(filter) })?;
    Ok([pool(Pooling::Max, x, filter, options)?, places])
}

/// For each window, the flat index in `x` that its gradient goes to, or -1.
#[optimize(size)]
pub fn max_pool_places(x: &Tensor, filter: &[i32], options: &WindowOptions) -> Result<Tensor> {
    search(x, filter, options)?.places(places_for(filter))
}

#[optimize(size)]
pub fn max_pool_gradient(dy: &Tensor, x: &Tensor, filter: &[i32], options: &WindowOptions) -> Result<Tensor> {
    let ((walk, shape), places) = (plan(x.shape(), filter, options)?, places_for(filter));
    if x.dtype() != DType::F32 || dy.dtype() != DType::F32 || shape.size() == 0 {
        return Search::new(x, None, walk, shape)?.input_gradient(dy, places);
    }
    expect_gradient(dy, &shape)?;
    Tensor::try_build(DType::F32, x.shape(), |dx| Ok(max_gradient(&walk, x.data(), dy.data(), !places.first_wins, dx)?))
}
