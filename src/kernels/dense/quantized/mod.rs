//! Matrices of `int8` weights with a scale for each *channel*, and their products with `float32` rows.
//!
//! A channel is the `depth` weights that one column of a product sums over. Four channels make a *panel*, which is stored as
//! *steps*: four weights of each channel in turn. Zeros pad both. This one layout serves every product and `gather`.
//!
//! A product rounds each row of its left operand to 14 bits, with a scale of its own, and then sums exactly in integers. So
//! its result has the same bits on every engine.

mod expand;
mod product;
mod round;
mod tile;

pub use expand::expand;
pub use product::multiply;
pub use round::pack;

/// The channels of a panel, and the weights that each has in a step.
pub const QUAD: usize = 4;

/// The most steps that are summed in an `i32`: 2048 terms of at most 8191 x 127 fit.
pub const RUN: usize = 512;

pub type Step = [u8; QUAD * QUAD];

#[derive(Clone, Copy)]
pub struct Weights<'a> {
    /// By panel, then by step.
    pub values: &'a [Step],
    /// By panel.
    pub scales: &'a [[f32; QUAD]],
    /// The sum of each channel's values: by panel, then by run.
    pub totals: &'a [[i32; QUAD]],
    pub steps: usize,
}
