//! Turns weights back into floats.

use super::{Layout, QUAD, Step};
use crate::simd::*;

/// Writes channel `index` to `out`, or if `across`, the weight at that index of every channel.
#[inline(never)]
pub fn expand(panels: &[Step], layout: Layout, across: bool, index: usize, out: &mut [f32]) {
    // Which byte of a step goes to each lane, and which bytes of a panel's scales do.
    let (lane, counting) = (u32x4::splat((index % QUAD) as u32), u32x4::from([0, 1, 2, 3]));
    let (channel, place) = if across { (counting, lane) } else { (lane, counting) };
    let value_bytes = register((channel * Simd::splat(4) + place) << 24, 0);
    let scale_bytes = register(channel * Simd::splat(0x0404_0404) + Simd::splat(0x0302_0100), 0);
    let (mut panel, mut step) = if across { (0, index / QUAD) } else { (index / QUAD * layout.panel_len(), 0) };
    let bytes = |at: usize| register(u32x4::from(panels[at]), 0);
    for out in out.chunks_mut(QUAD) {
        let values: i32x4 = register(pick_bytes(bytes(panel + layout.header + step), value_bytes), 0);
        let scales: f32x4 = register(pick_bytes(bytes(panel), scale_bytes), 0);
        let floats = ((values >> 24).cast() * scales).to_array();
        match out.as_mut_array() {
            Some(whole) => *whole = floats,
            None => out.copy_from_slice(&floats[..out.len()]),
        }
        (panel, step) = if across { (panel + layout.panel_len(), step) } else { (panel, step + 1) };
    }
}
