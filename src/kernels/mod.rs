//! Inner loops over slices. A kernel trusts the op that calls it, and fails only if it has no memory for working space.

pub mod dense;
pub mod elementwise;
pub mod fusion;
pub mod image;
pub mod indexing;
pub mod layout;
pub mod random;
pub mod reduce;
pub mod signal;
pub mod windows;
