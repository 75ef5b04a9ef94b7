//! Moving data without looking at it, which depends on an element's width and never on its dtype.
//!
//! A *unit* is the longest run of bytes that is contiguous in both source and destination. This module checks bounds and
//! picks a kernel for the innermost one or two loops; its children hold the kernels.
#![allow(unsafe_code)]

mod overlap;
mod repeat;
mod transpose;
mod units;

use arrayvec::ArrayVec;
pub(super) use units::copy_bytes;
pub use units::{copy_rows, keep_range, put, take};

use crate::plan::{Loop, MAX_LOOPS, Nest};
use crate::pool::{self, SharedPtr};

/// A loop whose strides are in bytes.
#[derive(Clone, Copy)]
struct Axis {
    len: usize,
    from: isize,
    to: isize,
}

impl Axis {
    const ONCE: Axis = Axis { len: 1, from: 0, to: 0 };
}

type Axes = ArrayVec<Axis, MAX_LOOPS>;

/// Copies elements of `width` bytes along `nest`, whose strides are the source's and then the destination's, starting at
/// element `from` of `src` and element `to` of `dst`. No destination element may be visited twice.
pub fn copy(nest: &Nest<2>, width: usize, src: &[u8], from: usize, dst: &mut [u8], to: usize) {
    if reaches(nest, width, [from, to], [src.len(), dst.len()]) {
        debug_assert!(overlap::writes_once(nest.loops()));
        // SAFETY: every element visited lies within its slice.
        unsafe { split(nest.loops(), width, src.as_ptr().add(from * width), dst.as_mut_ptr().add(to * width)) }
    }
}

/// Like [`copy`], between two regions of `data` that have no element in common.
pub fn copy_within(nest: &Nest<2>, width: usize, data: &mut [u8], from: usize, to: usize) {
    if reaches(nest, width, [from, to], [data.len(); 2]) {
        debug_assert!(overlap::writes_once(nest.loops()) && !overlap::reads_what_it_writes(nest.loops(), from, to));
        let start = data.as_mut_ptr();
        // SAFETY: every element visited lies within the slice.
        unsafe { split(nest.loops(), width, start.add(from * width), start.add(to * width)) }
    }
}

/// Fills `out` with copies of `element`.
pub fn fill(out: &mut [u8], element: &[u8]) {
    let mut nest = Nest::new();
    nest.push(out.len() / element.len(), [0, 1]);
    copy(&nest, element.len(), element, 0, out, 0);
}

/// False if the nest is empty. Panics if it leaves either slice.
fn reaches(nest: &Nest<2>, width: usize, starts: [usize; 2], byte_lens: [usize; 2]) -> bool {
    if nest.loops().iter().any(|each| each.len == 0) {
        return false;
    }
    for side in 0..2 {
        let (mut low, mut high) = (starts[side] as i64, starts[side] as i64);
        for each in nest.loops() {
            let span = (each.len as i64 - 1) * each.strides[side] as i64;
            *(if span < 0 { &mut low } else { &mut high }) += span;
        }
        assert!(low >= 0 && (high + 1) * width as i64 <= byte_lens[side] as i64);
    }
    true
}

/// Converts loops to axes, and returns the unit.
#[inline]
fn in_bytes(loops: &[Loop<2>], width: usize, axes: &mut Axes) -> usize {
    let (unit, loops) = match loops {
        [outer @ .., Loop { len, strides: [1, 1] }] => (len * width, outer),
        _ => (width, loops),
    };
    for &Loop { len, strides: [from, to] } in loops {
        axes.push(Axis { len, from: from * width as isize, to: to * width as isize });
    }
    unit
}

/// [`copy`] on the calling thread alone, for kernels that stage an operand.
///
/// # Safety
/// No loop is empty, and every element visited is valid to read from `src` and to write at `dst`.
pub(super) unsafe fn copy_unchecked(loops: &[Loop<2>], width: usize, src: *const u8, dst: *mut u8) {
    let mut axes = Axes::new();
    let unit = in_bytes(loops, width, &mut axes);
    // SAFETY: the caller's promise.
    unsafe { run(&mut axes, unit, src, dst) }
}

