//! Depthwise convolution and its gradients. A filter's axes are height, width, input channels and the multiplier.

use super::conv::Options;
use super::options::{convolution_dtype, expect_gradient};
use super::runs::depthwise_f64;
use crate::error::Result;
use crate::kernels::dense::activation::Activation;
use crate::kernels::dense::gemm::{self, Addend, Store, store_late};
use crate::kernels::windows::conv::{Geometry, grouped};
use crate::kernels::windows::depthwise::{Depthwise, LANES};
use crate::kernels::windows::grid::Weights;
use crate::kernels::windows::walk::{Target, Walk};
use crate::kernels::windows::{double_gradients, gradients};
use crate::ops::dense::fused::Fusion;
use crate::ops::layout::pad::pad;
use crate::ops::layout::{block, materialise, reverse};
use crate::ops::reduce::sum;
use crate::tensor::{DType, Shape, Tensor};

#[optimize(size)]
pub fn depthwise(x: &Tensor, filter: &Tensor, options: &Options, fusion: &Fusion) -> Result<Tensor> {
    let dtype = convolution_dtype(x, filter)?;
    let (walk, shape) = plan(x.shape(), filter.shape(), options)?;
    let fusion = if options.channels_first { &fusion.channels_last()? } else { fusion };
    let result = fusion.run(dtype, &shape, &|store| {
        if shape.size() == 0 {
            return Tensor::zeros(dtype, &shape);
        }
        let x = repeat_channels(&options.channels_last(x)?, filter.shape()[3])?;
        match dtype {
            DType::F32 if matches!(store.addend, Addend::Nothing) => {
                convolve(&walk, &x, filter, store.bias, store.activation, &shape)
            }
            DType::F32 => {
                let sums = convolve(&walk, &x, filter, None, Activation::Linear, &shape)?;
                Tensor::build(dtype, &shape, |out| {
                    out.copy_from_slice(sums.data());
                    store_late(store, &mut gemm::Target::new(out, shape.size() / walk.channels, walk.channels));
                })
            }
            _ => depthwise_f64(&x, filter, &walk, &shape),
        }
    })?;
    options.restore_channels(&result)
}

#[optimize(size)]
pub fn input_gradient(dy: &Tensor, filter: &Tensor, x_shape: &Shape, options: &Options) -> Result<Tensor> {
    let (walk, shape) = plan(x_shape, filter.shape(), options)?;
    expect_gradient(dy, &shape)?;
    filter.expect_dtype(dy.dtype(), "filter")?;
    let (geometry, _) = options.plan(x_shape, "x", filter.shape())?;
    if dy.size() == 0 || x_shape.size() == 0 {
        return Tensor::zeros(dy.dtype(), x_shape);
    }
    let (repeated, multiplier) = (x_shape.with(x_shape.rank() - 1, walk.channels as u64)?, filter.shape()[3]);
    let copies = match geometry.reversed() {
        Some(Geometry { window, .. }) => {
            let (walk, filter) = (Walk { window, ..walk }, reverse(filter, &[0, 1])?);
            match dy.dtype() {
                DType::F32 => convolve(&walk, dy, &filter, None, Activation::Linear, &repeated)?,
                _ => depthwise_f64(dy, &filter, &walk, &repeated)?,
            }
        }
        None if dy.dtype() == DType::F64 => double_gradient(&walk, Target::Input, filter, dy, &repeated)?,
        None => Tensor::try_build(DType::F32, &repeated, |dx| {
            Ok(gradients::input_gradient(&walk, dy.data(), Weights::PerChannel(filter.data()), dx)?)
        })?,
    };
    if multiplier == 1 {
        return Ok(copies);
    }
    Ok(sum(&copies.reshaped(&Shape::new(&[x_shape.size(), multiplier])?), &[1], false)?.reshaped(x_shape))
}

#[optimize(size)]
pub fn filter_gradient(x: &Tensor, dy: &Tensor, filter_shape: &Shape, options: &Options) -> Result<Tensor> {
    let (walk, shape) = plan(x.shape(), filter_shape, options)?;
    expect_gradient(dy, &shape)?;
    x.expect_dtype(dy.dtype(), "x")?;
    if x.size() == 0 || dy.size() == 0 {
        return Tensor::zeros(dy.dtype(), filter_shape);
    }
    let x = repeat_channels(x, filter_shape[3])?;
    if dy.dtype() == DType::F64 {
        return double_gradient(&walk, Target::Filter, &x, dy, filter_shape);
    }
    Tensor::try_build(DType::F32, filter_shape, |out| Ok(gradients::filter_gradient(&walk, x.data(), dy.data(), out)?))
}

