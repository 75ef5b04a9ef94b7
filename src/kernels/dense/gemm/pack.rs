//! The packed form of a right operand: one panel after another, the last padded with zeros.

use super::{Matrix, Target, copy, pieces};

/// Columns in a panel.
pub const PANEL: usize = 8;

/// Rows packed across every panel before moving down, so that a source row's cache lines are used
/// whole while they are near.
const BAND: usize = 32;

#[derive(Clone, Copy)]
pub struct Panels<'a> {
    pub(super) data: &'a [f32],
    pub(super) panel_step: usize,
}

impl<'a> Panels<'a> {
    /// Views what `pack` made of a matrix with `depth` rows.
    pub fn new(data: &'a [f32], depth: usize) -> Self {
        Self { data, panel_step: depth * PANEL }
    }

    /// The part from row `depth` and column `column` on. The column must start a panel.
    pub fn skip(&self, depth: usize, column: usize) -> Self {
        debug_assert!(column.is_multiple_of(PANEL));
        Self { data: &self.data[column / PANEL * self.panel_step + depth * PANEL..], ..*self }
    }
}

/// The length of a packed `depth` x `columns` matrix.
pub fn packed_len(depth: usize, columns: usize) -> usize {
    depth.saturating_mul(columns.next_multiple_of(PANEL))
}

#[inline(never)]
pub fn pack<'a>(matrix: &Matrix, packed: &'a mut [f32]) -> Panels<'a> {
    let Matrix { rows: depth, columns, .. } = *matrix;
    let band = if matrix.column_step == 1 { BAND } else { depth };
    if !columns.is_multiple_of(PANEL) {
        // Stale lanes are never stored, but a denormal among them would slow every multiply.
        packed[columns / PANEL * PANEL * depth..][..PANEL * depth].fill(0.0);
    }
    for rows in pieces(0..depth, band) {
        for panel in pieces(0..columns, PANEL) {
            let part = &mut packed[panel.start * depth + rows.start * PANEL..];
            let mut part = Target::strided(part, rows.len(), panel.len(), PANEL);
            copy(&matrix.block(rows.clone(), panel), &mut part);
        }
    }
    Panels::new(packed, depth)
}
