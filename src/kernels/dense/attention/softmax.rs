//! The softmax of scores that come a block at a time.

use crate::kernels::elementwise::math::exp_nonpositive;
use crate::simd::*;

pub const LANES: usize = 16;

/// The lanes belong to eight queries in turn, or all to one.
pub type Lanes = [f32; LANES];

/// What the blocks so far leave to know: the greatest scores, and the sums of `exp(score - greatest)`. It starts as zeros.
pub type State = [Lanes; 2];

pub const TOTALS: usize = 1;

/// Turns `scores` into their keys' shares of all the weight so far, and shrinks `means` to the share of the keys before. As shares
/// add up to 1, no sum overflows that the whole softmax would keep finite.
#[inline(never)]
pub fn weigh([old_peaks, totals]: &mut State, scores: &mut [Lanes], means: &mut [Lanes], is_one_query: bool) {
    let mut kept = f32x16::from(*totals);
    let is_new = kept.simd_eq(Simd::splat(0.0));
    // A peak is finite, so that subtracting it from a hidden score makes no NaN.
    let mut peaks = blend(is_new, constant(&f32::MIN), Simd::from(*old_peaks));
    *old_peaks = peaks.into();
    each(scores, |x| peaks = pmax(peaks, Simd::from(*x)));
    let peaks = across_keys(peaks, is_one_query, pmax);
    if !is_new.all() {
        kept *= exponentiate(std::slice::from_mut(old_peaks), peaks);
    }
    let sums = kept + across_keys(exponentiate(scores, peaks), is_one_query, |a, b| a + b);
    // A sum is 0 or at least 1.
    let shares = constant(&1.0) / pmax(sums, constant(&1.0));
    scale(scores, shares);
    if !is_new.all() {
        scale(means, kept * shares);
    }
    (*old_peaks, *totals) = (peaks.into(), sums.into());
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
