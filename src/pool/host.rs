//! What the pool needs from the engine.

pub use platform::*;

#[cfg(target_feature = "atomics")]
mod platform {
    use std::arch::wasm32::{memory_atomic_notify, memory_atomic_wait32, memory_grow, memory_size};
    use std::sync::atomic::AtomicU32;

    unsafe extern "C" {
        /// Made by the linker: copies the thread-locals' first values to `block`, and uses them there.
        fn __wasm_init_tls(block: usize);
    }

    /// # Safety
    /// The thread has used no thread-local yet, and `block` is its own for as long as it runs.
    pub unsafe fn start_thread(block: usize) {
        // SAFETY: the caller's promise.
        unsafe { __wasm_init_tls(block) }
    }

    // Node 20's baseline compiler has a bug that overwrites part of a live local at the wait instruction. In a function of
    // its own, no local is live there.
    #[inline(never)]
    pub fn wait(word: &AtomicU32, value: u32, timeout_ms: Option<u32>) {
        let nanoseconds = timeout_ms.map_or(-1, |ms| i64::from(ms) * 1_000_000);
        // SAFETY: the pointer is to a live atomic.
        unsafe { memory_atomic_wait32(word.as_ptr().cast(), value as i32, nanoseconds) };
    }

    pub fn notify(word: &AtomicU32, threads: u32) {
        // SAFETY: the pointer is to a live atomic.
        unsafe { memory_atomic_notify(word.as_ptr().cast(), threads) };
    }

    pub fn memory_pages() -> usize {
        memory_size(0)
    }

    /// A thread may learn late that another has grown the memory, and meanwhile trap on the new pages. Growing, even by
    /// nothing, brings it up to date.
    pub fn see_memory(pages: usize) {
        if memory_size(0) < pages {
            memory_grow(0, 0);
        }
    }

    pub fn now_ms() -> f64 {
        js_sys::Date::now()
    }

    pub fn abandon_call() -> ! {
        wasm_bindgen::throw_str("it failed or stopped answering")
    }
}

/// The same interface for the crate's own tests, where waiting is polling and never times out.
#[cfg(not(target_feature = "atomics"))]
mod platform {
    use std::sync::atomic::AtomicU32;

    /// # Safety
    /// Nothing is required here.
    pub unsafe fn start_thread(_: usize) {}

    pub fn wait(_: &AtomicU32, _: u32, _: Option<u32>) {
        std::thread::yield_now();
    }

    pub fn notify(_: &AtomicU32, _: u32) {}

    pub fn memory_pages() -> usize {
        0
    }

    pub fn see_memory(_: usize) {}

    pub fn now_ms() -> f64 {
        0.0
    }

    pub fn abandon_call() -> ! {
        panic!("a worker was lost")
    }
}
