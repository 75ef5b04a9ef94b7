//! Matrix products and factorisations.

pub mod activation;
pub mod gemm;
pub mod householder;
