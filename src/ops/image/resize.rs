//! Resizing and cropping.

use super::to_float32;
use crate::error::{AllocResult, Result};
use crate::kernels::image::convert::{Sample, sampler};
use crate::kernels::image::resample::{Resampling, Taps};
use crate::ops::indexing::gather::checked_indices;
use crate::ops::windows::options::expect_gradient;
use crate::tensor::{DType, Shape, Tensor};

/// Where the outputs of a resize lie on the input.
#[derive(Clone, Copy)]
pub struct Grid {
    pub nearest: bool,
    pub align_corners: bool,
    pub half_pixel_centers: bool,
}

impl Grid {
    fn taps(self, input: usize, output: usize, pitch: usize) -> AllocResult<Taps> {
        let inset = usize::from(self.align_corners && output > 1);
        let centre = if self.half_pixel_centers { 0.5 } else { 0.0 };
        Taps::new(1, input, output, pitch, &|_, index| {
            // Dividing last keeps a place that falls on a pixel exact.
            let place = (index as f64 + centre) * (input - inset) as f64 / (output - inset) as f64;
            let place = match (self.nearest, self.align_corners) {
                (false, _) => place - centre,
                (true, true) => (place + 0.5).floor(),
                (true, false) => place.floor(),
            };
            place.clamp(0.0, (input - 1) as f64)
        })
    }

    /// The result's shape. Like `images`, it may lack the batch axis.
    #[optimize(size)]
    fn resized(self, images: &Shape, size: &[usize]) -> Result<Shape> {
        ensure!(images.rank() == 3 || images.rank() == 4, "images must have rank 3 or 4, got shape {images}");
        ensure!(
            !(self.align_corners && self.half_pixel_centers),
            "alignCorners and halfPixelCenters exclude each other"
        );
        let (batch, image) = images.split_at(images.rank() - 3);
        let shape = Shape::join(&[batch, size, &image[2..]])?;
        ensure!(shape.size() == 0 || images.size() > 0, "images of shape {images} have no pixels to resize");
        Ok(shape)
    }

    /// Neither shape is empty.
    #[optimize(size)]
    fn plan(self, images: &Shape, resized: &Shape) -> Result<Resampling<'static>> {
        let (from, to) = (&images[images.rank() - 3..], &resized[images.rank() - 3..]);
        let (rows, columns) = (self.taps(from[0], to[0], 1)?, self.taps(from[1], to[1], from[2])?);
        Ok(Resampling { rows, columns, channels: from[2], sources: None, fill: 0.0, sample: None })
    }
}

/// `x` with the loop that converts it as it is read, or else as float32. Converting it whole is faster where the result has
/// about as many elements, as each is then read several times.
#[optimize(size)]
fn readable(x: &Tensor, result: &Shape, name: &str) -> Result<(Tensor, Option<Sample>)> {
    match sampler(x.dtype()).filter(|_| result.size() < x.size() / 4) {
        None => Ok((to_float32(x, name)?, None)),
        sample => Ok((x.clone(), sample)),
    }
}

#[optimize(size)]
pub fn resize(images: &Tensor, size: [usize; 2], grid: Grid) -> Result<Tensor> {
    let shape = grid.resized(images.shape(), &size)?;
    let (x, sample) = if grid.nearest { (images.clone(), None) } else { readable(images, &shape, "images")? };
    Tensor::try_build(if grid.nearest { x.dtype() } else { DType::F32 }, &shape, |out| {
        Ok(Resampling { sample, ..grid.plan(x.shape(), &shape)? }.run(grid.nearest, x.bytes(), x.width(), out)?)
    })
}

#[optimize(size)]
pub fn resize_gradient(dy: &Tensor, images: &Shape, grid: Grid) -> Result<Tensor> {
    dy.expect_min_rank(3, "dy")?;
    let shape = grid.resized(images, &dy.shape()[dy.rank() - 3..][..2])?;
    expect_gradient(dy, &shape)?;
    dy.expect_dtype(DType::F32, "dy")?;
    if dy.size() == 0 {
        return Tensor::zeros(DType::F32, images);
    }
    let plan = grid.plan(images, &shape)?;
    Tensor::build(DType::F32, images, |dx| plan.gradient(dy.data(), dx))
}

/// Each box is top, left, bottom and right, where 0 and 1 are the first and the last pixel.
#[optimize(size)]
pub fn crop_and_resize(
    image: &Tensor,
    boxes: &Tensor,
    sources: &Tensor,
    size: [usize; 2],
    nearest: bool,
    fill: f64,
) -> Result<Tensor> {
    image.expect_rank(4, "image")?;
    let count = super::suppression::count_boxes(boxes, sources, "boxInd")?;
    ensure!(!size.contains(&0), "cropSize must be at least [1,1], got [{},{}]", size[0], size[1]);
    let input = image.shape();
    let shape = Shape::new(&[count, size[0], size[1], input[3]])?;
    // Integers go through the interpolation even for `nearest`, as a weight of 0 changes no finite value.
    let (x, sample) = if nearest && image.dtype().is_float() {
        (to_float32(image, "image")?, None)
    } else {
        readable(image, &shape, "image")?
    };
    let boxes = to_float32(boxes, "boxes")?;
    let sources = checked_indices(sources, input[0], "boxInd")?;
    let corners = boxes.data::<[f32; 4]>();
    let taps = |axis: usize| {
        let (last, steps) = (input[1 + axis] as f64 - 1.0, (size[axis] - 1) as f64);
        Taps::new(count, input[1 + axis], size[axis], [1, input[3]][axis], &|set, index| {
            let (from, to) = (f64::from(corners[set][axis]), f64::from(corners[set][2 + axis]));
            // The last sample is exactly the box's edge, so rounding cannot push it off the image.
            let place = match index as f64 {
                _ if steps == 0.0 => 0.5 * (from + to) * last,
                index if index == steps => to * last,
                index => from * last + index * (to - from) * last / steps,
            };
            if nearest && (0.0..=last).contains(&place) { (place + 0.5).floor() } else { place }
        })
    };
    Tensor::try_build(DType::F32, &shape, |out| {
        let (rows, columns, sources) = (taps(0)?, taps(1)?, Some(sources.data()));
        let resampling = Resampling { rows, columns, channels: input[3], sources, fill: fill as f32, sample };
        Ok(resampling.run(nearest && sample.is_none(), x.bytes(), x.width(), out)?)
    })
}
