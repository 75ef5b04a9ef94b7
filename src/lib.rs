//! Tensor kernels for WebAssembly.
//!
//! A call goes one way: `bindings` takes it from JavaScript, `ops` checks the arguments, infers the shape and plans the
//! loops, and `kernels` computes. docs/contributing/architecture.md has the whole picture.

#![feature(thread_local, optimize_attribute, portable_simd)]
#![cfg_attr(target_arch = "wasm32", feature(asm_experimental_arch))]
#![cfg_attr(target_feature = "atomics", feature(stdarch_wasm_atomic_wait))]

#[macro_use]
mod contract;
#[macro_use]
pub mod error;

#[cfg(target_arch = "wasm32")]
mod bindings;
mod checks;
mod heap;
pub mod host;
pub mod kernels;
pub mod ops;
pub mod plan;
pub mod pool;
pub mod simd;
pub mod tensor;
