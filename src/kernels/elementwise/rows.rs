//! Calls a kernel on one row after another, with as little as possible in between.

use super::kernel::{MAX_OPERANDS, Run};
use super::{Inputs, Kernel, TASK, Vector, splat};
use crate::plan::{Cursor, Loop};
use crate::pool;

type Axis = Loop<MAX_OPERANDS>;

/// Whether calling the kernel once for each `row` is faster than staging, which copies broadcast operands into a buffer so
/// that one call covers many rows. An operand that changes from row to row has to be staged again for every block, so with
/// one of those the calls win already at shorter rows.
pub(super) fn suit(kernel: &Kernel, rows: &Axis, row: &Axis) -> bool {
    let restaged = (0..MAX_OPERANDS).any(|i| row.strides[i] == 0 && rows.strides[i] != 0);
    let shortest = (kernel.lanes as usize).max(match (restaged, kernel.holds_singles) {
        (true, true) => 64,
        (true, false) => 128,
        (false, _) => 192,
    });
    (shortest..=TASK).contains(&row.len) && row.strides.iter().all(|&stride| stride <= 1)
}

/// # Safety
/// The loops stay within each input and cover `out`, and the rows [`suit`].
pub(super) unsafe fn run(kernel: &Kernel, outer: &[Axis], rows: &Axis, row: &Axis, inputs: &Inputs, out: &mut [u8]) {
    let row_bytes = row.len * kernel.out_width as usize;
    let widths = kernel.widths.map(usize::from);
    let steps = [0, 1, 2].map(|i| rows.strides[i] as usize * widths[i]);
    let single = [0, 1, 2].map(|i| row.strides[i] == 0 && widths[i] != 0);
    let splats = single.map(|single| single && !kernel.holds_singles);
    pool::for_pieces(out, TASK / row.len * row_bytes, &|start, out| {
        let (mut cursor, mut turn) = (Cursor::at(outer, start / row_bytes / rows.len), start / row_bytes % rows.len);
        let mut vectors = [Vector::uninit(); MAX_OPERANDS];
        let masks = single.map(|single| if single { 0 } else { !0 });
        let mut run = Run { inputs: [std::ptr::null(); MAX_OPERANDS], masks, out: out.as_mut_ptr(), len: row.len };
        let mut left = out.len() / row_bytes;
        while left > 0 {
            let first =
                |i: usize| inputs[i].as_ptr().wrapping_add(cursor.offsets[i] as usize * widths[i] + turn * steps[i]);
            let (mut sources, count) = ([first(0), first(1), first(2)], left.min(rows.len - turn));
            for _ in 0..count {
                for i in 0..MAX_OPERANDS {
                    run.inputs[i] = sources[i];
                    if splats[i] {
                        // SAFETY: the source is this row's one element.
                        unsafe { splat(sources[i], widths[i], &mut vectors[i]) };
                        run.inputs[i] = vectors[i].as_ptr().cast();
                    }
                    sources[i] = sources[i].wrapping_add(steps[i]);
                }
                // SAFETY: the row holds at least a vector, and lies within each operand and this piece of the output.
                unsafe { (kernel.run)(&run) };
                run.out = run.out.wrapping_add(row_bytes);
            }
            (left, turn) = (left - count, 0);
            cursor.advance();
        }
    });
}
