use super::arguments::Ints;
use crate::ops::{parts, reduce};
use crate::tensor::{Shape, Tensor};

exports! {
    deferred fn sum(x: Tensor, axes: Ints, keep_dims: bool) -> Tensor { reduce::sum(&x, &axes, keep_dims) }
    deferred fn prod(x: Tensor, axes: Ints, keep_dims: bool) -> Tensor { reduce::prod(&x, &axes, keep_dims) }
    deferred fn mean(x: Tensor, axes: Ints, keep_dims: bool) -> Tensor { reduce::mean(&x, &axes, keep_dims) }
    deferred fn min(x: Tensor, axes: Ints, keep_dims: bool) -> Tensor { reduce::min(&x, &axes, keep_dims) }
    deferred fn max(x: Tensor, axes: Ints, keep_dims: bool) -> Tensor { reduce::max(&x, &axes, keep_dims) }
    deferred fn all(x: Tensor, axes: Ints, keep_dims: bool) -> Tensor { reduce::all(&x, &axes, keep_dims) }
    deferred fn any(x: Tensor, axes: Ints, keep_dims: bool) -> Tensor { reduce::any(&x, &axes, keep_dims) }
    deferred fn quantile(x: Tensor, q: Tensor, axes: Ints, keep_dims: bool, skips_nan: bool) -> Tensor {
        reduce::quantile(&x, &q, &axes, keep_dims, skips_nan)
    }
    deferred fn arg_max(x: Tensor, axis: i32) -> Tensor { reduce::arg_max(&x, axis) }
    deferred fn arg_min(x: Tensor, axis: i32) -> Tensor { reduce::arg_min(&x, axis) }
    deferred fn top_k(x: Tensor, k: i32) -> Vec<Tensor> { reduce::top_k(&x, k) }
    deferred fn sort_rows(x: Tensor, rising: bool) -> Vec<Tensor> { reduce::sort_rows(&x, rising) }
    deferred fn cumsum(x: Tensor, axis: i32, exclusive: bool, reverse: bool) -> Tensor {
        reduce::cumsum(&x, axis, exclusive, reverse)
    }
    deferred fn cumprod(x: Tensor, axis: i32, exclusive: bool, reverse: bool) -> Tensor {
        reduce::cumprod(&x, axis, exclusive, reverse)
    }
    deferred fn normalise_rows(x: Tensor, gain: Option<Tensor>, bias: Option<Tensor>, epsilon: f64, centred: bool) -> Tensor {
        reduce::normalise(&x, gain.as_ref(), bias.as_ref(), epsilon, centred)
    }
    deferred fn softmax(logits: Tensor, axis: i32, logarithm: bool) -> Tensor {
        reduce::softmax(&logits, axis, logarithm)
    }

    immediate fn is_large(size: usize) -> bool { Ok(parts::is_large(size)) }
    immediate fn part_shape(whole: Shape, reduced: Ints, whole_rows: bool) -> Shape {
        parts::part_shape(&whole, &reduced, whole_rows)
    }
}
