//! A register tile sums the products of a few rounded rows and a few panels.
//!
//! Its rows are interleaved. For each run they have each four of their values in turn, and then a [`Trailer`] each.
#![allow(unsafe_code)]

use super::layout::{Layout, NIBBLE_OFFSET, QUAD, Step};
use super::round::Encoding;
use crate::simd::*;

/// No tile has more rows.
pub const MAX_ROWS: usize = 4;

/// The most pairs of accumulators, which leave x86 three registers.
pub const MAX_PAIRS: usize = 6;

/// By panel, and then by row.
pub type Pairs = [[i32x4; 2]; MAX_PAIRS];

/// A single row reads this many panels at once, far apart, so that the CPU fetches several streams from memory.
pub const STREAMS: usize = 4;

/// A row's scale, and its *correction* for a run: the product of its rounded values with weights of `-NIBBLE_OFFSET`.
pub struct Trailer;

impl Trailer {
    pub fn pack(scale: f32, sum: i32) -> u64 {
        u64::from(scale.to_bits()) | u64::from(sum.wrapping_mul(-NIBBLE_OFFSET) as u32) << 32
    }

    /// # Safety
    /// `trailer` is valid to read.
    #[inline(always)]
    pub unsafe fn scale(trailer: *const u64) -> f32x4 {
        // SAFETY: the caller's promise.
        Simd::splat(unsafe { *trailer.cast() })
    }

    /// # Safety
    /// `trailer` is valid to read.
    #[inline(always)]
    pub unsafe fn correction(trailer: *const u64) -> i32x4 {
        // SAFETY: the caller's promise.
        Simd::splat(unsafe { *trailer.cast::<i32>().add(1) })
    }
}

/// The panels whose sums a row of [`Sums`] has room for.
pub const MAX_PANELS: usize = 256;

/// A tile's sums with a block of panels. The spare ones keep rows from sharing cache sets, and take sums that are not wanted.
pub type Sums = [[[f32; QUAD]; MAX_PANELS + 4]; MAX_ROWS];

/// A panel, and the first row's sums with it.
#[derive(Clone, Copy)]
pub struct Stream {
    pub panel: *const Step,
    sums: *mut [f32; QUAD],
}

impl Stream {
    /// # Safety
    /// `row` is below [`MAX_ROWS`].
    #[inline(always)]
    pub unsafe fn add(&self, row: usize, terms: f32x4) {
        // SAFETY: the pointer is into the first row of a `Sums`. It is loaded anew, as registers are scarce.
        let sums = unsafe { &mut *opaque_load(&self.sums).add(row * (MAX_PANELS + 4)) };
        *sums = (f32x4::from(*sums) + terms).into();
    }
}

pub struct Tile {
    pub rows: usize,
    pub panels: usize,
    /// Adds the products of whole rows with the first `panels` of the streams, which are all valid to read.
    pub add_products: unsafe fn(*const u64, &[Stream; STREAMS], &Layout),
}

/// The tiles for one kind of weights and instructions, and how they take their rows.
pub struct Tiles {
    pub encoding: &'static Encoding,
    pub tall: Tile,
    /// For a single row.
    pub flat: Tile,
}

impl Tile {
    /// Adds the products of each of its rows with `count` panels to that row of `sums`.
    #[inline(never)]
    pub fn sweep(&self, rows: &[u64], panels: &[Step], count: usize, layout: &Layout, sums: &mut Sums) {
        assert!(self.rows * layout.row_len() <= rows.len() && count * layout.panel_len <= panels.len());
        assert!(count <= MAX_PANELS && self.panels <= STREAMS);
        let (spacing, sums) = (count.div_ceil(self.panels), sums.as_mut_ptr().cast::<[f32; QUAD]>());
        let mut streams = [Stream { panel: panels.as_ptr(), sums }; STREAMS];
        for first in 0..spacing {
            let mut index = first;
            for stream in &mut streams[..self.panels] {
                // Panels past the last repeat it.
                let panel = panels.as_ptr().wrapping_add(index.min(count - 1) * layout.panel_len);
                *stream = Stream { panel, sums: sums.wrapping_add(index.min(count)) };
                index = opaque(index + spacing);
            }
            // SAFETY: the assertions above cover the rows, the panels and the sums.
            unsafe { (self.add_products)(rows.as_ptr(), &streams, layout) };
        }
    }
}
