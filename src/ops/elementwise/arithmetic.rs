//! Arithmetic on two operands. Integers wrap, so signed and unsigned ones share a kernel wherever the bits agree.

use super::*;
use crate::kernels::dense::activation::prelu;
use crate::kernels::elementwise::arithmetic::*;
use crate::kernels::elementwise::complex::*;
use crate::tensor::DType::*;

/// Whether `div` is `floorDiv` for operands of these dtypes. It is for tfjs's int32, also beside a bool.
pub fn floors_quotient(a: DType, b: DType) -> bool {
    matches!((a, b), (I32, I32 | Bool) | (Bool, I32))
}

/// Any other integers divide as float64, as in NumPy.
const QUOTIENT: Rule = |dtype| if dtype.is_integer() { SAME(F64) } else { FLOAT(dtype) };

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    row!("add", hot_binary, SAME,
        {F32 => f32x16, F64 => f64x8, I8 | U8 => u8x32, I16 | U16 => u16x16, I32 | U32 => u32x16, I64 | U64 => u64x4} |a, b| a + b,
        {Bool => u8x32} |a, b| a | b,
        {Complex64 => u64x2} |a, b| on_complex(a, b, |a, b| a + b);
        Complex128 |a: f64x2, b: f64x2, ()| a + b),
    row!("sub", hot_binary, BOOL_AS_INT,
        {F32 => f32x16, F64 => f64x8, I8 | U8 => u8x32, I16 | U16 => u16x16, I32 | U32 => u32x16, I64 | U64 => u64x4} |a, b| a - b,
        {Complex64 => u64x2} |a, b| on_complex(a, b, |a, b| a - b);
        Complex128 |a: f64x2, b: f64x2, ()| a - b),
    row!("mul", hot_binary, SAME,
        {F32 => f32x16, F64 => f64x8, I16 | U16 => u16x16, I32 | U32 => u32x16, I64 | U64 => u64x2} |a, b| a * b,
        {I8 | U8 => u8x16} mul_bytes,
        {Bool => u8x32} |a, b| a & b,
        {Complex64 => u64x2} |a, b| on_complex(a, b, complex_mul);
        Complex128 |a, b, ()| product(a, b)),
    row!("div", binary, QUOTIENT,
        {F32 => f32x16, F64 => f64x4} |a, b| a / b,
        {Complex64 => u64x2} |a, b| on_complex(a, b, complex_div);
        Complex128 |a, b, ()| quotient(a, b)),
    row!("floorDiv", binary, BOOL_AS_INT,
        {F32 => f32x8, F64 => f64x4} |a, b| (a / b).floor(),
        {I32 => i32x4} floor_div_i32,
        {I64 => i64x1} |a, b| lanewise(a, b, floor_div),
        {U32 => u32x1, U64 => u64x1} |a, b| lanewise(a, b, |a, b| a.checked_div(b).unwrap_or(0))),
    row!("mod", binary, BOOL_AS_INT,
        {F32 => f32x4} floor_mod_f32,
        {F64 => f64x1} |a, b| lanewise(a, b, floor_mod_f64),
        {I32 => i32x4} floor_mod_i32,
        {I64 => i64x1} |a, b| lanewise(a, b, floor_mod),
        {U32 => u32x1, U64 => u64x1} |a, b| lanewise(a, b, |a, b| a.checked_rem(b).unwrap_or(0))),
    row!("squaredDifference", binary, BOOL_AS_INT,
        {F32 => f32x16, F64 => f64x4, I32 | U32 => u32x8, I64 | U64 => u64x2} |a, b| (a - b) * (a - b)),
    row!("maximum", hot_binary, BOOL_AS_INT,
        {F32 => f32x16, F64 => f64x4} |a, b| keep_nan(pmax(a, b), b),
        {I8 => i8x32, U8 => u8x32, I16 => i16x16, U16 => u16x16, I32 => i32x16, U32 => u32x8, I64 => i64x2, U64 => u64x1} |a, b| a.simd_max(b)),
    row!("minimum", hot_binary, BOOL_AS_INT,
        {F32 => f32x16, F64 => f64x4} |a, b| keep_nan(pmin(a, b), b),
        {I8 => i8x32, U8 => u8x32, I16 => i16x16, U16 => u16x16, I32 => i32x16, U32 => u32x8, I64 => i64x2, U64 => u64x1} |a, b| a.simd_min(b)),
    row!("prelu", hot_binary, FLOAT,
        {F32 => f32x16} prelu,
        {F64 => f64x2} |x, slope| blend(x.simd_lt(Simd::splat(0.0)), x * slope, x)),
];
