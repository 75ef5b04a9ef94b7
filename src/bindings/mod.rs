//! The exports: the only Rust that knows JavaScript. Everything crosses as plain numbers (see `arguments` and `results`).

/// Exports functions whose parameters are [`arguments::Argument`]s and whose bodies give a `Result` of anything that
/// converts into their result type. scripts/build/contract.mjs writes a typed TypeScript function for each.
///
/// `compile` runs these calls later and again, so a body must depend on its arguments alone. A word says how late:
///
/// - `deferred`: the shapes and dtypes of its results, and whether it refuses, follow without the values of any tensor.
/// - `fallible`: the same, except that it may refuse such values, as `gather` does an index.
/// - `immediate`: it runs at once, as its result is no tensor or has a shape that depends on values.
macro_rules! exports {
    ($($timing:ident fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> $result:ty { $($body:tt)+ })+) => {$(
        const _: () = {
            #[wasm_bindgen::prelude::wasm_bindgen(typescript_custom_section)]
            const _: &str = concat!(
                "// contract: ", stringify!($timing), " ", stringify!($name), "(",
                $(stringify!($argument), ": ", stringify!($type), ", ",)* ") -> ", stringify!($result),
            );
        };
        #[allow(clippy::too_many_arguments)]
        #[wasm_bindgen::prelude::wasm_bindgen]
        pub fn $name($($argument: <$type as $crate::bindings::arguments::Passed>::Raw),*) -> u32 {
            use $crate::bindings::{arguments::{Argument, Arguments, Passed, Raw}, call::{Op, call}, results::Outcome};
            // Most ops are inlined here, and all but their kernels is checks that gain nothing from being fast.
            #[optimize(size)]
            fn run(arguments: &mut Arguments) -> $crate::error::Result<Outcome> {
                $(let $argument = <$type as Argument>::read(arguments)?;)*
                let result: $crate::error::Result<_> = { $($body)+ };
                result.map(|value| Outcome::from(<$result>::from(value)))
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
