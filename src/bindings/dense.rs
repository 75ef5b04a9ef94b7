use super::arguments::Word;
use crate::ops::dense::fused::Fusion;
use crate::ops::dense::quantized::{self, Quantized};
use crate::ops::dense::{linalg, matmul};
use crate::tensor::{Shape, Tensor};

exports! {
    deferred fn mat_mul(a: Tensor, b: Tensor, transpose_a: bool, transpose_b: bool) -> Tensor {
        matmul::mat_mul(&a, &b, [transpose_a, transpose_b], &Fusion::NONE)
    }
    deferred fn fused_mat_mul(
        a: Tensor, b: Tensor, transpose_a: bool, transpose_b: bool,
        bias: Option<Tensor>, activation: Word, prelu_weights: Option<Tensor>, alpha: f64,
    ) -> Tensor {
        matmul::mat_mul(&a, &b, [transpose_a, transpose_b], &Fusion::new(bias, &activation, prelu_weights, alpha)?)
    }

    deferred fn qr(x: Tensor, full: bool) -> Vec<Tensor> { linalg::qr(&x, full) }
    fallible fn gram_schmidt(xs: Tensor) -> Tensor { linalg::gram_schmidt(&xs) }

    fallible fn quantize(matrix: Tensor, axis: i32) -> Tensor { quantized::quantize(&matrix, axis) }
    fallible fn quantized_rows(panels: Tensor, shape: Shape, axis: usize, indices: Option<Tensor>) -> Tensor {
        Quantized { panels: &panels, shape: &shape, axis }.rows(indices.as_ref())
    }
    deferred fn quantized_mat_mul(
        a: Tensor, panels: Tensor, shape: Shape, axis: usize, transpose_a: bool, transpose_b: bool,
        bias: Option<Tensor>, activation: Word, prelu_weights: Option<Tensor>, alpha: f64,
    ) -> Tensor {
        let fusion = Fusion::new(bias, &activation, prelu_weights, alpha)?;
        Quantized { panels: &panels, shape: &shape, axis }.product(&a, [transpose_a, transpose_b], &fusion)
    }
}
