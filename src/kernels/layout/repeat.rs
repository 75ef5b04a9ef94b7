//! The tile kernel: writes each innermost run once, then repeats finished blocks with bulk copies.

use std::simd::prelude::*;

use super::{Axes, Axis, copy_bytes, units, walk};
use crate::simd::opaque;

/// The block that is copied again and again stops doubling here, so that it stays in the first-level cache.
const PATTERN: usize = 8 << 10;

/// Whether copies of a unit fill a vector exactly.
pub(super) fn splats(unit: usize) -> bool {
    unit <= 16 && unit.is_power_of_two()
}

/// Whether the repeats along `outer` are adjacent blocks, and so many that copying the first beats making each anew.
pub(super) fn worth_doubling(outer: Axis, inner: &[Axis], unit: usize) -> bool {
    if outer.from != 0 {
        return false;
    }
    let dense = |block: usize, axis: &Axis| (axis.to == block as isize).then(|| block * axis.len);
    let total = inner.iter().rev().chain([&outer]).try_fold(unit, dense);
    total.is_some_and(|total| !inner.is_empty() || (total >= 2048 && outer.len >= 8 && unit < PATTERN))
}

/// Makes the block that `inner` describes, and repeats it along `outer`, which is [`worth_doubling`]. A large block is
/// made a band at a time, so that the copies of each band come from the first-level cache.
pub(super) unsafe fn blocks(outer: Axis, inner: &[Axis], unit: usize, src: *const u8, dst: *mut u8) {
    // SAFETY: the bands cover the first block, and the blocks lie `outer.to` bytes apart.
    unsafe {
        let Some(&rows) = inner.first().filter(|_| outer.to as usize > 2 * PATTERN) else {
            walk(inner, unit, src, dst);
            return replicate(dst, outer.to as usize, outer.len);
        };
        let mut band: Axes = inner.iter().copied().collect();
        let step = (2 * PATTERN).div_ceil(rows.to as usize).next_multiple_of(4);
        for row in (0..rows.len).step_by(step) {
            band[0].len = step.min(rows.len - row);
            let first = dst.offset(row as isize * rows.to);
            walk(&band, unit, src.offset(row as isize * rows.from), first);
            let copies = Axis { len: outer.len - 1, ..outer };
            units::line(copies, band[0].len * rows.to as usize, first, first.offset(outer.to));
        }
    }
}

/// Repeats the `block` bytes at `dst` until there are `count` copies.
unsafe fn replicate(dst: *mut u8, block: usize, count: usize) {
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
            _ if run < 16 => {
                super::by_columns(rows, Axis::ONCE, Axis { len: count, from: 0, to: unit as isize }, unit, src, dst)
            }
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
    // SAFETY: every store ends within the run; those at its end overlap by whole units, so the pattern stays in phase.
    let store = |row: isize, at: usize, vector: V| unsafe {
        dst.offset(row * rows.to).add(at).cast::<V>().write_unaligned(vector)
    };
    let ends = |vectors: usize| {
        for row in 0..rows.len as isize {
            let vector = pattern(row);
            (0..vectors).for_each(|i| store(row, 16 * i, vector));
            (0..vectors).rev().for_each(|i| store(row, run - 16 * (i + 1), vector));
        }
    };
    match run {
        ..=32 => ends(1),
        33..=64 => ends(2),
        65..=96 => ends(3),
        97..=128 => ends(4),
        _ => {
            for row in 0..rows.len as isize {
                let (vector, mut at) = (pattern(row), 0);
                loop {
                    (0..4).for_each(|i| store(row, at + 16 * i, vector));
                    at = opaque(at + 64);
                    if at + 64 >= run {
                        break;
                    }
                }
                (0..4).for_each(|i| store(row, run - 64 + 16 * i, vector));
            }
        }
    }
}
