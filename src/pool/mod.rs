//! The one parallel-for.
//!
//! A task never allocates, touches no thread-local and may use [`TASK_STACK`] bytes of stack. Work is cut so that results do
//! not depend on the number of threads.
//!
//! If a worker is lost, `for_each` never returns (see `crew`) and the wrapper runs the op again. So tasks reach only constants
//! and what the call's frames keep alive, and no `RefCell` that outlives the call stays borrowed across a `for_each`.
#![allow(unsafe_code)]

mod crew;
mod host;

use std::cell::Cell;

pub use crew::{Crew, WaitPolicy};

use crate::checks;

pub const TASK_STACK: usize = 512 << 10;

/// Memory-bound work is cut into tasks of about this many bytes; less does not repay waking a worker.
pub const TASK_BYTES: usize = 128 << 10;

#[derive(Clone, Copy)]
enum State {
    Alone,
    /// The crew, and how many threads are known to be running.
    Idle(&'static Crew, usize),
    InJob,
}

/// Always `Alone` on a worker, so a `for_each` within a task is serial on every thread.
#[thread_local]
static STATE: Cell<State> = Cell::new(State::Alone);

/// Sends this thread's jobs to `crew`, of which `threads` are running, the caller included. One thread needs no crew.
pub fn activate(crew: &'static Crew, threads: usize) {
    STATE.set(if threads > 1 { State::Idle(crew, threads) } else { State::Alone });
}

/// Whether the last call from JavaScript was cut short in the middle of a job. It is meaningful only between calls.
pub fn was_interrupted() -> bool {
    matches!(STATE.get(), State::InJob)
}

/// The threads that take tasks, the caller included.
pub fn threads() -> usize {
    if let State::Idle(_, threads) = STATE.get() { threads } else { 1 }
}

/// Runs `task` for each index below `tasks`, in any order and on any thread, and returns when all are done.
// Inlined, it would copy the body of every task into its caller.
#[inline(never)]
pub fn for_each(tasks: usize, task: &(dyn Fn(usize) + Sync)) {
    if cfg!(debug_assertions) {
        return checks::watch_tasks(task, TASK_STACK, |task| dispatch(tasks, task));
    }
    dispatch(tasks, task);
}

#[inline(always)]
fn dispatch(tasks: usize, task: &(dyn Fn(usize) + Sync)) {
    match STATE.get() {
        idle @ State::Idle(crew, _) if tasks > 1 => {
            STATE.set(State::InJob);
            crew.run(tasks, task);
            STATE.set(idle);
        }
        _ => (0..tasks).for_each(task),
    }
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

type PairedTask<'a, T, S> = dyn Fn(usize, &mut [T], &mut [S]) + Sync + 'a;

/// [`for_pieces`], where each task also gets its own `scratch_len` elements of `scratch`, or what is left of it.
#[inline]
pub fn for_paired_pieces<T: Send, S: Send>(
    out: &mut [T],
    piece_len: usize,
    scratch: &mut [S],
    scratch_len: usize,
    task: &PairedTask<T, S>,
) {
    assert!(out.len().div_ceil(piece_len) <= scratch.len().div_ceil(scratch_len));
    let (len, start) = (scratch.len(), SharedPtr::new(scratch.as_mut_ptr()));
    for_pieces(out, piece_len, &|at, piece| {
        let first = at / piece_len * scratch_len;
        // SAFETY: there is a part of the scratch for each piece, and the parts do not overlap.
        task(at, piece, unsafe {
            std::slice::from_raw_parts_mut(start.get().add(first), scratch_len.min(len - first))
        });
    });
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;
    use crate::tensor::Scratch;

    #[test]
    #[should_panic(expected = "a task used the allocator")]
    fn a_task_that_allocates_is_caught() {
        for_each(1, &|_| drop(Scratch::<u8>::new(1)));
    }
}
