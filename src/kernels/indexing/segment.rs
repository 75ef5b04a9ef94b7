//! Adding rows into groups. Totals of `f32`s are kept in `f64`, so that long sums do not drift; integers wrap.

use std::simd::prelude::*;

use bytemuck::{cast_slice, cast_slice_mut};

/// The columns whose totals [`Summer::gather`] keeps in registers: a cache line of `f32`s.
pub const COLUMNS: usize = 16;

/// The rows that are added in their own type before they join the total, as widening costs more than adding.
const RUN: usize = 16;

/// The loops for one element type. Both take the bytes of rows that are `inner` elements long, and write bytes.
pub struct Summer {
    /// Adds each row to the row of totals that its target names. Targets past the end are left out.
    pub scatter: fn(rows: &[u8], inner: usize, targets: &[u32], totals: &mut [u8]),
    /// Writes the sum of the picked rows, which are at least [`COLUMNS`] long, in their own type.
    pub gather: fn(rows: &[u8], inner: usize, picks: &[u32], out: &mut [u8]),
}

macro_rules! summer {
    ($element:ty => $total:ty, $add:expr) => {
        Summer {
            scatter: |rows, inner, targets, totals| {
                let (rows, totals): (&[$element], &mut [$total]) = (cast_slice(rows), cast_slice_mut(totals));
                let groups = totals.len() / inner;
                if inner == 1 {
                    for (&value, &target) in rows.iter().zip(targets) {
                        if let Some(total) = totals.get_mut(target as usize) {
                            *total = $add(*total, value as $total);
                        }
                    }
                    return;
                }
                for (row, &target) in rows.chunks_exact(inner).zip(targets) {
                    if (target as usize) < groups {
                        for (total, &value) in totals[target as usize * inner..].iter_mut().zip(row) {
                            *total = $add(*total, value as $total);
                        }
                    }
                }
            },
            gather: |rows, inner, picks, out| {
                let (rows, out): (&[$element], &mut [$element]) = (cast_slice(rows), cast_slice_mut(out));
                for column in (0..inner).step_by(COLUMNS) {
                    // The last block overlaps the one before, which it writes again.
                    let column = column.min(inner - COLUMNS);
                    let mut total = Simd::<$total, COLUMNS>::default();
                    for run in picks.chunks(RUN) {
                        let mut sum = Simd::<$element, COLUMNS>::default();
                        for &pick in run {
                            let start = pick as usize * inner + column;
                            sum += Simd::from_slice(&rows[start..start + COLUMNS]);
                        }
                        total += sum.cast::<$total>();
                    }
                    total.cast::<$element>().copy_to_slice(&mut out[column..]);
                }
            },
        }
    };
}

pub static F32: Summer = summer!(f32 => f64, std::ops::Add::add);
pub static F64: Summer = summer!(f64 => f64, std::ops::Add::add);
pub static I32: Summer = summer!(i32 => i32, i32::wrapping_add);
pub static I64: Summer = summer!(i64 => i64, i64::wrapping_add);
