//! The register tile: multiplies rows, read in place, by packed panels.
//!
//! Every tile shape sums an element's terms in the same order, so a result does not depend on how
//! its product was cut up.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;

use super::copy::load;
use super::{Addend, Matrix, PANEL, Panels, Store, Target, copy, pieces, stack_floats};
use crate::simd::*;

/// The longest run of terms summed in a register. Longer products add such runs together, which
/// also keeps their rounding error down.
pub const MAX_DEPTH: usize = 512;

/// A number of rows that whole tiles cover, on x86 (5) and on Arm (8, 8 and 4).
pub const ROW_GROUP: usize = 20;

const HALF: usize = PANEL / 2;

/// `out = left x right`, for a `left` with contiguous rows and at least one column.
pub fn multiply(left: &Matrix, right: Panels, store: &Store, out: &mut Target) {
    let (rows, columns) = (out.rows(), out.columns());
    let done = columns / PANEL * PANEL;
    if done > 0 {
        whole_panels(left, right, store, is_x86(), &mut out.block(0..rows, 0..done));
    }
    if done < columns {
        let edge = if columns - done == HALF { sweep::<6, HALF, false> } else { ragged_edge };
        edge(left, right.skip(0, done), &store.skip(0, done), &mut out.block(0..rows, done..columns));
    }
    store.finish(out);
}

/// Like [`multiply`] for a `left` with contiguous columns, and a whole number of tiles of four rows by a panel.
pub fn multiply_transposed(left: &Matrix, right: Panels, store: &Store, out: &mut Target) {
    sweep::<4, PANEL, true>(left, right, store, out);
    store.finish(out);
}

/// Does to sums that were stored plainly what `store` would have, by adding a product of zeros to them.
#[inline(never)]
pub fn store_late(store: &Store, sums: &mut Target) {
    if store.is_plain() {
        return;
    }
    let (rows, columns, zeros) = (sums.rows(), sums.columns(), &[0.0; PANEL]);
    if let Addend::Residual(matrix) = store.addend {
        for row in 0..rows {
            sums.row(row).iter_mut().zip(&matrix.data[row * matrix.row_step..]).for_each(|(sum, value)| *sum += value);
        }
    }
    let finish = |store: &Store, sums: &mut Target| {
        let (left, right) = (Matrix::strided(zeros, sums.rows(), 1, 0), Panels { data: zeros, panel_step: 0 });
        multiply(&left, right, &Store { addend: Addend::Target, ..*store }, sums);
    };
    // Short rows go eight at a time, which fills whole panels.
    let mut done = 0;
    if let Some(mut groups) = sums.joined(PANEL).filter(|groups| columns < PANEL && groups.rows() > 0) {
        done = groups.rows() * PANEL;
        store.repeated(columns, &mut |store| finish(store, &mut groups));
    }
    if done < rows {
        finish(store, &mut sums.block(done..rows, 0..columns));
    }
}

/// Columns that end inside a vector go through a padded copy.
#[inline(never)]
fn ragged_edge(left: &Matrix, right: Panels, store: &Store, out: &mut Target) {
    const ROWS: usize = 3 * ROW_GROUP;
    let columns = out.columns();
    let padded = |values: &[f32]| from_fn::<f32, PANEL, _>(|i| values[i.min(columns - 1)]);
    let bias;
    let mut padded_store = *store;
    if let Some(values) = store.bias {
        bias = padded(values);
        padded_store.bias = Some(&bias);
    }
    let lists = store.activation.per_channel().map(|lists| lists.map(padded));
    padded_store.activation =
        store.activation.with_per_channel(lists.as_ref().map(|[first, second]| [&first[..], second]));
    if let Addend::Residual(_) = store.addend {
        padded_store.addend = Addend::Target;
    }
    let width = columns.next_multiple_of(HALF);
    let mut edge = MaybeUninit::uninit();
    let edge = stack_floats::<{ ROWS * PANEL }>(&mut edge);
    for rows in pieces(0..out.rows(), ROWS) {
        let (mut out, mut sums) = (out.block(rows.clone(), 0..columns), Target::new(edge, rows.len(), width));
        match store.addend {
            Addend::Nothing => {}
            Addend::Residual(matrix) => {
                copy(&matrix.block(rows.clone(), 0..columns), &mut sums.block(0..rows.len(), 0..columns))
            }
            Addend::Target => (0..rows.len()).for_each(|row| {
                let sums = sums.row(row);
                out.row(row).iter().enumerate().for_each(|(i, &value)| sums[opaque(i)] = value);
            }),
        }
        let left = left.block(rows.clone(), 0..left.columns);
        match width {
            HALF => sweep::<6, HALF, false>(&left, right, &padded_store, &mut sums),
            _ => whole_panels(&left, right, &padded_store, is_x86(), &mut sums),
        }
        copy(&Matrix::strided(edge, rows.len(), columns, width), &mut out);
    }
}

