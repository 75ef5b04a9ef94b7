//! Joining and parting complex numbers. Seen as a `u64`, a complex64 has its real part in the low half.

use super::cast::cast;
use super::{map, map_as};
use crate::error::Result;
use crate::kernels::elementwise::{Kernel, complex};
use crate::simd::*;
use crate::tensor::{DType, Tensor};

pub fn complex(real: &Tensor, imag: &Tensor) -> Result<Tensor> {
    ensure!(real.shape() == imag.shape(), "real has shape {}, but imag has shape {}", real.shape(), imag.shape());
    if let Some((x, name)) = [(real, "real"), (imag, "imag")].into_iter().find(|(x, _)| !x.dtype().is_real()) {
        return Err(x.unsupported(name));
    }
    if [real, imag].iter().any(|x| x.dtype().to_float() == DType::F64) {
        let join = Kernel::one_by_one(|real: f64, imag: f64, ()| [real, imag]);
        return map_as(&join, &[real, imag], DType::F64, DType::Complex128);
    }
    let join = Kernel::binary(|real: u32x4, imag: u32x4| -> u64x4 {
        let (low, high) = real.interleave(imag);
        from_registers(|i| [low, high][i])
    });
    map_as(&join, &[real, imag], DType::F32, DType::Complex64)
}

/// As in NumPy, a real tensor is its own real part.
pub fn real(x: &Tensor) -> Result<Tensor> {
    match x.dtype() {
        DType::String => Err(x.unsupported("input")),
        dtype => cast(x, dtype.part()),
    }
}

pub fn imag(x: &Tensor) -> Result<Tensor> {
    let odd_lanes = |z: u64x4| -> u32x4 { register::<u32, 4, _, 4>(z, 0).deinterleave(register(z, 1)).1 };
    match x.dtype() {
        DType::Complex64 => map(&Kernel::unary(odd_lanes), &[x], DType::F32),
        DType::Complex128 => map(&Kernel::one_by_one(|z: [f64; 2], (), ()| z[1]), &[x], DType::F64),
        DType::String => Err(x.unsupported("input")),
        dtype => Tensor::zeros(dtype, x.shape()),
    }
}

/// Anything but a complex tensor is returned as it is.
pub fn conjugate(x: &Tensor) -> Result<Tensor> {
    match x.dtype() {
        DType::Complex64 => map(&Kernel::unary(|z: u64x2| z ^ Simd::splat(1 << 63)), &[x], DType::Complex64),
        DType::Complex128 => map(&Kernel::one_by_one(|z, (), ()| complex::conjugate(z)), &[x], DType::Complex128),
        _ => Ok(x.clone()),
    }
}
