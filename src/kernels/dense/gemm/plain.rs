//! A compact product for any strides, which serves float64 and the integers.

use super::split::for_each_block;
use super::strips::{Method, MulAdd, by_tiles};
use super::{Batches, Matrix, Size, thin};

pub trait Scalar: MulAdd {
    fn method_for(_left: &Matrix<Self>, _right: &Matrix<Self>) -> Method<Self> {
        by_tiles
    }
}

impl Scalar for f64 {
    fn method_for(left: &Matrix<f64>, right: &Matrix<f64>) -> Method<f64> {
        thin::method_for(left, right)
    }
}

impl Scalar for i32 {}
impl Scalar for i64 {}

/// Writes each batch's product to `out`.
pub fn plain_product<T: Scalar>(size: &Size, left: &Matrix<T>, right: &Matrix<T>, batches: Batches, out: &mut [T]) {
    let multiply = T::method_for(left, right);
    for_each_block(size, usize::MAX, out, &|block, out| {
        let (left, right) = batches.operands(left, right, block.batch);
        let left = left.block(block.rows.clone(), 0..size.depth);
        let right = right.block(0..size.depth, block.columns.clone());
        multiply(&left, &right, false, out);
    });
}
