//! Cuts a batch of products into blocks of the result, and runs them on the pool.
#![allow(unsafe_code)]

use std::ops::Range;

use super::{PANEL, ROW_GROUP, Target};
use crate::pool;

/// Multiply-adds, about 8 microseconds' worth, below which a task is not worth handing out: in V8 on a Zen 3,
/// sharing a product between two threads cost about 5.
const MIN_TASK_WORK: u64 = 200_000;

/// Spare tasks even out threads that run at different speeds.
const TASKS_PER_THREAD: usize = 4;

/// `batches` products, each of `rows` x `depth` by `depth` x `columns`. None of them is zero.
#[derive(Clone, Copy)]
pub struct Size {
    pub batches: usize,
    pub rows: usize,
    pub depth: usize,
    pub columns: usize,
}

/// One task's share of one product.
pub struct Block {
    pub batch: usize,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Size {
    pub fn work(&self) -> u64 {
        (self.batches * self.rows * self.columns) as u64 * self.depth as u64
    }
}

/// How many tasks to make of `work` multiply-adds.
pub fn tasks_for(work: u64) -> usize {
    match pool::threads() {
        1 => 1,
        threads => (work / MIN_TASK_WORK).clamp(1, (threads * TASKS_PER_THREAD) as u64) as usize,
    }
}

/// Calls `run` on blocks that cover `out` once, none wider than `max_columns` (whole panels).
pub fn for_each_block<T: Send>(
    size: &Size,
    max_columns: usize,
    out: &mut [T],
    run: &(dyn Fn(&Block, &mut Target<T>) + Sync),
) {
    let out = Target::new(out, size.batches * size.rows, size.columns);
    split(size, max_columns, &|block| {
        let first = block.batch * size.rows;
        // SAFETY: `split` hands out blocks that do not overlap.
        let mut out = unsafe { out.claim(first + block.rows.start..first + block.rows.end, block.columns.clone()) };
        run(block, &mut out);
    });
}

#[inline(never)]
#[optimize(size)]
fn split(size: &Size, max_columns: usize, run: &(dyn Fn(&Block) + Sync)) {
    let Size { batches, rows, columns, .. } = *size;
    // A one-row product streams its matrix, and every cut shortens the streams.
    let tasks = tasks_for(size.work()).min(if batches * rows == 1 { pool::threads() } else { usize::MAX });
    if tasks == 1 && columns <= max_columns {
        return (0..batches).for_each(|batch| run(&Block { batch, rows: 0..rows, columns: 0..columns }));
    }
    let (mut down, mut across) = (1, columns.div_ceil(max_columns));
    // Blocks side by side each read the left operand, and stacked ones the right, so keep them
    // squarish; but prefer whole rows, which no other thread's cache lines touch.
    while batches * down * across < tasks {
        if 2 * (rows / down) >= (columns / across).max(2 * ROW_GROUP) {
            down *= 2;
        } else if columns / across > PANEL {
            across *= 2;
        } else {
            break;
        }
    }
    let (height, width) = (rows.div_ceil(down), columns.div_ceil(across).next_multiple_of(PANEL));
    let height = if down > 1 { height.next_multiple_of(4) } else { height };
    let (down, across) = (rows.div_ceil(height), columns.div_ceil(width));
    let blocks = batches * down * across;
    let per_task = blocks.div_ceil(tasks.saturating_mul(2));
    let task = |task: usize| {
        for index in task * per_task..blocks.min((task + 1) * per_task) {
            let (row, column) = (index / across % down * height, index % across * width);
            let (rows, columns) = (row..rows.min(row + height), column..columns.min(column + width));
            run(&Block { batch: index / (across * down), rows, columns });
        }
    };
    if tasks == 1 {
        (0..blocks.div_ceil(per_task)).for_each(task);
    } else {
        pool::for_each(blocks.div_ceil(per_task), &task);
    }
}

/// Cuts `range` into pieces of `len`; the last may be shorter.
#[inline(always)]
pub fn pieces(mut range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = range.start;
        range.start += len.min(range.end - start);
        (start < range.end).then_some(start..range.start)
    })
}
