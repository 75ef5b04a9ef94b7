//! Blocks whose corner is an int32 tensor, so that one plan serves wherever they lie.

use crate::error::{List, Result};
use crate::kernels::layout::copy;
use crate::plan::{Nest, strides};
use crate::tensor::{DType, Shape, Tensor};

/// Checks all but the values of `begin`, for a block whose shape the argument `name` gives.
#[inline(never)]
#[optimize(size)]
fn check(whole: &Shape, begin: &Tensor, block: &Shape, name: &str) -> Result<()> {
    begin.expect_dtype(DType::I32, "begin")?;
    ensure!(
        begin.rank() <= 1 && begin.size() <= whole.rank(),
        "begin must hold at most one index for each axis of shape {whole}, got shape {}",
        begin.shape()
    );
    let fits = block.rank() == whole.rank() && block.iter().zip(whole.iter()).all(|(part, all)| part <= all);
    ensure!(fits, "{name} {block} does not fit within shape {whole}");
    Ok(())
}

/// The element of `whole` at which a checked block starts. Axes past the end of `begin` start at 0.
#[inline(never)]
#[optimize(size)]
fn start(whole: &Shape, begin: &Tensor, block: &Shape) -> Result<usize> {
    let (begin, mut start) = (begin.data::<i32>(), 0);
    for (axis, (&all, &part)) in whole.iter().zip(block.iter()).enumerate() {
        let index = *begin.get(axis).unwrap_or(&0) as usize;
        ensure!(index <= all - part, "begin {} and size {block} do not lie within shape {whole}", List(begin));
        start = start * all + index;
    }
    Ok(start)
}

/// The loops over a block, from a tensor of one of these shapes to one of the other.
#[inline(never)]
#[optimize(size)]
fn add_loops(nest: &mut Nest<2>, block: &Shape, from: &Shape, to: &Shape) {
    nest.extend(block, [&strides(from), &strides(to)]);
}

/// `slice`, with a size for every axis.
#[optimize(size)]
pub fn slice_at(x: &Tensor, begin: &Tensor, size: &Shape) -> Result<Tensor> {
    check(x.shape(), begin, size, "size")?;
    Tensor::try_build(x.dtype(), size, |out| {
        let mut nest = Nest::new();
        add_loops(&mut nest, size, x.shape(), size);
        copy(&nest, x.width(), x.bytes(), start(x.shape(), begin, size)?, out, 0);
        Ok(())
    })
}

#[optimize(size)]
pub fn slice_update(x: &Tensor, update: &Tensor, begin: &Tensor) -> Result<Tensor> {
    update.expect_dtype(x.dtype(), "update")?;
    check(x.shape(), begin, update.shape(), "update of shape")?;
    Tensor::try_build(x.dtype(), x.shape(), |out| {
        out.copy_from_slice(x.bytes());
        write_block(out, x.shape(), update, begin)
    })
}

/// Replaces a block of `bytes`, which hold a tensor of `shape`, given arguments whose shapes and dtypes [`slice_update`]
/// accepts. If it refuses the values of `begin`, it has written nothing.
#[optimize(size)]
pub fn write_block(bytes: &mut [u8], shape: &Shape, update: &Tensor, begin: &Tensor) -> Result<()> {
    let (block, mut nest) = (update.shape(), Nest::new());
    add_loops(&mut nest, block, block, shape);
    copy(&nest, update.width(), update.bytes(), 0, bytes, start(shape, begin, block)?);
    Ok(())
}
