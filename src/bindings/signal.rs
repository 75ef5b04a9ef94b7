use crate::ops::signal::{frames, spectral};
use crate::tensor::{DType, Tensor};

exports! {
    deferred fn fft(x: Tensor, inverse: bool) -> Tensor { spectral::fft(&x, inverse) }
    deferred fn rfft(x: Tensor) -> Tensor { spectral::rfft(&x) }
    deferred fn irfft(x: Tensor) -> Tensor { spectral::irfft(&x) }

    deferred fn frame(x: Tensor, len: usize, step: usize, filler: Option<Tensor>) -> Tensor {
        frames::frame(&x, len, step, filler.as_ref())
    }
    deferred fn cosine_window(len: usize, a: f64, b: f64, dtype: DType) -> Tensor {
        frames::cosine_window(len, a, b, dtype)
    }
}