/// The float64 gradient for `target`, which has `shape`. `other` is the other operand.
#[inline(never)]
fn double_gradient(walk: &Walk, target: Target, other: &Tensor, dy: &Tensor, shape: &Shape) -> Result<Tensor> {
    Tensor::build(DType::F64, shape, |out| double_gradients::depthwise(walk, target, other.data(), dy.data(), out))
}

/// The walk over an input whose channels are repeated, and the result's shape with the channels last.
#[inline(never)]
#[optimize(size)]
fn plan(input: &Shape, filter: &Shape, options: &Options) -> Result<(Walk, Shape)> {
    let (geometry, shape) = options.plan(input, "x", filter)?;
    let channels = filter[2] * filter[3];
    let walk = Walk { window: geometry.window, images: geometry.images, channels };
    Ok((walk, shape.with(shape.rank() - 1, channels as u64)?))
}

/// Repeats each channel in place, after which the multiplier is 1.
#[inline(never)]
#[optimize(size)]
fn repeat_channels(x: &Tensor, multiplier: usize) -> Result<Tensor> {
    if multiplier == 1 {
        return Ok(x.clone());
    }
    let last = x.rank() - 1;
    let shape = x.shape().with(last, x.shape()[last] as u64 * multiplier as u64)?;
    materialise(x, 0, [(x.size(), 1), (multiplier, 0)], &shape)
}

#[inline(never)]
#[optimize(size)]
fn convolve(
    walk: &Walk,
    x: &Tensor,
    filter: &Tensor,
    bias: Option<&[f32]>,
    activation: Activation,
    shape: &Shape,
) -> Result<Tensor> {
    let Walk { window: window @ [_, rows, columns], images, channels } = *walk;
    // With one channel this is an ordinary convolution, which can fill its vectors with neighbouring pixels.
    let geometry = Geometry { window, images, in_channels: 1, out_channels: 1 };
    if channels == 1
        && let Some(pixels) = grouped::group_size(&geometry)
    {
        let (store, mut is_right) = (Store { bias, activation, ..Store::PLAIN }, false);
        let result = Tensor::try_build(DType::F32, shape, |out| {
            is_right = grouped::convolve(&geometry, pixels, x.data(), filter.data(), &store, out)?;
            Ok(())
        })?;
        if is_right {
            return Ok(result);
        }
    }
    if channels < LANES {
        return convolve_widened(walk, x, filter, bias, activation, shape);
    }
    Tensor::try_build(DType::F32, shape, |out| {
        Ok(Depthwise { x: x.data(), filter: filter.data(), bias, activation, rows, columns, channels }.run(out)?)
    })
}

/// Pads the channels to one vector, and drops the spare ones afterwards.
#[inline(never)]
#[optimize(size)]
fn convolve_widened(
    walk: &Walk,
    x: &Tensor,
    filter: &Tensor,
    bias: Option<&[f32]>,
    activation: Activation,
    shape: &Shape,
) -> Result<Tensor> {
    let (channels, zero) = (walk.channels, Tensor::zeros(DType::F32, &Shape::SCALAR)?);
    let widen = |tensor: &Tensor| {
        let pixels = tensor.reshaped(&Shape::new(&[tensor.size() / channels, channels])?);
        pad(&pixels, &[0, 0, 0, (LANES - channels) as i32], &zero)
    };
    let padded = |values: &[f32]| std::array::from_fn::<f32, LANES, _>(|i| values.get(i).copied().unwrap_or(0.0));
    let biases = padded(bias.unwrap_or_default());
    let lists = activation.per_channel().map(|lists| lists.map(padded));
    let activation = activation.with_per_channel(lists.as_ref().map(|[first, second]| [&first[..], second]));
    let (walk, wide) = (Walk { channels: LANES, ..*walk }, shape.with(shape.rank() - 1, LANES as u64)?);
    let result = convolve(&walk, &widen(x)?, &widen(filter)?, Some(&biases), activation, &wide)?;
    block(&result, &[0; 4][..shape.rank()], shape)
}
