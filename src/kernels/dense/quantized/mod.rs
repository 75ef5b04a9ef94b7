//! Matrices of `int8` weights with a scale for each *channel*, and their products with `float32` rows.
//!
//! A channel is the `depth` weights that one column of a product sums over. Four channels make a *panel*, which is stored in
//! 16-byte *steps*: first their four scales, then their sums over each *run*, and then four weights of each channel in turn.
//! Zeros pad the last step and the last panel. This one layout serves every product and `gather`.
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

/// The steps of a run, which is summed in an `i32`: 2048 terms of at most 8191 x 127 fit.
const RUN: usize = 512;

pub type Step = [u32; QUAD];

/// The lengths within a panel, in steps.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The scales and the sums.
    header: usize,
    /// The weights.
    steps: usize,
}

impl Layout {
    pub fn new(depth: usize) -> Self {
        let steps = depth.div_ceil(QUAD);
        Self { header: 1 + steps.div_ceil(RUN), steps }
    }

    /// The elements that a rounded row of a product takes: its scale, and one for each step.
    pub fn row_len(self) -> usize {
        1 + self.steps
    }

    pub fn panel_len(self) -> usize {
        self.header + self.steps
    }
}
