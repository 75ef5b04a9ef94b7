//! What Rust and the wrapper must agree on is written once, in Rust. These macros leave it as comments among wasm-bindgen's
//! declarations, from which scripts/build/contract.mjs writes the TypeScript.

macro_rules! publish {
    ($($piece:expr),+ $(,)?) => {
        #[cfg(target_arch = "wasm32")]
        const _: () = {
            #[wasm_bindgen::prelude::wasm_bindgen(typescript_custom_section)]
            const _: &str = concat!($($piece),+);
        };
    };
}

/// Defines constants, or an enum whose variants cross the boundary as their indices, for the wrapper too.
macro_rules! shared {
    ($(#[$doc:meta])* pub enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq)]
        pub enum $name {
            $($(#[$variant_doc])* $variant),+
        }

        impl $name {
            pub fn at(index: i32) -> Self {
                [$(Self::$variant),+][index as usize]
            }
        }

        publish!("// enum ", stringify!($name), ":", $(" ", stringify!($variant)),+);
    };
    ($($(#[$doc:meta])* pub const $name:ident: $type:ty = $value:literal;)+) => {$(
        $(#[$doc])*
        pub const $name: $type = $value;
        publish!("// constant ", stringify!($name), ": ", $value);
    )+};
}
