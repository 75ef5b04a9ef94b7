//! Rounds a line of floats to whole multiples of a scale.

use super::layout::{NIBBLE_OFFSET, QUAD};
use crate::simd::*;

/// Adding this rounds a small float to a whole number, which is then the sum's low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// Smaller peaks count as this, so that a scale and its reciprocal are both normal floats.
const LEAST_PEAK: f32 = 1e-30;

/// A row's values in [`Encoding::RAISED_PLANES`] are raised by 2 to this power, which makes them positive.
pub const OFFSET_BITS: i32 = 13;

/// What a whole number stands for, and what to multiply a value by to get one. The first is NaN unless all values are finite.
#[derive(Clone, Copy)]
pub struct Scale {
    pub unit: f32,
    pub factor: f32,
}

impl Scale {
    /// For whole numbers within `largest` of zero.
    pub fn symmetric(line: &[f32], largest: f32) -> Self {
        // Rounded down, so that no multiple of it overflows.
        Self::of(line, &|peak, _, _| Self { unit: (peak / largest).next_down(), factor: largest / peak })
    }

    /// For whole numbers from -8 to 7. Its sign puts the largest magnitude at -8, unless the other end would then pass 7.5.
    pub fn lopsided(line: &[f32]) -> Self {
        Self::of(line, &|peak, opposite, is_negative| {
            let needed = lesser(greater(peak / 8.0, opposite / 7.499), f32::MAX / 8.0);
            let unit = if is_negative { needed } else { -needed };
            // Near the largest float, the other end is squeezed to fit.
            Self { unit, factor: 1.0 / unit * lesser(1.0, needed / opposite * 7.499) }
        })
    }

    /// `choose` gets the largest magnitude, the largest of the other sign, and whether the first is of a negative value.
    #[inline(never)]
    fn of(line: &[f32], choose: &dyn Fn(f32, f32, bool) -> Self) -> Self {
        // As integers, the bits of magnitudes are in order, with NaN above infinity. Negative floats are the highest unsigned.
        let (whole, tail) = bytemuck::cast_slice::<f32, u32>(line).as_chunks::<8>();
        let (mut highs, mut lows, mut at) = (i32x8::splat(0), u32x8::splat(1 << 31), 0);
        while at < whole.len() {
            let bits = u32x8::from(whole[at]);
            (highs, lows, at) = (highs.simd_max(bits.cast()), lows.simd_max(bits), opaque(at + 1));
        }
        let (mut high, mut low) = (highs.reduce_max(), lows.reduce_max());
        for bits in (0..tail.len()).map(|i| tail[opaque(i)]) {
            (high, low) = (high.max(bits as i32), low.max(bits));
        }
        let (high, low) = (high as u32, low - (1 << 31));
        match f32::from_bits(high.max(low)) {
            0.0 => Self { unit: 0.0, factor: 0.0 },
            peak if peak.is_finite() => choose(greater(peak, LEAST_PEAK), f32::from_bits(high.min(low)), low > high),
            _ => Self { unit: f32::NAN, factor: 0.0 },
        }
    }
}

fn greater(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// How four rounded values become up to eight bytes.
pub struct Encoding {
    rounder: f32,
    /// These bits move up by one.
    lifted: u32,
    order: [u8; 8],
}

impl Encoding {
    pub const BYTES: Self = Self { rounder: ROUNDER, lifted: 0, order: [0, 4, 8, 12, 0, 0, 0, 0] };

    pub const NIBBLES: Self = Self { rounder: ROUNDER + NIBBLE_OFFSET as f32, ..Self::BYTES };

    /// Four `i16`s.
    pub const WORDS: Self = Self { order: [0, 1, 4, 5, 8, 9, 12, 13], ..Self::BYTES };

    /// The first and the third, then the second and the fourth.
    pub const CROSSED_WORDS: Self = Self { order: [0, 1, 8, 9, 4, 5, 12, 13], ..Self::BYTES };

    /// The low seven bits of the four, then the rest of each as an `i8`.
    pub const PLANES: Self = Self { lifted: !0x7f, order: [0, 4, 8, 12, 1, 5, 9, 13], ..Self::BYTES };

    /// Planes of seven bits each: the relaxed dot product is defined only where one operand has such bytes.
    pub const RAISED_PLANES: Self = Self { rounder: ROUNDER + (1 << OFFSET_BITS) as f32, ..Self::PLANES };

    /// Writes `quads` fours of `line`, padded with zeros, to every `stride`th element of `out`. Returns the rounded values' sum.
    #[inline(never)]
    pub fn encode(&self, line: &[f32], quads: usize, factor: f32, out: &mut [u64], stride: usize) -> i32 {
        let order: u8x16 = register(u64x2::splat(u64::from_le_bytes(self.order)), 0);
        let (factor, rounder, lifted) = (Simd::splat(factor), Simd::splat(self.rounder), Simd::splat(self.lifted));
        let (mut sums, mut at) = (u32x4::splat(0), 0);
        let mut write = |x: [f32; QUAD]| {
            // Not fused, so that every engine rounds alike.
            let bits = (f32x4::from(x) * factor + rounder).to_bits();
            out[at] = register::<u64, 2, _, _>(pick_bytes(register(bits + (bits & lifted), 0), order), 0)[0];
            (sums, at) = (sums + bits, at + stride);
        };
        let whole = line.as_chunks().0;
        whole.iter().copied().for_each(&mut write);
        for quad in whole.len()..quads {
            write(std::array::from_fn(|i| *line.get(quad * QUAD + i).unwrap_or(&0.0)));
        }
        sums.reduce_sum().wrapping_sub(self.rounder.to_bits().wrapping_mul((quads * QUAD) as u32)) as i32
    }
}
