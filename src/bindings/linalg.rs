use crate::ops::linalg;
use crate::tensor::Tensor;

exports! {
    fn qr(x: Tensor, full: bool) { linalg::qr(&x, full) }
    fn gram_schmidt(xs: Tensor) { linalg::gram_schmidt(&xs) }
}
