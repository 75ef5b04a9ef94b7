//! Maths functions and activations. Those with the rule `SAME` and only float kernels refuse integers, as tfjs does.

use super::*;
use crate::kernels::elementwise::arithmetic::mul_bytes;
use crate::kernels::elementwise::complex::{complex_mul, modulus, on_complex, product};
use crate::kernels::elementwise::math::double::{self, Doubles, SELU_DEPTH, SELU_SLOPE};
use crate::kernels::elementwise::math::*;
use crate::tensor::DType::*;

const MAGNITUDE: Rule = |dtype| (dtype, dtype.part());
const FLOAT_TO_BOOL: Rule = |dtype| (dtype.to_float(), Bool);

/// A function with a kernel for `float32` and one for `float64`.
macro_rules! function {
    ($name:literal, $rule:expr, $vector:ty, $single:expr, $double:expr) => {
        row!($name, unary, $rule, {F32 => $vector} #[inline(always)] |x| $single(x), {F64 => Doubles} $double)
    };
}

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    row!("abs", unary, MAGNITUDE,
        {F32 => f32x16} magnitude,
        {F64 => f64x4, I8 => i8x16, I16 => i16x8, I32 => i32x8, I64 => i64x2} |x| x.abs(),
        {Bool | U8 => u8x16, U16 => u16x8, U32 => u32x4, U64 => u64x2} |x| x,
        {Complex64 => u64x1} |z| Simd::splat(modulus(bytemuck::cast::<_, [f32; 2]>(z[0]).map(f64::from).into()) as f32);
        Complex128 |z, (), ()| modulus(z)),
    row!("neg", unary, BOOL_AS_INT,
        {F32 => f32x16} negated,
        {F64 => f64x4, I8 | U8 => i8x16, I16 | U16 => i16x8, I32 | U32 => i32x8, I64 | U64 => i64x2} |x| -x,
        {Complex64 => u64x2} |z| z ^ Simd::splat(1 << 63 | 1 << 31);
        Complex128 |z: f64x2, (), ()| -z),
    row!("square", unary, BOOL_AS_INT,
        {F32 => f32x16, F64 => f64x4, I16 | U16 => i16x8, I32 | U32 => i32x8, I64 | U64 => i64x1} |x| x * x,
        {I8 | U8 => u8x16} |x| mul_bytes(x, x),
        {Complex64 => u64x2} |z| on_complex(z, z, complex_mul);
        Complex128 |z, (), ()| product(z, z)),
    row!("sign", unary, BOOL_AS_INT,
        {F32 => f32x8, F64 => f64x2} |x| {
            let (zero, one) = (Simd::splat(0.0), Simd::splat(1.0));
            blend(x.abs().simd_gt(zero), one.copysign(x), zero)
        },
        {I32 => i32x4, I64 => i64x1} |x| x.signum(),
        {U32 => u32x4, U64 => u64x1} |x| x.simd_min(Simd::splat(1))),
    row!("round", unary, SAME,
        {F32 => f32x16, F64 => f64x4} |x| Simd::from_array(x.to_array().map(|lane| lane.round_ties_even())),
        {Bool | I8 | U8 => u8x16, I32 | U32 => u32x4, I64 | U64 => u64x2} |x| x),
    row!("ceil", unary, SAME, {F32 => f32x16, F64 => f64x4} |x| x.ceil()),
    row!("floor", unary, SAME, {F32 => f32x16, F64 => f64x4} |x| x.floor()),
    row!("sqrt", unary, SAME, {F32 => f32x8, F64 => f64x2} |x| x.sqrt()),
    row!("rsqrt", unary, SAME, {F32 => f32x8, F64 => f64x2} |x| x.sqrt().recip()),
    row!("reciprocal", unary, FLOAT, {F32 => f32x8, F64 => f64x2} |x| x.recip()),
    row!("isNaN", unary, FLOAT_TO_BOOL, {F32 => f32x16, F64 => f64x8} |x| to_bools(x.is_nan())),
    row!("isInf", unary, FLOAT_TO_BOOL, {F32 => f32x16, F64 => f64x8} |x| to_bools(x.is_infinite())),
    row!("isFinite", unary, FLOAT_TO_BOOL, {F32 => f32x16, F64 => f64x8} |x| to_bools(x.is_finite())),

    function!("exp", FLOAT, f32x16, exp, double::exp),
    function!("expm1", FLOAT, f32x8, expm1, double::expm1),
    function!("log", SAME, f32x16, log, double::log),
    function!("log2", FLOAT, f32x8, |x| log_to_base(x, 1.0), double::log2),
    function!("log10", FLOAT, f32x8, |x| log_to_base(x, std::f64::consts::LOG10_2), double::log10),
    function!("log1p", FLOAT, f32x8, log1p, double::log1p),
    function!("sin", SAME, f32x8, sin, double::sin),
    function!("cos", SAME, f32x8, cos, double::cos),
    function!("tan", SAME, f32x4, tan, double::tan),
    function!("asin", FLOAT, f32x4, asin, double::asin),
    function!("acos", FLOAT, f32x4, acos, double::acos),
    function!("atan", FLOAT, f32x8, atan, double::atan),
    function!("sinh", FLOAT, f32x4, sinh, double::sinh),
    function!("cosh", SAME, f32x4, cosh, double::cosh),
    function!("tanh", SAME, f32x16, tanh, double::tanh),
    function!("asinh", FLOAT, f32x4, asinh, double::asinh),
    function!("acosh", FLOAT, f32x4, acosh, double::acosh),
    function!("atanh", FLOAT, f32x4, atanh, double::atanh),
    function!("erf", FLOAT, f32x16, erf, double::erf),
    row!("atan2", binary, FLOAT, {F32 => f32x8} atan2, {F64 => Doubles} double::atan2),
    row!("pow", binary, BOOL_AS_INT,
        {F32 => f32x8} pow,
        {F64 => Doubles} double::pow,
        {I32 => i32x1} |x, y| lanewise(x, y, |x, y| signed_pow(x.into(), y.into()) as i32),
        {U32 => u32x1} |x, y| lanewise(x, y, |x, y| unsigned_pow(x.into(), y.into()) as u32),
        {I64 => i64x1} |x, y| lanewise(x, y, signed_pow),
        {U64 => u64x1} |x, y| lanewise(x, y, unsigned_pow)),

    function!("sigmoid", SAME, f32x16, sigmoid, double::sigmoid),
    function!("silu", FLOAT, f32x16, silu, double::silu),
    function!("gelu", FLOAT, f32x16, gelu, double::gelu),
    function!("geluTanh", FLOAT, f32x16, gelu_tanh, double::gelu_tanh),
    function!("softplus", FLOAT, f32x16, softplus, double::softplus),
    function!("logSigmoid", FLOAT, f32x8, |x: f32x8| -softplus(-x), |x: Doubles| -double::softplus(-x)),
    function!("elu", SAME, f32x16, |x| scaled_elu(x, 1.0, 1.0), |x| double::scaled_elu(x, 1.0, 1.0)),
    function!("selu", FLOAT, f32x8,
        |x| scaled_elu(x, SELU_SLOPE as f32, SELU_DEPTH as f32), |x| double::scaled_elu(x, SELU_SLOPE, SELU_DEPTH)),
    row!("relu", unary, BOOL_AS_INT,
        {F32 => f32x16, F64 => f64x4} |x| pmax(x, Simd::splat(0.0)),
        {I8 => i8x16, I16 => i16x8, I32 => i32x8, I64 => i64x1} |x| x.simd_max(Simd::splat(0)),
        {U8 => u8x16, U16 => u16x8, U32 => u32x4, U64 => u64x2} |x| x),
    row!("relu6", unary, BOOL_AS_INT,
        {F32 => f32x16, F64 => f64x4} |x| pmin(pmax(x, Simd::splat(0.0)), constant(&6.0)),
        {U8 => u8x16, I16 => i16x8, I32 => i32x8, I64 => i64x1, U32 => u32x4, U64 => u64x1}
            |x| x.simd_max(Simd::splat(0)).simd_min(Simd::splat(6))),
    // Activations as models spell them out, for `compile`. The order of the factors decides what overflows.
    row!("timesSigmoid", unary, FLOAT, {F32 => f32x16} |x| x * sigmoid(x)),
    row!("hardSwish", unary, FLOAT, {F32 => f32x16} |x| x * hard_gate(x) * constant(&(1.0 / 6.0))),
    row!("timesHardSigmoid", unary, FLOAT, {F32 => f32x16} |x| x * (hard_gate(x) * constant(&(1.0 / 6.0)))),
    row!("sixthTimesGate", unary, FLOAT, {F32 => f32x16} |x| x * constant(&(1.0 / 6.0)) * hard_gate(x)),
    row!("step", binary, BOOL_AS_INT,
        {F32 => f32x8, F64 => f64x2} |x, alpha| blend(x.simd_gt(Simd::splat(0.0)), constant(&1.0), blend(x.is_nan(), x, alpha)),
        {I32 => i32x4, I64 => i64x1, U32 => u32x4, U64 => u64x1} |x, alpha| x.simd_gt(Simd::splat(0)).select(Simd::splat(1), alpha)),
    row!("clipByValue", with_scalars, SAME,
        {F32 => f32x16, F64 => f64x4} |x, low, high| pmin(pmax(x, low), high),
        {U8 | Bool => u8x16, I16 => i16x8, I32 => i32x8, I64 => i64x1, U32 => u32x4, U64 => u64x1}
            |x, low, high| x.simd_max(low).simd_min(high)),
];

/// `relu6(x + 3)`.
#[inline(always)]
fn hard_gate(x: f32x16) -> f32x16 {
    pmin(pmax(x + constant(&3.0), Simd::splat(0.0)), constant(&6.0))
}
