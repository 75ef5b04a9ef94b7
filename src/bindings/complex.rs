use crate::ops::complex;
use crate::tensor::Tensor;

exports! {
    fn complex(real: Tensor, imag: Tensor) { complex::complex(&real, &imag) }
    fn real(x: Tensor) { complex::real(&x) }
    fn imag(x: Tensor) { complex::imag(&x) }
    fn conjugate(x: Tensor) { complex::conjugate(&x) }
}
