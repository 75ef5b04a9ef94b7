//! Where the parts of a panel lie. Files hold panels as they are, so a change here needs a new version in
//! pkg-template/safetensors/quantized.ts, and a way to read the old one.
//!
//! With eight bits, a panel is the channels' scales, then a step of *extras* for each run, and then the weights, four of each
//! channel in a step. An extra has the sum of the run's weights in its low 24 bits, and the zero point in its top byte.
//!
//! With four bits, a run is a block. First come its weights, raised by [`NIBBLE_OFFSET`], eight of each channel in a step: four
//! in the low halves of the bytes, and the next four in the high halves. Then come its scales, and extras if the matrix has
//! zero points.
//!
//! Zeros pad the last step or block, and the last panel.

/// The channels of a panel, and the bytes that each has in a step.
pub const QUAD: usize = 4;

pub type Step = [u32; QUAD];

/// The values in a run of eight-bit weights: this many terms of at most 8191 x 128 fit an `i32`.
pub const BYTE_RUN: usize = 2048;

pub const NIBBLE_OFFSET: i32 = 8;

/// How far up an extra its zero point lies.
pub const ZERO_POINT_SHIFT: i32 = 24;

#[derive(Clone, Copy)]
pub struct Layout {
    pub(super) is_nibbles: bool,
    pub(super) has_extras: bool,
    /// The values in a whole run.
    pub(super) run_len: usize,
    pub(super) runs: usize,
    /// The fours of values in a channel, with its padding.
    pub(super) quads: usize,
    pub panel_len: usize,
}

/// The steps of a panel at which the parts of a run start.
pub(super) struct Run {
    pub scales: usize,
    pub extras: usize,
    pub weights: usize,
}

impl Layout {
    pub fn bytes(depth: usize) -> Self {
        let (runs, quads) = (depth.div_ceil(BYTE_RUN), depth.div_ceil(QUAD));
        Self { is_nibbles: false, has_extras: true, run_len: BYTE_RUN, runs, quads, panel_len: 1 + runs + quads }
    }

    /// `block` is a power of two from 16 to 256.
    pub fn nibbles(depth: usize, block: usize, has_zero_points: bool) -> Self {
        let runs = depth.div_ceil(block);
        let (quads, trailer) = (runs * (block / QUAD), 1 + usize::from(has_zero_points));
        let panel_len = runs * trailer + quads / 2;
        Self { is_nibbles: true, has_extras: has_zero_points, run_len: block, runs, quads, panel_len }
    }

    /// The scales of a channel.
    pub fn scales(&self) -> usize {
        if self.is_nibbles { self.runs } else { 1 }
    }

    /// The elements that a rounded row of a product takes: one for each four values, and a trailer for each run.
    pub fn row_len(&self) -> usize {
        self.runs + self.quads
    }

    #[inline(always)]
    pub(super) fn quads_in(&self, run: usize) -> usize {
        (self.run_len / QUAD).min(self.quads - run * (self.run_len / QUAD))
    }

    #[inline(always)]
    pub(super) fn run(&self, run: usize) -> Run {
        if !self.is_nibbles {
            return Run { scales: 0, extras: 1 + run, weights: 1 + self.runs + run * (BYTE_RUN / QUAD) };
        }
        let steps = self.run_len / (2 * QUAD);
        let weights = run * (steps + 1 + usize::from(self.has_extras));
        Run { weights, scales: weights + steps, extras: weights + steps + 1 }
    }
}
