//! Tensors made from a few numbers.

use crate::error::Result;
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::broadcast::broadcast_to;
use crate::ops::parts::{for_parts, is_large};
use crate::tensor::{DType, Shape, Tensor};

/// `start + i * step` for each `i` below `len`, computed in `f64` so that errors do not pile up.
pub fn arithmetic_sequence(start: f64, step: f64, len: usize, dtype: DType) -> Result<Tensor> {
    ensure!(dtype.is_float() || dtype.is_integer(), "dtype must be a float or an integer type, got {dtype}");
    let shape = &Shape::new(&[len])?;
    if dtype.is_float() || !is_large(len) {
        return terms(start, step, 0, shape, dtype);
    }
    Tensor::try_build(dtype, shape, |out| {
        for_parts(shape, &[], false, &mut |part| {
            part.write(&terms(start, step, part.corner[0] as i32, &Shape::new(&part.lengths[..1])?, dtype)?, out);
            Ok(())
        })
    })
}

/// The terms from the `first` on. Integers are worked out in a wider dtype.
#[inline(never)]
fn terms(start: f64, step: f64, first: i32, shape: &Shape, dtype: DType) -> Result<Tensor> {
    fn build<T: bytemuck::Pod>(dtype: DType, shape: &Shape, first: i32, term: impl Fn(i32) -> T) -> Result<Tensor> {
        Tensor::build(dtype, shape, |out: &mut [T]| out.iter_mut().zip(first..).for_each(|(slot, i)| *slot = term(i)))
    }
    let whole = dtype.is_integer() && start.trunc() == start && step.trunc() == step;
    let (whole_start, whole_step) = (start as i64, step as i64);
    let sequence = match dtype.width() {
        8 if whole => build(DType::I64, shape, first, |i| whole_start.wrapping_add(whole_step.wrapping_mul(i.into()))),
        _ if whole => {
            build(DType::I32, shape, first, |i| (whole_start as i32).wrapping_add((whole_step as i32).wrapping_mul(i)))
        }
        _ if dtype == DType::F32 => build(dtype, shape, first, |i| (start + step * f64::from(i)) as f32),
        _ => build(DType::F64, shape, first, |i| start + step * f64::from(i)),
    };
    cast(&sequence?, dtype)
}

/// A tensor of `shape`, seen as a matrix of `columns` columns, with `values` on its diagonal and zeros elsewhere.
fn diagonal(values: &Tensor, columns: usize, shape: &Shape) -> Result<Tensor> {
    Tensor::build(values.dtype(), shape, |out: &mut [u8]| {
        let width = values.width();
        out.fill(0);
        for (i, value) in values.bytes().chunks_exact(width).enumerate() {
            out[i * (columns + 1) * width..][..width].copy_from_slice(value);
        }
    })
}

/// A matrix with the scalar `one` on its diagonal.
pub fn eye(rows: usize, columns: usize, one: &Tensor) -> Result<Tensor> {
    let shape = Shape::new(&[rows, columns])?;
    diagonal(&broadcast_to(one, &Shape::new(&[rows.min(columns)])?)?, columns, &shape)
}

pub fn diag(x: &Tensor) -> Result<Tensor> {
    diagonal(x, x.size(), &Shape::join(&[x.shape(), x.shape()])?)
}
