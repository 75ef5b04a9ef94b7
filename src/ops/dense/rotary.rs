//! `rotary`: turns pairs of elements by angles that grow with their token's position.

use crate::error::Result;
use crate::kernels::dense::rotary::rotate;
use crate::ops::create::arithmetic_sequence;
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::cast;
use crate::tensor::{DType, Shape, Tensor};

#[optimize(size)]
pub fn rotary(x: &Tensor, positions: &Tensor, base: f64, interleaved: bool) -> Result<Tensor> {
    x.expect_min_rank(2, "x")?;
    if !x.dtype().is_real() {
        return Err(x.unsupported("x"));
    }
    positions.expect_dtype(DType::I32, "positions")?;
    let (shape, dtype) = (x.shape(), x.dtype().to_float());
    let (tokens, width) = (shape[x.rank() - 2], shape[x.rank() - 1]);
    ensure!(width % 2 == 0, "the last axis of x must have an even size, got shape {shape}");
    ensure!(
        **positions.shape() == [tokens],
        "positions must have shape [{tokens}] for x of shape {shape}, got {}",
        positions.shape()
    );
    let x = cast(x, dtype)?;
    Tensor::try_build(dtype, shape, |out: &mut [u8]| {
        // In float32, the angles of a position near 100,000 would be off by up to 0.004.
        let exponents = arithmetic_sequence(0.0, -2.0 / width as f64, width / 2, DType::F64)?;
        let speeds = apply("pow", &[&Tensor::from_slice(DType::F64, &Shape::SCALAR, &[base])?, &exponents])?;
        let angles = apply("mul", &[&positions.reshaped(&Shape::new(&[tokens, 1])?), &speeds])?;
        let table = |name| cast(&apply(name, &[&angles])?, dtype);
        let rotate = if dtype == DType::F32 { rotate::<f32> } else { rotate::<f64> };
        rotate(x.bytes(), [table("cos")?.bytes(), table("sin")?.bytes()], width / 2, interleaved, out);
        Ok(())
    })
}
