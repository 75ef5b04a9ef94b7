use crate::ops::signal::{frames, spectral};
use crate::tensor::Tensor;

exports! {
    fn fft(x: Tensor, inverse: bool) { spectral::fft(&x, inverse) }
    fn rfft(x: Tensor) { spectral::rfft(&x) }
    fn irfft(x: Tensor) { spectral::irfft(&x) }

    fn frame(x: Tensor, len: usize, step: usize, filler: Option<Tensor>) { frames::frame(&x, len, step, filler.as_ref()) }
    fn cosine_window(len: usize, a: f64, b: f64) { frames::cosine_window(len, a, b) }
}
