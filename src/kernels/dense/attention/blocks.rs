//! float32 attention of a block of queries, to one block of keys after another.
//!
//! Queries go in *groups*: panels of eight, or one by one if they are few. A group has scores for each key and means for each
//! column of the values, with a lane for each query.

use std::ops::Range;

use super::softmax::{LANES, Lanes, State, TOTALS, scale, weigh};
use super::{Head, MaskKind, mask, panels, rows};
use crate::kernels::dense::all_finite;
use crate::kernels::dense::gemm::{Matrix, PANEL, Target, copy, pack, pieces};
use crate::simd::*;

pub const QUERY_BLOCK: usize = 64;

/// The scores of a group for a block of keys. Four times as many save under 2%, and half as many cost 5% (Node 20, Zen 3).
const SCORES: usize = 1024;

/// Up to this many queries go one by one.
const FEW: usize = 4;

const STATE: usize = size_of::<State>() / size_of::<f32>();

/// The floats of working space that [`attend`] needs. They start as [`prepare`] leaves them.
pub fn room_len(head: &Head) -> usize {
    let per_query =
        head.width.saturating_add(head.value_width).saturating_add(STATE).min(1 << 31).next_multiple_of(LANES);
    per_query.saturating_mul(head.queries.min(QUERY_BLOCK).next_multiple_of(PANEL)).saturating_add((FEW + 1) * SCORES)
}

/// Clears the biases, as a stale NaN in a lane without a query would cause a second try.
pub fn prepare(room: &mut [f32]) {
    room[..SCORES].fill(0.0);
}

#[inline(never)]
#[optimize(size)]
pub fn attend(head: &Head, queries: Range<usize>, room: &mut [f32], out: &mut Target) {
    // Zero times a hidden value is NaN unless that is finite. A second try leaves such values out, at a fraction of the speed.
    let may_hide = !head.rules.spelled_out && (head.rules.causal || head.rules.mask != MaskKind::None);
    for is_careful in [false, true] {
        let groups = attend_once(head, queries.clone(), is_careful, room, out);
        if !may_hide || all_finite(groups) {
            return;
        }
    }
}

/// Returns the groups.
#[inline(never)]
#[optimize(size)]
fn attend_once<'a>(
    head: &Head,
    queries: Range<usize>,
    is_careful: bool,
    room: &'a mut [f32],
    out: &mut Target,
) -> &'a [f32] {
    let &Head { width, value_width, .. } = head;
    let lanes = if queries.len() <= FEW && !is_careful { 1 } else { PANEL };
    // Each group has its means, and then the state of its softmax.
    let means_len = (value_width * lanes).next_multiple_of(LANES);
    let group_len = means_len + STATE;
    let (biases, room) = room.split_at_mut(SCORES);
    let (scores, room) = room.split_at_mut(FEW * SCORES);
    let (groups, packed) = room.split_at_mut(queries.len().div_ceil(lanes) * group_len);
    groups.fill(0.0);
    let q = head.q.matrix(queries.clone(), 0..width);
    if lanes == PANEL {
        pack(&q.transposed(), packed);
    }

    // A mask of padding is the same for every panel, so the first one's biases serve the others.
    let has_same_biases = head.mask.row_step == 0 && !head.rules.causal;
    for keys in pieces(0..head.keys, SCORES / lanes) {
        // The queries of a product: a panel, or all of the few.
        for (panel, queries) in pieces(queries.clone(), PANEL).enumerate() {
            let keys = mask::keys_seen(head, queries.clone(), keys.clone());
            if keys.is_empty() {
                continue;
            }
            let (k, v) = (head.k.matrix(keys.clone(), 0..width), head.v.matrix(keys.clone(), 0..value_width));
            let (groups, step) = (&mut groups[panel * group_len..], (keys.len() * lanes).next_multiple_of(LANES));
            if lanes == PANEL {
                panels::product(&k, &packed[panel * width * PANEL..], false, scores);
            } else {
                scores[..q.rows * step].fill(0.0);
                rows::add_product(&q, &k.transposed(), &mut Target::strided(scores, q.rows, k.rows, step));
            }
            for (i, queries) in pieces(queries, lanes).enumerate() {
                let scores = &mut scores[i * step..][..step];
                scale(scores.as_chunks_mut().0, Simd::splat(head.rules.scale as f32));
                if head.rules.mask != MaskKind::None && (panel == 0 || !has_same_biases) {
                    mask::write_biases(head, queries.clone(), keys.clone(), lanes, biases);
                }
                mask::apply(head, queries, keys.clone(), lanes, scores, biases);
                let group: &mut [Lanes] = groups[i * group_len..][..group_len].as_chunks_mut().0;
                let (means, state) = group.split_last_chunk_mut().expect("a group ends with its state");
                weigh(state, scores.as_chunks_mut().0, means, lanes == 1);
            }
            if is_careful {
                panels::add_by_rows(&v.transposed(), 0, scores, true, groups);
            } else if lanes == PANEL {
                panels::product(&v.transposed(), scores, true, groups);
            } else {
                let weights = Matrix::strided(scores, q.rows, k.rows, step);
                rows::add_product(&weights, &v, &mut Target::strided(groups, q.rows, value_width, group_len));
            }
        }
    }

    for (rows, group) in pieces(0..q.rows, lanes).zip(groups.chunks(group_len)) {
        let means = Matrix::strided(group, value_width, rows.len(), lanes);
        copy(&means.transposed(), &mut out.block(rows.clone(), 0..value_width));
        for (row, &total) in rows.zip(&group[means_len + TOTALS * LANES..]) {
            if total == 0.0 && head.rules.spelled_out {
                out.row(row).iter_mut().for_each(|x| *x = opaque_load(&f32::NAN));
            }
        }
    }
    groups
}
