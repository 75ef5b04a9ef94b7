//! Rows of a few elements leave most lanes idle. A tile of them is turned in the first-level cache, so that each row gets a lane.

use super::Extent;
use crate::kernels::layout::copy;
use crate::plan::Nest;

/// Half of a first-level cache.
pub const TILE_BYTES: usize = 16 << 10;
const _: () = assert!(TILE_BYTES <= crate::pool::TASK_BYTES, "a task copies the tile, so the copy must not be split");

/// Whether to turn the rows of `extent`, taking its `inner` elements of `width` bytes as one. `limit` is at most 64.
pub fn are_short(extent: Extent, width: usize, limit: usize) -> bool {
    /// Fewer rows do not repay a tile.
    const ENOUGH: usize = 32;
    extent.inner * width <= 16 && extent.len < limit && extent.outer >= ENOUGH
}

/// Turns `rows` rows of `len` elements into `len` rows that lie `stride` elements apart.
pub struct Tile<'a> {
    pub bytes: &'a mut [u8],
    /// The first of the original rows that it holds.
    pub first: usize,
    pub rows: usize,
    pub len: usize,
    /// A multiple of 16, so that a kernel may work on whole vectors past `rows`.
    pub stride: usize,
    width: usize,
}

impl Tile<'_> {
    /// Turns the tile back, into its rows of `dst`.
    pub fn store(&self, dst: &mut [u8]) {
        self.store_from(self.bytes, dst);
    }

    /// The same for other `bytes` in the tile's layout.
    pub fn store_from(&self, bytes: &[u8], dst: &mut [u8]) {
        let mut nest = Nest::new();
        nest.push(self.rows, [1, self.len as isize]);
        nest.push(self.len, [self.stride as isize, 1]);
        copy(&nest, self.width, bytes, 0, dst, self.first * self.len);
    }
}

/// Visits each tile of `src`, which holds rows of `len` elements of `width` bytes.
pub fn for_tiles(src: &[u8], len: usize, width: usize, visit: &mut dyn FnMut(&mut Tile)) {
    let mut buffer = [0u64; TILE_BYTES / 8];
    let (total, stride) = (src.len() / (len * width), TILE_BYTES / (len * width) / 16 * 16);
    for first in (0..total).step_by(stride) {
        let (rows, bytes) = (stride.min(total - first), bytemuck::cast_slice_mut(&mut buffer));
        let mut nest = Nest::new();
        nest.push(len, [1, stride as isize]);
        nest.push(rows, [len as isize, 1]);
        copy(&nest, width, src, first * len, bytes, 0);
        visit(&mut Tile { bytes, first, rows, len, stride, width });
    }
}
