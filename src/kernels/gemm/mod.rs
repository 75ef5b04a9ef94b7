//! Matrix products. docs/matmul.md explains the design.
//!
//! A product multiplies `left` (rows x depth) by `right` (depth x columns). The right operand is
//! *packed* into *panels*: strips of eight columns stored row after row. A *tile* is the piece of
//! the result, a few rows of one panel, that is summed in registers.

mod blocked;
mod copy;
mod matrix;
mod pack;
mod plain;
mod split;
mod store;
mod tile;
mod vector;

pub use blocked::{Gather, LEFT_ROOM, Left, Right};
pub use copy::copy;
pub use matrix::{Matrix, Target, scratch};
pub use pack::{PANEL, Panels, pack, packed_len, pieces};
pub use plain::{Scalar, plain_product};
pub use split::{Size, tasks_for};
pub use store::Store;
pub use tile::{ROW_GROUP, multiply};
pub use vector::sum_rows;

/// Products of at most this many multiply-adds are over before the blocked one has set up.
const TINY: usize = 128;

/// With more rows than this, packing takes about 1% of a product, and keeping the panels would only cost memory.
const MANY_ROWS: usize = 1024;

/// Whether a right operand that is used again and again should be kept packed.
pub fn repays_packing(size: &Size) -> bool {
    (2..=MANY_ROWS).contains(&size.rows) && size.columns > 1 && !is_tiny(size)
}

fn is_tiny(size: &Size) -> bool {
    (size.rows * size.columns).saturating_mul(size.depth) <= TINY
}

/// Writes the f32 product of `operands(batch)` for each batch to `out`, by the path that suits its size. Only the depth
/// may be zero.
pub fn gemm<'a>(
    size: &Size,
    operands: &(dyn Fn(usize) -> (Left<'a>, Right<'a>) + Sync),
    store: &Store,
    out: &mut [f32],
) {
    let stored = |batch| match operands(batch) {
        (Left::Stored(left), Right::Stored(right)) => Some((left, right)),
        _ => None,
    };
    let matrices = |batch| stored(batch).expect("all batches are stored alike");
    // A product with one column, transposed, has one row, and the same elements in the same order.
    let flip = size.columns == 1;
    let one_row = Size { rows: 1, columns: size.rows * size.columns, ..*size };
    let vector_and_matrix = |batch| match matrices(batch) {
        (left, right) if flip => (right.data, left.transposed()),
        (left, right) => (left.data, right),
    };
    if size.depth == 0 {
        out.fill(0.0);
    } else if !(is_tiny(size) || size.rows == 1 || flip) || stored(0).is_none() {
        return blocked::blocked_product(size, operands, store, out);
    } else if is_tiny(size) {
        plain_product(size, &matrices, out);
    } else {
        let matrix = vector_and_matrix(0).1;
        if matrix.row_step == 1 && size.depth >= 2 * PANEL {
            vector::dot_columns(&one_row, &vector_and_matrix, out);
        } else if matrix.column_step == 1 && one_row.columns >= PANEL {
            sum_rows(&one_row, &vector_and_matrix, out);
        } else {
            return blocked::blocked_product(size, operands, store, out);
        }
    }
    if !store.is_plain() {
        tile::finish(store, &mut Target::new(out, size.batches * size.rows, size.columns));
    }
}
