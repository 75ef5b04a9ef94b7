use super::arguments::Ints;
use crate::ops::reduce;
use crate::tensor::Tensor;

exports! {
    fn sum(x: Tensor, axes: Ints, keep_dims: bool) { reduce::sum(&x, &axes, keep_dims) }
    fn prod(x: Tensor, axes: Ints, keep_dims: bool) { reduce::prod(&x, &axes, keep_dims) }
    fn mean(x: Tensor, axes: Ints, keep_dims: bool) { reduce::mean(&x, &axes, keep_dims) }
    fn min(x: Tensor, axes: Ints, keep_dims: bool) { reduce::min(&x, &axes, keep_dims) }
    fn max(x: Tensor, axes: Ints, keep_dims: bool) { reduce::max(&x, &axes, keep_dims) }
    fn all(x: Tensor, axes: Ints, keep_dims: bool) { reduce::all(&x, &axes, keep_dims) }
    fn any(x: Tensor, axes: Ints, keep_dims: bool) { reduce::any(&x, &axes, keep_dims) }
    fn arg_max(x: Tensor, axis: i32) { reduce::arg_max(&x, axis) }
    fn arg_min(x: Tensor, axis: i32) { reduce::arg_min(&x, axis) }
    fn top_k(x: Tensor, k: i32) { reduce::top_k(&x, k) }
    fn sort_rows(x: Tensor, rising: bool) { reduce::sort_rows(&x, rising) }
    fn cumsum(x: Tensor, axis: i32, exclusive: bool, reverse: bool) { reduce::cumsum(&x, axis, exclusive, reverse) }
    fn cumprod(x: Tensor, axis: i32, exclusive: bool, reverse: bool) { reduce::cumprod(&x, axis, exclusive, reverse) }
    fn normalise_rows(x: Tensor, gain: Option<Tensor>, bias: Option<Tensor>, epsilon: f64, centred: bool) {
        reduce::normalise(&x, gain.as_ref(), bias.as_ref(), epsilon, centred)
    }
    fn softmax(logits: Tensor, axis: i32, logarithm: bool) { reduce::softmax(&logits, axis, logarithm) }
}
