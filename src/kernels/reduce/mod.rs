//! Reductions of the middle axis of `[outer, len, inner]`: one loop along rows where `inner` is 1, and one down columns.

pub mod argmax;
pub mod fold;
mod lanes;
pub mod normalise;
pub mod quantile;
mod radix;
pub mod scan;
mod select;
mod short_rows;
pub mod softmax;
pub mod topk;
pub mod walk;

use crate::pool;

/// The elements before, along and after an axis. None of them is 0.
#[derive(Clone, Copy)]
pub struct Extent {
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
}

/// Rows that a column kernel reads side by side: few enough for the prefetcher and for one set of the first-level cache.
const GROUP: usize = 8;

/// Columns that are walked down together, so that their running results stay in the first-level cache.
const STRIP: usize = 1024;

/// How many results make a task, if each reads `bytes`.
fn results_per_task(bytes: usize) -> usize {
    pool::TASK_BYTES.div_ceil(bytes)
}

/// Cuts `count` results from the `first` on into strips within one row of `inner`, and visits each with its place among
/// them, its row and its columns.
#[inline(always)]
fn for_strips(first: usize, count: usize, inner: usize, mut visit: impl FnMut(usize, usize, std::ops::Range<usize>)) {
    let (mut done, mut row, mut column) = (0, first / inner, first % inner);
    while done < count {
        let end = inner.min(column + STRIP.min(count - done));
        visit(done, row, column..end);
        done += end - column;
        (row, column) = if end == inner { (row + 1, 0) } else { (row, end) };
    }
}
