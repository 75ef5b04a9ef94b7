//! Matrix products and factorisations.

pub mod activation;
pub mod gemm;
pub mod householder;
pub mod quantized;
