//! The calls that `compile` makes into JavaScript (pkg-template/runtime/callbacks.ts).

#[cfg(target_feature = "atomics")]
#[wasm_bindgen::prelude::wasm_bindgen(raw_module = "../runtime/callbacks.js")]
extern "C" {
    /// Reports the end of a step of a plan that is being timed.
    pub fn step_ended();

    /// Instantiates a generated module on this thread, unless `slot` already holds the one with this `id`. Returns the
    /// place of its one export in this thread's function table.
    pub fn link_module(slot: usize, id: i32, address: *const u8, len: usize) -> usize;
}

/// Tests of the crate have no wrapper, and so neither run plans nor generate code.
#[cfg(not(target_feature = "atomics"))]
mod without_wrapper {
    pub fn step_ended() {
        unreachable!("only the wrapper times plans")
    }

    pub fn link_module(_: usize, _: i32, _: *const u8, _: usize) -> usize {
        unreachable!("only the wrapper generates modules")
    }
}

#[cfg(not(target_feature = "atomics"))]
pub use without_wrapper::*;
