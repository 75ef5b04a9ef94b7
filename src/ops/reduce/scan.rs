//! Running sums and products.

use super::*;
use crate::kernels::reduce::scan::{Direction, PRODUCTS, SUMS};
use crate::ops::elementwise::apply;

#[optimize(size)]
fn scan(x: &Tensor, axis: i32, direction: Direction, multiplies: bool) -> Result<Tensor> {
    let (along, dtype) = (x.shape().axis(axis, "axis")?, total_dtype(real_dtype(x)?));
    let extent = extent(x.shape(), along);
    if extent.len == 1 && !direction.exclusive {
        return cast(x, dtype);
    }
    Tensor::try_build(dtype, x.shape(), |out: &mut [u8]| {
        if needs_parts(x, dtype) {
            return scan_in_parts(x, extent, direction, multiplies, out);
        }
        let kernels = if multiplies { &PRODUCTS } else { &SUMS };
        kernels[kernel_index(dtype)].run(extent, direction, cast(x, dtype)?.bytes(), out);
        Ok(())
    })
}

/// Each part is scanned by itself, and then takes on the total of the rows before it.
#[inline(never)]
#[optimize(size)]
fn scan_in_parts(x: &Tensor, extent: Extent, direction: Direction, multiplies: bool, out: &mut [u8]) -> Result<()> {
    let combine = |a: &Tensor, b: &Tensor| apply(if multiplies { "mul" } else { "add" }, &[a, b]);
    let whole = Shape::new(&[extent.outer, extent.len, extent.inner])?;
    for_parts(&whole, &[REDUCED, 1], direction.reverse, &mut |part| {
        let mut totals = scan(&part.of(x)?, 1, direction, multiplies)?;
        let row_before = if direction.reverse { part.range(1).end } else { part.corner[1].wrapping_sub(1) };
        if row_before < extent.len {
            let mut before = *part;
            before.set_range(1, row_before..row_before + 1);
            let mut carry = before.read(totals.dtype(), out)?;
            if direction.exclusive {
                carry = combine(&carry, &before.of(x)?)?;
            }
            totals = combine(&totals, &carry)?;
        }
        part.write(&totals, out);
        Ok(())
    })
}

pub fn cumsum(x: &Tensor, axis: i32, exclusive: bool, reverse: bool) -> Result<Tensor> {
    scan(x, axis, Direction { exclusive, reverse }, false)
}

pub fn cumprod(x: &Tensor, axis: i32, exclusive: bool, reverse: bool) -> Result<Tensor> {
    scan(x, axis, Direction { exclusive, reverse }, true)
}
