//! Convolutions over one, two or three spatial axes, and their gradients.

use super::methods;
use super::options::{WindowOptions, convolution_dtype};
use super::runs::write_filtered;
use crate::error::{List, Result};
use crate::kernels::windows::conv::{self, Geometry};
use crate::kernels::windows::double_gradients;
use crate::kernels::windows::run_folds::FLOAT64_PRODUCTS;
use crate::kernels::windows::slide::{AXES, Slide};
use crate::kernels::windows::walk::{Target, Walk};
use crate::ops::dense::fused::Fusion;
use crate::ops::layout::{block, materialise, permute};
use crate::tensor::{DType, PerAxis, Shape, Tensor};

/// What every op here is told, apart from its tensors.
#[derive(Clone, Copy)]
pub struct Options {
    pub spatial_axes: usize,
    pub window: WindowOptions,
    pub channels_first: bool,
}

#[optimize(size)]
pub fn convolve(x: &Tensor, filter: &Tensor, options: &Options, fusion: &Fusion) -> Result<Tensor> {
    let dtype = convolution_dtype(x, filter)?;
    let (geometry, shape) = options.plan(x.shape(), "x", filter.shape())?;
    let x = options.channels_last(x)?;
    let fusion = if options.channels_first { &fusion.channels_last()? } else { fusion };
    let result = fusion.run(dtype, &shape, &|store| {
        if dtype == DType::F32 {
            Tensor::try_build(dtype, &shape, |out| methods::forward(&geometry, x.data(), filter, store, out))
        } else {
            convolve_doubles(&geometry, &x, filter, &shape)
        }
    })?;
    options.restore_channels(&result)
}

/// The gradient for an input of `x_shape`, which is also the transposed convolution of `dy`. Errors use `names` for
/// those two.
#[optimize(size)]
pub fn input_gradient(
    dy: &Tensor,
    filter: &Tensor,
    x_shape: &Shape,
    names: [&str; 2],
    options: &Options,
    fusion: &Fusion,
) -> Result<Tensor> {
    let (geometry, dy) = options.plan_gradient(x_shape, dy, names, filter.shape())?;
    filter.expect_dtype(dy.dtype(), "filter")?;
    let shape = options.with_channels_last(x_shape)?;
    let fusion = if options.channels_first { &fusion.channels_last()? } else { fusion };
    let dx = fusion.run(dy.dtype(), &shape, &|store| {
        if dy.dtype() == DType::F64 {
            return double_gradient(&geometry, Target::Input, filter, &dy, &shape);
        }
        Tensor::try_build(DType::F32, &shape, |out| methods::input_gradient(&geometry, dy.data(), filter, store, out))
    });
    options.restore_channels(&dx?)
}

#[optimize(size)]
pub fn filter_gradient(x: &Tensor, dy: &Tensor, filter_shape: &Shape, options: &Options) -> Result<Tensor> {
    let (geometry, dy) = options.plan_gradient(x.shape(), dy, ["x", "dy"], filter_shape)?;
    x.expect_dtype(dy.dtype(), "x")?;
    let x = options.channels_last(x)?;
    if dy.dtype() == DType::F64 {
        return double_gradient(&geometry, Target::Filter, &x, &dy, filter_shape);
    }
    if x.size() == 0 || dy.size() == 0 {
        return Tensor::zeros(DType::F32, filter_shape);
    }
    Tensor::try_build(DType::F32, filter_shape, |out| methods::filter_gradient(&geometry, x.data(), dy.data(), out))
}

/// The float64 convolution of an input whose channels are last.
#[inline(never)]
#[optimize(size)]
fn convolve_doubles(geometry: &Geometry, x: &Tensor, filter: &Tensor, shape: &Shape) -> Result<Tensor> {
    if x.size() == 0 || shape.size() == 0 {
        return Tensor::zeros(DType::F64, shape);
    }
    // With one channel it is depthwise, and fills its vectors with neighbouring pixels. That skips the padding, which is the
    // same as multiplying by it only if the weights are finite.
    let is_depthwise = geometry.in_channels * geometry.out_channels == 1 && geometry.window[0] == Slide::POINT;
    Tensor::try_build(DType::F64, shape, |out: &mut [u8]| {
        let weights = filter.data::<f64>();
        if is_depthwise && weights.iter().all(|weight| weight.is_finite()) {
            return write_filtered(FLOAT64_PRODUCTS, x, filter, &walk_of(geometry), out);
        }
        Ok(conv::convolve_f64(geometry, x.data(), weights, bytemuck::cast_slice_mut(out))?)
    })
}

fn walk_of(&Geometry { window, images, in_channels, .. }: &Geometry) -> Walk {
    Walk { window, images, channels: in_channels }
}

