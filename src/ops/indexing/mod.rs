//! Ops whose work is deciding where elements go. Most reduce their arguments to a list of row numbers and pass it to a
//! shared copy kernel, so that only sums and comparisons depend on the dtype.

pub mod counting;
pub mod distinct;
pub mod gather;
mod indices;
pub mod ragged;
pub mod scatter;
pub mod search;
pub mod segment;
pub mod sparse;
pub mod strings;
pub mod subscript;
