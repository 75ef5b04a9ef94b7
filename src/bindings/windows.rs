use super::arguments::{Ints, Word};
use crate::ops::conv::Options;
use crate::ops::fused::Fusion;
use crate::ops::pooling::{self, Pooling};
use crate::ops::window::WindowOptions;
use crate::ops::{batch_norm, depthwise, maxima};
use crate::tensor::{Shape, Tensor};

fn planar(window: WindowOptions, channels_first: bool) -> Options {
    Options { spatial_axes: 2, window, channels_first }
}

exports! {
    fn convolve_depthwise(x: Tensor, filter: Tensor, window: WindowOptions, channels_first: bool) {
        depthwise::depthwise(&x, &filter, &planar(window, channels_first), &Fusion::NONE)
    }
    fn fused_depthwise(
        x: Tensor, filter: Tensor, window: WindowOptions, channels_first: bool,
        bias: Option<Tensor>, activation: Word, slopes: Option<Tensor>, alpha: f64,
    ) {
        depthwise::depthwise(&x, &filter, &planar(window, channels_first), &Fusion::new(bias, &activation, slopes, alpha)?)
    }
    fn depthwise_input_gradient(dy: Tensor, filter: Tensor, x_shape: Shape, window: WindowOptions) {
        depthwise::input_gradient(&dy, &filter, &x_shape, &planar(window, false))
    }
    fn depthwise_filter_gradient(x: Tensor, dy: Tensor, filter_shape: Shape, window: WindowOptions) {
        depthwise::filter_gradient(&x, &dy, &filter_shape, &planar(window, false))
    }

    fn pool_windows(kind: usize, x: Tensor, filter: Ints, window: WindowOptions) {
        pooling::pool([Pooling::Max, Pooling::Mean, Pooling::Sum][kind], &x, &filter, &window)
    }
    fn mean_pool_gradient(dy: Tensor, x: Tensor, filter: Ints, window: WindowOptions, counts_padding: bool) {
        pooling::mean_gradient(&dy, x.shape(), &filter, &window, counts_padding)
    }
    fn max_pool_gradient(dy: Tensor, x: Tensor, filter: Ints, window: WindowOptions) {
        maxima::max_pool_gradient(&dy, &x, &filter, &window)
    }
    fn max_pool_with_argmax(x: Tensor, filter: Ints, window: WindowOptions, include_batch: bool) {
        maxima::max_pool_with_argmax(&x, &filter, &window, include_batch)
    }
    fn dilate(x: Tensor, filter: Tensor, window: WindowOptions) { maxima::dilate(&x, &filter, &window) }
    fn dilation_gradient(x: Tensor, filter: Tensor, dy: Tensor, window: WindowOptions, of_filter: bool) {
        maxima::dilation_gradient(&x, &filter, &dy, &window, of_filter)
    }

    fn normalise_batch(x: Tensor, mean: Tensor, variance: Tensor, offset: Option<Tensor>, scale: Option<Tensor>, epsilon: f64) {
        batch_norm::batch_norm(&x, [Some(mean), Some(variance), offset, scale], epsilon)
    }
}
