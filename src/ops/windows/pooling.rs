//! Pooling over two or three spatial axes, and its gradients.

use super::maxima::{NOWHERE, Search};
use super::options::{WindowOptions, expect_gradient, plan};
use crate::error::Result;
pub use crate::kernels::windows::pooling::Pooling;
use crate::kernels::windows::pooling::pool as pool_rows;
use crate::kernels::windows::slide::Slide;
use crate::kernels::windows::walk::{Target, Walk};
use crate::ops::elementwise::cast::cast;
use crate::tensor::{DType, Shape, Tensor};

/// A window that reads more than this along one axis is summed in float64, so that it does not drift.
const LONGEST_FLOAT32_SUM: usize = 256;

pub fn pool(kind: Pooling, x: &Tensor, filter: &[i32], options: &WindowOptions) -> Result<Tensor> {
    let (walk, shape) = plan(x.shape(), filter, options)?;
    if x.dtype().is_float() && x.size() > 0 && walk.window.iter().all(keeps_pixels) {
        return Ok(x.clone());
    }
    let is_short = walk.window.iter().all(|slide| slide.filter.min(slide.input) <= LONGEST_FLOAT32_SUM);
    if x.dtype() == DType::F32 && x.size() > 0 && shape.size() > 0 && (is_short || kind == Pooling::Max) {
        return Ok(pool_f32(kind, x, &walk)?.reshaped(&shape));
    }
    if kind == Pooling::Max {
        return Search::new(x, None, walk, shape)?.maxima();
    }
    if !x.dtype().is_float() {
        return Err(x.unsupported("x"));
    }
    let wide = cast(x, DType::F64)?;
    let values = wide.data::<f64>();
    let sums = Tensor::build(DType::F64, &shape, |out| {
        walk.run(Target::Output, out, 0.0, |sums, visit| {
            let share = if kind == Pooling::Mean { 1.0 / visit.taps as f64 } else { 1.0 };
            sums.iter_mut().zip(&values[visit.input..]).for_each(|(sum, value)| *sum += share * value);
        });
    })?;
    cast(&sums, x.dtype())
}

/// Whether each window is the pixel in the same place. As in tfjs, one that holds only padding then counts as that too.
fn keeps_pixels(slide: &Slide) -> bool {
    let in_place = |at| slide.source(at, 0).is_none_or(|source| source == at);
    slide.filter == 1 && slide.output == slide.input && (0..slide.output).all(in_place)
}

/// A third axis is a second pass, over images whose one column is a whole plane.
#[optimize(size)]
fn pool_f32(kind: Pooling, x: &Tensor, walk: &Walk) -> Result<Tensor> {
    let pass = |x: &Tensor, images: usize, rows: &Slide, columns: &Slide, channels: usize| {
        let shape = Shape::new(&[images, rows.output, columns.output, channels])?;
        Tensor::try_build(DType::F32, &shape, |out| Ok(pool_rows(kind, x.data(), rows, columns, channels, out)?))
    };
    let [planes, rows, columns] = &walk.window;
    let flat = pass(x, walk.images * planes.input, rows, columns, walk.channels)?;
    if *planes == Slide::POINT {
        return Ok(flat);
    }
    pass(&flat, walk.images, &Slide::POINT, planes, rows.output * columns.output * walk.channels)
}

/// Each of `dy` is shared among the inputs under its window; with `counts_padding`, the padding takes shares too.
pub fn mean_gradient(
    dy: &Tensor,
    x: &Shape,
    filter: &[i32],
    options: &WindowOptions,
    counts_padding: bool,
) -> Result<Tensor> {
    let (walk, shape) = plan(x, filter, options)?;
    expect_gradient(dy, &shape)?;
    let (dy, area) = (dy.data::<f32>(), filter.iter().map(|&length| length as f32).product::<f32>());
    Tensor::build(DType::F32, x, |dx| {
        walk.run(Target::Input, dx, 0.0, |sums, visit| {
            let share = 1.0 / if counts_padding { area } else { visit.taps as f32 };
            sums.iter_mut().zip(&dy[visit.output..]).for_each(|(sum, dy)| *sum += share * dy);
        });
    })
}

#[optimize(size)]
fn max_pool(x: &Tensor, filter: &[i32], options: &WindowOptions) -> Result<(Search, Tensor)> {
    let (walk, shape) = plan(x.shape(), filter, options)?;
    Ok((Search::new(x, None, walk, shape)?, pool(Pooling::Max, x, filter, options)?))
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
    let (search, maxima) = max_pool(x, filter, options)?;
    let places = search.places(&maxima, Target::Input, false)?;
    if include_batch {
        return Ok([maxima, places]);
    }
    let image_len = x.shape()[1..].iter().product::<usize>().max(1) as i32;
    let within_image = Tensor::build(DType::I32, places.shape(), |out: &mut [i32]| {
        for (out, &place) in out.iter_mut().zip(places.data::<i32>()) {
            *out = if place == NOWHERE { place } else { place % image_len };
        }
    })?;
    Ok([maxima, within_image])
}

/// As in tfjs, a tie goes to the first tap in two dimensions and to the last in three.
#[optimize(size)]
pub fn max_pool_gradient(dy: &Tensor, x: &Tensor, filter: &[i32], options: &WindowOptions) -> Result<Tensor> {
    let (search, maxima) = max_pool(x, filter, options)?;
    search.gradient(&maxima, dy, Target::Input, filter.len() == 3, x.shape())
}
