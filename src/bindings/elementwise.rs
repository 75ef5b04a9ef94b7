use super::arguments::Word;
use crate::ops::elementwise::{self, Row};
use crate::tensor::Tensor;

exports! {
    // One more than the code that the next two take.
    fn find_elementwise(name: Word) { Ok(elementwise::find(&name).expect("the table has this op") as u32 + 1) }
    fn unary(code: usize, x: Tensor) { Row::at(code).apply(&[&x]) }
    fn binary(code: usize, a: Tensor, b: Tensor) { Row::at(code).apply(&[&a, &b]) }
    fn select(condition: Tensor, a: Tensor, b: Tensor) { elementwise::select(&condition, &a, &b) }
}