/// Covers whole panels with the tiles that waste fewest rows.
///
/// x86 has 15 free vector registers, which 5 x 8 nearly fills. With a separate multiply and add it spills in Node 20, which
/// loads all of a step's values before it uses any. Arm has about 30; its 8 x 8 is unmeasured.
#[inline(never)]
fn whole_panels(left: &Matrix, right: Panels, store: &Store, few_registers: bool, out: &mut Target) {
    let (rows, columns) = (out.rows(), out.columns());
    let tall_rows = match (few_registers, is_fused()) {
        // As few tiles as five-row ones would need, and as many of them four rows high as fit.
        (true, true) => rows.saturating_sub(4 * rows.div_ceil(5)) * 5,
        // Five-row tiles only for the rows that four-row ones leave over.
        (true, false) => Some(rows % 4 * 5).filter(|&tall_rows| tall_rows <= rows).unwrap_or(0),
        (false, _) => rows.min((rows + 3) / 8 * 8),
    };
    if tall_rows > 0 {
        let tall = if few_registers { sweep::<5, PANEL, false> } else { sweep::<8, PANEL, false> };
        tall(left, right, store, &mut out.block(0..tall_rows, 0..columns));
    }
    if tall_rows < rows {
        let left = left.block(tall_rows..rows, 0..left.columns);
        sweep::<4, PANEL, false>(&left, right, &store.skip(tall_rows, 0), &mut out.block(tall_rows..rows, 0..columns));
    }
}

/// Fills `out` with tiles of `R` rows and `W` columns. Rows past the last repeat the last. With `DOWN` it is
/// the columns of `left` that are contiguous, and the tiles must be whole.
#[inline(never)]
fn sweep<const R: usize, const W: usize, const DOWN: bool>(
    left: &Matrix,
    right: Panels,
    store: &Store,
    out: &mut Target,
) {
    let (rows, columns, depth) = (out.rows(), out.columns(), left.columns);
    assert!(if DOWN { left.row_step == 1 && rows.is_multiple_of(R) } else { left.column_step == 1 });
    assert!(rows <= left.rows && depth > 0 && columns > 0 && columns.is_multiple_of(W));
    assert!((columns / W - 1) * right.panel_step + depth * PANEL <= right.data.len());
    let (source, down) = (left.checked_start(), opaque(left.column_step.wrapping_mul(size_of::<f32>())));
    let (addend, (target, target_step)) = (addend_start(store, out), out.raw());
    // A running sum each, since an integer multiply would take a slot from the multiply-adds.
    let (mut from, mut to, mut left_rows) = (0, 0, rows);
    let (last_from, last_to) = (opaque((rows - 1) * left.row_step), opaque((rows - 1) * target_step));
    while left_rows > 0 {
        let next = |at: &mut usize, step: usize, last: usize| std::mem::replace(at, opaque(*at + step.min(last - *at)));
        let sources: [_; R] = from_fn(|_| source.wrapping_add(next(&mut from, left.row_step, last_from)));
        let offsets: [_; R] = from_fn(|_| next(&mut to, target_step, last_to));
        let mut panel = right.data.as_ptr();
        let mut column = 0;
        while column < columns {
            // SAFETY: the assertions above put `depth` values of each source row and of the panel,
            // and `W` values from `column` of each row of the target and the addend, in bounds.
            unsafe {
                let sums = sum_products::<R, W, DOWN>(store.bias_at(column), sources, down, panel, depth);
                store_tile(sums, store, addend, target, offsets, column);
            }
            panel = panel.wrapping_add(right.panel_step);
            column += W;
        }
        left_rows = left_rows.saturating_sub(R);
    }
}

