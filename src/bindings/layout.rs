use super::arguments::{Ints, Word};
use crate::ops::layout::rearrange::{self, Masks};
use crate::ops::layout::{self, batch, broadcast, join, pad};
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

    fn strided_slice(
        x: Tensor, starts: Ints, ends: Ints, steps: Ints, begin: i32, end: i32, ellipsis: i32, new_axis: i32, shrink: i32,
    ) {
        rearrange::strided_slice(&x, &starts, &ends, &steps, Masks { begin, end, ellipsis, new_axis, shrink })
    }
    fn space_to_batch(x: Tensor, blocks: Ints, paddings: Ints) { rearrange::space_to_batch(&x, &blocks, &paddings) }
    fn batch_to_space(x: Tensor, blocks: Ints, crops: Ints) { rearrange::batch_to_space(&x, &blocks, &crops) }
    fn depth_to_space(x: Tensor, block: i32, format: Word) { rearrange::depth_to_space(&x, block, &format) }
}
