//! The calls that `compile` makes into JavaScript (pkg-template/runtime/callbacks.ts).

#[cfg(target_feature = "atomics")]
#[wasm_bindgen::prelude::wasm_bindgen(raw_module = "../runtime/callbacks.js")]
extern "C" {
    /// Reports a call of the op with this index. Returns whether to run it.
    pub fn observe_call(op: usize, numbers: &[f64]) -> bool;

    /// Instantiates a generated module on this thread, unless `slot` already holds the one with this `id`. Returns the
    /// place of its one export in this thread's function table.
    pub fn link_module(slot: usize, id: i32, address: *const u8, len: usize) -> usize;
}

/// Tests of the crate have no wrapper, and so neither record nor generate code.
#[cfg(not(target_feature = "atomics"))]
mod without_wrapper {
    pub fn observe_call(_: usize, _: &[f64]) -> bool {
        unreachable!("only the wrapper observes calls")
    }

    pub fn link_module(_: usize, _: i32, _: *const u8, _: usize) -> usize {
        unreachable!("only the wrapper generates modules")
    }
}

#[cfg(not(target_feature = "atomics"))]
pub use without_wrapper::*;
