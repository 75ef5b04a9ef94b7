//! float32 attention of a block of queries, to one block of keys after another.
//!
//! Queries go in *groups*: panels of eight, or one by one if they are few. A group's scores and means go key by key and
//! column by column, with a lane for each query.

use std::ops::Range;

use super::softmax::{LANES, Softmax, scale};
use super::{Head, MaskKind, mask, panels, rows};
use crate::kernels::dense::all_finite;
use crate::kernels::dense::gemm::{Matrix, PANEL, Target, copy, pack, pieces};
use crate::simd::*;

pub const QUERY_BLOCK: usize = 64;

/// The scores of a group for a block of keys.
const SCORES: usize = 1024;

/// Up to this many queries go one by one.
const FEW: usize = 4;

/// The floats of working space that [`attend`] needs.
pub fn room_len(head: &Head) -> usize {
    let queries = head.queries.min(QUERY_BLOCK).next_multiple_of(PANEL);
    let widths = head.width.next_multiple_of(LANES).saturating_add(head.value_width.next_multiple_of(LANES));
    queries.saturating_mul(widths).saturating_add(FEW * SCORES)
}

#[inline(never)]
#[optimize(size)]
pub fn attend(head: &Head, queries: Range<usize>, room: &mut [f32], out: &mut Target) {
    let (scores, room) = room.split_at_mut(FEW * SCORES);
    let may_hide = !head.rules.spelled_out && (head.rules.causal || head.rules.mask != MaskKind::None);
    // Zero times a hidden value is NaN unless that is finite. A second try leaves such values out, at a fraction of the speed.
    for is_careful in [false, true] {
        let lanes = if queries.len() <= FEW && !is_careful { 1 } else { PANEL };
        let (groups, means_len) = (queries.len().div_ceil(lanes), (head.value_width * lanes).next_multiple_of(LANES));
        let (means, room) = room.split_at_mut(groups * means_len);
        means.fill(0.0);
        let mut block = Block { head, queries: queries.clone(), softmax: [Softmax::NEW; _], scores, means, means_len };
        if lanes == 1 {
            block.by_rows();
        } else {
            block.by_panels(room, is_careful);
        }
        block.write(lanes, out);
        if !may_hide || all_finite(means) {
            return;
        }
    }
}

struct Block<'a> {
    head: &'a Head<'a>,
    queries: Range<usize>,
    /// For each group.
    softmax: [Softmax; QUERY_BLOCK / PANEL],
    scores: &'a mut [f32],
    /// For each group, the weighted means of the values so far.
    means: &'a mut [f32],
    means_len: usize,
}

impl Block<'_> {
    fn by_panels(&mut self, room: &mut [f32], is_careful: bool) {
        let head @ &Head { width, value_width, .. } = self.head;
        pack(&head.q.matrix(self.queries.clone(), 0..width).transposed(), room);
        for keys in pieces(0..head.keys, SCORES / PANEL) {
            for (group, queries) in pieces(self.queries.clone(), PANEL).enumerate() {
                let keys = mask::keys_seen(head, queries.clone(), keys.clone());
                if keys.is_empty() {
                    continue;
                }
                panels::product(
                    &head.k.matrix(keys.clone(), 0..width),
                    &room[group * width * PANEL..],
                    false,
                    self.scores,
                );
                self.weigh(group, queries, keys.clone(), PANEL, 0);
                let values = head.v.matrix(keys, 0..value_width).transposed();
                let means = &mut self.means[group * self.means_len..];
                if is_careful {
                    panels::add_by_rows(&values, 0, self.scores, true, means);
                } else {
                    panels::product(&values, self.scores, true, means);
                }
            }
        }
    }

    fn by_rows(&mut self) {
        let head @ &Head { width, value_width, .. } = self.head;
        let (count, q) = (self.queries.len(), head.q.matrix(self.queries.clone(), 0..width));
        for keys in pieces(0..head.keys, SCORES) {
            let keys = mask::keys_seen(head, self.queries.clone(), keys);
            let step = keys.len().next_multiple_of(LANES);
            self.scores[..count * step].fill(0.0);
            let mut scores = Target::strided(self.scores, count, keys.len(), step);
            rows::add_product(&q, &head.k.matrix(keys.clone(), 0..width).transposed(), &mut scores);
            for (group, query) in self.queries.clone().enumerate() {
                self.weigh(group, query..query + 1, keys.clone(), 1, group * step);
            }
            let weights = Matrix::strided(self.scores, count, keys.len(), step);
            let mut means = Target::strided(self.means, count, value_width, self.means_len);
            rows::add_product(&weights, &head.v.matrix(keys, 0..value_width), &mut means);
        }
    }

    /// Turns a group's products, which start at `at` of the scores, into weights.
    #[inline(never)]
    fn weigh(&mut self, group: usize, queries: Range<usize>, keys: Range<usize>, lanes: usize, at: usize) {
        let scores = &mut self.scores[at..][..(keys.len() * lanes).next_multiple_of(LANES)];
        scale(scores.as_chunks_mut().0, Simd::splat(self.head.rules.scale as f32));
        mask::apply(self.head, queries, keys, lanes, scores);
        let means = &mut self.means[group * self.means_len..][..self.means_len];
        self.softmax[group].weigh(scores.as_chunks_mut().0, means.as_chunks_mut().0, lanes == 1);
    }

    fn write(&self, lanes: usize, out: &mut Target) {
        let columns = out.columns();
        for (group, rows) in pieces(0..out.rows(), lanes).enumerate() {
            let means = Matrix::strided(&self.means[group * self.means_len..], columns, rows.len(), lanes);
            copy(&means.transposed(), &mut out.block(rows.clone(), 0..columns));
            for (row, &total) in rows.zip(self.softmax[group].totals.as_array()) {
                if total == 0.0 && self.head.rules.spelled_out {
                    out.row(row).fill(f32::NAN);
                }
            }
        }
    }
}
