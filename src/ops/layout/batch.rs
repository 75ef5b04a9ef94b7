//! Moving elements into and out of a batch, whose slices are its rows along axis 0.

use super::join::{pick, same_dtype};
use super::pad::{Frame, constant};
use crate::error::{List, Result};
use crate::tensor::{MAX_RANK, Shape, Tensor};

const ORIGIN: &[usize] = &[0; MAX_RANK];

fn row(parent: &Tensor, index: i32) -> Result<usize> {
    parent.expect_min_rank(1, "parent")?;
    ensure!((index as usize) < parent.shape()[0], "index {index} is no row of parent of shape {}", parent.shape());
    Ok(index as usize)
}

fn fits(element: &Shape, slice: &[usize]) -> bool {
    element.rank() == slice.len() && element.iter().zip(slice).all(|(len, room)| len <= room)
}

/// A copy of `parent` in which `write` has changed one slice.
fn with_slice(parent: &Tensor, row: usize, write: impl FnOnce(&mut [u8])) -> Result<Tensor> {
    Tensor::build(parent.dtype(), parent.shape(), |out: &mut [u8]| {
        out.copy_from_slice(parent.bytes());
        let slice_bytes = out.len() / parent.shape()[0];
        write(&mut out[row * slice_bytes..][..slice_bytes]);
    })
}

/// As in TensorFlow, the element need only have as many values as a slice.
pub fn copy_element_to_slice(parent: &Tensor, element: &Tensor, index: i32) -> Result<Tensor> {
    let row = row(parent, index)?;
    element.expect_dtype(parent.dtype(), "element")?;
    let fills = element.size() == parent.shape().around(0).2;
    ensure!(fills, "element of shape {} does not fill a slice of parent of shape {}", element.shape(), parent.shape());
    with_slice(parent, row, |slice| slice.copy_from_slice(element.bytes()))
}

pub fn copy_slice_to_element(parent: &Tensor, index: i32) -> Result<Tensor> {
    pick(parent, 0, row(parent, index)?)
}

pub fn copy_element_to_larger_slice(parent: &Tensor, element: &Tensor, index: i32) -> Result<Tensor> {
    let row = row(parent, index)?;
    let slice_shape = &parent.shape()[1..];
    element.expect_dtype(parent.dtype(), "element")?;
    ensure!(
        fits(element.shape(), slice_shape),
        "element of shape {} does not fit a slice of parent of shape {}",
        element.shape(),
        parent.shape()
    );
    with_slice(parent, row, |slice| Frame::new(element, ORIGIN, slice_shape).copy_inside(element.bytes(), slice))
}

/// A length of -1 in `padded` is the longest on that axis.
#[optimize(size)]
pub fn padded_stack(tensors: &[Tensor], padded: &[i32], value: &Tensor) -> Result<Tensor> {
    let first = same_dtype(tensors)?;
    let value = constant(value, first, "value")?;
    ensure!(padded.iter().all(|&len| len >= -1), "paddedShape may hold only sizes and -1, got {}", List(padded));
    let longest = |axis: usize| tensors.iter().filter_map(|x| x.shape().get(axis)).max().map_or(0, |&len| len as u64);
    let lengths = padded.iter().enumerate().map(|(axis, &len)| if len < 0 { longest(axis) } else { len as u64 });
    let shape = Shape::collect([tensors.len() as u64].into_iter().chain(lengths))?;
    for (i, x) in tensors.iter().enumerate() {
        ensure!(
            fits(x.shape(), &shape[1..]),
            "tensors[{i}] of shape {} does not fit paddedShape {}",
            x.shape(),
            List(padded)
        );
    }
    Tensor::build(first.dtype(), &shape, |out: &mut [u8]| {
        let slice_bytes = out.len() / tensors.len();
        for (x, slice) in tensors.iter().zip(out.chunks_exact_mut(slice_bytes)) {
            let frame = Frame::new(x, ORIGIN, &shape[1..]);
            frame.copy_inside(x.bytes(), slice);
            frame.fill_around(value, slice);
        }
    })
}
