//! The exports: the only Rust that knows JavaScript. Everything crosses as plain numbers (see `arguments` and `results`).

/// Exports functions whose parameters are [`arguments::Argument`]s and whose bodies give a `Result` of a
/// [`results::Outcome`]. Each returns 0 for an error, whose message is then at `take_error`.
macro_rules! exports {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) { $($body:tt)+ })+) => {$(
        #[allow(clippy::too_many_arguments)]
        #[wasm_bindgen::prelude::wasm_bindgen]
        pub fn $name($($argument: <$type as $crate::bindings::arguments::Argument>::Raw),*) -> u32 {
            let call = || {
                $(let $argument = <$type as $crate::bindings::arguments::Argument>::read($argument)?;)*
                $($body)+
            };
            $crate::bindings::results::deliver(call())
        }
    )+};
}

mod arguments;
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
