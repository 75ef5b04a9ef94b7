//! Runs an op that converts its operands on one slab of them at a time, so that no converted copy grows with the input.

use crate::error::Result;
use crate::tensor::{DType, MAX_RANK, Shape, Tensor};

/// The most elements that are converted at once. Cutting up fewer would cost more in copying than the cache gives back.
pub const CONVERTED_WHOLE: usize = 1 << 23;
/// The most elements in a part of a larger tensor: enough to share among threads.
pub const PART: usize = 1 << 18;

/// Joins what `compute` makes of each slab into a tensor of `dtype` and `shape`, to which the operands broadcast. A slab is a
/// stretch of one axis with all the axes inside it, and so is contiguous in every operand.
#[inline(never)]
#[optimize(size)]
pub fn in_slabs(
    operands: &[&Tensor],
    dtype: DType,
    shape: &Shape,
    compute: &dyn Fn(&[&Tensor]) -> Result<Tensor>,
) -> Result<Tensor> {
    Tensor::try_build(dtype, shape, |out: &mut [u8]| {
        let mut done = 0;
        while done < out.len() {
            let result = with_each(operands, &|i| slab(operands[i], shape, done / dtype.width()), compute)?;
            out[done..][..result.bytes().len()].copy_from_slice(result.bytes());
            done += result.bytes().len();
        }
        Ok(())
    })
}

/// Calls `compute` with what `make` gives for the index of each of one to three operands.
#[inline(never)]
#[optimize(size)]
pub fn with_each(
    operands: &[&Tensor],
    make: &dyn Fn(usize) -> Result<Tensor>,
    compute: &dyn Fn(&[&Tensor]) -> Result<Tensor>,
) -> Result<Tensor> {
    let (mut made, mut given) = ([const { None }; 3], [operands[0]; 3]);
    for (i, (made, given)) in made.iter_mut().zip(&mut given).take(operands.len()).enumerate() {
        *given = made.insert(make(i)?);
    }
    compute(&given[..operands.len()])
}

/// What `x` gives to the slab that starts at `position` in a result of `shape`.
#[optimize(size)]
fn slab(x: &Tensor, shape: &Shape, mut position: usize) -> Result<Tensor> {
    let (mut lengths, mut room, mut start, mut stride) = ([1; MAX_RANK], PART, 0, x.width());
    for (axis, &len) in shape.iter().enumerate().rev() {
        let index = position % len;
        let taken = room.min(len - index);
        (position, room) = (position / len, if taken == len { room / len } else { 1 });
        if x.shape().get((axis + x.rank()).wrapping_sub(shape.rank())) == Some(&len) {
            (lengths[axis], start, stride) = (taken, start + index * stride, stride * len);
        }
    }
    let part = Shape::new(&lengths[..shape.rank()])?;
    Tensor::from_slice(x.dtype(), &part, &x.bytes()[start..][..part.size() * x.width()])
}
