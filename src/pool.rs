//! The one parallel-for.
//!
//! A task never allocates, may use [`TASK_STACK`] bytes of stack, and may be run again from its start, so it writes its part
//! of the output before it reads it. Work is cut so that results do not depend on the number of threads.
#![allow(unsafe_code)]

pub const TASK_STACK: usize = 512 << 10;

/// Memory-bound work is cut into tasks of about this many bytes; less does not repay waking a worker.
pub const TASK_BYTES: usize = 128 << 10;

/// The threads that take tasks, the caller included.
pub fn threads() -> usize {
    1
}

/// Runs `task` for each index below `tasks`, in any order and on any thread, and returns when all are done.
pub fn for_each(tasks: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..tasks).for_each(task);
}

/// Runs `task` on each piece of `out`, `piece_len` long but for the last, with the index at which the piece starts.
#[inline]
pub fn for_pieces<T: Send>(out: &mut [T], piece_len: usize, task: &(dyn Fn(usize, &mut [T]) + Sync)) {
    let (len, start) = (out.len(), SharedPtr::new(out.as_mut_ptr()));
    for_each(len.div_ceil(piece_len), &|index| {
        let at = index * piece_len;
        // SAFETY: the pieces lie within `out` and do not overlap.
        task(at, unsafe { std::slice::from_raw_parts_mut(start.get().add(at), piece_len.min(len - at)) });
    });
}

/// A pointer that tasks may capture, for outputs that are not cut into contiguous pieces.
pub struct SharedPtr<T>(*mut T);

// SAFETY: using the pointer is itself unsafe; whoever does so keeps the tasks' writes apart.
unsafe impl<T: Send> Sync for SharedPtr<T> {}

impl<T> SharedPtr<T> {
    pub fn new(pointer: *mut T) -> Self {
        Self(pointer)
    }

    pub fn get(&self) -> *mut T {
        self.0
    }
}

/// [`for_pieces`], where each task also gets its own `scratch_len` elements of `scratch`.
#[inline]
pub fn for_paired_pieces<T: Send, S: Send>(
    out: &mut [T],
    piece_len: usize,
    scratch: &mut [S],
    scratch_len: usize,
    task: &(dyn Fn(usize, &mut [T], &mut [S]) + Sync),
) {
    assert!(out.len().div_ceil(piece_len) <= scratch.len() / scratch_len);
    let start = SharedPtr::new(scratch.as_mut_ptr());
    for_pieces(out, piece_len, &|at, piece| {
        // SAFETY: there is a part of the scratch for each piece, and the parts do not overlap.
        task(at, piece, unsafe {
            std::slice::from_raw_parts_mut(start.get().add(at / piece_len * scratch_len), scratch_len)
        });
    });
}
