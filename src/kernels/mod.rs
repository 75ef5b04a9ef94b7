//! Inner loops over slices. Kernels trust the op that calls them, and cannot fail.

pub mod activation;
pub mod arithmetic;
pub mod cast;
pub mod conv;
pub mod copy;
pub mod elementwise;
pub mod fft;
pub mod fingerprint;
pub mod gemm;
pub mod householder;
pub mod math;
pub mod random;
pub mod reduce;
pub mod segment;
pub mod windows;
