//! Matrix products. docs/contributing/matmul.md explains the design.
//!
//! A product multiplies `left` (rows x depth) by `right` (depth x columns). The right operand is *packed* into *panels*:
//! strips of eight columns stored row after row. A *tile* is the piece of the result, a few rows of one panel, that is
//! summed in registers.

mod blocked;
mod copy;
mod matrix;
mod pack;
mod plain;
mod sparse;
mod split;
mod store;
mod strips;
pub mod thin;
mod tile;
mod tiny;
mod vector;

pub use blocked::{Gather, Left, Right, blocked_product};
pub use copy::{copy, load};
pub use matrix::{Batches, Matrix, Target, stack_floats};
pub use pack::{PANEL, Panels, pack, packed_len};
pub use plain::{Scalar, plain_product};
pub use split::{Size, pieces, tasks_for};
pub use store::{Addend, Store};
pub use tile::{MAX_DEPTH, ROW_GROUP, multiply, multiply_transposed, store_late};

/// With more rows than this, packing takes about 1% of a product, and keeping the panels would only cost memory.
const MANY_ROWS: usize = 1024;

/// Whether a right operand that is used again and again should be kept packed.
pub fn repays_packing(size: &Size, right: &Matrix) -> bool {
    size.rows <= MANY_ROWS && size.columns > 1 && !tiny::suits(size) && !(size.rows == 1 && vector::suits(right))
}

/// Writes each batch's f32 product to `out`, by the path that suits its size. Only the depth may be zero.
pub fn gemm(size: &Size, left: &Left, right: &Right, batches: Batches, store: &Store, out: &mut [f32]) {
    match (left, right) {
        _ if size.depth == 0 => out.fill(0.0),
        (Left::Stored(left), Right::Stored(right)) if tiny::suits(size) => {
            tiny::tiny_product(size, left, right, batches, out)
        }
        (Left::Stored(left), Right::Stored(right)) if size.rows == 1 && vector::suits(right) => {
            vector::vector_product(size.batches, &|batch| batches.operands(left, right, batch), out)
        }
        // Transposed, a product with one column has one row, and the same elements in the same order.
        (Left::Stored(left), Right::Stored(right)) if size.columns == 1 && vector::suits(&left.transposed()) => {
            let operands = |batch| {
                let (left, right) = batches.operands(left, right, batch);
                (right.transposed(), left.transposed())
            };
            vector::vector_product(size.batches, &operands, out)
        }
        _ => return blocked_product(size, left, right, batches, store, out),
    }
    if !store.is_plain() {
        store_late(store, &mut Target::new(out, size.batches * size.rows, size.columns));
    }
}
