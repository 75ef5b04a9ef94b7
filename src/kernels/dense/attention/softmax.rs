//! The softmax of scores that come a block at a time.

use crate::kernels::elementwise::math::exp_nonpositive;
use crate::simd::*;

pub const LANES: usize = 16;

pub type Lanes = [f32; LANES];

/// What the blocks so far leave to know. The lanes belong to eight queries in turn, or all to one.
#[derive(Clone, Copy)]
pub struct Softmax {
    /// The greatest score. It starts finite, so that subtracting it from a hidden score makes no NaN.
    peaks: f32x16,
    /// The sum of `exp(score - peak)`.
    pub totals: f32x16,
}

impl Softmax {
    pub const NEW: Self = Self { peaks: Simd::splat(f32::MIN), totals: Simd::splat(0.0) };

    /// Turns `scores` into their keys' shares of all the weight so far, and shrinks `means` to the share of the keys before.
    /// As shares add up to 1, no sum overflows that the whole softmax would keep finite.
    #[inline(never)]
    pub fn weigh(&mut self, scores: &mut [Lanes], means: &mut [Lanes], is_one_query: bool) {
        let is_first = self.totals == Simd::splat(0.0);
        let mut peaks = self.peaks;
        each(scores, |x| peaks = pmax(peaks, Simd::from(*x)));
        let peaks = across_keys(peaks, is_one_query, pmax);
        let kept = if is_first { self.totals } else { self.totals * exponentiate(&mut [self.peaks.into()], peaks) };
        let totals = kept + across_keys(exponentiate(scores, peaks), is_one_query, |a, b| a + b);
        // A total is 0 or at least 1.
        let shares = constant(&1.0) / pmax(totals, constant(&1.0));
        scale(scores, shares);
        if !is_first {
            scale(means, kept * shares);
        }
        *self = Self { peaks, totals };
    }
}

#[inline(always)]
fn each(vectors: &mut [Lanes], mut visit: impl FnMut(&mut Lanes)) {
    let mut at = 0;
    while at < vectors.len() {
        visit(&mut vectors[at]);
        at = opaque(at + 1);
    }
}

/// Gives each lane the fold of all those that belong to its query.
#[inline(always)]
fn across_keys(x: f32x16, is_one_query: bool, fold: impl Fn(f32x4, f32x4) -> f32x4) -> f32x16 {
    let mut halves = [0, 1].map(|i| fold(register(x, i), register(x, i + 2)));
    if is_one_query {
        let four = fold(halves[0], halves[1]);
        let two = fold(four, four.rotate_elements_left::<2>());
        halves = [fold(two, two.rotate_elements_left::<1>()); 2];
    }
    from_registers(|i| halves[i % 2])
}

/// Replaces each score by `exp(score - peak)`, and returns the sums.
#[inline(never)]
fn exponentiate(scores: &mut [Lanes], peaks: f32x16) -> f32x16 {
    let mut sums = Simd::splat(0.0);
    each(scores, |x| {
        let weights = exp_nonpositive(f32x16::from(*x) - peaks);
        sums += weights;
        *x = weights.into();
    });
    sums
}

#[inline(never)]
pub fn scale(vectors: &mut [Lanes], factors: f32x16) {
    each(vectors, |x| *x = (f32x16::from(*x) * factors).into());
}
