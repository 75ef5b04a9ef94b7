//! The register tile: multiplies rows, read in place, by packed panels.
//!
//! Every tile shape sums an element's terms in the same order, so a result does not depend on how
//! its product was cut up.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;
use std::simd::Simd;

use super::{Matrix, PANEL, Panels, Store, Target, copy, pieces, scratch};
use crate::kernels::activation::Activation;
use crate::simd::{is_x86, mul_add};

/// A number of rows that whole tiles cover, on x86 (5) and on Arm (8, 8 and 4).
pub const ROW_GROUP: usize = 20;

const HALF: usize = PANEL / 2;

/// `out = left x right`, for a `left` with contiguous rows and at least one column.
pub fn multiply(left: &Matrix, right: Panels, store: &Store, out: &mut Target) {
    let (rows, columns) = (out.rows(), out.columns());
    let mut done = columns / PANEL * PANEL;
    if done > 0 {
        whole_vectors(left, right, store, &mut out.block(0..rows, 0..done));
    }
    if columns - done == HALF {
        whole_vectors(left, right.skip(0, done), &store.skip(done), &mut out.block(0..rows, done..columns));
        done = columns;
    }
    if done < columns {
        ragged_edge(left, right.skip(0, done), &store.skip(done), &mut out.block(0..rows, done..columns));
    }
}

/// Gives finished sums their bias and activation, by adding a product of zeros to them.
pub fn finish(store: &Store, sums: &mut Target) {
    let zeros = &[0.0; PANEL];
    let store = Store { accumulate: true, ..*store };
    multiply(&Matrix::strided(zeros, sums.rows(), 1, 0), Panels { data: zeros, panel_step: 0 }, &store, sums);
}

/// Columns that end inside a vector go through a padded copy.
#[inline(never)]
fn ragged_edge(left: &Matrix, right: Panels, store: &Store, out: &mut Target) {
    const ROWS: usize = 3 * ROW_GROUP;
    let columns = out.columns();
    let padded = |values: &[f32]| from_fn::<f32, PANEL, _>(|i| values[i.min(columns - 1)]);
    let (bias, slopes);
    let mut store = *store;
    if let Some(values) = store.bias {
        bias = padded(values);
        store.bias = Some(&bias);
    }
    if let Activation::Slopes(values) = store.activation {
        slopes = padded(values);
        store.activation = Activation::Slopes(&slopes);
    }
    let width = columns.next_multiple_of(HALF);
    let mut edge = MaybeUninit::uninit();
    let edge = scratch::<{ ROWS * PANEL }>(&mut edge);
    for rows in pieces(0..out.rows(), ROWS) {
        let mut out = out.block(rows.clone(), 0..columns);
        if store.accumulate {
            for (row, edge) in edge.chunks_exact_mut(width).take(rows.len()).enumerate() {
                out.row(row).iter().enumerate().for_each(|(i, &value)| edge[opaque(i)] = value);
            }
        }
        let left = left.block(rows.clone(), 0..left.columns);
        whole_vectors(&left, right, &store, &mut Target::new(edge, rows.len(), width));
        copy(&Matrix::strided(edge, rows.len(), columns, width), &mut out);
    }
}

/// Covers whole panels, or half of one, with the tiles that waste fewest rows.
///
/// x86 has 15 free vector registers: 5 x 8 takes 14 with a separate multiply and add, and 6 x 8
/// then spills and halves the speed. Arm has about 30; its 8 x 8 is unmeasured.
#[inline(never)]
fn whole_vectors(left: &Matrix, right: Panels, store: &Store, out: &mut Target) {
    let (rows, columns) = (out.rows(), out.columns());
    if columns == HALF {
        return sweep::<6, HALF>(left, right, store, out);
    }
    let few_registers = is_x86();
    let tall_rows = if !few_registers {
        (rows + 3) / 8 * 8
    } else {
        // As few tiles as five-row ones would need, and as many of them four rows high as fit.
        let tiles = rows.div_ceil(5);
        rows.saturating_sub(4 * tiles) * 5
    }
    .min(rows);
    if tall_rows > 0 {
        let tall = if few_registers { sweep::<5, PANEL> } else { sweep::<8, PANEL> };
        tall(left, right, store, &mut out.block(0..tall_rows, 0..columns));
    }
    if tall_rows < rows {
        let left = left.block(tall_rows..rows, 0..left.columns);
        sweep::<4, PANEL>(&left, right, store, &mut out.block(tall_rows..rows, 0..columns));
    }
}

