//! Rounds a line of floats to whole multiples of a scale, which its largest magnitude sets.

use super::{Layout, QUAD, RUN, Step};
use crate::pool;
use crate::simd::*;

/// Adding this rounds a small float to a whole number, which is then the sum's low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// Smaller peaks count as this, so that a scale and its reciprocal are both normal floats.
const LEAST_PEAK: f32 = 1e-30;

/// A row's values in [`Encoding::PLANES`] are raised by 2 to this power, which makes them positive.
pub const OFFSET_BITS: i32 = 13;

/// How four rounded values become up to eight bytes.
pub struct Encoding {
    largest: f32,
    rounder: f32,
    /// These bits move up by one.
    lifted: u32,
    order: [u8; 8],
}

impl Encoding {
    const WEIGHTS: Self = Self { largest: 127.0, rounder: ROUNDER, lifted: 0, order: [0, 4, 8, 12, 0, 0, 0, 0] };

    /// Four `i16`s.
    pub const WORDS: Self = Self { largest: 8191.0, order: [0, 1, 4, 5, 8, 9, 12, 13], ..Self::WEIGHTS };

    /// The low seven bits of the four, then their high seven: the relaxed dot product is defined only for such bytes.
    pub const PLANES: Self = Self {
        rounder: ROUNDER + (1 << OFFSET_BITS) as f32,
        lifted: 0x7f << 7,
        order: [0, 4, 8, 12, 1, 5, 9, 13],
        ..Self::WORDS
    };

    /// The scale of `line`, and what to multiply its values by. The scale is NaN unless they are all finite.
    #[inline(never)]
    pub fn scale(&self, line: &[f32]) -> (f32, f32) {
        // As integers, the bits of magnitudes are in order, with NaN above infinity.
        let (whole, tail) = bytemuck::cast_slice::<f32, u32>(line).as_chunks::<8>();
        let (mut peaks, mut at) = (u32x8::splat(0), 0);
        while at < whole.len() {
            peaks = peaks.simd_max(u32x8::from(whole[at]) << 1);
            at = opaque(at + 1);
        }
        let peak = (0..tail.len()).fold(peaks.reduce_max(), |peak, i| peak.max(tail[opaque(i)] << 1));
        match f32::from_bits(peak >> 1) {
            0.0 => (0.0, 0.0),
            peak if peak.is_finite() => {
                let peak = if peak < LEAST_PEAK { LEAST_PEAK } else { peak };
                // Rounded down, so that no multiple of it overflows.
                ((peak / self.largest).next_down(), self.largest / peak)
            }
            _ => (f32::NAN, 0.0),
        }
    }

    /// Writes each four values of `line` to every `stride`th element of `out`.
    #[inline(never)]
    pub fn encode(&self, line: &[f32], factor: f32, out: &mut [u64], stride: usize) {
        let order: u8x16 = register(u64x2::splat(u64::from_le_bytes(self.order)), 0);
        let (factor, rounder, lifted) = (Simd::splat(factor), Simd::splat(self.rounder), Simd::splat(self.lifted));
        let encoded = |x: [f32; QUAD]| {
            // Not fused, so that every engine rounds alike.
            let bits = (f32x4::from(x) * factor + rounder).to_bits();
            register::<u64, 2, _, _>(pick_bytes(register(bits + (bits & lifted), 0), order), 0)[0]
        };
        let (whole, tail) = line.as_chunks();
        let mut at = 0;
        for &x in whole {
            out[at] = encoded(x);
            at += stride;
        }
        if !tail.is_empty() {
            let mut padded = [0.0; QUAD];
            padded[..tail.len()].copy_from_slice(tail);
            out[at] = encoded(padded);
        }
    }
}

/// Quantises `channels`, which follow one another, into `panels`.
#[optimize(size)]
pub fn pack(channels: &[f32], depth: usize, panels: &mut [Step]) {
    let len = Layout::new(depth).panel_len();
    pool::for_pieces(panels, (pool::TASK_BYTES / 64).next_multiple_of(len), &|start, panels| {
        panels.fill([0; QUAD]);
        let mut encoded = [0; RUN];
        for (i, channel) in
            channels[start / len * QUAD * depth..].chunks(depth.max(1)).take(panels.len() / len * QUAD).enumerate()
        {
            pack_channel(channel, &mut encoded, &mut panels[i / QUAD * len..], i % QUAD);
        }
    });
}

#[inline(never)]
fn pack_channel(channel: &[f32], encoded: &mut [u64; RUN], panel: &mut [Step], lane: usize) {
    let (scale, factor) = Encoding::WEIGHTS.scale(channel);
    let (header, steps) = panel.split_at_mut(Layout::new(channel.len()).header);
    header[0][lane] = scale.to_bits();
    for (run, values) in channel.chunks(RUN * QUAD).enumerate() {
        Encoding::WEIGHTS.encode(values, factor, encoded, 1);
        let mut total = i32x4::splat(0);
        for (step, &bytes) in steps[run * RUN..][..values.len().div_ceil(QUAD)].iter_mut().zip(&*encoded) {
            step[lane] = bytes as u32;
            total += i8x4::from(bytemuck::cast::<u32, [i8; QUAD]>(bytes as u32)).cast::<i32>();
        }
        header[1 + run][lane] = total.reduce_sum() as u32;
    }
}
