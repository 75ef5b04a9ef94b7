//! What a fused op does to its sums: inside its kernel where the operands allow, and after it otherwise.

use crate::error::Result;
use crate::kernels::dense::activation::{Activation, Scaling};
use crate::kernels::dense::gemm::{Addend, Matrix, Store};
use crate::ops::elementwise::cast::cast;
use crate::ops::elementwise::{Row, apply, find};
use crate::ops::layout::broadcast::broadcast_to;
use crate::ops::layout::permute;
use crate::simd::f32x4;
use crate::tensor::{DType, Shape, Tensor, dry};

/// `function(sums + bias + residual)`, or `function((sums + bias) * scale + shift)`.
#[derive(Clone)]
pub struct Fusion {
    /// Broadcasts to the result.
    pub bias: Option<Tensor>,
    /// Either needs a float32 result, no residual, and one value or one for each channel, also in the bias.
    pub scale: Option<Tensor>,
    pub shift: Option<Tensor>,
    /// Has the result's dtype, and its shape with the channels last.
    pub residual: Option<Tensor>,
    pub function: Function,
}

#[derive(Clone)]
pub enum Function {
    Linear,
    /// `clipByValue`. Neither bound is NaN.
    Clamp {
        low: f32,
        high: f32,
    },
    /// The slopes broadcast to the result.
    Prelu(Tensor),
    /// A unary elementwise op that keeps a float's dtype, by the code that [`find`] gives.
    Row(usize),
}

impl Function {
    /// The unary elementwise op called `name`.
    pub fn row(name: &str) -> Self {
        Self::Row(find(name).expect("the table has this op"))
    }
}

/// Computes an op's result. The store is plain unless that is float32 and not empty.
pub type Compute<'a> = &'a dyn Fn(&Store) -> Result<Tensor>;

impl Fusion {
    pub const NONE: Self = Self { bias: None, scale: None, shift: None, residual: None, function: Function::Linear };

    /// From the options of the `fused` namespace.
    #[optimize(size)]
    pub fn new(bias: Option<Tensor>, activation: &str, prelu_weights: Option<Tensor>, alpha: f64) -> Result<Self> {
        let function = match (activation, prelu_weights) {
            ("linear", _) => Function::Linear,
            ("relu" | "relu6" | "elu" | "sigmoid" | "gelu" | "silu", _) => Function::row(activation),
            ("leakyrelu", _) => Function::Prelu(Tensor::from_slice(DType::F64, &Shape::SCALAR, &[alpha])?),
            ("prelu", Some(slopes)) => Function::Prelu(slopes),
            ("prelu", None) => refuse!("activation 'prelu' needs preluActivationWeights"),
            _ => refuse!(
                "activation must be linear, relu, relu6, elu, prelu, leakyrelu, sigmoid, gelu or silu, got '{activation}'"
            ),
        };
        Ok(Self { bias, function, ..Self::NONE })
    }

