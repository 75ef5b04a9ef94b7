//! What an export can give back. It returns one number; the rest waits here (pkg-template/core/results.ts).

use std::cell::{Cell, RefCell};

use wasm_bindgen::prelude::*;

use super::handles;
use crate::error::{Error, Result};
use crate::simd::opaque;
use crate::tensor::{DType, MAX_RANK, Shape, Tensor};

const WORDS: usize = 3 + MAX_RANK;

/// The last result's dtype, size, rank and lengths.
#[thread_local]
static DESCRIPTION: [Cell<usize>; WORDS] = [const { Cell::new(0) }; WORDS];
/// The rest of a list of results, last first.
#[thread_local]
static WAITING: RefCell<Vec<Tensor>> = RefCell::new(Vec::new());

pub enum Outcome {
    /// Not 0, which means an error.
    Number(u32),
    Shape(Box<Shape>),
    Tensor(Tensor),
    Tensors(Vec<Tensor>),
}

#[cfg(debug_assertions)]
impl Outcome {
    pub fn tensors(&self) -> &[Tensor] {
        match self {
            Self::Tensor(tensor) => std::slice::from_ref(tensor),
            Self::Tensors(tensors) => tensors,
            _ => &[],
        }
    }
}

macro_rules! outcomes {
    ($($type:ty => $variant:ident),+) => {$(
        impl From<$type> for Outcome {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

outcomes!(Shape => Shape, Tensor => Tensor, Vec<Tensor> => Tensors);

macro_rules! numbers {
    ($($type:ty),+) => {$(
        impl From<$type> for Outcome {
            fn from(value: $type) -> Self {
                Self::Number(value as u32 + 1)
            }
        }
    )+};
}

numbers!(usize, bool, DType);

/// The number for an export to return, which is 0 for an error.
#[inline(never)]
pub fn deliver(result: Result<Outcome>) -> u32 {
    result.and_then(encode).unwrap_or(0)
}

fn encode(outcome: Outcome) -> Result<u32> {
    match outcome {
        Outcome::Number(number) => Ok(number),
        Outcome::Shape(shape) => {
            describe([0; 2], &shape);
            Ok(1)
        }
        Outcome::Tensor(tensor) => {
            describe([tensor.dtype() as usize, tensor.size()], tensor.shape());
            handles::insert(tensor)
        }
        // One more than the count; `next_result` then gives each.
        Outcome::Tensors(mut tensors) => {
            let count = tensors.len() as u32;
            tensors.reverse();
            WAITING.replace(tensors);
            Ok(count + 1)
        }
    }
}

fn describe(header: [usize; 2], shape: &Shape) {
    DESCRIPTION.iter().zip(header).for_each(|(word, value)| word.set(value));
    DESCRIPTION[2].set(shape.rank());
    DESCRIPTION[3..].iter().zip(shape.iter()).for_each(|(word, &length)| word.set(opaque(length)));
}

#[wasm_bindgen]
pub fn next_result() -> u32 {
    let next = WAITING.borrow_mut().pop().expect("a result is waiting");
    let handle = deliver(Ok(next.into()));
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
    Error::take_message()
}
