//! Stretching and repeating tensors.

use super::materialise;
use crate::error::{List, Result};
use crate::kernels::layout::copy;
use crate::plan::{Nest, strides};
use crate::tensor::{Shape, Tensor};

pub fn broadcast_to(x: &Tensor, shape: &Shape) -> Result<Tensor> {
    ensure!(x.shape().stretches_to(shape), "x of shape {} does not broadcast to shape {shape}", x.shape());
    if shape.size() == x.size() {
        return Ok(x.reshaped(shape));
    }
    Tensor::build(x.dtype(), shape, |out| {
        let mut nest = Nest::new();
        nest.broadcast(shape, [x.shape(), shape]);
        copy(&nest, x.width(), x.bytes(), 0, out, 0);
    })
}

/// A broadcast along a new axis in front of each of `x`'s own.
pub fn tile(x: &Tensor, reps: &[i32]) -> Result<Tensor> {
    let valid = reps.len() == x.rank() && reps.iter().all(|&count| count >= 0);
    ensure!(valid, "reps must hold a count of 0 or more for each axis of shape {}, got {}", x.shape(), List(reps));
    let axes = || x.shape().iter().zip(reps).map(|(&len, &count)| (len, count as usize));
    let shape = Shape::collect(axes().map(|(len, count)| len as u64 * count as u64))?;
    let loops = axes().zip(strides(x.shape())).flat_map(|((len, count), stride)| [(count, 0), (len, stride)]);
    materialise(x, 0, loops, &shape)
}
