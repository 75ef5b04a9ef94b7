//! Checks of the promises that the `unsafe` code relies on. They do nothing without debug assertions, which Rust's own tests
//! and `npm run build -- --checked` have.
#![allow(unsafe_code)]

use std::cell::Cell;

#[thread_local]
static IN_TASK: Cell<bool> = Cell::new(false);

/// As a float it is NaN, and as an index or a bool it is invalid.
const POISON: u8 = 0xff;

/// Marks new memory, so that a read of an element that was never written spoils the result.
///
/// # Safety
/// `len` bytes are valid to write at `start`.
#[inline(always)]
pub unsafe fn poison(start: *mut u8, len: usize) {
    if cfg!(debug_assertions) {
        // SAFETY: the caller's promise.
        unsafe { start.write_bytes(POISON, len) }
    }
}

/// The allocator has no lock, so no task may use it. A panic may, as it has to format its message.
#[inline(always)]
pub fn assert_may_allocate() {
    debug_assert!(!IN_TASK.get() || std::thread::panicking(), "a task used the allocator");
}

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// Has `run` run `task`, and panics if a task allocates, or if one on this thread needs more than `stack_bytes` of stack.
pub fn watch_tasks(task: Task, stack_bytes: usize, run: impl FnOnce(Task)) {
    if IN_TASK.get() {
        return run(task);
    }
    let marked_task = |index| {
        IN_TASK.set(true);
        task(index);
        IN_TASK.set(false);
    };
    within_stack(stack_bytes, || run(&marked_task));
}

/// Fills the stack beyond the limit with a pattern, which must still be there after `run`. The linker puts the calling
/// thread's stack at the start of the memory, and it grows down towards address 0.
#[cfg(target_arch = "wasm32")]
fn within_stack(limit: usize, run: impl FnOnce()) {
    const PATTERN: u64 = 0x5ac3_5ac3_5ac3_5ac3;
    let here = std::hint::black_box(&raw const limit).addr();
    let beyond = std::ptr::with_exposed_provenance_mut::<u64>(size_of::<u64>());
    let len = here.checked_sub(limit).expect("the caller has left too little stack for a task") / size_of::<u64>() - 1;
    // SAFETY: these words are stack that no frame uses now, and the borrow ends at once.
    unsafe { std::slice::from_raw_parts_mut(beyond, len) }.fill(PATTERN);
    run();
    // SAFETY: as above.
    let words = unsafe { std::slice::from_raw_parts(beyond, len) };
    let changed = words.iter().fold(0, |changed, word| changed | word ^ PATTERN);
    assert!(changed == 0, "a task used more than {limit} bytes of stack");
}

/// A native stack has other sizes, and a guard page of its own.
#[cfg(not(target_arch = "wasm32"))]
fn within_stack(_: usize, run: impl FnOnce()) {
    run();
}
