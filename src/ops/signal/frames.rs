//! Cutting signals into frames, and the windows that taper them.

use crate::error::Result;
use crate::kernels::signal::root_of_unity;
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::materialise;
use crate::ops::layout::pad::pad;
use crate::tensor::{DType, MAX_RANK, Shape, Tensor};

/// Replaces the last axis with frames of `len` samples that start `step` apart. With `filler`, every frame that starts within
/// the signal is completed with it.
#[optimize(size)]
pub fn frame(signal: &Tensor, len: usize, step: usize, filler: Option<&Tensor>) -> Result<Tensor> {
    signal.expect_min_rank(1, "signal")?;
    let last = signal.rank() - 1;
    let (batch, samples) = (&signal.shape()[..last], signal.shape()[last]);
    let starts = if filler.is_some() { samples } else { (samples + 1).saturating_sub(len) };
    ensure!(step > 0 || starts == 0, "frameStep must be 1 or more, got 0");
    let frames = starts.div_ceil(step.max(1));
    let shape = Shape::join(&[batch, &[frames, len]])?;
    if shape.size() == 0 {
        return Tensor::zeros(signal.dtype(), &shape);
    }
    let (missing, mut signal) = (((frames - 1) * step + len).saturating_sub(samples), signal.clone());
    if let Some(filler) = filler.filter(|_| missing > 0) {
        let mut paddings = [0; 2 * MAX_RANK];
        paddings[2 * last + 1] = missing as i32;
        signal = pad(&signal, &paddings[..2 * last + 2], filler)?;
    }
    let rows = (batch.iter().product(), signal.shape()[last] as isize);
    materialise(&signal, 0, [rows, (frames, step as isize), (len, 1)], &shape)
}

/// `a - b cos(2πi / period)`. As in TensorFlow, an even length is periodic, an odd one symmetric, and one sample is 1.
#[optimize(size)]
pub fn cosine_window(len: usize, a: f64, b: f64, dtype: DType) -> Result<Tensor> {
    ensure!(dtype.is_float(), "dtype must be float32 or float64, got {dtype}");
    let window = Tensor::build(DType::F64, &Shape::new(&[len])?, |out: &mut [f64]| {
        for (i, slot) in out.iter_mut().enumerate() {
            *slot = if len == 1 { 1.0 } else { a - b * root_of_unity(i, len - len % 2)[0] };
        }
    })?;
    cast(&window, dtype)
}
