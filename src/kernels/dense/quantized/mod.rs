//! Matrices of eight-bit or four-bit weights, and their products with `float32` rows.
//!
//! A *channel* is the `depth` weights that one column of a product sums over. A weight stands for `(weight - zero point) x
//! scale`. Four channels make a *panel*, which is stored in 16-byte *steps* with a 32-bit lane for each channel. A *run* is the
//! part of a channel that is summed in an `i32`. One layout serves every product and `gather`; layout.rs describes it.
//!
//! A product rounds each row of its left operand to 14 bits, with a scale of its own, and then sums each run exactly. So its
//! result has the same bits on every engine.

mod bytes;
mod expand;
mod layout;
mod nibbles;
mod pack;
mod product;
mod round;
mod tile;

pub use expand::expand;
pub use layout::{Layout, QUAD, Step};
pub use pack::{Given, pack};
pub use product::multiply;
