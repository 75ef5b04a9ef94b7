use super::arguments::Word;
use crate::ops::conv::{self, Options};
use crate::ops::fused::Fusion;
use crate::ops::matmul;
use crate::ops::window::WindowOptions;
use crate::tensor::{Shape, Tensor};

exports! {
    fn mat_mul(a: Tensor, b: Tensor, transpose_a: bool, transpose_b: bool) {
        matmul::mat_mul(&a, &b, [transpose_a, transpose_b], &Fusion::NONE)
    }
    fn fused_mat_mul(
        a: Tensor, b: Tensor, transpose_a: bool, transpose_b: bool,
        bias: Option<Tensor>, activation: Word, prelu_weights: Option<Tensor>, alpha: f64,
    ) {
        matmul::mat_mul(&a, &b, [transpose_a, transpose_b], &Fusion::new(bias, &activation, prelu_weights, alpha)?)
    }

    fn convolve(x: Tensor, filter: Tensor, spatial_axes: usize, window: WindowOptions, channels_first: bool) {
        conv::convolve(&x, &filter, &Options { spatial_axes, window, channels_first }, &Fusion::NONE, None)
    }
    fn fused_conv2d(
        x: Tensor, filter: Tensor, window: WindowOptions, channels_first: bool, residual: Option<Tensor>,
        bias: Option<Tensor>, activation: Word, prelu_weights: Option<Tensor>, alpha: f64,
    ) {
        let fusion = Fusion::new(bias, &activation, prelu_weights, alpha)?;
        conv::convolve(&x, &filter, &Options { spatial_axes: 2, window, channels_first }, &fusion, residual.as_ref())
    }
    fn conv_input_gradient(
        dy: Tensor, filter: Tensor, x_shape: Shape, spatial_axes: usize, window: WindowOptions, channels_first: bool,
    ) {
        conv::input_gradient(&dy, &filter, &x_shape, ["xShape", "dy"], &Options { spatial_axes, window, channels_first })
    }
    fn conv_transpose(x: Tensor, filter: Tensor, output_shape: Shape, spatial_axes: usize, window: WindowOptions) {
        let options = Options { spatial_axes, window, channels_first: false };
        conv::input_gradient(&x, &filter, &output_shape, ["outputShape", "x"], &options)
    }
    fn conv_filter_gradient(
        x: Tensor, dy: Tensor, filter_shape: Shape, spatial_axes: usize, window: WindowOptions, channels_first: bool,
    ) {
        conv::filter_gradient(&x, &dy, &filter_shape, &Options { spatial_axes, window, channels_first })
    }
}
