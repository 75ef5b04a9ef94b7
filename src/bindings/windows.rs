use super::arguments::{Ints, Word};
use crate::ops::dense::fused::Fusion;
use crate::ops::windows::conv::{self, Options};
use crate::ops::windows::options::{self, WindowOptions};
use crate::ops::windows::pooling::{self, Pooling};
use crate::ops::windows::{depthwise, maxima};
use crate::tensor::{Shape, Tensor};

fn planar(window: WindowOptions, channels_first: bool) -> Options {
    Options { spatial_axes: 2, window, channels_first }
}

exports! {
    fn convolve(x: Tensor, filter: Tensor, spatial_axes: usize, window: WindowOptions, channels_first: bool) {
        conv::convolve(&x, &filter, &Options { spatial_axes, window, channels_first }, &Fusion::NONE)
    }
    fn fused_conv2d(
        x: Tensor, filter: Tensor, window: WindowOptions, channels_first: bool,
        bias: Option<Tensor>, activation: Word, prelu_weights: Option<Tensor>, alpha: f64,
    ) {
        let fusion = Fusion::new(bias, &activation, prelu_weights, alpha)?;
        conv::convolve(&x, &filter, &Options { spatial_axes: 2, window, channels_first }, &fusion)
    }
    fn conv_input_gradient(
        dy: Tensor, filter: Tensor, x_shape: Shape, spatial_axes: usize, window: WindowOptions, channels_first: bool,
    ) {
        let options = Options { spatial_axes, window, channels_first };
        conv::input_gradient(&dy, &filter, &x_shape, ["xShape", "dy"], &options, &Fusion::NONE)
    }
    fn conv_transpose(x: Tensor, filter: Tensor, output_shape: Shape, spatial_axes: usize, window: WindowOptions) {
        let options = Options { spatial_axes, window, channels_first: false };
        conv::input_gradient(&x, &filter, &output_shape, ["outputShape", "x"], &options, &Fusion::NONE)
    }
    fn conv_filter_gradient(
        x: Tensor, dy: Tensor, filter_shape: Shape, spatial_axes: usize, window: WindowOptions, channels_first: bool,
    ) {
        conv::filter_gradient(&x, &dy, &filter_shape, &Options { spatial_axes, window, channels_first })
    }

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
    fn pooled_shape(x: Shape, filter: Ints, window: WindowOptions) { Ok(options::plan(&x, &filter, &window)?.1) }
    fn mean_pool_gradient(dy: Tensor, x: Tensor, filter: Ints, window: WindowOptions, counts_padding: bool) {
        pooling::mean_gradient(&dy, x.shape(), &filter, &window, counts_padding)
    }
    fn max_pool_gradient(dy: Tensor, x: Tensor, filter: Ints, window: WindowOptions) {
        pooling::max_pool_gradient(&dy, &x, &filter, &window)
    }
    fn max_pool_with_argmax(x: Tensor, filter: Ints, window: WindowOptions, include_batch: bool) {
        pooling::max_pool_with_argmax(&x, &filter, &window, include_batch)
    }
    fn dilate(x: Tensor, filter: Tensor, window: WindowOptions) { maxima::dilate(&x, &filter, &window) }
    fn dilation_gradient(x: Tensor, filter: Tensor, dy: Tensor, window: WindowOptions, of_filter: bool) {
        maxima::dilation_gradient(&x, &filter, &dy, &window, of_filter)
    }
}
