//! Convolutions over one, two or three spatial axes, and their gradients.

use super::options::{WindowOptions, convolution_dtype};
use crate::error::{List, Result};
use crate::kernels::dense::gemm::{
    Addend, Batches, Matrix, PANEL, Panels, Store, Target, gemm, pack, packed_len, store_late,
};
use crate::kernels::windows::conv::{self, Geometry, grouped, spread, winograd};
use crate::kernels::windows::slide::AXES;
use crate::ops::dense::fused::Fusion;
use crate::ops::dense::weights::{self, Layout};
use crate::ops::layout::{block, permute};
use crate::tensor::{DType, PerAxis, Scratch, Shape, Tensor};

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
            Tensor::try_build(dtype, &shape, |out| forward(&geometry, x.data(), filter, store, out))
        } else if x.size() == 0 {
            Tensor::zeros(dtype, &shape)
        } else {
            Tensor::try_build(dtype, &shape, |out| Ok(conv::convolve_f64(&geometry, x.data(), filter.data(), out)?))
        }
    })?;
    options.restore_channels(&result)
}

/// The float32 convolution, by the method that suits it.
#[optimize(size)]
fn forward(geometry: &Geometry, x: &[f32], filter: &Tensor, store: &Store, out: &mut [f32]) -> Result<()> {
    let Geometry { in_channels, out_channels, .. } = *geometry;
    let taps = filter.data();
    if winograd::suits(geometry) {
        let lengths = [winograd::POINTS, packed_len(in_channels, out_channels)];
        let transformed = weights::arranged(filter, Layout::Winograd { in_channels }, &lengths, &|transformed| {
            winograd::transform_filter(geometry, taps, &mut Scratch::new(in_channels * out_channels)?, transformed);
            Ok(())
        })?;
        if winograd::convolve(geometry, x, &transformed.values, store, out) {
            return Ok(());
        }
    }
    if let Some(reversed) = geometry.reversed().filter(|reversed| !x.is_empty() && spread::suits(reversed)) {
        let (depth, columns) = (in_channels, reversed.size().depth);
        let layout = Layout::Spread { in_channels, out_channels, reversed: true };
        let packed = weights::arranged(filter, layout, &[packed_len(depth, columns)], &|packed| {
            let mut reverse = Scratch::new(taps.len())?;
            conv::reverse_filter(geometry, taps, &mut reverse);
            pack(&Matrix::new(&reverse, columns, depth).transposed(), packed);
            Ok(())
        })?;
        return Ok(spread::input_gradient(&reversed, x, Panels::new(&packed.values, depth), store, out)?);
    }
    if let (Some(pixels), Addend::Nothing) = (grouped::group_size(geometry), store.addend)
        && grouped::convolve(geometry, pixels, x, taps, store, out)?
    {
        return Ok(());
    }
    let size = geometry.size();
    let matrix = Matrix::new(taps, size.depth, size.columns);
    weights::with_right(filter, matrix, &size, &mut |right| {
        geometry.with_patches(x, |patches| gemm(&size, &patches, right, Batches::ONE, store, out))
    });
    Ok(())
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
    filter.expect_dtype(DType::F32, "filter")?;
    let (geometry, dy) = options.plan_gradient(x_shape, dy, names, filter.shape())?;
    let Geometry { in_channels, out_channels, .. } = geometry;
    let shape = options.with_channels_last(x_shape)?;
    let fusion = if options.channels_first { &fusion.channels_last()? } else { fusion };
    let dx = fusion.run(DType::F32, &shape, &|store| {
        if dy.size() == 0 {
            Tensor::build(DType::F32, &shape, |out| {
                out.fill(0.0);
                store_late(store, &mut Target::new(out, shape.size() / in_channels, in_channels));
            })
        } else if spread::suits(&geometry) && !geometry.reversed().is_some_and(|reversed| winograd::suits(&reversed)) {
            let (depth, columns) = (out_channels, geometry.size().depth);
            let layout = Layout::Spread { in_channels, out_channels, reversed: false };
            let packed = weights::arranged(filter, layout, &[packed_len(depth, columns)], &|packed| {
                pack(&Matrix::new(filter.data(), columns, depth).transposed(), packed);
                Ok(())
            })?;
            let filter = Panels::new(&packed.values, depth);
            Tensor::try_build(DType::F32, &shape, |out| {
                Ok(spread::input_gradient(&geometry, dy.data(), filter, store, out)?)
            })
        } else if let Some(reversed) = geometry.reversed() {
            let filter =
                Tensor::build(DType::F32, filter.shape(), |out| conv::reverse_filter(&geometry, filter.data(), out))?;
            Tensor::try_build(DType::F32, &shape, |out| forward(&reversed, dy.data(), &filter, store, out))
        } else {
            Tensor::try_build(DType::F32, &shape, |out| {
                let lengths = [geometry.taps(), packed_len(out_channels, in_channels)];
                let taps = weights::arranged(
                    filter,
                    Layout::BackwardTaps { in_channels, out_channels },
                    &lengths,
                    &|packed| {
                        conv::pack_taps(&geometry, filter.data(), packed);
                        Ok(())
                    },
                )?;
                conv::input_gradient(&geometry, dy.data(), &taps.values, store, out);
                Ok(())
            })
        }
    });
    options.restore_channels(&dx?)
}

#[optimize(size)]
pub fn filter_gradient(x: &Tensor, dy: &Tensor, filter_shape: &Shape, options: &Options) -> Result<Tensor> {
    x.expect_dtype(DType::F32, "x")?;
    let (geometry, dy) = options.plan_gradient(x.shape(), dy, ["x", "dy"], filter_shape)?;
    let x = options.channels_last(x)?;
    if x.size() == 0 || dy.size() == 0 {
        return Tensor::zeros(DType::F32, filter_shape);
    }
    Tensor::try_build(DType::F32, filter_shape, |out| {
        // The reverse convolution has the same gradient, and its patches are those of `dy`, which may be much shorter.
        let is_narrow = 2 * geometry.out_channels <= geometry.in_channels && geometry.out_channels < 2 * PANEL;
        match geometry.reversed().filter(|_| is_narrow) {
            Some(reversed) => {
                let mut reverse = Scratch::new(out.len())?;
                conv::filter_gradient(&reversed, dy.data(), x.data(), &mut reverse)?;
                conv::reverse_filter(&reversed, &reverse, out);
            }
            None => conv::filter_gradient(&geometry, x.data(), dy.data(), out)?,
        }
        Ok(())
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
        dy.expect_dtype(DType::F32, dy_name)?;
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
