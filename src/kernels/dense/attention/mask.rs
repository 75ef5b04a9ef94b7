//! Applies the mask and the causal rule to a group's float32 scores, which go key by key with a lane for each query.

use std::ops::Range;

use super::{Head, MaskKind};
use crate::kernels::dense::gemm::{PANEL, Target, copy};
use crate::simd::*;

const HIDDEN: f32 = f32::NEG_INFINITY;

/// `keys` without those at its end that none of `queries` sees.
#[inline(never)]
#[optimize(size)]
pub fn keys_seen(head: &Head, mut queries: Range<usize>, keys: Range<usize>) -> Range<usize> {
    let mut end = head.reach(queries.end - 1).min(keys.end).max(keys.start);
    if head.mask.row_step == 0 {
        queries.end = queries.start + 1;
    }
    let is_hidden = |key| queries.clone().all(|query| head.bias::<f32>(query, key).is_none());
    while !head.rules.spelled_out && end > keys.start && is_hidden(end - 1) {
        end -= 1;
    }
    keys.start..end
}

/// Also hides the padding of `scores`. `biases` is from [`write_biases`], and stale only in lanes without a query.
#[inline(never)]
#[optimize(size)]
pub fn apply(head: &Head, queries: Range<usize>, keys: Range<usize>, lanes: usize, scores: &mut [f32], biases: &[f32]) {
    if head.rules.mask != MaskKind::None {
        // A NaN equals nothing, so with it every bias is merely added.
        let is_added = head.rules.spelled_out && head.rules.mask == MaskKind::Added;
        let hiding = f32x8::splat(if is_added { f32::NAN } else { HIDDEN });
        for (scores, &biases) in scores.as_chunks_mut().0.iter_mut().zip(biases.as_chunks().0) {
            let biases = f32x8::from(biases);
            *scores = blend(biases.simd_eq(hiding), biases, f32x8::from(*scores) + biases).into();
        }
    }
    let mut hide = |mut at: usize, step: usize| {
        while let Some(score) = scores.get_mut(at) {
            (*score, at) = (HIDDEN, opaque(at + step));
        }
    };
    hide(keys.len() * lanes, 1);
    if head.reach(queries.start) < keys.end {
        for (lane, query) in queries.enumerate() {
            hide((head.reach(query).clamp(keys.start, keys.end) - keys.start) * lanes + lane, lanes);
        }
    }
}

/// What the mask adds to each score.
#[inline(never)]
#[optimize(size)]
pub fn write_biases(head: &Head, queries: Range<usize>, keys: Range<usize>, lanes: usize, biases: &mut [f32]) {
    // A mask that all queries share is read for the first, and then repeated.
    let is_shared = head.mask.row_step == 0 && lanes == PANEL;
    let queries = if is_shared { 0..1 } else { queries };
    if head.rules.mask == MaskKind::Added {
        let mut out = Target::strided(biases, keys.len(), queries.len(), lanes);
        copy(&head.mask.matrix(queries, keys.clone()).transposed(), &mut out);
    } else {
        let attends = head.mask.matrix::<u8>(queries, keys.clone());
        for lane in 0..attends.rows {
            let mut at = lane * attends.row_step;
            for bias in biases[lane..keys.len() * lanes].iter_mut().step_by(lanes) {
                *bias = f32::from_bits(u32::from(attends.data[at]).wrapping_sub(1) & HIDDEN.to_bits());
                at += attends.column_step;
            }
        }
    }
    if is_shared {
        biases.as_chunks_mut().0[..keys.len()]
            .iter_mut()
            .for_each(|lanes: &mut [f32; PANEL]| *lanes = f32x8::splat(lanes[0]).into());
    }
}
