use super::arguments::{Ints, Position, Word};
use crate::ops::layout::rearrange::{self, Masks};
use crate::ops::layout::{self, batch, broadcast, join, pad};
use crate::tensor::{Shape, Tensor};

exports! {
    deferred fn broadcast_to(x: Tensor, shape: Shape) -> Tensor { broadcast::broadcast_to(&x, &shape) }
    immediate fn broadcast_shapes(a: Shape, b: Shape) -> Shape { a.broadcast(&b) }
    deferred fn tile(x: Tensor, reps: Ints) -> Tensor { broadcast::tile(&x, &reps) }

    deferred fn reshape(x: Tensor, shape: Ints) -> Tensor { layout::reshape(&x, &shape) }
    deferred fn expand_dims(x: Tensor, axis: i32) -> Tensor { layout::expand_dims(&x, axis) }
    deferred fn squeeze(x: Tensor, axes: Ints) -> Tensor { layout::squeeze(&x, &axes) }
    deferred fn transpose(x: Tensor, perm: Ints) -> Tensor { layout::transpose(&x, &perm) }
    deferred fn reverse(x: Tensor, axes: Ints) -> Tensor { layout::reverse(&x, &axes) }
    deferred fn slice(x: Tensor, begin: Position, size: Ints) -> Tensor { layout::slice(&x, &begin, &size) }

    deferred fn concat(tensors: Vec<Tensor>, axis: i32) -> Tensor { join::concat(&tensors, axis) }
    deferred fn stack(tensors: Vec<Tensor>, axis: i32) -> Tensor { join::stack(&tensors, axis) }
    deferred fn split_evenly(x: Tensor, count: i32, axis: i32) -> Vec<Tensor> { join::split_evenly(&x, count, axis) }
    deferred fn split(x: Tensor, sizes: Ints, axis: i32) -> Vec<Tensor> { join::split(&x, &sizes, axis) }
    deferred fn unstack(x: Tensor, axis: i32) -> Vec<Tensor> { join::unstack(&x, axis) }

    fallible fn slice_at(x: Tensor, begin: Tensor, size: Shape) -> Tensor { layout::placed::slice_at(&x, &begin, &size) }
    fallible fn slice_update(x: Tensor, update: Tensor, begin: Tensor) -> Tensor {
        layout::placed::slice_update(&x, &update, &begin)
    }

    deferred fn pad(x: Tensor, paddings: Ints, value: Tensor) -> Tensor { pad::pad(&x, &paddings, &value) }
    deferred fn mirror_pad(x: Tensor, paddings: Ints, mode: Word) -> Tensor { pad::mirror_pad(&x, &paddings, &mode) }
    deferred fn pad_with(x: Tensor, paddings: Ints, mode: Word) -> Tensor { pad::pad_with(&x, &paddings, &mode) }
    deferred fn band_part(x: Tensor, lower: i32, upper: i32) -> Tensor { pad::band_part(&x, lower, upper) }

    deferred fn copy_element_to_slice(parent: Tensor, element: Tensor, index: i32) -> Tensor {
        batch::copy_element_to_slice(&parent, &element, index)
    }
    deferred fn copy_slice_to_element(parent: Tensor, index: i32) -> Tensor {
        batch::copy_slice_to_element(&parent, index)
    }
    deferred fn copy_element_to_larger_slice(parent: Tensor, element: Tensor, index: i32) -> Tensor {
        batch::copy_element_to_larger_slice(&parent, &element, index)
    }
    deferred fn padded_stack(tensors: Vec<Tensor>, padded: Ints, value: Tensor) -> Tensor {
        batch::padded_stack(&tensors, &padded, &value)
    }

    deferred fn strided_slice(
        x: Tensor, starts: Ints, ends: Ints, steps: Ints, begin: i32, end: i32, ellipsis: i32, new_axis: i32, shrink: i32,
    ) -> Tensor {
        rearrange::strided_slice(&x, &starts, &ends, &steps, Masks { begin, end, ellipsis, new_axis, shrink })
    }
    deferred fn space_to_batch(x: Tensor, blocks: Ints, paddings: Ints) -> Tensor {
        rearrange::space_to_batch(&x, &blocks, &paddings)
    }
    deferred fn batch_to_space(x: Tensor, blocks: Ints, crops: Ints) -> Tensor {
        rearrange::batch_to_space(&x, &blocks, &crops)
    }
    deferred fn depth_to_space(x: Tensor, block: i32, format: Word) -> Tensor {
        rearrange::depth_to_space(&x, block, &format)
    }
}
