//! Rounds a line of floats to whole multiples of a scale, which its largest magnitude sets.
#![allow(unsafe_code)]

use super::{QUAD, RUN, Step};
use crate::pool::{self, SharedPtr};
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

/// Quantises `channels`, which follow one another, into the first panels of the parts of [`super::Weights`].
#[optimize(size)]
pub fn pack(
    channels: &[f32],
    depth: usize,
    values: &mut [Step],
    scales: &mut [[f32; QUAD]],
    totals: &mut [[i32; QUAD]],
) {
    let (panels, steps) = ((channels.len() / depth).div_ceil(QUAD), depth.div_ceil(QUAD));
    let runs = steps.div_ceil(RUN);
    let (scales, totals) =
        (SharedPtr::new(scales[..panels].as_mut_ptr()), SharedPtr::new(totals[..panels * runs].as_mut_ptr()));
    pool::for_pieces(
        &mut values[..panels * steps],
        (pool::TASK_BYTES / 64).next_multiple_of(steps),
        &|start, values| {
            for (panel, values) in (start / steps..).zip(values.chunks_mut(steps)) {
                let rest = &channels[panel * QUAD * depth..];
                // SAFETY: both have room for `panels`, each of which belongs to one task.
                unsafe {
                    let totals = std::slice::from_raw_parts_mut(totals.get().add(panel * runs), runs);
                    *scales.get().add(panel) = pack_panel(rest, depth, values, totals);
                }
            }
        },
    );
}

/// Packs the first four of `channels`, or as many as there are, and returns their scales.
#[inline(always)]
fn pack_panel(channels: &[f32], depth: usize, values: &mut [Step], totals: &mut [[i32; QUAD]]) -> [f32; QUAD] {
    let (mut scales, mut encoded) = ([0.0; QUAD], [0; RUN]);
    values.fill([0; _]);
    for (lane, channel) in channels.chunks(depth).take(opaque_load(&QUAD)).enumerate() {
        let factor;
        (scales[lane], factor) = Encoding::WEIGHTS.scale(channel);
        for (run, steps) in channel.chunks(RUN * QUAD).zip(values.chunks_mut(RUN)) {
            Encoding::WEIGHTS.encode(run, factor, &mut encoded, 1);
            for (step, &bytes) in steps.iter_mut().zip(&encoded) {
                step.as_chunks_mut().0[lane] = (bytes as u32).to_le_bytes();
            }
        }
    }
    for (steps, total) in values.chunks(RUN).zip(totals) {
        let add = |sums, &step| dot_bytes(register(u8x16::from(step), 0), i8x16::splat(1), sums);
        *total = steps.iter().fold(i32x4::splat(0), add).into();
    }
    scales
}
