//! The f32 product: cuts operands into blocks that stay in cache and feeds them to the tile.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::sparse::{self, multiply_sparse};
use super::split::{Block, for_each_block};
use super::tile::{MAX_DEPTH, multiply_transposed};
use super::{
    Addend, Batches, Matrix, PANEL, Panels, ROW_GROUP, Size, Store, Target, copy, multiply, pack, packed_len, pieces,
    stack_floats,
};
use crate::kernels::dense::activation::Activation;
use crate::kernels::dense::all_finite;

/// Elements in the block of the right operand that a task keeps in the second-level cache.
const RIGHT_BLOCK: usize = 64 * 1024;

/// Elements of the left operand multiplied at a time, to fit the first-level cache.
const LEFT_BLOCK: usize = 4 * 1024;

/// A transposed left operand is read in place if it is compact and meets few columns. That saves a filter's gradient up to a
/// fifth; beyond these limits, copying it is up to twice as fast (Chromium 156, Emerald Rapids).
const MAX_IN_PLACE_STEP: usize = 160;
const MAX_IN_PLACE_COLUMNS: usize = 64;

/// The most elements asked of a [`Gather`] at once.
const LEFT_ROOM: usize = ROW_GROUP * MAX_DEPTH;

/// A left operand that exists nowhere in memory, and is written out a block at a time.
pub trait Gather: Sync {
    fn gather(&self, rows: Range<usize>, columns: Range<usize>, out: &mut Target);
}

#[derive(Clone, Copy)]
pub enum Left<'a> {
    Stored(Matrix<'a>),
    Gathered(&'a dyn Gather),
}

#[derive(Clone, Copy)]
pub enum Right<'a> {
    /// Packed by each task, a block at a time.
    Stored(Matrix<'a>),
    Packed {
        panels: Panels<'a>,
        is_finite: bool,
    },
}

/// Writes each batch's product to `out`. Only stored operands move from batch to batch.
pub fn blocked_product(size: &Size, left: &Left, right: &Right, batches: Batches, store: &Store, out: &mut [f32]) {
    let run = size.depth.div_ceil(size.depth.div_ceil(MAX_DEPTH));
    for_each_block(size, RIGHT_BLOCK / run / PANEL * PANEL, out, &|block, out| {
        let (mut left, mut right, [left_at, right_at]) = (*left, *right, batches.offsets(block.batch));
        if let Left::Stored(matrix) = &mut left {
            *matrix = matrix.moved(left_at);
        }
        if let Right::Stored(matrix) = &mut right {
            *matrix = matrix.moved(right_at);
        }
        let store = store.skip(block.batch * size.rows + block.rows.start, block.columns.start);
        for depth in pieces(0..size.depth, run) {
            let store = Store {
                bias: store.bias.filter(|_| depth.start == 0),
                addend: if depth.start == 0 { store.addend } else { Addend::Target },
                activation: if depth.end == size.depth { store.activation } else { Activation::Linear },
            };
            multiply_block(&left, &right, block, depth, &store, out);
        }
    });
}

fn multiply_block(left: &Left, right: &Right, block: &Block, depth: Range<usize>, store: &Store, out: &mut Target) {
    let (mut packed, mut gathered) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    let gathered = stack_floats::<LEFT_ROOM>(&mut gathered);
    let (right, mut is_finite) = match *right {
        Right::Packed { panels, is_finite } => (panels.skip(depth.start, block.columns.start), Some(is_finite)),
        Right::Stored(matrix) => {
            let room = &mut stack_floats::<RIGHT_BLOCK>(&mut packed)[..packed_len(depth.len(), block.columns.len())];
            (pack(&matrix.block(depth.clone(), block.columns.clone()), room), None)
        }
    };
    let height = (LEFT_BLOCK / depth.len() / ROW_GROUP).max(1) * ROW_GROUP;
    let mut rest = block.rows.clone();
    let columns = block.columns.len();
    if let Left::Stored(matrix) = left
        && (2..=MAX_IN_PLACE_STEP).contains(&matrix.column_step)
        && columns.is_multiple_of(PANEL)
        && columns <= MAX_IN_PLACE_COLUMNS
        && rest.len() >= ROW_GROUP
    {
        let rows = rest.len() / 4 * 4;
        let left = matrix.block(rest.start..rest.start + rows, depth.clone());
        multiply_transposed(&left, right, store, &mut out.block(0..rows, 0..columns));
        rest.start += rows;
    }
    for rows in pieces(rest, height) {
        let mut room = Target::new(gathered, rows.len(), depth.len());
        let in_place = match left {
            Left::Stored(matrix) if matrix.column_step == 1 => Some(matrix.block(rows.clone(), depth.clone())),
            Left::Stored(matrix) => {
                copy(&matrix.block(rows.clone(), depth.clone()), &mut room);
                None
            }
            Left::Gathered(source) => {
                source.gather(rows.clone(), depth.clone(), &mut room);
                None
            }
        };
        let left = in_place.unwrap_or(Matrix::new(gathered, rows.len(), depth.len()));
        let rows = rows.start - block.rows.start..rows.end - block.rows.start;
        let skips_zeros = sparse::suits(&left, columns) && *is_finite.get_or_insert_with(|| all_finite(right.data));
        let multiply = if skips_zeros { multiply_sparse } else { multiply };
        multiply(&left, right, &store.skip(rows.start, 0), &mut out.block(rows, 0..columns));
    }
}
