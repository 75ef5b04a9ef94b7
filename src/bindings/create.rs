use crate::ops::create;
use crate::tensor::{DType, Tensor};

exports! {
    fn arithmetic_sequence(start: f64, step: f64, len: usize, dtype: DType) { create::arithmetic_sequence(start, step, len, dtype) }
    fn eye(rows: usize, columns: usize, one: Tensor) { create::eye(rows, columns, &one) }
    fn diag(x: Tensor) { create::diag(&x) }
}
