//! The path that every op's export takes, and the hook through which `compile` records it (pkg-template/compile/record.ts).

use std::cell::{Cell, RefCell};

use arrayvec::ArrayVec;
use wasm_bindgen::prelude::*;

use super::arguments::{Arguments, area};
use super::results::{Outcome, deliver};
use crate::error::Result;
use crate::host;

/// An export, in a form that a plan can call.
pub struct Op {
    pub name: &'static str,
    /// The [`super::arguments::Passed::KIND`] of each parameter.
    pub kinds: &'static [u8],
    pub run: fn(&mut Arguments) -> Result<Outcome>,
}

#[thread_local]
static IS_OBSERVED: Cell<bool> = Cell::new(false);
/// The ops that have been observed. The wrapper knows each by its index here.
#[thread_local]
static OBSERVED_OPS: RefCell<ArrayVec<&Op, 256>> = RefCell::new(ArrayVec::new_const());

#[inline(never)]
pub fn call(op: &'static Op, numbers: &[f64]) -> u32 {
    if IS_OBSERVED.get() && !host::observe_call(index_of(op), numbers) {
        return 0;
    }
    let area = area();
    deliver((op.run)(&mut Arguments::new(numbers, area.as_deref().map_or(&[], |words| words), &[])))
}

#[inline(never)]
#[optimize(size)]
fn index_of(op: &'static Op) -> usize {
    let mut ops = OBSERVED_OPS.borrow_mut();
    ops.iter().position(|&known| std::ptr::eq(known, op)).unwrap_or_else(|| {
        ops.push(op);
        ops.len() - 1
    })
}

pub fn op_at(index: usize) -> &'static Op {
    OBSERVED_OPS.borrow()[index]
}

/// Sets whether the wrapper is told of each call before it runs.
#[wasm_bindgen]
pub fn observe_calls(on: bool) {
    IS_OBSERVED.set(on);
}

/// The op's name, a space, and a letter for each parameter.
#[wasm_bindgen]
#[optimize(size)]
pub fn op_signature(index: usize) -> String {
    let Op { name, kinds, .. } = op_at(index);
    format!("{name} {}", str::from_utf8(kinds).unwrap_or_default())
}
