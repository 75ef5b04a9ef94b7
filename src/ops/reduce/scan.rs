//! Running sums and products.

use super::blocks::{for_blocks, narrow_element};
use super::*;
use crate::kernels::reduce::scan::{Direction, PRODUCTS, SUMS};

#[optimize(size)]
fn scan(x: &Tensor, axis: i32, direction: Direction, multiplies: bool) -> Result<Tensor> {
    let (extent, dtype) = (extent(x.shape(), x.shape().axis(axis, "axis")?), widened(x)?);
    if extent.len == 1 && !direction.exclusive {
        return cast(x, dtype);
    }
    let (kernels, Extent { len, inner, .. }) = (if multiplies { &PRODUCTS } else { &SUMS }, extent);
    // A block carries on from the one before. Only narrow dtypes come in blocks, and they are totalled as int32.
    let combine = |a: i32, b: i32| if multiplies { a.wrapping_mul(b) } else { a.wrapping_add(b) };
    Tensor::try_build(dtype, x.shape(), |out: &mut [u8]| {
        // With spans of one row, every block is contiguous.
        for_blocks(x, dtype, extent, 1, direction.reverse, &mut |block| {
            let ([outer, row, column], part) = (block.corner, block.extent);
            let start = (outer * len + row) * inner + column;
            let totals = &mut out[start * dtype.width()..][..block.bytes.len()];
            kernels[kernel_index(dtype)].run(part, direction, block.bytes, totals);
            let previous = match direction.reverse {
                false if row > 0 => start - inner,
                true if row + part.len < len => start + part.len * inner,
                _ => return Ok(()),
            };
            let out = bytemuck::cast_slice_mut::<_, i32>(out);
            for column in 0..part.inner {
                let (at, total) = (previous + column, out[previous + column]);
                let carry = if direction.exclusive { combine(total, narrow_element(x, at)) } else { total };
                for row in 0..part.len {
                    let slot = &mut out[start + row * inner + column];
                    *slot = combine(*slot, carry);
                }
            }
            Ok(())
        })
    })
}

pub fn cumsum(x: &Tensor, axis: i32, exclusive: bool, reverse: bool) -> Result<Tensor> {
    scan(x, axis, Direction { exclusive, reverse }, false)
}

pub fn cumprod(x: &Tensor, axis: i32, exclusive: bool, reverse: bool) -> Result<Tensor> {
    scan(x, axis, Direction { exclusive, reverse }, true)
}
