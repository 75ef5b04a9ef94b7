use super::arguments::{Ints, Word};
use crate::ops::{batch, broadcast, gather, join, layout, pad};
use crate::tensor::{Shape, Tensor};

exports! {
    fn broadcast_to(x: Tensor, shape: Shape) { broadcast::broadcast_to(&x, &shape) }
    fn broadcast_shapes(a: Shape, b: Shape) { a.broadcast(&b) }
    fn tile(x: Tensor, reps: Ints) { broadcast::tile(&x, &reps) }

    fn reshape(x: Tensor, shape: Ints) { layout::reshape(&x, &shape) }
    fn expand_dims(x: Tensor, axis: i32) { layout::expand_dims(&x, axis) }
    fn squeeze(x: Tensor, axes: Ints) { layout::squeeze(&x, &axes) }
    fn transpose(x: Tensor, perm: Ints) { layout::transpose(&x, &perm) }
    fn reverse(x: Tensor, axes: Ints) { layout::reverse(&x, &axes) }
    fn slice(x: Tensor, begin: Ints, size: Ints) { layout::slice(&x, &begin, &size) }
    fn gather(x: Tensor, indices: Tensor, axis: i32, batch_dims: i32) { gather::gather(&x, &indices, axis, batch_dims) }

    fn concat(tensors: Vec<Tensor>, axis: i32) { join::concat(&tensors, axis) }
    fn stack(tensors: Vec<Tensor>, axis: i32) { join::stack(&tensors, axis) }
    fn split_evenly(x: Tensor, count: i32, axis: i32) { join::split_evenly(&x, count, axis) }
    fn split(x: Tensor, sizes: Ints, axis: i32) { join::split(&x, &sizes, axis) }
    fn unstack(x: Tensor, axis: i32) { join::unstack(&x, axis) }

    fn pad(x: Tensor, paddings: Ints, value: Tensor) { pad::pad(&x, &paddings, &value) }
    fn mirror_pad(x: Tensor, paddings: Ints, mode: Word) { pad::mirror_pad(&x, &paddings, &mode) }
    fn pad_with(x: Tensor, paddings: Ints, mode: Word) { pad::pad_with(&x, &paddings, &mode) }
    fn band_part(x: Tensor, lower: i32, upper: i32) { pad::band_part(&x, lower, upper) }

    fn copy_element_to_slice(parent: Tensor, element: Tensor, index: i32) { batch::copy_element_to_slice(&parent, &element, index) }
    fn copy_slice_to_element(parent: Tensor, index: i32) { batch::copy_slice_to_element(&parent, index) }
    fn copy_element_to_larger_slice(parent: Tensor, element: Tensor, index: i32) {
        batch::copy_element_to_larger_slice(&parent, &element, index)
    }
    fn padded_stack(tensors: Vec<Tensor>, padded: Ints, value: Tensor) { batch::padded_stack(&tensors, &padded, &value) }
}
