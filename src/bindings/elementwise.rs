use super::arguments::Word;
use crate::ops::elementwise::{self, Row, arithmetic, batch_norm, cast, complex, power};
use crate::tensor::{DType, Tensor};

exports! {
    // Gives the code that `unary` and `binary` take.
    immediate fn find_elementwise(name: Word) -> usize {
        Ok(elementwise::find(&name).expect("the table has this op"))
    }
    deferred fn unary(code: usize, x: Tensor) -> Tensor { Row::at(code).apply(&[&x]) }
    deferred fn binary(code: usize, a: Tensor, b: Tensor) -> Tensor { Row::at(code).apply(&[&a, &b]) }
    immediate fn floors_quotient(a: DType, b: DType) -> bool { Ok(arithmetic::floors_quotient(a, b)) }
    deferred fn select(condition: Tensor, a: Tensor, b: Tensor) -> Tensor { elementwise::select(&condition, &a, &b) }
    deferred fn power(base: Tensor, exponent: Tensor) -> Tensor { power::pow(&base, &exponent) }
    deferred fn clip_by_value(x: Tensor, low: f64, high: f64) -> Tensor { power::clip_by_value(&x, low, high) }
    deferred fn convert(x: Tensor, dtype: DType) -> Tensor { cast::cast(&x, dtype) }

    deferred fn normalise_batch(x: Tensor, mean: Tensor, variance: Tensor, offset: Option<Tensor>, scale: Option<Tensor>, epsilon: f64) -> Tensor {
        batch_norm::batch_norm(&x, [Some(mean), Some(variance), offset, scale], epsilon)
    }

    deferred fn complex(real: Tensor, imag: Tensor) -> Tensor { complex::complex(&real, &imag) }
    deferred fn real(x: Tensor) -> Tensor { complex::real(&x) }
    deferred fn imag(x: Tensor) -> Tensor { complex::imag(&x) }
    deferred fn conjugate(x: Tensor) -> Tensor { complex::conjugate(&x) }
}
