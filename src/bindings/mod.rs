//! The exports: the only Rust that knows JavaScript. Everything crosses as plain numbers (see `arguments` and `results`).

/// Exports functions whose parameters are [`arguments::Argument`]s and whose bodies give a `Result` of anything that
/// converts into a [`results::Outcome`]. Each returns 0 for an error, whose message is then at `take_error`.
///
/// `compile` records and replays these calls, so a body must depend on its arguments alone.
macro_rules! exports {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) { $($body:tt)+ })+) => {$(
        #[allow(clippy::too_many_arguments)]
        #[wasm_bindgen::prelude::wasm_bindgen]
        pub fn $name($($argument: <$type as $crate::bindings::arguments::Passed>::Raw),*) -> u32 {
            use $crate::bindings::{arguments::{Argument, Arguments, Passed, Raw}, call::{Op, call}, results::Outcome};
            // Most ops are inlined here, and all but their kernels is checks that gain nothing from being fast.
            #[optimize(size)]
            fn run(arguments: &mut Arguments) -> $crate::error::Result<Outcome> {
                $(let $argument = <$type as Argument>::read(arguments)?;)*
                let result: $crate::error::Result<_> = { $($body)+ };
                result.map(Outcome::from)
            }
            static OP: Op = Op { name: stringify!($name), kinds: &[$(<$type as Passed>::KIND),*], run };
            call(&OP, &[$($argument.to_number()),*])
        }
    )+};
}

mod arguments;
mod call;
mod compile;
mod create;
mod dense;
mod elementwise;
mod handles;
mod image;
mod indexing;
mod layout;
mod random;
mod reduce;
mod results;
mod signal;
mod tensors;
mod threads;
mod windows;
