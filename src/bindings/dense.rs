use super::arguments::{Ints, Word};
use crate::ops::dense::attention::{self, Options};
use crate::ops::dense::fused::Fusion;
use crate::ops::dense::quantized::{self, Format};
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

    fallible fn attention(
        q: Tensor, k: Tensor, v: Tensor, mask: Option<Tensor>, length: Option<Tensor>, scale: f64, causal: bool,
        spelled_out: bool, q_perm: Ints, k_perm: Ints, v_perm: Ints, result_perm: Ints,
    ) -> Tensor {
        let (mask, length, perms) = (mask.as_ref(), length.as_ref(), [&*q_perm, &k_perm, &v_perm, &result_perm]);
        attention::attention([&q, &k, &v], &Options { mask, length, scale, causal, spelled_out, perms })
    }

    deferred fn qr(x: Tensor, full: bool) -> Vec<Tensor> { linalg::qr(&x, full) }
    fallible fn gram_schmidt(xs: Tensor) -> Tensor { linalg::gram_schmidt(&xs) }

    deferred fn quantize(matrix: Tensor, format: Ints, scales: Option<Tensor>, zero_points: Option<Tensor>) -> Tensor {
        quantized::quantize(&matrix, &format, scales.as_ref(), zero_points.as_ref())
    }
    immediate fn quantized_shape(shape: Shape, format: Ints) -> Shape { Format::new(&shape, &format)?.stored_shape() }
    fallible fn quantized_rows(panels: Tensor, shape: Shape, format: Ints, indices: Option<Tensor>) -> Tensor {
        Format::new(&shape, &format)?.rows(&panels, indices.as_ref())
    }
    deferred fn quantized_mat_mul(
        a: Tensor, panels: Tensor, shape: Shape, format: Ints, transpose_a: bool, transpose_b: bool,
        bias: Option<Tensor>, activation: Word, prelu_weights: Option<Tensor>, alpha: f64,
    ) -> Tensor {
        let fusion = Fusion::new(bias, &activation, prelu_weights, alpha)?;
        Format::new(&shape, &format)?.product(&a, &panels, [transpose_a, transpose_b], &fusion)
    }
}
