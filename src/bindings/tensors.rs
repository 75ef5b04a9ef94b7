//! Making, reading and freeing tensors.

use wasm_bindgen::prelude::*;

use super::handles;
use crate::heap;
use crate::ops::elementwise::cast;
use crate::tensor::{DType, Output, Shape, Tensor, usage};

exports! {
    // The wrapper writes the data before anything reads it.
    immediate fn allocate(dtype: DType, shape: Shape) -> Tensor { Output::new(dtype, &shape).map(Output::finish) }
    // The commonest operand of all, made without a view of the memory.
    deferred fn float_scalar(value: f64) -> Tensor {
        Tensor::build(DType::F32, &Shape::SCALAR, |out| out[0] = value as f32)
    }
    deferred fn share(x: Tensor) -> Tensor { Ok(x) }
    immediate fn promote(a: DType, b: DType) -> DType { cast::common_dtype([a, b]) }
    immediate fn float_dtype(dtype: DType) -> DType { Ok(dtype.to_float()) }
    // For each key of the wrapper's string table, whether a live tensor holds it.
    immediate fn strings_in_use(keys: usize) -> Tensor {
        Tensor::build(DType::Bool, &Shape::new(&[keys])?, |used: &mut [u8]| {
            used.fill(0);
            handles::for_each(|x| {
                if x.dtype() == DType::String {
                    x.data::<u32>().iter().for_each(|&key| used[key as usize] = 1);
                }
            });
        })
    }
}

#[wasm_bindgen]
pub fn release(handle: u32) {
    handles::remove(handle);
}

#[wasm_bindgen]
pub fn buffer_count() -> usize {
    usage().buffers
}

#[wasm_bindgen]
pub fn buffer_bytes() -> usize {
    usage().bytes
}

#[wasm_bindgen]
pub fn cache_bytes() -> usize {
    heap::cache::bytes()
}

#[wasm_bindgen]
pub fn memory_limit() -> usize {
    heap::limit()
}

#[wasm_bindgen]
pub fn set_maximum_pages(pages: usize) {
    heap::set_maximum(pages);
}

/// Release builds abort at once, which keeps panic messages out of the download.
#[wasm_bindgen]
pub fn report_panics() {
    #[cfg(not(panic = "immediate-abort"))]
    console_error_panic_hook::set_once();
}
