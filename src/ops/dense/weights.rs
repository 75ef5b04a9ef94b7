//! Weights rearranged for a kernel, kept on their buffer until it is freed or the heap needs the room.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::error::Result;
use crate::heap;
use crate::heap::cache::{Cached, Kind};
use crate::kernels::dense::all_finite;
use crate::kernels::dense::gemm::{Matrix, Panels, Right, Size, pack, packed_len, repays_packing};
use crate::tensor::{Scratch, Tensor};

/// Says how a buffer was read and rearranged, since tensors of different shapes may share one.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Panels { depth: usize, transposed: bool },
    Winograd { in_channels: usize },
    Pairs { in_channels: usize, out_channels: usize },
    BackwardTaps { in_channels: usize, out_channels: usize },
    Spread { in_channels: usize, out_channels: usize, reversed: bool },
}

pub struct Arranged {
    layout: Layout,
    pub values: Scratch<f32>,
    /// Found on first use, as only panels need it.
    is_finite: OnceCell<bool>,
}

/// `weights` in `layout`: as many values as the product of `lengths`, which `arrange` writes unless they were kept.
#[optimize(size)]
pub fn arranged(
    weights: &Tensor,
    layout: Layout,
    lengths: &[usize],
    arrange: &dyn Fn(&mut [f32]) -> Result<()>,
) -> Result<Rc<Arranged>> {
    if let Some(kept) = kept(weights, layout) {
        return Ok(kept);
    }
    weights.buffer().derived.take();
    let mut values = Scratch::with_lengths(lengths)?;
    arrange(&mut values)?;
    let arranged = Rc::new(Arranged { layout, values, is_finite: OnceCell::new() });
    let cached = Cached::new(arranged.clone(), size_of_val(&*arranged.values), Kind::Copy);
    weights.buffer().derived.replace(Some(Rc::new(cached)));
    Ok(arranged)
}

#[inline(never)]
#[optimize(size)]
fn kept(weights: &Tensor, layout: Layout) -> Option<Rc<Arranged>> {
    let derived = weights.buffer().derived.borrow().clone()?;
    derived.downcast_ref::<Cached>()?.get::<Arranged>().filter(|kept| kept.layout == layout)
}

/// Calls `multiply` with `matrix`, a view of `weights`, as a right operand: packed and kept from its second use in a row
/// on. Until then the product packs what it needs on its stack, so an operand that is used once costs no memory.
#[optimize(size)]
pub fn with_right(weights: &Tensor, matrix: Matrix, size: &Size, multiply: &mut dyn FnMut(&Right)) {
    let is_whole = weights.size() == matrix.rows * matrix.columns;
    match (is_whole && repays_packing(size, &matrix)).then(|| panels(weights, &matrix)).flatten() {
        Some(kept) => {
            let is_finite = *kept.is_finite.get_or_init(|| all_finite(&kept.values));
            multiply(&Right::Packed { panels: Panels::new(&kept.values, matrix.rows), is_finite })
        }
        None => multiply(&Right::Stored(matrix)),
    }
}

#[optimize(size)]
fn panels(weights: &Tensor, matrix: &Matrix) -> Option<Rc<Arranged>> {
    let layout = Layout::Panels { depth: matrix.rows, transposed: matrix.column_step != 1 };
    if let Some(kept) = kept(weights, layout) {
        return Some(kept);
    }
    let (derived, len) = (&weights.buffer().derived, packed_len(matrix.rows, matrix.columns));
    let seen = derived.borrow().as_ref().is_some_and(|seen| seen.downcast_ref() == Some(&layout));
    if !seen || !heap::may_cache(len.saturating_mul(size_of::<f32>())) {
        derived.replace(Some(Rc::new(layout)));
        return None;
    }
    let arrange = |packed: &mut [f32]| {
        pack(matrix, packed);
        Ok(())
    };
    // Without room for the panels, the product still works as it did the first time.
    arranged(weights, layout, &[len], &arrange).ok()
}
