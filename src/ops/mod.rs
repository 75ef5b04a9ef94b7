//! A module for each family of ops. An op checks its arguments, infers the result's shape and plans the loops.

pub mod create;
pub mod dense;
pub mod elementwise;
#[cfg(test)]
mod fused_tests;
pub mod fusion;
pub mod image;
pub mod indexing;
pub mod layout;
pub mod parts;
pub mod random;
pub mod reduce;
pub mod signal;
pub mod windows;

use crate::error::Result;
use crate::tensor::{DType, MAX_BYTES, Output, Shape};

/// The most tensors that one op returns.
pub const MAX_RESULTS: usize = 1 << 20;

/// Collects the `count` results of an op that returns a list.
pub fn results<T>(count: usize, mut make: impl FnMut(usize) -> Result<T>) -> Result<Vec<T>> {
    ensure!(count <= MAX_RESULTS, "{count} tensors are past the limit of {MAX_RESULTS} in one list");
    let mut list = Vec::new();
    ensure!(list.try_reserve_exact(count).is_ok(), "out of memory: no room for a list of {count} tensors");
    for index in 0..count {
        list.push(make(index)?);
        ensure!(crate::heap::has_room(), "out of memory: no room for a list of {count} tensors");
    }
    Ok(list)
}

/// Refuses a result that is past the limit, for an op that has long work to do before it builds that.
#[inline(never)]
pub fn check_size(dtype: DType, shape: &Shape) -> Result<()> {
    if shape.size() <= MAX_BYTES / dtype.width() { Ok(()) } else { Output::new(dtype, shape).map(drop) }
}
