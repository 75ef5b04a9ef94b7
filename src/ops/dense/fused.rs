//! The bias and the activation of a fused op: inside its kernel where they are per channel, after it otherwise.

use crate::error::Result;
use crate::kernels::dense::activation::Activation;
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::broadcast::broadcast_to;
use crate::ops::layout::permute;
use crate::tensor::{DType, Shape, Tensor};

#[derive(Clone)]
pub struct Fusion<'a> {
    bias: Option<Tensor>,
    /// The name of an elementwise op, or "linear".
    activation: &'a str,
    /// Present exactly for "prelu".
    slopes: Option<Tensor>,
}

/// Computes an op's result with a bias for each channel, if any, and an activation.
pub type Compute<'a> = &'a dyn Fn(Option<&[f32]>, Activation) -> Result<Tensor>;

impl<'a> Fusion<'a> {
    pub const NONE: Self = Self { bias: None, activation: "linear", slopes: None };

    #[optimize(size)]
    pub fn new(bias: Option<Tensor>, activation: &'a str, prelu_weights: Option<Tensor>, alpha: f64) -> Result<Self> {
        let (activation, slopes) = match activation {
            "linear" | "relu" | "relu6" | "elu" | "sigmoid" => (activation, None),
            "leakyrelu" => ("prelu", Some(Tensor::from_slice(DType::F64, &Shape::SCALAR, &[alpha])?)),
            "prelu" => {
                ensure!(prelu_weights.is_some(), "activation 'prelu' needs preluActivationWeights");
                (activation, prelu_weights)
            }
            _ => {
                refuse!("activation must be linear, relu, relu6, elu, prelu, leakyrelu or sigmoid, got '{activation}'")
            }
        };
        Ok(Self { bias, activation, slopes })
    }

    /// Turns the arguments for an NCHW result into those for the same result as NHWC. A vector is per channel in both.
    #[optimize(size)]
    pub fn channels_last(&self) -> Result<Self> {
        let mut moved = self.clone();
        if let Some(bias) = &self.bias {
            ensure!(bias.rank() <= 1, "bias must be a scalar or a vector for NCHW, got shape {}", bias.shape());
        }
        if let Some(slopes) = moved.slopes.as_mut().filter(|slopes| slopes.rank() > 1) {
            slopes.expect_rank(3, "preluActivationWeights for NCHW, unless a scalar or a vector,")?;
            *slopes = permute(slopes, &[1, 2, 0])?;
        }
        Ok(moved)
    }

    /// The finished result of `compute`, which has this dtype and shape, with the channels last.
    #[optimize(size)]
    pub fn run(&self, dtype: DType, shape: &Shape, compute: Compute) -> Result<Tensor> {
        if self.bias.is_none() && self.activation == "linear" {
            return compute(None, Activation::Linear);
        }
        let bias = self.bias.as_ref().map(|bias| Operand::new(bias, "bias", dtype, shape)).transpose()?;
        let slopes = self.slopes.as_ref().map(|slopes| Operand::new(slopes, "preluActivationWeights", dtype, shape));
        let slopes = slopes.transpose()?;
        if shape.size() == 0 {
            return compute(None, Activation::Linear);
        }
        let late_bias = bias.as_ref().filter(|bias| !bias.fuses);
        let activation = match (self.activation, &slopes) {
            ("linear", _) => Some(Activation::Linear),
            _ if late_bias.is_some() || dtype != DType::F32 => None,
            ("relu", _) => Some(Activation::Clamp { low: 0.0, high: f32::INFINITY }),
            ("relu6", _) => Some(Activation::Clamp { low: 0.0, high: 6.0 }),
            (_, slopes) => slopes.as_ref().and_then(Operand::per_channel).map(Activation::Slopes),
        };
        let mut result =
            compute(bias.as_ref().and_then(Operand::per_channel), activation.unwrap_or(Activation::Linear))?;
        if let Some(bias) = late_bias {
            result = apply("add", &[&result, &bias.values])?;
        }
        match (activation, &slopes) {
            (Some(_), _) => Ok(result),
            (None, Some(slopes)) => apply("prelu", &[&result, &cast(&slopes.values, result.dtype().to_float())?]),
            (None, None) => apply(self.activation, &[&result]),
        }
    }
}

/// A bias or slopes, checked against the result.
struct Operand {
    values: Tensor,
    /// Whether `values` holds one float32 for each channel.
    fuses: bool,
}

impl Operand {
    fn new(given: &Tensor, name: &str, dtype: DType, result: &Shape) -> Result<Self> {
        let (shape, channels) = (given.shape(), result[result.rank() - 1]);
        ensure!(
            shape.stretches_to(result),
            "{name} of shape {shape} does not broadcast to the result's shape {result}"
        );
        ensure!(
            given.dtype().is_real() || given.dtype() == dtype,
            "{name} has dtype {}, but the result has {dtype}",
            given.dtype()
        );
        let mut values = if dtype.is_float() { cast(given, dtype)? } else { given.clone() };
        let fuses = dtype == DType::F32 && result.size() > 0 && shape.iter().rev().skip(1).all(|&length| length == 1);
        if fuses && values.size() != channels {
            values = broadcast_to(&values.reshaped(&Shape::SCALAR), &Shape::new(&[channels])?)?;
        }
        Ok(Self { values, fuses })
    }

    fn per_channel(&self) -> Option<&[f32]> {
        self.fuses.then(|| self.values.data())
    }
}
