//! Sums by segment, and hashes. Elements are gathered and scattered by the `layout` kernels.

pub mod extremes;
pub mod fingerprint;
pub mod segment;
