//! Applies the mask and the causal rule to a group's float32 scores, which go key by key with a lane for each query.

use std::ops::Range;

use super::{Head, MaskKind};
use crate::kernels::dense::gemm::PANEL;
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

#[inline(never)]
pub fn apply(head: &Head, queries: Range<usize>, keys: Range<usize>, lanes: usize, scores: &mut [f32]) {
    // A NaN equals nothing, so it makes no bias hide its key.
    let hiding = if head.rules.spelled_out { f32::NAN } else { HIDDEN };
    let (own, padding) = scores.split_at_mut(keys.len() * lanes);
    if head.rules.mask != MaskKind::None && head.mask.row_step == 0 && lanes == PANEL {
        for (scores, key) in own.as_chunks_mut().0.iter_mut().zip(keys.clone()) {
            *scores = match head.bias::<f32>(0, key) {
                Some(bias) => (f32x8::from(*scores) + Simd::splat(bias as f32)).into(),
                None => [HIDDEN; PANEL],
            };
        }
    } else if head.rules.mask != MaskKind::None {
        for (lane, query) in queries.clone().enumerate() {
            let (query, step) = (query..query + 1, head.mask.column_step);
            let scores = own[lane..].iter_mut().step_by(lanes).enumerate();
            if head.rules.mask == MaskKind::Bools {
                let attends = head.mask.matrix::<u8>(query, keys.clone()).data;
                scores.for_each(|(key, score)| *score = if attends[key * step] != 0 { *score } else { HIDDEN });
            } else {
                let biases = head.mask.matrix::<f32>(query, keys.clone()).data;
                scores.for_each(|(key, score)| {
                    let bias = biases[key * step];
                    *score = if bias == hiding { HIDDEN } else { *score + bias };
                });
            }
        }
    }
    for (lane, query) in queries.enumerate() {
        for key in head.reach(query).max(keys.start)..keys.end {
            own[opaque(key - keys.start) * lanes + lane] = HIDDEN;
        }
    }
    (0..padding.len()).for_each(|i| padding[opaque(i)] = HIDDEN);
}
