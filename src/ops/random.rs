//! Tensors of random numbers. Each is drawn as an `f64`, in order, and then rounded to the dtype.

use crate::error::Result;
use crate::kernels::random::{self, Alea, Normal};
use crate::ops::elementwise::cast::cast;
use crate::tensor::{DType, Scratch, Shape, Tensor};

/// Integer dtypes take the floor of what `draw` writes.
fn sample(shape: &Shape, dtype: DType, draw: &mut dyn FnMut(&mut [f64])) -> Result<Tensor> {
    ensure!(dtype.is_real(), "dtype must be a float, an integer or bool, got {dtype}");
    Tensor::try_build(dtype, shape, |out: &mut [u8]| {
        let mut block = [0.0; 256];
        for out in out.chunks_mut(block.len() * dtype.width()) {
            let block = &mut block[..out.len() / dtype.width()];
            draw(block);
            if dtype == DType::F32 {
                bytemuck::cast_slice_mut(out)
                    .iter_mut()
                    .zip(block)
                    .for_each(|(slot, x): (&mut f32, _)| *slot = *x as f32);
                continue;
            }
            if !dtype.is_float() {
                block.iter_mut().for_each(|x| *x = x.floor());
            }
            let wide = Tensor::from_slice(DType::F64, &Shape::new(&[block.len()])?, block)?;
            out.copy_from_slice(cast(&wide, dtype)?.bytes());
        }
        Ok(())
    })
}

/// The offset to add to each draw, so that the floor in [`sample`] rounds to the nearest integer. It is 0 for a float
/// dtype.
fn rounding(dtype: DType) -> Result<f64> {
    ensure!(dtype.is_float() || dtype.is_integer(), "dtype must be a float or an integer type, got {dtype}");
    Ok(if dtype.is_float() { 0.0 } else { 0.5 })
}

pub fn uniform(shape: &Shape, low: f64, high: f64, dtype: DType, mut source: Alea) -> Result<Tensor> {
    // Rounding must not carry a value up to `high`, which is excluded.
    let (bottom, top) = match dtype {
        DType::F32 => (f64::from(low as f32), f64::from((high as f32).next_down())),
        _ => (low, high.next_down()),
    };
    let (range, top) = (high - low, if top < bottom { f64::INFINITY } else { top });
    sample(shape, dtype, &mut |block| {
        for slot in block {
            let value = low + range * if dtype.width() == 8 { source.fine_uniform() } else { source.uniform() };
            *slot = if top < value { top } else { value };
        }
    })
}

/// With `truncated`, values more than two deviations from the mean are drawn again.
#[optimize(size)]
pub fn normal(shape: &Shape, mean: f64, deviation: f64, truncated: bool, dtype: DType, source: Alea) -> Result<Tensor> {
    let (mut normal, offset) = (Normal::new(source, if truncated { 2.0 } else { f64::INFINITY }), rounding(dtype)?);
    sample(shape, dtype, &mut |block| block.fill_with(|| mean + deviation * normal.draw() + offset))
}

/// The wrapper has checked that `alpha` and `rate` are positive and finite.
#[optimize(size)]
pub fn gamma(shape: &Shape, alpha: f64, rate: f64, dtype: DType, [mut source, second]: [Alea; 2]) -> Result<Tensor> {
    let (mut normal, offset) = (Normal::new(second, f64::INFINITY), rounding(dtype)?);
    sample(shape, dtype, &mut |block| {
        block.fill_with(|| random::gamma(alpha, &mut source, &mut normal) / rate + offset)
    })
}

/// Draws `samples` indices for each row of `weights`, each with a chance in proportion to its weight.
#[optimize(size)]
pub fn multinomial(weights: &Tensor, samples: usize, mut source: Alea) -> Result<Tensor> {
    let shape = weights.shape();
    let (&([] | [_]), &[outcomes @ (1..)]) = shape.split_at(shape.rank().saturating_sub(1)) else {
        refuse!("logits must be a vector or a matrix with at least one column, got shape {shape}");
    };
    ensure!(**shape != [1], "logits must hold at least 2 outcomes, got shape {shape}");
    ensure!(weights.dtype().is_real(), "logits must be real numbers, got dtype {}", weights.dtype());
    Tensor::try_build(DType::I32, &shape.with(shape.rank() - 1, samples as u64)?, |out: &mut [u32]| {
        let (weights, mut totals) = (cast(weights, DType::F32)?, Scratch::<f64>::new(outcomes)?);
        for (row, (out, weights)) in out.chunks_mut(samples).zip(weights.data::<f32>().chunks(outcomes)).enumerate() {
            let (mut total, mut valid) = (0.0, true);
            for (slot, &weight) in totals.iter_mut().zip(weights) {
                total += f64::from(weight);
                valid &= weight >= 0.0;
                *slot = total;
            }
            ensure!(
                valid && total > 0.0 && total.is_finite(),
                "row {row} of logits gives probabilities that are NaN, infinite, negative or all zero"
            );
            out.fill_with(|| {
                let drawn = source.uniform() * total;
                totals.partition_point(|&so_far| so_far <= drawn) as u32
            });
        }
        Ok(())
    })
}
