//! The pool's exports (pkg-template/runtime/crew.ts). A crew is passed as its address, and the wrapper frees it only when
//! the caller has dismissed it and every worker has left.
#![allow(unsafe_code)]

use wasm_bindgen::prelude::*;

use crate::pool::{self, Crew, WaitPolicy};

fn crew_at(address: usize) -> &'static Crew {
    // SAFETY: the wrapper passes only addresses from `crew_new` that it has not freed.
    unsafe { &*(address as *const Crew) }
}

/// Returns 0 if there is no memory for the workers' stacks.
#[wasm_bindgen]
pub fn crew_new(threads: usize, crowded: bool, caller_may_sleep: bool) -> usize {
    Crew::new(threads, WaitPolicy { crowded, caller_may_sleep })
        .map_or(0, |crew| Box::into_raw(Box::new(crew)) as usize)
}

#[wasm_bindgen]
pub fn crew_stack_top(crew: usize, seat: usize) -> usize {
    crew_at(crew).stack_top(seat)
}

#[wasm_bindgen]
pub fn crew_activate(crew: usize, threads: usize) {
    pool::activate(crew_at(crew), threads);
}

#[wasm_bindgen]
pub fn crew_was_interrupted() -> bool {
    pool::was_interrupted()
}

#[wasm_bindgen]
pub fn crew_dismiss(crew: usize) {
    pool::activate(crew_at(crew), 1);
    crew_at(crew).dismiss();
}

#[wasm_bindgen]
pub fn crew_free(crew: usize) {
    // SAFETY: the address came from `crew_new`, and no thread uses it any more.
    drop(unsafe { Box::from_raw(crew as *mut Crew) });
}

#[wasm_bindgen]
pub fn worker_run(crew: usize, seat: usize) {
    // SAFETY: the wrapper starts one worker for each seat, which first moves to that seat's stack.
    unsafe { crew_at(crew).work(seat) }
}

#[wasm_bindgen]
pub fn worker_failed(crew: usize) {
    crew_at(crew).report_failure();
}
