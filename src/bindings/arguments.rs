//! What an export can take. The wrapper writes each list into one area, as its length and then its items, and passes the
//! offset (pkg-template/core/boundary.ts).

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use arrayvec::ArrayString;
use wasm_bindgen::prelude::*;

use super::handles;
use super::results::{Outcome, deliver};
use crate::error::Result;
use crate::ops::results;
use crate::ops::windows::options::{Padding, Rounding, WindowOptions};
use crate::tensor::{DType, Scratch, Shape, Tensor, dry};

#[thread_local]
static AREA: RefCell<Option<Rc<Scratch<i32>>>> = RefCell::new(None);

/// Makes the area `words` long, keeping its contents. Returns its address, or 0 for an error.
#[wasm_bindgen]
pub fn resize_arguments(words: usize) -> u32 {
    deliver(Scratch::new(words).map_err(Into::into).map(|mut area| {
        if let Some(old) = AREA.take() {
            area[..old.len()].copy_from_slice(&old);
        }
        let address = area.as_mut_ptr() as u32;
        AREA.replace(Some(Rc::new(area)));
        Outcome::Number(address)
    }))
}

/// A call holds on to the area, so that a lost worker can go on reading it after the wrapper has made another.
pub fn area() -> Option<Rc<Scratch<i32>>> {
    AREA.borrow().clone()
}

/// The arguments of one call, from the wrapper or from a plan. Each is one number.
pub struct Arguments<'a, 'slots> {
    numbers: std::slice::Iter<'a, f64>,
    lists: &'a [i32],
    /// The tensors of a running plan. It names them by negative numbers, as handles are positive.
    slots: &'slots [Option<Tensor>],
}

impl<'a, 'slots> Arguments<'a, 'slots> {
    pub fn new(numbers: &'a [f64], lists: &'a [i32], slots: &'slots [Option<Tensor>]) -> Self {
        Self { numbers: numbers.iter(), lists, slots }
    }

    pub fn rest(&self) -> &'a [f64] {
        self.numbers.as_slice()
    }

    #[inline(never)]
    fn number(&mut self) -> f64 {
        *self.numbers.next().expect("the call has this argument")
    }

    #[inline(always)]
    fn next_integer(&mut self) -> i32 {
        self.numbers.next().map(|&number| number as i32).expect("the call has this argument")
    }

    #[inline(never)]
    pub fn integer(&mut self) -> i32 {
        self.next_integer()
    }

    #[inline(never)]
    pub fn list(&mut self) -> &'a [i32] {
        let offset = self.next_integer() as usize;
        &self.lists[offset + 1..][..self.lists[offset] as usize]
    }

    #[inline(always)]
    fn tensor_named(&self, name: i32) -> Result<Tensor> {
        if name >= 0 {
            let tensor = handles::get(name as u32)?;
            return if dry::is_on() { tensor.hollow() } else { Ok(tensor) };
        }
        Ok(self.slots[!name as usize].clone().expect("an earlier step filled the slot"))
    }

    #[inline(never)]
    fn tensor(&mut self) -> Result<Tensor> {
        let name = self.next_integer();
        self.tensor_named(name)
    }

    #[inline(never)]
    fn optional_tensor(&mut self) -> Result<Option<Tensor>> {
        let name = self.next_integer();
        (name != 0).then(|| self.tensor_named(name)).transpose()
    }

    #[inline(never)]
    pub fn tensors(&mut self) -> Result<Vec<Tensor>> {
        let names = self.list();
        results(names.len(), |i| self.tensor_named(names[i]))
    }
}

/// A type that can cross the boundary. scripts/build/contract.mjs knows each by its name.
pub trait Argument<'a>: Sized {
    fn read(arguments: &mut Arguments<'a, '_>) -> Result<Self>;
}

macro_rules! arguments {
    (|$arguments:ident| $($(#[$doc:meta])* $type:ty => $read:expr;)+) => {$(
        $(#[$doc])*
        impl<'a> Argument<'a> for $type {
            #[inline]
            fn read($arguments: &mut Arguments<'a, '_>) -> Result<Self> {
                $read
            }
        }
    )+};
}

arguments! {
    |arguments|
    bool => Ok(arguments.integer() != 0);
    i32 => Ok(arguments.integer());
    /// A count that the wrapper has checked.
    usize => Ok(arguments.number() as usize);
    f64 => Ok(arguments.number());
    DType => Ok(DType::ALL[arguments.integer() as usize]);
    Tensor => arguments.tensor();
    Option<Tensor> => arguments.optional_tensor();
    Vec<Tensor> => arguments.tensors();
    Ints<'a> => Ok(Ints(arguments.list()));
    Shape => Shape::parse(arguments.list(), "shape");
    Word => Ok(word(arguments.list()));
    WindowOptions => Ok(window_options(arguments.list()));
}

/// Lists that may differ from call to call under one plan of `compile`, as an `f64` may: where a block begins, and the state of
/// a generator of random numbers.
pub type Position<'a> = Ints<'a>;
pub type RandomState<'a> = Ints<'a>;

/// A list of whole numbers.
pub struct Ints<'a>(&'a [i32]);

impl Deref for Ints<'_> {
    type Target = [i32];

    fn deref(&self) -> &[i32] {
        self.0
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

/// The layout that pkg-template/core/window.ts writes.
pub fn window_options(list: &[i32]) -> WindowOptions {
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
