//! Turns weights back into floats.

use super::layout::{Layout, QUAD, Step, ZERO_POINT_SHIFT};
use crate::simd::*;

/// Writes channel `index` to `out`, or if `across`, the weight at that index of every channel.
#[inline(never)]
pub fn expand(panels: &[Step], layout: &Layout, across: bool, index: usize, out: &mut [f32]) {
    // Which byte of a step goes to the top of each lane, and which bytes of a step of scales or extras fill it.
    let (lane, counting) = (u32x4::splat((index % QUAD) as u32), u32x4::from([0, 1, 2, 3]));
    let (channel, place) = if across { (counting, lane) } else { (lane, counting) };
    let value_bytes = register((channel * Simd::splat(4) + place) << 24, 0);
    let lane_bytes = register(channel * Simd::splat(0x0404_0404) + Simd::splat(0x0302_0100), 0);
    let (mut panel, mut quad) = if across { (0, index / QUAD) } else { (index / QUAD * layout.panel_len, 0) };
    let (halves, run_bits) = (usize::from(layout.is_nibbles), (layout.run_len / QUAD).ilog2());
    // Flipping a nibble's top bit takes its offset away.
    let (flip, down) = (i32x4::splat((halves << 31) as i32), 24 + 4 * halves as i32);
    for out in out.chunks_mut(QUAD) {
        let pick = |at: usize, bytes| -> i32x4 {
            register(pick_bytes(register(u32x4::from(panels[panel + at]), 0), bytes), 0)
        };
        let (run, within) = (layout.run(quad >> run_bits), quad & ((1 << run_bits) - 1));
        let up = 4 * (!within & halves) as i32;
        let mut values = (pick(run.weights + (within >> halves), value_bytes) << up ^ flip) >> down;
        if layout.has_extras {
            values -= pick(run.extras, lane_bytes) >> ZERO_POINT_SHIFT;
        }
        // Adding zero makes +0 of zero times a negative scale.
        let floats =
            (values.cast() * f32x4::from_bits(pick(run.scales, lane_bytes).cast()) + Simd::splat(0.0)).to_array();
        match out.as_mut_array() {
            Some(whole) => *whole = floats,
            None => out.copy_from_slice(&floats[..out.len()]),
        }
        (panel, quad) = if across { (panel + layout.panel_len, quad) } else { (panel, quad + 1) };
    }
}