    /// Turns the arguments for an NCHW result into those for the same result as NHWC. A vector is per channel in both.
    #[optimize(size)]
    pub fn channels_last(&self) -> Result<Self> {
        let mut moved = self.clone();
        if let Some(bias) = &self.bias {
            ensure!(bias.rank() <= 1, "bias must be a scalar or a vector for NCHW, got shape {}", bias.shape());
        }
        if let Function::Prelu(slopes) = &mut moved.function
            && slopes.rank() > 1
        {
            slopes.expect_rank(3, "preluActivationWeights for NCHW, unless a scalar or a vector,")?;
            *slopes = permute(slopes, &[1, 2, 0])?;
        }
        Ok(moved)
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self { bias: None, scale: None, shift: None, residual: None, function: Function::Linear })
    }

    /// A scale and a shift for each channel, if it has either.
    #[optimize(size)]
    fn scaling(&self, shape: &Shape) -> Result<Option<[Tensor; 2]>> {
        if self.scale.is_none() && self.shift.is_none() {
            return Ok(None);
        }
        let per_channel = |given: &Option<Tensor>, neutral: f32| -> Result<Tensor> {
            let neutral = Tensor::from_slice(DType::F32, &Shape::SCALAR, &[neutral])?;
            Ok(Operand::new(given.as_ref().unwrap_or(&neutral), "a scale or shift", DType::F32, shape)?.values)
        };
        Ok(Some([per_channel(&self.scale, 1.0)?, per_channel(&self.shift, -0.0)?]))
    }

    /// The finished result of `compute`, which has this dtype and shape, with the channels last.
    #[inline]
    pub fn run(&self, dtype: DType, shape: &Shape, compute: Compute) -> Result<Tensor> {
        if self.is_none() { compute(&Store::PLAIN) } else { self.finish(dtype, shape, dtype == DType::F32, compute) }
    }

    /// Like [`Fusion::run`], for a `compute` that has no store.
    pub fn run_after(&self, dtype: DType, shape: &Shape, compute: &dyn Fn() -> Result<Tensor>) -> Result<Tensor> {
        self.finish(dtype, shape, false, &|_| compute())
    }

    #[inline(never)]
    #[optimize(size)]
    fn finish(&self, dtype: DType, shape: &Shape, has_store: bool, compute: Compute) -> Result<Tensor> {
        let bias = self.bias.as_ref().map(|bias| Operand::new(bias, "bias", dtype, shape)).transpose()?;
        let slopes = match &self.function {
            Function::Prelu(slopes) => Some(Operand::new(slopes, "preluActivationWeights", dtype, shape)?),
            _ => None,
        };
        if let Some(residual) = &self.residual {
            residual.expect_dtype(dtype, "residual")?;
            ensure!(
                residual.shape() == shape,
                "residual must have the result's shape {shape}, got {}",
                residual.shape()
            );
        }
        if shape.size() == 0 {
            return compute(&Store::PLAIN);
        }
        let late_bias = bias.as_ref().filter(|bias| !(has_store && bias.fuses));
        let is_early = has_store && late_bias.is_none();
        let kernel = if let Function::Row(code) = self.function { Row::at(code).float32_function() } else { None };
        let activation = match self.function {
            _ if !is_early => None,
            Function::Linear => Some(Activation::Linear),
            Function::Clamp { low, high } => Some(Activation::Clamp { low, high }),
            Function::Prelu(_) => slopes.as_ref().and_then(Operand::per_channel).map(Activation::Slopes),
            Function::Row(code) => match Row::at(code).name {
                "relu" => Some(Activation::Clamp { low: 0.0, high: f32::INFINITY }),
                "relu6" => Some(Activation::Clamp { low: 0.0, high: 6.0 }),
                _ => kernel.as_ref().map(Activation::Function),
            },
        };
        let scaling = self.scaling(shape)?;
        // A kernel has room for slopes or for a scaling.
        let activation = activation.filter(|each| scaling.is_none() || each.per_channel().is_none());
        let bounds = match activation {
            Some(Activation::Clamp { low, high }) => [low, high].map(f32x4::splat),
            _ => [f32::NEG_INFINITY, f32::INFINITY].map(f32x4::splat),
        };
        let scaled = scaling.as_ref().map(|[scales, shifts]| {
            let function = activation.and_then(|each| each.function());
            Activation::Scaled(Scaling { scales: scales.data(), shifts: shifts.data(), bounds: &bounds, function })
        });
        let channels = shape[shape.rank() - 1];
        let addend = match &self.residual {
            Some(residual) if is_early && !dry::is_on() => {
                Addend::Residual(Matrix::new(residual.data(), shape.size() / channels, channels))
            }
            _ => Addend::Nothing,
        };
        let mut result = compute(&Store {
            bias: bias.as_ref().and_then(Operand::per_channel),
            addend,
            activation: scaled.or(activation).unwrap_or(Activation::Linear),
        })?;
        for late in late_bias.map(|bias| &bias.values).into_iter().chain(self.residual.as_ref().filter(|_| !is_early)) {
            result = apply("add", &[&result, late])?;
        }
        if let Some([scales, shifts]) = scaling.as_ref().filter(|_| !has_store) {
            result = apply("add", &[&apply("mul", &[&result, scales])?, shifts])?;
        }
        match (&self.function, &slopes) {
            _ if activation.is_some() => Ok(result),
            (_, Some(slopes)) => apply("prelu", &[&result, &cast(&slopes.values, result.dtype().to_float())?]),
            (&Function::Row(code), _) => Row::at(code).apply(&[&result]),
            (&Function::Clamp { low, high }, _) => {
                let bound =
                    |bound: f32| cast(&Tensor::from_slice(DType::F32, &Shape::SCALAR, &[bound])?, result.dtype());
                apply("clipByValue", &[&result, &bound(low)?, &bound(high)?])
            }
            _ => Ok(result),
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
