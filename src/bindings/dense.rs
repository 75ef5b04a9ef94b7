use super::arguments::Word;
use crate::ops::dense::fused::Fusion;
use crate::ops::dense::quantized::{self, Quantized};
use crate::ops::dense::{linalg, matmul};
use crate::tensor::{Shape, Tensor};

exports! {
    fn mat_mul(a: Tensor, b: Tensor, transpose_a: bool, transpose_b: bool) {
        matmul::mat_mul(&a, &b, [transpose_a, transpose_b], &Fusion::NONE)
    }
    fn fused_mat_mul(
        a: Tensor, b: Tensor, transpose_a: bool, transpose_b: bool,
        bias: Option<Tensor>, activation: Word, prelu_weights: Option<Tensor>, alpha: f64,
    ) {
        matmul::mat_mul(&a, &b, [transpose_a, transpose_b], &Fusion::new(bias, &activation, prelu_weights, alpha)?)
    }

    fn qr(x: Tensor, full: bool) { linalg::qr(&x, full) }
    fn gram_schmidt(xs: Tensor) { linalg::gram_schmidt(&xs) }

    fn quantize(matrix: Tensor, axis: i32) { quantized::quantize(&matrix, axis) }
    fn quantized_rows(panels: Tensor, shape: Shape, axis: usize, indices: Option<Tensor>) {
        Quantized { panels: &panels, shape: &shape, axis }.rows(indices.as_ref())
    }
    fn quantized_mat_mul(
        a: Tensor, panels: Tensor, shape: Shape, axis: usize, transpose_a: bool, transpose_b: bool,
        bias: Option<Tensor>, activation: Word, prelu_weights: Option<Tensor>, alpha: f64,
    ) {
        let fusion = Fusion::new(bias, &activation, prelu_weights, alpha)?;
        Quantized { panels: &panels, shape: &shape, axis }.product(&a, [transpose_a, transpose_b], &fusion)
    }
}
