//! Copies whose source is contiguous along `rows` and whose destination is contiguous along `cols`.

use super::{Axis, units};
use crate::simd::*;

pub(super) unsafe fn transpose(rows: Axis, cols: Axis, unit: usize, src: *const u8, dst: *mut u8) {
    // SAFETY: the register kernels take a leading part of the block, and `in_tiles` whatever they leave.
    unsafe {
        let (row, col) = match (rows.len, cols.len) {
            (16.., 16..) if unit == 1 => return in_registers::<u8, 16>(rows, cols, src, dst),
            (8.., 8..) if unit == 2 => return in_registers::<u16, 8>(rows, cols, src, dst),
            (4.., 4..) if unit == 8 => return in_registers::<u64, 2>(rows, cols, src, dst),
            _ if unit != 4 => (0, 0),
            (MIN_ROWS.., COLS..) if aliases(cols.from) || aliases(rows.to) => return staged(rows, cols, src, dst),
            (4.., 4..) => return in_registers::<u32, 4>(rows, cols, src, dst),
            (2, 5..) => (0, deinterleave::<2>(rows, cols, src, dst)),
            (3, 5..) => (0, deinterleave::<3>(rows, cols, src, dst)),
            (5.., 2) if rows.to == 8 => (interleave::<2>(rows, cols, src, dst), 0),
            (5.., 3) if rows.to == 12 => (interleave::<3>(rows, cols, src, dst), 0),
            _ => (0, 0),
        };
        let (src, dst) = corner(rows, cols, row, col, src, dst);
        in_tiles(Axis { len: rows.len - row, ..rows }, Axis { len: cols.len - col, ..cols }, unit, src, dst);
    }
}

#[inline(always)]
unsafe fn corner(rows: Axis, cols: Axis, row: usize, col: usize, src: *const u8, dst: *mut u8) -> (*const u8, *mut u8) {
    let (row, col) = (row as isize, col as isize);
    // SAFETY: the caller names a unit of the block.
    unsafe { (src.offset(row * rows.from + col * cols.from), dst.offset(row * rows.to + col * cols.to)) }
}

/// The fallback for units of any size. It copies tiles that fit in the first-level cache, one line at a time.
unsafe fn in_tiles(rows: Axis, cols: Axis, unit: usize, src: *const u8, dst: *mut u8) {
    let (across, along) = if cols.len < 8 { (cols, rows) } else { (rows, cols) };
    let length = if across.len < 8 { 256 } else { 32 };
    for band in (0..across.len).step_by(64) {
        for first in (0..along.len).step_by(length) {
            for line in band..across.len.min(band + 64) {
                // SAFETY: the lines cover the block.
                unsafe {
                    let (src, dst) = corner(across, along, line, first, src, dst);
                    units::line(Axis { len: length.min(along.len - first), ..along }, unit, src, dst);
                }
            }
        }
    }
}

/// Loads `IN` vectors `from` bytes apart, transposes them and stores the first `OUT` results `to` bytes apart.
#[inline(always)]
unsafe fn block<const IN: usize, const OUT: usize>(src: *const u8, from: isize, dst: *mut u8, to: isize) {
    // SAFETY: the caller vouches for these loads and stores.
    unsafe {
        let load = |i: usize| src.offset(i.min(IN - 1) as isize * from).cast::<u32x4>().read_unaligned();
        let vectors = transpose4([load(0), load(1), load(2), load(3)]);
        (0..OUT).for_each(|i| dst.offset(i as isize * to).cast::<u32x4>().write_unaligned(vectors[i]));
    }
}

/// Transposes `N` vectors of `N` lanes. Each round is a perfect shuffle, and as many as `N` has bits make a transposition.
#[inline(always)]
unsafe fn square<T: SimdElement, const N: usize>(src: *const u8, from: isize, dst: *mut u8, to: isize) {
    // SAFETY: the caller vouches for `N` vectors on each side.
    unsafe {
        let load = |i: usize| src.offset(i as isize * from).cast::<Simd<T, N>>().read_unaligned();
        let mut vectors = [load(0); N];
        (1..N).for_each(|i| vectors[i] = load(i));
        for _ in 0..N.ilog2() {
            let before = vectors;
            (0..N / 2).for_each(|i| (vectors[2 * i], vectors[2 * i + 1]) = before[i].interleave(before[i + N / 2]));
        }
        (0..N).for_each(|i| dst.offset(i as isize * to).cast::<Simd<T, N>>().write_unaligned(vectors[i]));
    }
}

