//! A *dry run* of an op makes its checks and gives its results' shapes and dtypes, but computes nothing. Its tensors are *hollow*:
//! they have no bytes, so `Tensor::build` never calls the closure that would write them.

use std::cell::Cell;

#[thread_local]
static IS_ON: Cell<bool> = Cell::new(false);

#[inline(always)]
pub fn is_on() -> bool {
    IS_ON.get()
}

pub fn set(on: bool) {
    IS_ON.set(on);
}
