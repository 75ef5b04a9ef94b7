//! The table of exports, and the two doors through which the wrapper calls them.

use wasm_bindgen::prelude::*;

use super::arguments::{Arguments, area};
use super::results::{Outcome, deliver};
use crate::error::Result;
use crate::tensor::dry;

/// How late `compile` may run an export, as `exports!` explains.
#[cfg(debug_assertions)]
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Deferred,
    Fallible,
    Immediate,
}

pub struct Export {
    pub run: fn(&mut Arguments) -> Result<Outcome>,
    #[cfg(debug_assertions)]
    pub timing: Timing,
}

macro_rules! families {
    ($($family:ident),+ $(,)?) => {
        static FAMILIES: &[&[Export]] = &[$(super::$family::EXPORTS),+];
        publish!("// families:", $(" ", stringify!($family)),+);
    };
}

families!(compile, create, dense, elementwise, image, indexing, layout, random, reduce, signal, tensors, windows);

shared! {
    /// An export's index is this many times its family's, plus its place in the family.
    pub const FAMILY_STRIDE: usize = 256;
}

pub fn export_at(index: usize) -> &'static Export {
    &FAMILIES[index / FAMILY_STRIDE][index % FAMILY_STRIDE]
}

/// Gives 0 for an error, whose message is then at `take_error`. Spare arguments are ignored.
#[wasm_bindgen]
pub fn call_short(index: usize, a: f64, b: f64, c: f64, d: f64) -> u32 {
    call(index, &[a, b, c, d])
}

#[allow(clippy::too_many_arguments)]
#[rustfmt::skip]
#[wasm_bindgen]
pub fn call_long(
    index: usize, a: f64, b: f64, c: f64, d: f64, e: f64, f: f64, g: f64, h: f64, i: f64, j: f64, k: f64, l: f64, m: f64, n: f64,
) -> u32 {
    call(index, &[a, b, c, d, e, f, g, h, i, j, k, l, m, n])
}

#[inline(never)]
fn call(index: usize, numbers: &[f64]) -> u32 {
    let (export, area) = (export_at(index), area());
    let run = || (export.run)(&mut Arguments::new(numbers, area.as_deref().map_or(&[], |words| words), &[]));
    #[cfg(debug_assertions)]
    if export.timing != Timing::Immediate && !dry::is_on() {
        return deliver(run_against_dry_run(export.timing, &run));
    }
    deliver(run())
}

/// While it is on, exports check their arguments and give tensors without values.
#[wasm_bindgen]
pub fn set_dry(on: bool) {
    dry::set(on);
}

/// The checked build holds every call to its export's timing.
#[cfg(debug_assertions)]
fn run_against_dry_run(timing: Timing, run: &dyn Fn() -> Result<Outcome>) -> Result<Outcome> {
    use crate::error::Error;

    let types = |outcome: &Outcome| outcome.tensors().iter().map(|x| (x.dtype(), *x.shape())).collect::<Vec<_>>();
    let lacks_room = |message: &str| message.contains("out of memory");
    let run_for_message = || run().map_err(|_| Error::take_message());
    dry::set(true);
    let foretold = run_for_message().map(|outcome| types(&outcome));
    dry::set(false);
    let outcome = run_for_message();
    match (&foretold, &outcome) {
        (Ok(foretold), Ok(outcome)) => assert!(*foretold == types(outcome), "a dry run gave other shapes or dtypes"),
        (Err(message), Ok(_)) => assert!(lacks_room(message), "only a dry run refused: {message}"),
        (Ok(_), Err(message)) => {
            let is_allowed = timing == Timing::Fallible || lacks_room(message) || message.contains("past the limit");
            assert!(is_allowed, "a dry run missed this: {message}")
        }
        (Err(_), Err(_)) => {}
    }
    outcome.map_err(|message| Error::new(format_args!("{message}")))
}
