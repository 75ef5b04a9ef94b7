//! The maths ops that do more than run a row of the elementwise table.

use super::cast::{cast, common_dtype};
use super::{apply, map_as};
use crate::error::Result;
use crate::kernels::elementwise::Kernel;
use crate::kernels::elementwise::math::pow_half;
use crate::simd::*;
use crate::tensor::{DType, Shape, Tensor, dry};

pub fn pow(base: &Tensor, exponent: &Tensor) -> Result<Tensor> {
    let single = exponent.size() == 1 && exponent.rank() <= base.rank() && !dry::is_on();
    if single && common_dtype([base.dtype(), exponent.dtype()])? == DType::F32 {
        let exponent = cast(exponent, DType::F32)?.data::<f32>()[0];
        if exponent == 1.0 {
            return cast(base, DType::F32);
        }
        if let Some(kernel) = kernel_for_exponent(exponent) {
            return map_as(&kernel, &[base], DType::F32, DType::F32);
        }
    }
    if single
        && exponent.dtype().is_real()
        && cast(exponent, DType::F64)?.data::<f64>() == [2.0]
        && base.dtype().is_real()
    {
        return apply("square", &[&cast(base, common_dtype([base.dtype(), exponent.dtype()])?)?]);
    }
    apply("pow", &[base, exponent])
}

/// Common float32 exponents have kernels of their own. Each rounds once, and so is as exact as the general one.
#[inline(never)]
pub fn kernel_for_exponent(exponent: f32) -> Option<Kernel> {
    Some(match exponent {
        2.0 => Kernel::unary(|x: f32x16| x * x),
        3.0 => Kernel::unary(|x: f32x8| {
            let x = x.cast::<f64>();
            demote(x * x * x)
        }),
        0.5 => Kernel::unary(|x: f32x8| pow_half(x)),
        -1.0 => Kernel::unary(|x: f32x8| x.recip()),
        _ => return None,
    })
}

/// The result keeps the dtype of `x`, so each bound becomes the nearest value of that dtype.
/// The wrapper, which can print floats, has checked that `low <= high`.
pub fn clip_by_value(x: &Tensor, low: f64, high: f64) -> Result<Tensor> {
    if !x.dtype().is_real() {
        return Err(x.unsupported("x"));
    }
    apply("clipByValue", &[x, &saturated(low, x.dtype())?, &saturated(high, x.dtype())?])
}

/// A scalar of a real dtype that holds `value`, or the end of the dtype's range that is nearest to it.
pub fn saturated(value: f64, dtype: DType) -> Result<Tensor> {
    let spare_bits = if dtype == DType::Bool { 63 } else { 64 - 8 * dtype.width() };
    let bits = match dtype {
        DType::F32 => (value as f32).to_bits().into(),
        DType::F64 => value.to_bits(),
        _ if dtype.is_signed_integer() => (value as i64).max(i64::MIN >> spare_bits).min(i64::MAX >> spare_bits) as u64,
        _ => (value as u64).min(u64::MAX >> spare_bits),
    };
    Tensor::from_slice(dtype, &Shape::SCALAR, &bits.to_le_bytes()[..dtype.width()])
}
