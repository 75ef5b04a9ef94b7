//! Ops on the bits of integers, in two's complement.

use super::*;
use crate::kernels::elementwise::arithmetic::shift_lanes;
use crate::tensor::DType::*;

const COUNT: Rule = |dtype| (dtype, U8);

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    row!("bitwiseAnd", binary, SAME, {I8 | U8 | Bool => u8x32, I16 | U16 => u16x16, I32 | U32 => u32x16, I64 | U64 => u64x4} |a, b| a & b),
    row!("bitwiseOr", binary, SAME, {I8 | U8 | Bool => u8x32, I16 | U16 => u16x16, I32 | U32 => u32x16, I64 | U64 => u64x4} |a, b| a | b),
    row!("bitwiseXor", binary, SAME, {I8 | U8 | Bool => u8x32, I16 | U16 => u16x16, I32 | U32 => u32x16, I64 | U64 => u64x4} |a, b| a ^ b),
    row!("bitwiseNot", unary, SAME,
        {I8 | U8 => u8x32, I16 | U16 => u16x16, I32 | U32 => u32x16, I64 | U64 => u64x4} |x| !x,
        {Bool => u8x32} |x| x ^ Simd::splat(1)),
    row!("leftShift", binary, SAME,
        {I32 | U32 => u32x4} |x, counts| shift_lanes(x, counts, |x, by| x << by),
        {I64 | U64 => u64x1} |x, counts| lanewise(x, counts, |x, by| x.unbounded_shl(by.min(64) as u32))),
    row!("rightShift", binary, SAME,
        {I32 => i32x4} |x, counts| shift_lanes(x, counts.cast(), |x, by| x >> by as i32),
        {U32 => u32x4} |x, counts| shift_lanes(x, counts, |x, by| x >> by),
        {I64 => i64x1} |x, counts| lanewise(x, counts, |x, by| x >> (by as u64).min(63)),
        {U64 => u64x1} |x, counts| lanewise(x, counts, |x, by| x.unbounded_shr(by.min(64) as u32))),
    row!("populationCount", unary, COUNT,
        {I8 | U8 => u8x16, I16 | U16 => u16x4, I32 | U32 => u32x4, I64 | U64 => u64x1} |x| x.count_ones().cast::<u8>()),
];
