use crate::ops::pixels;
use crate::tensor::Tensor;

exports! {
    fn from_rgba(rgba: Tensor, channels: usize) { pixels::from_rgba(&rgba, channels) }
    fn to_rgba(image: Tensor, alpha: f64) { pixels::to_rgba(&image, alpha) }
}
