//! The exports: the only Rust that knows JavaScript. Everything crosses as plain numbers (see `arguments` and `results`).

/// Lists a family's exports. Their parameters are [`arguments::Argument`]s, and their bodies give a `Result` of anything that
/// converts into their result type. scripts/build/contract.mjs writes a typed TypeScript function for each.
///
/// `compile` runs these calls later and again, so a body must depend on its arguments alone. A word says how late:
///
/// - `deferred`: a dry run (src/tensor/dry.rs) gives the shapes and dtypes of its results, and says whether it refuses.
/// - `fallible`: the same, except that it may refuse the values of a tensor, as `gather` does an index.
/// - `immediate`: it runs at once, as its result is no tensor or has a shape that depends on values.
macro_rules! exports {
    ($($timing:ident fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> $result:ty { $($body:tt)+ })+) => {
        pub(super) const EXPORTS: &[$crate::bindings::call::Export] = &[$({
            use $crate::bindings::{arguments::{Argument, Arguments}, call, results::Outcome};
            // Most ops are inlined here, and all but their kernels is checks that gain nothing from being fast.
            #[optimize(size)]
            fn $name(arguments: &mut Arguments) -> $crate::error::Result<Outcome> {
                $(let $argument = <$type as Argument>::read(arguments)?;)*
                let result: $crate::error::Result<_> = { $($body)+ };
                result.map(|value| Outcome::from(<$result>::from(value)))
            }
            call::Export {
                run: $name,
                #[cfg(debug_assertions)]
                timing: exports!(@$timing),
            }
        }),+];
        publish!($(
            "// export ", module_path!(), " ", stringify!($timing), " ", stringify!($name), "(",
            $(stringify!($argument), ": ", stringify!($type), ", ",)* ") -> ", stringify!($result), "\n"
        ),+);
    };
    (@deferred) => { call::Timing::Deferred };
    (@fallible) => { call::Timing::Fallible };
    (@immediate) => { call::Timing::Immediate };
}

mod arguments;
mod call;
mod compile;
mod create;
mod dense;
mod elementwise;
mod handles;
mod image;
mod in_place;
mod indexing;
mod layout;
mod random;
mod reduce;
mod results;
mod signal;
mod tensors;
mod threads;
mod windows;
