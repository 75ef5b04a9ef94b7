//! Turns floats into panels.

use super::layout::{BYTE_RUN, Layout, QUAD, Step, ZERO_POINT_SHIFT};
use super::round::{Encoding, Scale};
use crate::pool;

/// The scales of weights that are whole numbers already, channel by channel, and their zero points unless those are all 0.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub scales: &'a [f32],
    pub zero_points: &'a [i32],
}

/// Quantises `count` channels, which follow one another in `values` and start at channel `first` of `given`, into `panels`.
#[optimize(size)]
pub fn pack(values: &[f32], count: usize, layout: &Layout, given: Option<Given>, first: usize, panels: &mut [Step]) {
    let (depth, len) = (values.len() / count, layout.panel_len);
    pool::for_pieces(panels, (pool::TASK_BYTES / 64).next_multiple_of(len), &|start, panels| {
        let mut encoded = [0; BYTE_RUN / QUAD];
        for (index, panel) in (start / len..).zip(panels.chunks_mut(len)) {
            panel.fill([0; QUAD]);
            for channel in index * QUAD..count.min((index + 1) * QUAD) {
                let given = given.map(|given| (given, (first + channel) * layout.scales()));
                pack_channel(&values[channel * depth..][..depth], layout, given, &mut encoded, panel, channel % QUAD);
            }
        }
    });
}

#[inline(never)]
#[optimize(size)]
fn pack_channel(
    channel: &[f32],
    layout: &Layout,
    given: Option<(Given, usize)>,
    encoded: &mut [u64; BYTE_RUN / QUAD],
    panel: &mut [Step],
    lane: usize,
) {
    let (mut scale, mut zero_point) = (Scale { unit: 0.0, factor: 0.0 }, 0);
    for (run, values) in channel.chunks(layout.run_len).enumerate() {
        match given {
            _ if run >= layout.scales() => {}
            Some((Given { scales, zero_points }, first)) => {
                scale = Scale { unit: scales[first + run], factor: 1.0 };
                zero_point = *zero_points.get(first + run).unwrap_or(&0);
            }
            None if layout.is_nibbles => scale = Scale::lopsided(values),
            None => scale = Scale::symmetric(channel, 127.0),
        }
        let (at, quads) = (layout.run(run), layout.quads_in(run));
        let encoding = if layout.is_nibbles { &Encoding::NIBBLES } else { &Encoding::BYTES };
        let sum = encoding.encode(values, quads, scale.factor, encoded, 1);
        panel[at.scales][lane] = scale.unit.to_bits();
        if layout.has_extras {
            panel[at.extras][lane] = (zero_point << ZERO_POINT_SHIFT | sum & ((1 << ZERO_POINT_SHIFT) - 1)) as u32;
        }
        let halves = usize::from(layout.is_nibbles);
        for (quad, &bytes) in encoded[..quads].iter().enumerate() {
            panel[at.weights + (quad >> halves)][lane] |= (bytes as u32) << (4 * (quad & halves));
        }
    }
}
