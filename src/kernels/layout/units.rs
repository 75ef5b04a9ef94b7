//! Copying a sequence of units, by the cheapest moves for their size.

use std::simd::prelude::*;

use super::Axis;
use crate::simd::opaque;

/// From this many bytes on, `memory.copy` beats a loop of vectors. It pays for a call out of wasm, but uses the CPU's
/// widest moves.
const BULK: usize = 1024;

#[inline(always)]
unsafe fn exact<T>(src: *const u8, dst: *mut u8, at: usize) {
    // SAFETY: the caller vouches for a `T` at this offset on both sides.
    unsafe { dst.add(at).cast::<T>().write_unaligned(src.add(at).cast::<T>().read_unaligned()) }
}

/// Copies a unit that is between one and two `T`s long, as its first `T` and its last, which may overlap.
#[inline(always)]
unsafe fn ends<T>(src: *const u8, dst: *mut u8, unit: usize) {
    // SAFETY: both lie within the unit.
    unsafe {
        exact::<T>(src, dst, 0);
        exact::<T>(src, dst, unit - size_of::<T>());
    }
}

#[inline(always)]
unsafe fn vectors(src: *const u8, dst: *mut u8, unit: usize) {
    let mut at = 0;
    // SAFETY: the unit is longer than 64 bytes, and the last moves end with it.
    unsafe {
        while at + 64 < unit {
            exact::<u8x64>(src, dst, at);
            at = opaque(at + 64);
        }
        if unit - at > 32 {
            exact::<u8x32>(src, dst, at);
        }
        exact::<u8x32>(src, dst, unit - 32);
    }
}

/// Copies `rows` times `count` units, with one loop for each class of size. `locate` gives each unit's source and
/// destination.
#[inline(always)]
unsafe fn each(rows: usize, count: usize, unit: usize, locate: impl Fn(usize, usize) -> (*const u8, *mut u8)) {
    macro_rules! by {
        ($mover:expr, $last:expr) => {
            for row in 0..rows {
                for i in 0..count {
                    let (src, dst) = locate(row, i);
                    $mover(src, dst, $last);
                }
            }
        };
    }
    // SAFETY: the caller vouches for each unit, and every mover stays within one.
    unsafe {
        match unit {
            1 => by!(exact::<u8>, 0),
            2 => by!(exact::<u16>, 0),
            3 => by!(ends::<u16>, unit),
            4 => by!(exact::<u32>, 0),
            5..8 => by!(ends::<u32>, unit),
            8 => by!(exact::<u64>, 0),
            9..16 => by!(ends::<u64>, unit),
            16 => by!(exact::<u8x16>, 0),
            17..=32 => by!(ends::<u8x16>, unit),
            33..=64 => by!(ends::<u8x32>, unit),
            65..BULK => by!(vectors, unit),
            _ => by!(std::ptr::copy, unit),
        }
    }
}

/// Copies one unit.
///
/// # Safety
/// `unit` bytes are valid to read at `src` and to write at `dst`, and the two ranges do not overlap.
#[inline(never)]
pub unsafe fn copy_bytes(src: *const u8, dst: *mut u8, unit: usize) {
    debug_assert!(src.addr().abs_diff(dst.addr()) >= unit);
    // SAFETY: the caller's promise.
    unsafe { each(1, 1, unit, |_, _| (src, dst)) }
}

/// Copies the units along one axis.
#[inline(never)]
pub(super) unsafe fn line(Axis { len, from, to }: Axis, unit: usize, src: *const u8, dst: *mut u8) {
    // SAFETY: the caller vouches for `len` units; the vectors cover the first `done` of them.
    unsafe {
        let done = if unit == 4 && to == 4 { words(len / 4, from, src, dst.cast()) } else { 0 };
        let (src, dst) = (src.wrapping_offset(done as isize * from), dst.add(done * 4));
        grid(Axis::ONCE, Axis { len: len - done, from, to }, unit, src, dst);
    }
}

/// Copies the units along two axes, so that a short row costs no call.
#[inline(never)]
pub(super) unsafe fn grid(rows: Axis, cols: Axis, unit: usize, src: *const u8, dst: *mut u8) {
    // SAFETY: the caller vouches for every unit.
    unsafe {
        each(rows.len, cols.len, unit, |row, col| {
            let (row, col) = (row as isize, col as isize);
            (src.offset(row * rows.from + col * cols.from), dst.offset(row * rows.to + col * cols.to))
        });
    }
}

