//! What an export can take. The wrapper writes each list into one area, as its length and then its items, and passes the
//! offset (pkg-template/core/arguments.ts).

use std::cell::RefCell;
use std::ops::{Deref, Range};
use std::rc::Rc;

use arrayvec::ArrayString;
use wasm_bindgen::prelude::*;

use super::handles;
use crate::error::Result;
use crate::ops::results;
use crate::ops::windows::options::{Padding, Rounding, WindowOptions};
use crate::tensor::{DType, Scratch, Shape, Tensor};

#[thread_local]
static AREA: RefCell<Option<Rc<Scratch<i32>>>> = RefCell::new(None);

/// Makes the area `words` long, keeping its contents. Returns its address, or 0 for an error.
#[wasm_bindgen]
pub fn resize_arguments(words: usize) -> u32 {
    super::results::deliver(Scratch::new(words).map_err(Into::into).map(|mut area| {
        if let Some(old) = AREA.take() {
            area[..old.len()].copy_from_slice(&old);
        }
        let address = area.as_mut_ptr() as u32;
        AREA.replace(Some(Rc::new(area)));
        address
    }))
}

pub trait Argument: Sized {
    /// The number that JavaScript passes.
    type Raw;

    fn read(raw: Self::Raw) -> Result<Self>;
}

macro_rules! arguments {
    ($($(#[$doc:meta])* $type:ty: |$raw:ident: $raw_type:ty| $read:expr;)+) => {$(
        $(#[$doc])*
        impl Argument for $type {
            type Raw = $raw_type;

            #[inline]
            fn read($raw: $raw_type) -> Result<Self> {
                $read
            }
        }
    )+};
}

arguments! {
    bool: |raw: bool| Ok(raw);
    i32: |raw: i32| Ok(raw);
    /// A count that the wrapper has checked.
    usize: |raw: usize| Ok(raw);
    f64: |raw: f64| Ok(raw);
    DType: |code: usize| Ok(DType::ALL[code]);
    Tensor: |handle: u32| handles::get(handle);
    Option<Tensor>: |handle: u32| (handle != 0).then(|| handles::get(handle)).transpose();
    Vec<Tensor>: |offset: usize| tensors(&Ints::at(offset));
    Ints: |offset: usize| Ok(Ints::at(offset));
    Shape: |offset: usize| Shape::parse(&Ints::at(offset), "shape");
    Word: |offset: usize| Ok(word(&Ints::at(offset)));
    WindowOptions: |offset: usize| Ok(window_options(&Ints::at(offset)));
}

/// A list of whole numbers.
pub struct Ints(Rc<Scratch<i32>>, Range<usize>);

impl Ints {
    #[inline(never)]
    fn at(offset: usize) -> Ints {
        let area = AREA.borrow().clone().expect("the wrapper wrote a list");
        let end = offset + 1 + area[offset] as usize;
        Ints(area, offset + 1..end)
    }
}

impl Deref for Ints {
    type Target = [i32];

    fn deref(&self) -> &[i32] {
        &self.0[self.1.clone()]
    }
}

/// The name of a mode or the like.
pub type Word = ArrayString<40>;

fn word(codes: &[i32]) -> Word {
    let mut word = Word::new();
    for &code in codes.iter().take(word.capacity()) {
        word.push(if (32..127).contains(&code) { code as u8 as char } else { '?' });
    }
    word
}

fn tensors(handles: &[i32]) -> Result<Vec<Tensor>> {
    results(handles.len(), |i| handles::get(handles[i] as u32))
}

/// The layout that pkg-template/core/window.ts writes.
fn window_options(list: &[i32]) -> WindowOptions {
    let triple = |at: usize| [list[at], list[at + 1], list[at + 2]];
    let margins = [7, 9, 11].map(|at| [list[at], list[at + 1]]);
    let padding = match list[0] {
        0 => Padding::Same,
        1 => Padding::Explicit(margins, Rounding::Floor),
        2 => Padding::Explicit(margins, Rounding::Round),
        _ => Padding::Explicit(margins, Rounding::Ceil),
    };
    WindowOptions { strides: triple(1), dilations: triple(4), padding }
}
