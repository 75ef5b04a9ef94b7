//! Making, reading and freeing tensors.

use wasm_bindgen::prelude::*;

use super::handles;
use crate::heap;
use crate::ops::elementwise::cast;
use crate::ops::elementwise::power::saturated;
use crate::tensor::{Account, DType, Output, Shape, Tensor, usage};

exports! {
    // The wrapper writes the data before anything reads it.
    immediate fn allocate(dtype: DType, shape: Shape) -> Tensor { Output::new(dtype, &shape).map(Output::finish) }
    // The commonest operand of all, made without a view of the memory. An integer dtype must hold `value`.
    deferred fn scalar(value: f64, dtype: DType) -> Tensor {
        match dtype {
            DType::F32 => Tensor::build(dtype, &Shape::SCALAR, |out| out[0] = value as f32),
            _ => saturated(value, dtype),
        }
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

/// Where the tensor's elements lie, or 0 if it has been evicted.
#[wasm_bindgen]
pub fn address_of(handle: u32) -> usize {
    handles::get(handle).map_or(0, |tensor| tensor.bytes().as_ptr().addr())
}

/// The heap takes an evictable tensor back when it is short of room. Its handle must still be released.
#[wasm_bindgen]
pub fn give_to_plan(handle: u32, is_evictable: bool) {
    handles::give_to_plan(handle, is_evictable);
}

#[wasm_bindgen]
pub fn buffer_count() -> usize {
    usage(Account::Tensors).buffers
}

#[wasm_bindgen]
pub fn buffer_bytes() -> usize {
    usage(Account::Tensors).bytes
}

#[wasm_bindgen]
pub fn cache_bytes() -> usize {
    heap::cache::bytes() + usage(Account::Plans).bytes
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