/// Collects strided 4-byte units into `count` contiguous vectors, and returns how many units that was.
#[inline(always)]
unsafe fn words(count: usize, from: isize, src: *const u8, dst: *mut u32x4) -> usize {
    // SAFETY: every load lies between the first and the last of the four units that it serves.
    unsafe {
        let vector = |i: usize, skip: isize| src.offset(4 * i as isize * from + skip).cast::<u32x4>().read_unaligned();
        let word = |i: usize| src.offset(i as isize * from).cast::<u32>().read_unaligned();
        macro_rules! store {
            (|$i:ident| $value:expr) => {
                (0..count).for_each(|$i| dst.add($i).write_unaligned($value))
            };
        }
        match from {
            -4 => store!(|i| vector(i, -12).reverse()),
            8 => store!(|i| simd_swizzle!(vector(i, 0), vector(i, 12), [0, 2, 5, 7])),
            12 => store!(|i| simd_swizzle!(vector(i, 0), vector(i, 24), [0, 3, 4, 7])),
            _ => store!(|i| u32x4::from_array([word(4 * i), word(4 * i + 1), word(4 * i + 2), word(4 * i + 3)])),
        }
    }
    4 * count
}

/// Copies `rows` runs of `unit` bytes, which start `from` bytes apart in `src` and `to` bytes apart in `dst`.
pub fn copy_rows(rows: usize, unit: usize, src: &[u8], from: usize, dst: &mut [u8], to: usize) {
    if rows == 0 || unit == 0 {
        return;
    }
    let fits = |stride: usize, len: usize| (rows as u64 - 1) * stride as u64 + unit as u64 <= len as u64;
    assert!(fits(from, src.len()) && fits(to, dst.len()));
    // SAFETY: the last row ends within each slice.
    unsafe { line(Axis { len: rows, from: from as isize, to: to as isize }, unit, src.as_ptr(), dst.as_mut_ptr()) }
}

/// Fills `dst` with the runs of `unit` bytes that `indices` pick from `src`.
pub fn take(src: &[u8], indices: &[u32], unit: usize, dst: &mut [u8]) {
    assert!(indices.len() as u64 * unit as u64 == dst.len() as u64);
    let (runs, out) = (src.len() / unit, dst.as_mut_ptr());
    // SAFETY: each index is checked, and `dst` holds a unit for each.
    unsafe {
        each(1, indices.len(), unit, |_, i| {
            let index = indices[i] as usize;
            assert!(index < runs);
            (src.as_ptr().add(index * unit), out.add(i * unit))
        });
    }
}

/// The reverse of [`take`]: writes runs of `unit` bytes, which start `step` bytes apart in `src`, over those of `dst` that
/// `indices` pick, in order.
pub fn put(src: &[u8], step: usize, indices: &[u32], unit: usize, dst: &mut [u8]) {
    assert!(indices.is_empty() || (indices.len() as u64 - 1) * step as u64 + unit as u64 <= src.len() as u64);
    let (runs, out) = (dst.len() / unit, dst.as_mut_ptr());
    // SAFETY: each index is checked, and `src` holds a unit for each.
    unsafe {
        each(1, indices.len(), unit, |_, i| {
            let index = indices[i] as usize;
            assert!(index < runs);
            (src.as_ptr().add(i * step), out.add(index * unit))
        });
    }
}

/// Copies the bytes of `src` that lie in `kept` to the same place in `dst`, and zeroes the rest.
#[inline]
pub fn keep_range(src: &[u8], kept: std::ops::Range<usize>, dst: &mut [u8]) {
    static ZEROS: [u8; 64] = [0; 64];
    let write = |src: &[u8], dst: &mut [u8]| copy_rows(1, dst.len(), src, 0, dst, 0);
    let zero = |dst: &mut [u8]| if dst.len() <= ZEROS.len() { write(&ZEROS, dst) } else { dst.fill(0) };
    zero(&mut dst[..kept.start]);
    write(&src[kept.clone()], &mut dst[kept.clone()]);
    zero(&mut dst[kept.end..]);
}
