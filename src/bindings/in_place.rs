//! Lets a plan write a block into a tensor that nothing else needs, and take that back if the plan fails.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use super::handles;
use crate::error::Result;
use crate::ops::layout::placed::{slice_at, slice_update, write_block};
use crate::tensor::Tensor;

/// What a block of one of the plan's inputs held before it was written.
struct Overwritten {
    handle: u32,
    block: Tensor,
    begin: Tensor,
}

/// Oldest first.
#[thread_local]
static LOG: RefCell<Vec<Overwritten>> = RefCell::new(Vec::new());

/// `slice_update`, on the bytes of `x` itself if it is their last user. A handle among `spent` does not count as a user.
#[optimize(size)]
pub fn update(mut x: Tensor, update: &Tensor, begin: &Tensor, spent: &[i32]) -> Result<Tensor> {
    let is_x = |handle: &u32| handles::get(*handle).is_ok_and(|held| held.is_same(&x));
    let Some(handle) = spent.iter().map(|&handle| handle as u32).find(is_x) else {
        return write(&mut x, update, begin).map(|()| x);
    };
    let block = slice_at(&x, begin, update.shape())?;
    ensure!(LOG.borrow_mut().try_reserve(1).is_ok(), "out of memory: no room to write in place");
    drop(x);
    handles::modify(handle, &|held| write(held, update, begin))?;
    LOG.borrow_mut().push(Overwritten { handle, block, begin: begin.clone() });
    handles::get(handle)
}

/// Replaces `x` by a copy if its bytes have another user.
#[inline(never)]
#[optimize(size)]
fn write(x: &mut Tensor, update: &Tensor, begin: &Tensor) -> Result<()> {
    let shape = *x.shape();
    match x.bytes_mut() {
        Some(bytes) => write_block(bytes, &shape, update, begin),
        None => slice_update(x, update, begin).map(|copy| *x = copy),
    }
}

/// Ends a run of a plan, whose writes to its inputs stay only if it has `succeeded`.
#[wasm_bindgen]
#[optimize(size)]
pub fn end_writes(succeeded: bool) {
    let log = LOG.take();
    for Overwritten { handle, block, begin } in log.into_iter().rev().filter(|_| !succeeded) {
        // The failed plan has let go of the tensor, so this needs no memory.
        let _ = handles::modify(handle, &|held| write(held, &block, &begin));
    }
}
