//! Projective transforms and rotation.

use crate::error::Result;
use crate::kernels::image::warp::{Blend, Border, Warp, blend_f32, blend_f64};
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::broadcast::broadcast_to;
use crate::tensor::{DType, Shape, Tensor};

pub struct Sampling<'a> {
    pub nearest: bool,
    pub border: &'a str,
    /// One value, or one for each channel.
    pub fill: &'a Tensor,
    /// The column and row of the output from which the transforms measure.
    pub origin: [f64; 2],
}

#[optimize(size)]
pub fn warp(image: &Tensor, transforms: &Tensor, output: [usize; 2], sampling: &Sampling) -> Result<Tensor> {
    image.expect_rank(4, "image")?;
    let input = image.shape();
    ensure!(
        matches!(transforms.shape()[..], [count, 8] if count == 1 || count == input[0]),
        "transforms must be one row of 8, or one for each image, got shape {} for a batch of {}",
        transforms.shape(),
        input[0]
    );
    if !transforms.dtype().is_float() {
        return Err(transforms.unsupported("transforms"));
    }
    let border = match sampling.border {
        "constant" => Border::Constant,
        "reflect" => Border::Reflect,
        "wrap" => Border::Wrap,
        "nearest" => Border::Nearest,
        other => refuse!("fillMode must be constant, reflect, wrap or nearest, got '{other}'"),
    };
    let blend: Option<Blend> = match image.dtype() {
        dtype if sampling.nearest && dtype.is_real() => None,
        DType::F32 => Some(blend_f32),
        DType::F64 => Some(blend_f64),
        _ => return Err(image.unsupported("image")),
    };
    let shape = Shape::new(&[input[0], output[0], output[1], input[3]])?;
    Tensor::try_build(image.dtype(), &shape, |out| {
        let fill = broadcast_to(&cast(sampling.fill, image.dtype())?, &Shape::new(&input[3..])?)?;
        let matrices = cast(transforms, DType::F64)?;
        let (x, matrices, fill, origin) = (image.bytes(), matrices.data(), fill.bytes(), sampling.origin);
        Warp { x, input: [input[1], input[2]], output, matrices, origin, border, fill, blend }.run(out);
        Ok(())
    })
}
