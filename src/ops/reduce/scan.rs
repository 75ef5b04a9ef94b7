//! Running sums and products.

use bytemuck::{cast_slice, cast_slice_mut};

use super::blocks::{for_blocks, narrow_element};
use super::*;
use crate::kernels::reduce::scan::{Direction, PRODUCTS, SUMS};
use crate::tensor::Scratch;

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
            let run = |src: &[u8], out: &mut [u8]| {
                kernels[kernel_index(dtype)].run(part, direction, src, &mut out[start * dtype.width()..][..src.len()]);
            };
            // Where the row that is totalled first lies in the block, and the one before it in the result.
            let (first, previous) = match direction.reverse {
                false if row > 0 => (0, start - inner),
                true if row + part.len < len => ((part.len - 1) * inner, start + part.len * inner),
                _ => {
                    run(block.bytes, out);
                    return Ok(());
                }
            };
            let carry = |out: &[u8], column: usize| {
                let total = cast_slice::<_, i32>(out)[previous + column];
                if direction.exclusive { combine(total, narrow_element(x, previous + column)) } else { total }
            };
            let mut src = Scratch::<i32>::new(part.len * part.inner)?;
            src.copy_from_slice(cast_slice(block.bytes));
            for (column, value) in src[first..][..part.inner].iter_mut().enumerate() {
                *value = combine(*value, carry(out, column));
            }
            run(cast_slice(&src), out);
            for column in (0..part.inner).filter(|_| direction.exclusive) {
                cast_slice_mut::<_, i32>(out)[start + first + column] = carry(out, column);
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
