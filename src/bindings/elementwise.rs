use super::arguments::Word;
use crate::ops::elementwise::{self, Row, arithmetic, batch_norm, cast, complex, power};
use crate::tensor::{DType, Tensor};

exports! {
    // Gives the code that `unary` and `binary` take, plus one, as 0 would mean an error.
    fn find_elementwise(name: Word) { Ok(elementwise::find(&name).expect("the table has this op") as u32 + 1) }
    fn unary(code: usize, x: Tensor) { Row::at(code).apply(&[&x]) }
    fn binary(code: usize, a: Tensor, b: Tensor) { Row::at(code).apply(&[&a, &b]) }
    // 2 for yes and 1 for no, as 0 would mean an error.
    fn floors_quotient(a: DType, b: DType) { Ok(1 + u32::from(arithmetic::floors_quotient(a, b))) }
    fn select(condition: Tensor, a: Tensor, b: Tensor) { elementwise::select(&condition, &a, &b) }
    fn power(base: Tensor, exponent: Tensor) { power::pow(&base, &exponent) }
    fn clip_by_value(x: Tensor, low: f64, high: f64) { power::clip_by_value(&x, low, high) }
    fn convert(x: Tensor, dtype: DType) { cast::cast(&x, dtype) }

    fn normalise_batch(x: Tensor, mean: Tensor, variance: Tensor, offset: Option<Tensor>, scale: Option<Tensor>, epsilon: f64) {
        batch_norm::batch_norm(&x, [Some(mean), Some(variance), offset, scale], epsilon)
    }

    fn complex(real: Tensor, imag: Tensor) { complex::complex(&real, &imag) }
    fn real(x: Tensor) { complex::real(&x) }
    fn imag(x: Tensor) { complex::imag(&x) }
    fn conjugate(x: Tensor) { complex::conjugate(&x) }
}
