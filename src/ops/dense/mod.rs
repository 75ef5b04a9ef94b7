//! Matrix products, their epilogues, and factorisations.

pub mod attention;
pub mod fused;
pub mod linalg;
pub mod matmul;
pub mod quantized;
pub mod weights;
