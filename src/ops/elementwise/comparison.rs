//! Comparisons and logic. `greater` is `less` with its operands swapped, which the wrapper sees to.

use super::*;
use crate::kernels::elementwise::complex::complex_eq;
use crate::tensor::DType::*;

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    row!("equal", binary, TO_BOOL,
        {F32 => f32x16, F64 => f64x4, I8 | U8 | Bool => u8x32, I16 | U16 => u16x16, I32 | U32 | String => u32x16, I64 | U64 => u64x4}
            |a, b| to_bools(a.simd_eq(b)),
        {Complex64 => u64x2} |a, b| to_bools(complex_eq(a, b));
        Complex128 |a: f64x2, b: f64x2, ()| a == b),
    row!("notEqual", binary, TO_BOOL,
        {F32 => f32x16, F64 => f64x4, I8 | U8 | Bool => u8x32, I16 | U16 => u16x16, I32 | U32 | String => u32x16, I64 | U64 => u64x4}
            |a, b| to_bools(a.simd_ne(b)),
        {Complex64 => u64x2} |a, b| to_bools(!complex_eq(a, b));
        Complex128 |a: f64x2, b: f64x2, ()| a != b),
    row!("less", binary, TO_BOOL,
        {F32 => f32x16, F64 => f64x4, I8 => i8x16, U8 | Bool => u8x32, I16 => i16x16, U16 => u16x16, I32 => i32x16, U32 => u32x16,
            I64 => i64x4, U64 => u64x1} |a, b| to_bools(a.simd_lt(b))),
    row!("lessEqual", binary, TO_BOOL,
        {F32 => f32x16, F64 => f64x4, I8 => i8x16, U8 | Bool => u8x32, I16 => i16x16, U16 => u16x16, I32 => i32x16, U32 => u32x16,
            I64 => i64x4, U64 => u64x1} |a, b| to_bools(a.simd_le(b))),
    row!("logicalAnd", binary, SAME, {Bool => u8x32} |a, b| a & b),
    row!("logicalOr", binary, SAME, {Bool => u8x32} |a, b| a | b),
    row!("logicalXor", binary, SAME, {Bool => u8x32} |a, b| a ^ b),
    row!("logicalNot", unary, SAME, {Bool => u8x32} |x| x ^ Simd::splat(1)),
];
