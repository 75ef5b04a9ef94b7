//! Quantiles of rows, by selection in place.
//!
//! A row first becomes *keys*: unsigned integers of its elements' width, which order as the elements do.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::results_per_task;
use super::select::order_part;
use super::walk::steps;
use crate::pool;
use crate::tensor::DType;

/// Selecting takes about this many times as long as reading, so a task has fewer rows.
const SELECTION_COST: usize = 8;

/// The loops for keys of one width, stripped of their types.
struct Keys {
    order: fn(row: &mut [u8], part: Range<usize>, wanted: &Range<usize>),
    read: fn(row: &[u8], place: usize) -> u64,
}

impl Keys {
    const fn of<T: Pod + Ord + Into<u64>>() -> Keys {
        Keys {
            order: |row, part, wanted| order_part::<T>(cast_slice_mut(row), part, wanted, &mut 1),
            read: |row, place| cast_slice::<u8, T>(row)[place].into(),
        }
    }
}

static KEYS: [Keys; 4] = [Keys::of::<u8>(), Keys::of::<u16>(), Keys::of::<u32>(), Keys::of::<u64>()];

pub struct Quantiles<'a> {
    /// A real dtype.
    pub dtype: DType,
    /// The length of a row, which is not 0.
    pub len: usize,
    /// From 0 to 1.
    pub fractions: &'a [f64],
    /// The same fractions in falling order.
    pub falling: &'a [f64],
    /// Whether a NaN is left out. Otherwise it makes the results of its row NaN.
    pub skips_nan: bool,
}

impl Quantiles<'_> {
    /// Writes a float of `width` bytes for each fraction of each of `rows`, which it spoils.
    #[optimize(size)]
    pub fn run(&self, rows: &mut [u8], width: usize, out: &mut [u8]) {
        let (row_bytes, out_bytes) = (self.len * self.dtype.width(), self.fractions.len() * width);
        let per_task = results_per_task(row_bytes).div_ceil(SELECTION_COST).min(rows.len() / row_bytes);
        pool::for_paired_pieces(out, per_task * out_bytes, rows, per_task * row_bytes, &|_, out, rows| {
            for (row, out) in rows.chunks_mut(row_bytes).zip(out.chunks_mut(out_bytes)) {
                let nans = self.turn_into_keys(row);
                // The NaNs sort last, so the places of the numbers are those in a row without them.
                let numbers = Quantiles { len: self.len - nans, ..*self };
                let is_known = nans == 0 || (self.skips_nan && nans < self.len);
                if is_known {
                    numbers.select(row, 0..self.len, self.falling);
                }
                for (i, &fraction) in self.fractions.iter().enumerate() {
                    let value = if is_known { numbers.interpolate(row, fraction) } else { f64::NAN };
                    match width {
                        4 => cast_slice_mut(out)[i] = value as f32,
                        _ => cast_slice_mut(out)[i] = value,
                    }
                }
            }
        });
    }

    fn keys(&self) -> &'static Keys {
        &KEYS[self.dtype.width().ilog2() as usize]
    }

    /// Flips the sign bit of a signed number, and the other bits too of a negative float. A NaN gets the lowest key.
    /// Returns how many there were.
    #[optimize(size)]
    fn turn_into_keys(&self, row: &mut [u8]) -> usize {
        let (width, mut nans) = (self.dtype.width(), 0);
        macro_rules! floats {
            ($Float:ty, $Bits:ty) => {
                for bits in cast_slice_mut::<u8, $Bits>(row) {
                    let is_nan = <$Float>::from_bits(bits.cast_unsigned()).is_nan();
                    nans += usize::from(is_nan);
                    *bits = if is_nan { 0 } else { *bits ^ (*bits >> (<$Bits>::BITS - 1) | <$Bits>::MIN) };
                }
            };
        }
        match self.dtype {
            DType::F32 => floats!(f32, i32),
            DType::F64 => floats!(f64, i64),
            dtype if dtype.is_signed_integer() => steps(width - 1, row.len(), width).for_each(|at| row[at] ^= 0x80),
            _ => {}
        }
        nans
    }

    /// The element whose key is at `place`.
    #[inline(never)]
    fn element(&self, row: &[u8], place: usize) -> f64 {
        let (key, sign) = ((self.keys().read)(row, place), 1 << (8 * self.dtype.width() - 1));
        let float_bits = if key & sign == 0 { !key } else { key ^ sign };
        match self.dtype {
            DType::F32 => f32::from_bits(float_bits as u32).into(),
            DType::F64 => f64::from_bits(float_bits),
            dtype if dtype.is_signed_integer() => key.wrapping_sub(sign).cast_signed() as f64,
            _ => key as f64,
        }
    }

    /// The places, in a falling row, of the one or two elements around a fraction, and the share of the larger.
    fn neighbours(&self, fraction: f64) -> (Range<usize>, f64) {
        let last = self.len - 1;
        let rank = fraction * last as f64;
        let place = |rank: f64| last.saturating_sub(rank as usize);
        (place(rank.ceil())..place(rank) + 1, rank - rank.floor())
    }

    /// Puts the neighbours of each of `falling` in place. Taking the middle fraction first halves what the others search.
    #[inline(never)]
    fn select(&self, row: &mut [u8], part: Range<usize>, falling: &[f64]) {
        let (earlier, [fraction, later @ ..]) = falling.split_at(falling.len() / 2) else { return };
        let (wanted, _) = self.neighbours(*fraction);
        (self.keys().order)(row, part.clone(), &wanted);
        if falling.len() > 1 {
            self.select(row, part.start..wanted.start, earlier);
            self.select(row, wanted.end..part.end, later);
        }
    }

    fn interpolate(&self, row: &[u8], fraction: f64) -> f64 {
        let (places, share) = self.neighbours(fraction);
        let (high, low) = (self.element(row, places.start), self.element(row, places.end - 1));
        // Unlike `low + share * (high - low)`, this gives an infinite neighbour its due.
        if low == high { low } else { low * (1.0 - share) + high * share }
    }
}