/// Units of one `T`, at least `N` each way. A last square that would stick out moves back to overlap its neighbour.
#[inline(never)]
unsafe fn in_registers<T: SimdElement, const N: usize>(rows: Axis, cols: Axis, src: *const u8, dst: *mut u8) {
    const LENGTH: usize = 256;
    // Each band completes a cache line of every destination row that it touches.
    let band = 64 / size_of::<T>();
    for first_row in (0..rows.len).step_by(LENGTH) {
        for first_col in (0..cols.len).step_by(band) {
            for row in (first_row..rows.len.min(first_row + LENGTH)).step_by(N) {
                let (row, mut col) = (row.min(rows.len - N), first_col);
                while col < cols.len.min(first_col + band) {
                    // SAFETY: the square lies within the caller's block.
                    unsafe {
                        let (src, dst) = corner(rows, cols, row, col.min(cols.len - N), src, dst);
                        square::<T, N>(src, cols.from, dst, rows.to);
                    }
                    col = opaque(col + N);
                }
            }
        }
    }
}

/// The sides of a tile that goes through a buffer. Long runs of the source, taken in order, suit the prefetcher: a tenth
/// faster than tiles of 64 by 64 (Node 26, Zen 3).
const MIN_ROWS: usize = 64;
const MAX_ROWS: usize = 128;
const COLS: usize = 32;

/// Whether rows this far apart compete for the same few cache sets.
fn aliases(stride: isize) -> bool {
    stride % 1024 == 0
}

/// 4-byte units, at least a tile each way. Going through a buffer uses each cache line whole, on both sides, before its
/// neighbours in the set can evict it.
unsafe fn staged(rows: Axis, cols: Axis, src: *const u8, dst: *mut u8) {
    const ROW: isize = 4 * COLS as isize;
    let mut tile = std::mem::MaybeUninit::<[[u32x16; COLS / 16]; MAX_ROWS]>::uninit();
    let tile = tile.as_mut_ptr().cast::<u8>();
    let tallest = MAX_ROWS.min(rows.len / 4 * 4);
    for col in (0..cols.len).step_by(COLS) {
        for row in (0..rows.len).step_by(tallest) {
            let height = tallest.min((rows.len - row).next_multiple_of(4));
            // SAFETY: the tile lies within the caller's block, and the buffer's rows are written before they are read.
            unsafe {
                let (src, dst) = corner(rows, cols, row.min(rows.len - height), col.min(cols.len - COLS), src, dst);
                for col in (0..COLS as isize).step_by(4) {
                    for row in (0..height as isize).step_by(4) {
                        block::<4, 4>(
                            src.offset(col * cols.from + 4 * row),
                            cols.from,
                            tile.offset(row * ROW + 4 * col),
                            ROW,
                        );
                    }
                }
                units::line(Axis { len: height, from: ROW, to: rows.to }, ROW as usize, tile, dst);
            }
        }
    }
}

/// Splits pixels of `PLANES` channels into planes, and returns how many columns it did. The last column is left to the
/// caller, because each load also reads into the next pixel.
unsafe fn deinterleave<const PLANES: usize>(rows: Axis, cols: Axis, src: *const u8, dst: *mut u8) -> usize {
    let blocks = (cols.len - 1) / 4;
    for i in 0..blocks {
        // SAFETY: a later column follows each one loaded, so the loads end within the source.
        unsafe { block::<4, PLANES>(src.offset(4 * i as isize * cols.from), cols.from, dst.add(16 * i), rows.to) }
    }
    4 * blocks
}

/// Joins `PLANES` planes into adjacent pixels, and returns how many rows it did. The last row is left to the caller,
/// because each store also writes into the next pixel.
unsafe fn interleave<const PLANES: usize>(rows: Axis, cols: Axis, src: *const u8, dst: *mut u8) -> usize {
    let blocks = (rows.len - 1) / 4;
    for i in 0..blocks {
        // SAFETY: each store spills only into the next row, which is ours and is written later.
        unsafe { block::<PLANES, 4>(src.add(16 * i), cols.from, dst.add(16 * PLANES * i), 4 * PLANES as isize) }
    }
    4 * blocks
}
