use crate::ops::{self, create};
use crate::tensor::{DType, Shape, Tensor};

exports! {
    deferred fn arithmetic_sequence(start: f64, step: f64, len: usize, dtype: DType) -> Tensor {
        create::arithmetic_sequence(start, step, len, dtype)
    }
    deferred fn eye(rows: usize, columns: usize, one: Tensor) -> Tensor { create::eye(rows, columns, &one) }
    immediate fn check_size(shape: Shape, dtype: DType) -> bool { ops::check_size(dtype, &shape).and(Ok(true)) }
    deferred fn diag(x: Tensor) -> Tensor { create::diag(&x) }
}
