//! Conversions between dtypes. Common pairs have a kernel; the rest take two or three steps, none of which loses anything
//! that the direct conversion would keep.

use super::Kernel;
use crate::simd::*;
use crate::tensor::DType::{self, *};

macro_rules! convert {
    ($from:ty => $to:ty) => {
        Some(Kernel::unary(|x: $from| x.cast::<$to>()))
    };
}

/// The next dtype on the way from `from` to `to`, with its kernel, or none where the bytes stay as they are.
/// Neither dtype is `String`.
pub fn step(from: DType, to: DType) -> (DType, Option<Kernel>) {
    let kernel = match (from, to) {
        (Complex64, Complex128) => Some(Kernel::one_by_one(|z: f32x2, (), ()| z.cast::<f64>())),
        (Complex128, Complex64) => Some(Kernel::one_by_one(|z: f64x2, (), ()| z.cast::<f32>())),
        (Complex64, _) => return (F32, Some(Kernel::unary(|z: u64x4| f32x4::from_bits(z.cast())))),
        (_, Bool) => Some(is_nonzero(from)),
        (Complex128, _) => return (F64, Some(Kernel::one_by_one(|z: [f64; 2], (), ()| z[0]))),
        (F64, Complex128) => Some(Kernel::one_by_one(|x: f64, (), ()| [x, 0.0])),
        (_, Complex128) => return step(from, F64),
        (F32, Complex64) => convert!(u32x4 => u64),
        (_, Complex64) => return step(from, F32),
        _ if !from.is_float() && !to.is_float() && from.width() == to.width() => None,

        (F32, F64) => convert!(f32x4 => f64),
        (F64, F32) => convert!(f64x4 => f32),
        (F32, I32) => convert!(f32x16 => i32),
        (F64, I32) => convert!(f64x4 => i32),
        (F64, I64) => convert!(f64x2 => i64),
        (F64, U64) => {
            Some(Kernel::unary(|x: f64x1| u64x1::splat(if x[0] < 0.0 { x[0] as i64 as u64 } else { x[0] as u64 })))
        }
        (F64, U32) => return step(from, I64),
        (F32, I64 | U32 | U64) => return step(from, F64),
        (F32 | F64, _) => return step(from, I32),

        (U8 | Bool, F32) => Some(Kernel::unary(|x: u8x16| small_to_floats(x.cast()))),
        (I16, F32) => Some(Kernel::unary(|x: i16x16| small_to_floats(x))),
        (U8 | Bool, I32) => Some(Kernel::unary(|x: u8x16| widen(x.cast()))),
        (I8, I32) => Some(Kernel::unary(|x: i8x16| widen(x.cast()))),
        (I16, I32) => convert!(i16x8 => i32),
        (U16, I32) => convert!(u16x8 => i32),
        (I8 | U8 | Bool | I16 | U16, _) => return step(from, I32),

        (I32, F32) => convert!(i32x16 => f32),
        (I32, F64) => convert!(i32x4 => f64),
        (U32, F32 | F64) => return (F64, convert!(u32x4 => f64)),
        (I32, I64 | U64) => convert!(i32x4 => i64),
        (U32, I64 | U64) => convert!(u32x4 => u64),
        (I32 | U32, I16 | U16) => convert!(u32x8 => u16),
        (I32 | U32, _) => Some(Kernel::unary(|x: i32x16| narrow_to_bytes(x << 24 >> 24))),

        (I64, F32) => convert!(i64x1 => f32),
        (I64, F64) => convert!(i64x1 => f64),
        (U64, F32) => convert!(u64x1 => f32),
        (U64, F64) => convert!(u64x1 => f64),
        (I64 | U64 | String, _) => return (I32, convert!(u64x4 => u32)),
    };
    (to, kernel)
}

/// The opaque zero keeps LLVM from merging this cast with one from bytes, for which it uses shuffles that are slow on x86.
#[inline(always)]
fn widen(x: i16x16) -> i32x16 {
    (x | constant(&0)).cast()
}

/// The opaque zero keeps LLVM from converting the lanes one by one, as it does with narrow ones.
#[inline(always)]
fn small_to_floats(x: i16x16) -> f32x16 {
    (widen(x) | constant(&0)).cast()
}

fn is_nonzero(dtype: DType) -> Kernel {
    match dtype {
        F32 => Kernel::unary(|x: f32x16| to_bools(x.simd_ne(Simd::splat(0.0)))),
        F64 => Kernel::unary(|x: f64x4| to_bools(x.simd_ne(Simd::splat(0.0)))),
        I8 | U8 | Bool => Kernel::unary(|x: u8x32| x.simd_min(Simd::splat(1))),
        I16 | U16 => Kernel::unary(|x: u16x16| to_bools(x.simd_ne(Simd::splat(0)))),
        I32 | U32 | String => Kernel::unary(|x: u32x16| to_bools(x.simd_ne(Simd::splat(0)))),
        I64 | U64 | Complex64 => Kernel::unary(|x: u64x4| to_bools(x.simd_ne(Simd::splat(0)))),
        Complex128 => Kernel::one_by_one(|z: [f64; 2], (), ()| z != [0.0; 2]),
    }
}