/// Fills `out` with tiles of `R` rows and `W` columns. Rows past the last repeat the last.
#[inline(never)]
fn sweep<const R: usize, const W: usize>(left: &Matrix, right: Panels, store: &Store, out: &mut Target) {
    let (rows, columns, depth) = (out.rows(), out.columns(), left.columns);
    assert!(left.column_step == 1 && rows <= left.rows && depth > 0 && columns > 0 && columns.is_multiple_of(W));
    assert!((columns / W - 1) * right.panel_step + depth * PANEL <= right.data.len());
    let source = left.checked_start();
    let (target, target_step) = out.raw();
    let mut first = 0;
    while first < rows {
        let row: [usize; R] = from_fn(|i| (first + i).min(rows - 1));
        let sources = row.map(|row| source.wrapping_add(row * left.row_step));
        let targets = row.map(|row| target.wrapping_add(row * target_step));
        let mut panel = right.data.as_ptr();
        let mut column = 0;
        while column < columns {
            // SAFETY: the assertions above put `depth` values of each source row and of the panel,
            // and `W` values from `column` of each target row, in bounds.
            unsafe {
                let mut sums = sum_products::<R, W>(store.bias_at(column), sources, panel, depth);
                if store.accumulate {
                    sums = from_fn(|i| sums[i] + load(targets[i].add(column)));
                }
                store.activate(&mut sums, column);
                for (target, sum) in targets.into_iter().zip(sums) {
                    target.add(column).cast::<Simd<f32, W>>().write_unaligned(sum);
                }
            }
            panel = panel.wrapping_add(right.panel_step);
            column += W;
        }
        first += R;
    }
}

/// # Safety
/// `depth` is positive, each of `rows` has `depth` values, and `panel` has `depth` rows.
#[inline(always)]
unsafe fn sum_products<const R: usize, const W: usize>(
    start: Simd<f32, W>,
    mut rows: [*const f32; R],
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
                    for (sum, row) in sums.iter_mut().zip(rows) {
                        *sum = mul_add(Simd::splat(*row.add($step)), weights, *sum);
                    }
                }
                if depth == $step + 1 {
                    return sums;
                }
            )*};
        }
        steps!(0 1 2 3);
        (rows, panel, depth) = (rows.map(|row| row.wrapping_add(4)), panel.wrapping_add(4 * PANEL), depth - 4);
    }
}

/// # Safety
/// There are `W` values at `from`.
#[inline(always)]
pub(super) unsafe fn load<const W: usize>(from: *const f32) -> Simd<f32, W> {
    // SAFETY: the caller has `W` values at `from`.
    unsafe { from.cast::<Simd<f32, W>>().read_unaligned() }
}

/// Hides where `value` came from, at no cost. LLVM then leaves its loop as written: constant
/// offsets stay inside the loads, and a copy does not become a call to `memory.copy`.
#[inline(always)]
#[allow(unused_mut)]
pub fn opaque(mut value: usize) -> usize {
    #[cfg(target_arch = "wasm32")]
    // SAFETY: the instruction is empty.
    unsafe {
        std::arch::asm!("/* {0} */", inout(local) value, options(pure, nomem, nostack));
    }
    value
}

#[inline(always)]
pub(super) fn opaque_pointer(pointer: *const f32) -> *const f32 {
    std::ptr::with_exposed_provenance(opaque(pointer.expose_provenance()))
}
