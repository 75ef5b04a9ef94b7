//! Each op that takes a `Fusion` gives what its steps would. These tests span two families, and so lie above both.

use crate::error::Result;
use crate::ops::dense::fused::{Function, Fusion};
use crate::ops::dense::matmul::mat_mul;
use crate::ops::elementwise::apply;
use crate::ops::windows::conv::{self, Options};
use crate::ops::windows::depthwise::depthwise;
use crate::ops::windows::options::{Padding, WindowOptions};
use crate::tensor::{DType, Shape, Tensor};

/// Eighths, whose sums are exact in any order.
fn eighths(lengths: &[usize]) -> Tensor {
    let shape = Shape::new(lengths).unwrap();
    let values: Vec<f32> = (0..shape.size()).map(|i| ((i % 1009 * 37 % 11) as f32 - 5.0) / 8.0).collect();
    Tensor::from_slice(DType::F32, &shape, &values).unwrap()
}

fn options(stride: i32) -> Options {
    let window = WindowOptions { strides: [1, stride, stride], dilations: [1; 3], padding: Padding::Same };
    Options { spatial_axes: 2, window, channels_first: false }
}

fn assert_fuses(op: &dyn Fn(&Fusion) -> Result<Tensor>) {
    let sums = op(&Fusion::NONE).unwrap();
    let (shape, residual) = (sums.shape(), eighths(sums.shape()));
    let per_channel = eighths(&shape[shape.rank() - 1..]);
    let [low, high] = [-1.0, 0.5].map(|bound: f32| Tensor::from_slice(DType::F32, &Shape::SCALAR, &[bound]).unwrap());
    let cases: [(Function, &str, &[&Tensor]); 5] = [
        (Function::row("relu"), "relu", &[]),
        (Function::row("tanh"), "tanh", &[]),
        (Function::row("hardSwish"), "hardSwish", &[]),
        (Function::Clamp { low: -1.0, high: 0.5 }, "clipByValue", &[&low, &high]),
        (Function::Prelu(per_channel.clone()), "prelu", &[&per_channel]),
    ];
    for (function, name, others) in cases {
        for (bias, residual) in [(&per_channel, None), (&per_channel, Some(&residual)), (&residual, Some(&residual))] {
            let sum = residual.into_iter().chain([bias]).fold(sums.clone(), |sum, x| apply("add", &[&sum, x]).unwrap());
            let want = apply(name, &[&[&sum], others].concat()).unwrap();
            let fusion = Fusion {
                bias: Some(bias.clone()),
                residual: residual.cloned(),
                function: function.clone(),
                ..Fusion::NONE
            };
            assert!(op(&fusion).unwrap().data::<f32>() == want.data::<f32>(), "{name} of {shape}");
        }
        let steps = [("add", &per_channel), ("mul", &per_channel), ("add", &high)];
        let scaled = steps.into_iter().fold(sums.clone(), |sum, (step, x)| apply(step, &[&sum, x]).unwrap());
        let want = apply(name, &[&[&scaled], others].concat()).unwrap();
        let [bias, scale, shift] = steps.map(|(_, x)| Some(x.clone()));
        let fusion = Fusion { bias, scale, shift, residual: None, function };
        assert!(op(&fusion).unwrap().data::<f32>() == want.data::<f32>(), "scaled {name} of {shape}");
    }
}

#[test]
fn a_fused_product_equals_its_steps() {
    // Tiny, one row, one column, no depth, ragged and half panels, several runs of depth, and several blocks of columns.
    for [rows, depth, columns] in
        [[2, 2, 3], [1, 40, 41], [30, 20, 1], [3, 0, 5], [9, 7, 19], [7, 5, 12], [3, 600, 14], [2, 500, 150]]
    {
        let (a, b) = (eighths(&[2, rows, depth]), eighths(&[2, depth, columns]));
        assert_fuses(&|fusion| mat_mul(&a, &b, [false; 2], fusion));
    }
}

#[test]
fn a_fused_convolution_equals_its_steps() {
    // Pointwise, patches, grouped pixels, spread taps and Winograd.
    for [side, taps, from, to] in [[7, 1, 5, 12], [3, 3, 7, 14], [23, 3, 1, 2], [5, 3, 9, 3], [11, 3, 16, 20]] {
        let (x, filter) = (eighths(&[1, side, side, from]), eighths(&[taps, taps, from, to]));
        assert_fuses(&|fusion| conv::convolve(&x, &filter, &options(1), fusion));
    }
}

#[test]
fn a_fused_transposed_convolution_equals_its_steps() {
    for [stride, channels] in [[1, 6], [2, 6], [2, 9]] {
        let (x, filter) = (eighths(&[2, 3, 3, 5]), eighths(&[3, 3, channels, 5]));
        let shape = Shape::new(&[2, 3 * stride, 3 * stride, channels]).unwrap();
        assert_fuses(&|fusion| conv::input_gradient(&x, &filter, &shape, ["", ""], &options(stride as i32), fusion));
    }
}

#[test]
fn a_fused_depthwise_convolution_equals_its_steps() {
    for [side, channels] in [[23, 1], [5, 3], [9, 13]] {
        let (x, filter) = (eighths(&[1, side, side, channels]), eighths(&[3, 3, channels, 1]));
        assert_fuses(&|fusion| depthwise(&x, &filter, &options(1), fusion));
    }
}
