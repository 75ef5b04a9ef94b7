//! A register tile sums the products of a few rounded rows and a few panels.
//!
//! Its rows are interleaved. For each run they have each four of their values in turn, and then a [`Trailer`] each.
#![allow(unsafe_code)]

use super::layout::{Layout, NIBBLE_OFFSET, QUAD, Step};
use super::round::Encoding;
use crate::simd::*;

/// No tile has more rows.
pub const MAX_ROWS: usize = 8;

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

/// The sums of a tile, by panel and then by row.
pub type Sums = [f32x4; MAX_ROWS];

pub struct Tile {
    pub rows: usize,
    pub panels: usize,
    /// Adds the products of whole rows and the first `panels` of the panels, which are all valid to read, to the sums.
    pub add_products: unsafe fn(*const u64, &[*const Step; STREAMS], &Layout, &mut Sums),
}

/// The tiles for one kind of weights and instructions, and how they take their rows.
pub struct Tiles {
    pub encoding: &'static Encoding,
    pub tall: Tile,
    /// For a single row.
    pub flat: Tile,
}

impl Tile {
    /// Writes the products of each of its rows with whole `panels` to that row of `out`.
    #[inline(never)]
    pub fn sweep(&self, rows: &[u64], panels: &[Step], layout: &Layout, out: &mut [[f32; QUAD]]) {
        let count = out.len() / self.rows;
        assert!(self.rows * layout.row_len() <= rows.len() && count * layout.panel_len <= panels.len());
        let (spacing, mut sums) = (count.div_ceil(self.panels), Sums::default());
        for first in 0..spacing {
            // Panels past the last repeat it.
            let indices: [_; STREAMS] = std::array::from_fn(|i| (first + i * spacing).min(count - 1));
            (0..self.rows * self.panels).for_each(|i| sums[opaque(i)] = Simd::splat(0.0));
            // SAFETY: the assertion above covers the rows and the panels.
            unsafe {
                let sources = indices.map(|panel| panels.as_ptr().add(panel * layout.panel_len));
                (self.add_products)(rows.as_ptr(), &sources, layout, &mut sums);
            }
            let mut sums = sums.iter();
            for &panel in &indices[..self.panels] {
                for (row, sum) in (0..self.rows).zip(&mut sums) {
                    out[row * count + panel] = sum.to_array();
                }
            }
        }
    }
}
