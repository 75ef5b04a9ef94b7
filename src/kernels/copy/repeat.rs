//! The tile kernel: writes each innermost run once, then repeats finished blocks with bulk copies.

use std::simd::prelude::*;

use super::{Axis, copy_bytes};

/// The block that is copied again and again stops doubling here, so that it stays in the first-level cache.
const PATTERN: usize = 8 << 10;

/// Whether copies of a unit fill a vector exactly.
pub(super) fn splats(unit: usize) -> bool {
    unit <= 16 && unit.is_power_of_two()
}

/// Whether the repeats along `outer` are adjacent blocks, and so many that copying the first beats making each anew.
pub(super) fn worth_doubling(outer: Axis, inner: &[Axis], unit: usize) -> bool {
    let dense = |block: usize, axis: &Axis| (axis.to == block as isize).then(|| block * axis.len);
    let total = inner.iter().rev().chain([&outer]).try_fold(unit, dense);
    match total {
        Some(total) if inner.is_empty() => total >= 2048 && outer.len >= 16 && unit < PATTERN,
        // Long units come as fast from the source, which is smaller than a block and so nearer in the cache.
        Some(total) => unit < 256 || total / outer.len <= PATTERN,
        None => false,
    }
}

/// Repeats the `block` bytes at `dst` until there are `count` copies.
pub(super) unsafe fn replicate(dst: *mut u8, block: usize, count: usize) {
    let (total, mut pattern, mut done) = (block * count, block, block);
    while done < total {
        let bytes = pattern.min(total - done);
        // SAFETY: the first `done` bytes are written, and the copy ends within the `count` blocks.
        unsafe { copy_bytes(dst, dst.add(done), bytes) };
        done += bytes;
        if pattern < PATTERN {
            pattern = done;
        }
    }
}

/// Writes each of the `rows` source units `count` times in a row. The unit [`splats`].
pub(super) unsafe fn stretch(rows: Axis, count: usize, unit: usize, src: *const u8, dst: *mut u8) {
    let run = count * unit;
    let dense = rows.from == unit as isize && rows.to == run as isize;
    // SAFETY: the caller vouches for the rows, of which the shuffles write the first `done`.
    unsafe {
        let done = match count {
            2 if dense => shuffled::<2>(rows.len, unit, src, dst),
            3 if dense => shuffled::<3>(rows.len, unit, src, dst),
            4 if dense => shuffled::<4>(rows.len, unit, src, dst),
            _ => 0,
        };
        let (src, dst) = (src.add(done * unit), dst.add(done * run));
        let rows = Axis { len: rows.len - done, ..rows };
        match unit {
            _ if run < 16 => super::by_columns(rows, Axis { len: count, from: 0, to: unit as isize }, unit, src, dst),
            1 => splatted::<u8, 16>(rows, run, src, dst),
            2 => splatted::<u16, 8>(rows, run, src, dst),
            4 => splatted::<u32, 4>(rows, run, src, dst),
            8 => splatted::<u64, 2>(rows, run, src, dst),
            _ => fill_rows(rows, run, dst, |row| src.offset(row * rows.from).cast::<u8x16>().read_unaligned()),
        }
    }
}

/// Turns each source vector into `COUNT` by shuffles, so that a last axis of 3 is no slow case. Returns the rows done.
unsafe fn shuffled<const COUNT: usize>(rows: usize, unit: usize, src: *const u8, dst: *mut u8) -> usize {
    let vectors = rows * unit / 16;
    if vectors == 0 {
        return 0;
    }
    let shift = u8x16::splat(unit.ilog2() as u8);
    let picks: [u8x16; COUNT] = std::array::from_fn(|part| {
        let byte = u8x16::from_array(std::array::from_fn(|lane| lane as u8)) + u8x16::splat(16 * part as u8);
        // Dividing by `COUNT` as a multiplication is exact for the bytes of four vectors.
        let row = (((byte >> shift).cast::<u16>() * u16x16::splat(256u16.div_ceil(COUNT as u16))) >> 8).cast::<u8>();
        row << shift | byte & u8x16::splat(unit as u8 - 1)
    });
    for i in 0..vectors {
        // SAFETY: the vector lies within the source's rows, and its repeats within the destination's.
        unsafe {
            let vector = src.cast::<u8x16>().add(i).read_unaligned();
            for (part, &pick) in picks.iter().enumerate() {
                dst.cast::<u8x16>().add(i * COUNT + part).write_unaligned(crate::simd::pick_bytes(vector, pick));
            }
        }
    }
    vectors * 16 / unit
}

unsafe fn splatted<T: std::simd::SimdElement, const N: usize>(rows: Axis, run: usize, src: *const u8, dst: *mut u8) {
    // SAFETY: the caller vouches for one `T` in each source row.
    unsafe {
        fill_rows(rows, run, dst, |row| Simd::<T, N>::splat(src.offset(row * rows.from).cast::<T>().read_unaligned()))
    }
}

/// Fills `run` bytes, at least 16, of each row with a 16-byte pattern.
#[inline(always)]
unsafe fn fill_rows<V: Copy>(rows: Axis, run: usize, dst: *mut u8, pattern: impl Fn(isize) -> V) {
    for row in 0..rows.len as isize {
        let vector = pattern(row);
        // SAFETY: every store ends within the run; the last overlaps by whole units, so the pattern stays in phase.
        unsafe {
            let store = |at: usize| dst.offset(row * rows.to).add(at).cast::<V>().write_unaligned(vector);
            let mut at = 0;
            while at + 64 < run {
                (0..4).for_each(|i| store(at + 16 * i));
                at += 64;
            }
            (0..3).filter(|i| at + 16 * i + 16 < run).for_each(|i| store(at + 16 * i));
            store(run - 16);
        }
    }
}