/// Shares a large copy among the threads by cutting its outermost long loop.
unsafe fn split(loops: &[Loop<2>], width: usize, src: *const u8, dst: *mut u8) {
    /// Keeps the cuts off the kernels' tiles.
    const GRAIN: usize = 16;
    let tasks = loops.iter().fold(width, |bytes, each| bytes * each.len) / pool::TASK_BYTES;
    let long = loops.iter().position(|each| each.len >= 4 * GRAIN);
    let Some(cut) = long.filter(|_| tasks > 1 && pool::threads() > 1) else {
        // SAFETY: the caller's promise.
        return unsafe { copy_unchecked(loops, width, src, dst) };
    };
    let Loop { len, strides } = loops[cut];
    let step = len.div_ceil(tasks).next_multiple_of(GRAIN);
    let (src, dst) = (SharedPtr::new(src.cast_mut()), SharedPtr::new(dst));
    pool::for_each(len.div_ceil(step), &|task| {
        let mut part: ArrayVec<Loop<2>, MAX_LOOPS> = loops.iter().copied().collect();
        part[cut].len = step.min(len - task * step);
        let skipped = (task * step * width) as isize;
        // SAFETY: each task visits its own part of the nest, for which the caller vouches.
        unsafe {
            copy_unchecked(&part, width, src.get().offset(skipped * strides[0]), dst.get().offset(skipped * strides[1]))
        }
    });
}

/// Moves a transposing copy's source-contiguous axis next to the innermost, where the 2-D kernels find it.
unsafe fn run(axes: &mut [Axis], unit: usize, src: *const u8, dst: *mut u8) {
    if let [outer @ .., inner] = axes
        && inner.from.unsigned_abs() > unit
        && let Some(at) = outer.iter().position(|axis| axis.from == unit as isize)
    {
        (at + 1..outer.len()).for_each(|i| outer.swap(i - 1, i));
    }
    // SAFETY: the same elements are visited, in another order.
    unsafe { walk(axes, unit, src, dst) }
}

unsafe fn walk(axes: &[Axis], unit: usize, src: *const u8, dst: *mut u8) {
    let step = unit as isize;
    // SAFETY: each arm visits exactly the units of `axes`.
    unsafe {
        match *axes {
            [] => copy_bytes(src, dst, unit),
            [rows, cols] if cols.from == 0 && cols.to == step && repeat::splats(unit) => {
                repeat::stretch(rows, cols.len, unit, src, dst)
            }
            [line] if line.from == 0 && line.to == step && repeat::splats(unit) => {
                repeat::stretch(Axis::ONCE, line.len, unit, src, dst);
            }
            [outer, ref inner @ ..] if repeat::worth_doubling(outer, inner, unit) => {
                repeat::blocks(outer, inner, unit, src, dst);
            }
            [line] => units::line(line, unit, src, dst),
            [rows, cols] if rows.from == step && cols.to == step && cols.from > step && unit < 64 => {
                transpose::transpose(rows, cols, unit, src, dst);
            }
            [rows, cols] if cols.len < 8 && rows.len > cols.len && unit < 16 => {
                by_columns(rows, Axis::ONCE, cols, unit, src, dst)
            }
            [rows, cols] if (unit != 4 || cols.len < 8) && !repeat::worth_doubling(cols, &[], unit) => {
                units::grid(rows, cols, unit, src, dst)
            }
            [blocks, rows, cols] if blocks.len >= 16 && rows.len < 8 && cols.len < 8 && unit < 16 => {
                by_columns(blocks, rows, cols, unit, src, dst)
            }
            [outer, ref inner @ ..] => {
                for i in 0..outer.len as isize {
                    walk(inner, unit, src.offset(i * outer.from), dst.offset(i * outer.to));
                }
            }
        }
    }
}

/// Copies many small blocks of `rows` by `cols`. Each place in a block is taken from a cache-sized band of blocks at once, so
/// that no call moves only a few units.
unsafe fn by_columns(blocks: Axis, rows: Axis, cols: Axis, unit: usize, src: *const u8, dst: *mut u8) {
    let band = (2048 / unit / rows.len).clamp(8, 128);
    for first in (0..blocks.len).step_by(band) {
        let (line, block) = (Axis { len: band.min(blocks.len - first), ..blocks }, first as isize);
        for row in 0..rows.len as isize {
            for col in 0..cols.len as isize {
                let from = block * blocks.from + row * rows.from + col * cols.from;
                let to = block * blocks.to + row * rows.to + col * cols.to;
                // SAFETY: the bands, rows and columns cover the caller's three axes.
                unsafe { units::line(line, unit, src.offset(from), dst.offset(to)) }
            }
        }
    }
}