/// The float64 gradient for `target`, which has `shape`. `other` is the other operand.
#[inline(never)]
#[optimize(size)]
fn double_gradient(geometry: &Geometry, target: Target, other: &Tensor, dy: &Tensor, shape: &Shape) -> Result<Tensor> {
    if other.size() == 0 || dy.size() == 0 {
        return Tensor::zeros(DType::F64, shape);
    }
    if let (Target::Input, Some(reversed)) = (target, geometry.reversed()) {
        let [taps, from, to] = [geometry.taps(), geometry.in_channels, geometry.out_channels];
        let (block, row) = ((from * to) as isize, to as isize);
        let loops = [(taps, -block), (to, 1), (from, row)];
        let filter = materialise(other, (taps - 1) * from * to, loops, other.shape())?;
        return convolve_doubles(&reversed, dy, &filter, shape);
    }
    Tensor::build(DType::F64, shape, |out| {
        double_gradients::convolution(&walk_of(geometry), geometry.out_channels, target, other.data(), dy.data(), out)
    })
}

impl Options {
    /// The geometry, and the result's shape with the channels last. Like the input, that may lack the batch axis.
    #[optimize(size)]
    pub(super) fn plan(&self, input: &Shape, name: &str, filter: &Shape) -> Result<(Geometry, Shape)> {
        let axes = self.spatial_axes;
        ensure!(
            input.rank() == axes + 1 || input.rank() == axes + 2,
            "{name} must have rank {} or {}, got shape {input}",
            axes + 1,
            axes + 2
        );
        ensure!(filter.rank() == axes + 2, "filter must have rank {}, got shape {filter}", axes + 2);
        let moved = self.with_channels_last(input)?;
        let (batch, image) = moved.split_at(input.rank() - axes - 1);
        let (in_channels, out_channels) = (filter[axes], filter[axes + 1]);
        ensure!(
            image[axes] == in_channels,
            "{name} of shape {input} has {} channels, but the filter of shape {filter} takes {in_channels}",
            image[axes]
        );
        let WindowOptions { strides, dilations, .. } = self.window;
        ensure!(
            strides.iter().all(|&stride| stride <= 1) || dilations.iter().all(|&dilation| dilation <= 1),
            "strides {} and dilations {} must not both exceed 1",
            List(&strides[AXES - axes..]),
            List(&dilations[AXES - axes..])
        );
        let window = self.window.over(&image[..axes], &filter[..axes])?;
        let shape = Shape::join(&[batch, &window.map(|slide| slide.output)[AXES - axes..], &[out_channels]])?;
        Ok((Geometry { window, images: batch.iter().product(), in_channels, out_channels }, shape))
    }

    /// The geometry, and `dy` with the channels last and the shape of the convolution's result. As in tfjs, pixels
    /// beyond that shape are ignored.
    #[optimize(size)]
    fn plan_gradient(
        &self,
        input: &Shape,
        dy: &Tensor,
        [name, dy_name]: [&str; 2],
        filter: &Shape,
    ) -> Result<(Geometry, Tensor)> {
        if !dy.dtype().is_float() {
            return Err(dy.unsupported(dy_name));
        }
        let (geometry, shape) = self.plan(input, name, filter)?;
        let spatial = shape.rank() - 1 - self.spatial_axes..shape.rank() - 1;
        let covers = |given: Shape| {
            (0..shape.rank())
                .all(|axis| given[axis] == shape[axis] || given[axis] > shape[axis] && spatial.contains(&axis))
        };
        ensure!(
            dy.rank() == shape.rank() && covers(self.with_channels_last(dy.shape())?),
            "{dy_name} has shape {}, but the convolution of {name} {input} with the filter gives {shape}{}",
            dy.shape(),
            if self.channels_first { " with the channels last" } else { "" }
        );
        Ok((geometry, block(&self.channels_last(dy)?, &[0; AXES + 2][..shape.rank()], &shape)?))
    }

    /// The order of axes that moves the channels from before the spatial axes to after them.
    #[optimize(size)]
    fn order(&self, rank: usize) -> PerAxis<usize> {
        let channels = rank - 1 - self.spatial_axes;
        (0..rank).map(|axis| if axis == rank - 1 { channels } else { axis + usize::from(axis >= channels) }).collect()
    }

    #[optimize(size)]
    fn with_channels_last(&self, shape: &Shape) -> Result<Shape> {
        if !self.channels_first {
            return Ok(*shape);
        }
        Shape::new(&self.order(shape.rank()).iter().map(|&axis| shape[axis]).collect::<PerAxis<_>>())
    }

    #[optimize(size)]
    pub(super) fn channels_last(&self, x: &Tensor) -> Result<Tensor> {
        if self.channels_first { permute(x, &self.order(x.rank())) } else { Ok(x.clone()) }
    }

    #[optimize(size)]
    pub(super) fn restore_channels(&self, x: &Tensor) -> Result<Tensor> {
        if !self.channels_first {
            return Ok(x.clone());
        }
        let mut inverse = self.order(x.rank());
        self.order(x.rank()).iter().enumerate().for_each(|(to, &from)| inverse[from] = to);
        permute(x, &inverse)
    }
}
