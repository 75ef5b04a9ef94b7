//! What an export can give back. It returns one number; the rest waits here (pkg-template/core/results.ts).

use std::cell::{Cell, RefCell};

use wasm_bindgen::prelude::*;

use super::handles;
use crate::error::{Error, Result};
use crate::simd::opaque;
use crate::tensor::{MAX_RANK, Shape, Tensor};

const WORDS: usize = 4 + MAX_RANK;

/// The last result's dtype, size, data address, rank and lengths.
#[thread_local]
static DESCRIPTION: [Cell<usize>; WORDS] = [const { Cell::new(0) }; WORDS];
#[thread_local]
static ERROR: Cell<Option<Error>> = Cell::new(None);
/// The rest of a list of results, last first.
#[thread_local]
static WAITING: RefCell<Vec<Tensor>> = RefCell::new(Vec::new());

pub trait Outcome {
    /// The number to return, which is not 0.
    fn encode(self) -> Result<u32>;
}

#[inline(never)]
pub fn deliver(result: Result<impl Outcome>) -> u32 {
    result.and_then(Outcome::encode).unwrap_or_else(|error| {
        ERROR.set(Some(error));
        0
    })
}

fn describe(header: [usize; 3], shape: &Shape) {
    DESCRIPTION.iter().zip(header).for_each(|(word, value)| word.set(value));
    DESCRIPTION[3].set(shape.rank());
    DESCRIPTION[4..].iter().zip(shape.iter()).for_each(|(word, &length)| word.set(opaque(length)));
}

impl Outcome for u32 {
    fn encode(self) -> Result<u32> {
        Ok(self)
    }
}

impl Outcome for Tensor {
    fn encode(self) -> Result<u32> {
        describe([self.dtype() as usize, self.size(), self.bytes().as_ptr() as usize], self.shape());
        handles::insert(self)
    }
}

impl Outcome for Shape {
    fn encode(self) -> Result<u32> {
        describe([0; 3], &self);
        Ok(1)
    }
}

/// One more than the count; `next_result` then gives each.
impl Outcome for Vec<Tensor> {
    fn encode(mut self) -> Result<u32> {
        let count = self.len() as u32;
        self.reverse();
        WAITING.replace(self);
        Ok(count + 1)
    }
}

impl<const N: usize> Outcome for [Tensor; N] {
    fn encode(self) -> Result<u32> {
        Vec::from(self).encode()
    }
}

#[wasm_bindgen]
pub fn next_result() -> u32 {
    let next = WAITING.borrow_mut().pop().expect("a result is waiting");
    let handle = deliver(Ok(next));
    if handle == 0 || WAITING.borrow().is_empty() {
        WAITING.take();
    }
    handle
}

#[wasm_bindgen]
pub fn description_address() -> usize {
    DESCRIPTION.as_ptr() as usize
}

#[wasm_bindgen]
pub fn take_error() -> String {
    ERROR.take().map(|error| error.message().into()).unwrap_or_default()
}
