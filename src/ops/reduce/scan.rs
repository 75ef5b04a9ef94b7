//! Running sums and products.

use super::*;
use crate::kernels::reduce::scan::{Direction, PRODUCTS, SUMS, Scan};

#[optimize(size)]
fn scan(x: &Tensor, axis: i32, direction: Direction, scans: &[Scan; 4]) -> Result<Tensor> {
    let (extent, x) = (extent(x.shape(), x.shape().axis(axis, "axis")?), widened(x)?);
    if extent.len == 1 && !direction.exclusive {
        return Ok(x);
    }
    Tensor::build(x.dtype(), x.shape(), |out| scans[kernel_index(x.dtype())].run(extent, direction, x.bytes(), out))
}

pub fn cumsum(x: &Tensor, axis: i32, exclusive: bool, reverse: bool) -> Result<Tensor> {
    scan(x, axis, Direction { exclusive, reverse }, &SUMS)
}

pub fn cumprod(x: &Tensor, axis: i32, exclusive: bool, reverse: bool) -> Result<Tensor> {
    scan(x, axis, Direction { exclusive, reverse }, &PRODUCTS)
}
