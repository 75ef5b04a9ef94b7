//! Inner loops over slices. Kernels trust the op that calls them, and cannot fail.

pub mod dense;
pub mod elementwise;
pub mod image;
pub mod indexing;
pub mod layout;
pub mod random;
pub mod reduce;
pub mod signal;
pub mod windows;
