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
    deferred fn convolve(x: Tensor, filter: Tensor, spatial_axes: usize, window: WindowOptions, channels_first: bool) -> Tensor {
        conv::convolve(&x, &filter, &Options { spatial_axes, window, channels_first }, &Fusion::NONE)
    }
    deferred fn fused_conv2d(
        x: Tensor, filter: Tensor, window: WindowOptions, channels_first: bool,
        bias: Option<Tensor>, activation: Word, prelu_weights: Option<Tensor>, alpha: f64,
    ) -> Tensor {
        let fusion = Fusion::new(bias, &activation, prelu_weights, alpha)?;
        conv::convolve(&x, &filter, &Options { spatial_axes: 2, window, channels_first }, &fusion)
    }
    deferred fn conv_input_gradient(
        dy: Tensor, filter: Tensor, x_shape: Shape, spatial_axes: usize, window: WindowOptions, channels_first: bool,
    ) -> Tensor {
        let options = Options { spatial_axes, window, channels_first };
        conv::input_gradient(&dy, &filter, &x_shape, ["xShape", "dy"], &options, &Fusion::NONE)
    }
    deferred fn conv_transpose(x: Tensor, filter: Tensor, output_shape: Shape, spatial_axes: usize, window: WindowOptions) -> Tensor {
        let options = Options { spatial_axes, window, channels_first: false };
        conv::input_gradient(&x, &filter, &output_shape, ["outputShape", "x"], &options, &Fusion::NONE)
    }
    deferred fn conv_filter_gradient(
        x: Tensor, dy: Tensor, filter_shape: Shape, spatial_axes: usize, window: WindowOptions, channels_first: bool,
    ) -> Tensor {
        conv::filter_gradient(&x, &dy, &filter_shape, &Options { spatial_axes, window, channels_first })
    }

    deferred fn convolve_depthwise(x: Tensor, filter: Tensor, window: WindowOptions, channels_first: bool) -> Tensor {
        depthwise::depthwise(&x, &filter, &planar(window, channels_first), &Fusion::NONE)
    }
    deferred fn fused_depthwise(
        x: Tensor, filter: Tensor, window: WindowOptions, channels_first: bool,
        bias: Option<Tensor>, activation: Word, slopes: Option<Tensor>, alpha: f64,
    ) -> Tensor {
        depthwise::depthwise(&x, &filter, &planar(window, channels_first), &Fusion::new(bias, &activation, slopes, alpha)?)
    }
    deferred fn depthwise_input_gradient(dy: Tensor, filter: Tensor, x_shape: Shape, window: WindowOptions) -> Tensor {
        depthwise::input_gradient(&dy, &filter, &x_shape, &planar(window, false))
    }
    deferred fn depthwise_filter_gradient(x: Tensor, dy: Tensor, filter_shape: Shape, window: WindowOptions) -> Tensor {
        depthwise::filter_gradient(&x, &dy, &filter_shape, &planar(window, false))
    }

    deferred fn pool_windows(kind: usize, x: Tensor, filter: Ints, window: WindowOptions) -> Tensor {
        pooling::pool([Pooling::Max, Pooling::Mean, Pooling::Sum][kind], &x, &filter, &window)
    }
    immediate fn pooled_shape(x: Shape, filter: Ints, window: WindowOptions) -> Shape {
        Ok(options::plan(&x, &filter, &window)?.1)
    }
    deferred fn mean_pool_gradient(dy: Tensor, x_shape: Shape, filter: Ints, window: WindowOptions, counts_padding: bool) -> Tensor {
        pooling::mean_gradient(&dy, &x_shape, &filter, &window, counts_padding)
    }
    deferred fn max_pool_gradient(dy: Tensor, x: Tensor, filter: Ints, window: WindowOptions) -> Tensor {
        pooling::max_pool_gradient(&dy, &x, &filter, &window)
    }
    deferred fn max_pool_places(x: Tensor, filter: Ints, window: WindowOptions) -> Tensor {
        pooling::max_pool_places(&x, &filter, &window)
    }
    deferred fn max_pool_with_argmax(x: Tensor, filter: Ints, window: WindowOptions, include_batch: bool) -> Vec<Tensor> {
        pooling::max_pool_with_argmax(&x, &filter, &window, include_batch)
    }
    deferred fn dilate(x: Tensor, filter: Tensor, window: WindowOptions) -> Tensor {
        maxima::dilate(&x, &filter, &window)
    }
    deferred fn dilation_places(x: Tensor, filter: Tensor, window: WindowOptions, of_filter: bool) -> Tensor {
        maxima::dilation_places(&x, &filter, &window, of_filter)
    }
    deferred fn dilation_gradient(x: Tensor, filter: Tensor, dy: Tensor, window: WindowOptions, of_filter: bool) -> Tensor {
        maxima::dilation_gradient(&x, &filter, &dy, &window, of_filter)
    }
}