/// The first element of the matrix to add to `out`, after checking that it has the same layout.
#[inline(always)]
pub(super) fn addend_start(store: &Store, out: &mut Target) -> Option<*const f32> {
    let (target, target_step) = out.raw();
    match store.addend {
        Addend::Nothing => None,
        Addend::Target => Some(target.cast_const()),
        Addend::Residual(matrix) => {
            assert!(matrix.row_step == target_step && matrix.column_step == 1);
            assert!(out.rows() <= matrix.rows && out.columns() <= matrix.columns);
            Some(matrix.checked_start())
        }
    }
}

/// Adds any addend to a tile's sums, activates them and writes them at `column` of the rows that start at `offsets`.
///
/// # Safety
/// Each of those rows of the target and the addend has `W` values from `column` on.
#[inline(always)]
pub(super) unsafe fn store_tile<const R: usize, const W: usize>(
    mut sums: [Simd<f32, W>; R],
    store: &Store,
    addend: Option<*const f32>,
    target: *mut f32,
    offsets: [usize; R],
    column: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if let Some(addend) = addend {
            sums = from_fn(|i| sums[i] + load(addend.add(column).add(offsets[i])));
        }
        store.activate(&mut sums, column);
        for (offset, sum) in offsets.into_iter().zip(sums) {
            target.add(column).add(offset).cast::<Simd<f32, W>>().write_unaligned(sum);
        }
    }
}

/// # Safety
/// `depth` is positive, each of `rows` has `depth` values, and `panel` has `depth` rows. With `DOWN` the rows are
/// neighbours, and their values are `down` bytes apart.
#[inline(always)]
unsafe fn sum_products<const R: usize, const W: usize, const DOWN: bool>(
    start: Simd<f32, W>,
    mut rows: [*const f32; R],
    down: usize,
    mut panel: *const f32,
    mut depth: usize,
) -> [Simd<f32, W>; R] {
    let mut sums = [start; R];
    loop {
        (rows, panel) = (rows.map(opaque_pointer), opaque_pointer(panel));
        // The exit after each step handles any depth. It also stops LLVM from reordering the
        // steps by accumulator, which spills and ran at 16 GFLOP/s instead of 44 in Chromium.
        macro_rules! steps {
            ($($step:literal)*) => {$(
                // SAFETY: `$step < depth`, or the step before would have returned.
                unsafe {
                    let weights = load(panel.add($step * PANEL));
                    for (i, sum) in sums.iter_mut().enumerate() {
                        let value = if DOWN { rows[0].add(i) } else { rows[i].add($step) };
                        *sum = mul_add(Simd::splat(*value), weights, *sum);
                    }
                }
                if DOWN {
                    rows[0] = opaque_pointer(rows[0].wrapping_byte_add(down));
                }
                if depth == $step + 1 {
                    return sums;
                }
            )*};
        }
        steps!(0 1 2 3);
        (rows, panel, depth) =
            (rows.map(|row| row.wrapping_add(if DOWN { 0 } else { 4 })), panel.wrapping_add(4 * PANEL), depth - 4);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::dense::activation::Activation;
    use crate::kernels::dense::gemm::pack;

    /// No engine in the test suite runs on Arm, so its tile is held to the others here.
    #[test]
    fn every_cpu_gets_the_same_bits() {
        let values: Vec<f32> = (0..400).map(|i| (i as f32).sin()).collect();
        for (rows, depth) in (1..=21).flat_map(|rows| (1..=9).map(move |depth| (rows, depth))) {
            let mut packed = vec![0.0; depth * 16];
            let right = pack(&Matrix::new(&values[7..], depth, 16), &mut packed);
            let addend = Addend::Residual(Matrix::new(&values[3..], rows, 16));
            let store = Store { bias: Some(&values), addend, activation: Activation::Slopes(&values[9..]) };
            let [x86, arm] = [true, false].map(|few_registers| {
                let (left, mut out) = (Matrix::new(&values, rows, depth), vec![f32::NAN; rows * 16]);
                whole_panels(&left, right, &store, few_registers, &mut Target::new(&mut out, rows, 16));
                out
            });
            assert_eq!(x86, arm, "{rows} rows of depth {depth}");
        }
    }
}
