//! Transforms in double precision. A register holds one complex number, so there are no lanes to fill, and one plan serves
//! complex rows and real ones. It uses the same methods as [`Plan`](super::Plan) and [`RealPlan`](super::RealPlan).

use bytemuck::{cast_slice, cast_slice_mut};

use super::lanes::Lanes;
use super::pair::Pair;
use super::stockham;
use super::{Quad, bluestein_units, chirp_power, has_radices, root_of_unity};
use crate::error::AllocResult;
use crate::kernels::elementwise::complex::{conjugate, times_i};
use crate::kernels::reduce::walk::indices;
use crate::simd::*;
use crate::tensor::Scratch;

/// Rows that are shorter than this are interleaved and transformed [`INTERLEAVED`] at a time, which shares the cost of a pass.
const SHORT: usize = 128;
const INTERLEAVED: usize = 4;

pub struct DoublePlan {
    len: usize,
    rows_at_once: usize,
    /// As many as Stockham's transform takes at once.
    roots: Scratch<Pair>,
    /// For Bluestein's method, the chirp and the spectrum of its conjugate.
    bluestein: Option<[Scratch<Pair>; 2]>,
    /// For real rows, `exp(-πik / len)` up to the middle.
    half_turns: Option<Scratch<Pair>>,
}

#[inline(never)]
#[optimize(size)]
fn roots(len: usize, n: usize, power: &dyn Fn(usize) -> usize) -> AllocResult<Scratch<Pair>> {
    let mut table = Scratch::new(len)?;
    for (index, slot) in table.iter_mut().enumerate() {
        *slot = Pair::splat(root_of_unity(power(index), n));
    }
    Ok(table)
}

/// A conjugation and a factor, as a transform applies them to its input or its output.
type Scale = [f64; 2];
const UNCHANGED: Scale = [1.0, 1.0];
const CONJUGATED: Scale = [1.0, -1.0];

impl DoublePlan {
    /// For rows of `len` complex numbers, or of `2 * len` real ones.
    #[optimize(size)]
    pub fn new(len: usize, real: bool) -> AllocResult<DoublePlan> {
        let is_direct = has_radices(len, stockham::MAX_RADIX);
        let rows_at_once = if is_direct && len < SHORT { INTERLEAVED } else { 1 };
        let size = if is_direct { rows_at_once * len } else { 16 * bluestein_units(len, 16) };
        let mut plan =
            DoublePlan { len, rows_at_once, roots: roots(size, size, &|k| k)?, bluestein: None, half_turns: None };
        if !is_direct {
            let chirp = roots(len, 2 * len, &|k| chirp_power(k, len))?;
            let (mut filter, mut spare) = (Scratch::<Pair>::zeroed(size)?, Scratch::new(size)?);
            for (k, value) in chirp.iter().enumerate() {
                // This factor is that of the inverse transform, which ends the convolution.
                filter[k] = Pair(conjugate(value.0) / Simd::splat(size as f64));
                filter[(size - k) % size] = filter[k];
            }
            let is_in_spare = plan.transform(&mut filter, &mut spare).0.as_ptr() != filter.as_ptr();
            plan.bluestein = Some([chirp, if is_in_spare { spare } else { filter }]);
        }
        if real {
            plan.half_turns = Some(roots(len / 2 + 1, 2 * len, &|k| k)?);
        }
        Ok(plan)
    }

    /// How much room [`DoublePlan::run`] needs. A [`Quad`] has room for two numbers, one for each of its buffers.
    pub fn work_len(&self) -> usize {
        self.roots.len()
    }

    /// The buffer that holds the result, and the other.
    #[inline(never)]
    fn transform<'a>(&self, data: &'a mut [Pair], spare: &'a mut [Pair]) -> (&'a mut [Pair], &'a mut [Pair]) {
        stockham::interleaved(data, spare, cast_slice(&self.roots), self.rows_at_once)
    }

    /// Transforms each row of `src` into `dst`. Real rows are taken in pairs, and their spectra have one more element.
    #[optimize(size)]
    pub fn run(&self, src: &[Pair], dst: &mut [Pair], work: &mut [Quad], inverse: bool) {
        let (len, step, bins) = (self.len, self.rows_at_once, self.len + usize::from(self.half_turns.is_some()));
        let (src_len, dst_len) = if inverse { (bins, len) } else { (len, bins) };
        let share = 1.0 / len as f64;
        let (before, after) = if inverse { (CONJUGATED, [share, -share]) } else { (UNCHANGED, UNCHANGED) };
        let (data, spare) = cast_slice_mut(work).split_at_mut(self.roots.len());
        for (src, dst) in src.chunks(step * src_len).zip(dst.chunks_mut(step * dst_len)) {
            for lane in 0..step {
                // Spare lanes repeat the last row.
                let mut row = &src[(lane * src_len).min(src.len() - src_len)..][..src_len];
                if let Some(turns) = self.half_turns.as_ref().filter(|_| inverse) {
                    // As in NumPy, the imaginary parts at both ends, which a real signal cannot have, are ignored.
                    let (first, last) = (row[0].0[0], row[len].0[0]);
                    spare[0] = Pair::splat([0.5 * (first + last), 0.5 * (first - last)]);
                    untangle(row, 1, turns, &mut spare[..len], CONJUGATED);
                    row = spare;
                }
                copy_scaled(row, 1, &mut data[lane..], step, len, before);
            }
            let spectra = match &self.bluestein {
                Some([chirp, response]) => self.convolve_with_chirp(data, spare, chirp, response),
                None => self.transform(data, spare).0,
            };
            for (lane, row) in dst.chunks_mut(dst_len).enumerate() {
                match self.half_turns.as_ref().filter(|_| !inverse) {
                    Some(turns) => {
                        let [even, odd] = spectra[lane].0.to_array();
                        (row[0], row[len]) = (Pair::splat([even + odd, 0.0]), Pair::splat([even - odd, 0.0]));
                        untangle(&spectra[lane..], step, turns, &mut row[..len], UNCHANGED);
                    }
                    None => copy_scaled(&spectra[lane..], step, row, 1, len, after),
                }
            }
        }
    }

    /// Bluestein's method, on the row at the start of `data`.
    #[optimize(size)]
    fn convolve_with_chirp<'a>(
        &self,
        data: &'a mut [Pair],
        spare: &'a mut [Pair],
        chirp: &[Pair],
        response: &[Pair],
    ) -> &'a mut [Pair] {
        multiply(data, chirp, UNCHANGED);
        bytemuck::fill_zeroes(&mut data[self.len..]);
        let (data, spare) = self.transform(data, spare);
        multiply(data, response, UNCHANGED);
        copy_scaled(data, 1, spare, 1, data.len(), CONJUGATED);
        let (data, _) = self.transform(spare, data);
        multiply(data, chirp, CONJUGATED);
        data
    }
}

/// Copies `len` numbers that lie `from` apart to places that lie `to` apart.
#[inline(never)]
fn copy_scaled(src: &[Pair], from: usize, dst: &mut [Pair], to: usize, len: usize, scale: Scale) {
    let scale = Simd::from_array(scale);
    for k in indices(len) {
        dst[k * to] = Pair(src[k * from].0 * scale);
    }
}

/// Scales the start of `data`, and then multiplies it by `factors`.
#[inline(never)]
fn multiply(data: &mut [Pair], factors: &[Pair], scale: Scale) {
    for (value, &factor) in data.iter_mut().zip(factors) {
        *value = Pair(value.0 * Simd::from_array(scale)) * factor;
    }
}

/// Goes from the spectrum of the pairs, whose elements lie `step` apart, to that of the samples. With the weights
/// [`CONJUGATED`] it goes back.
#[inline(never)]
fn untangle(src: &[Pair], step: usize, half_turns: &[Pair], dst: &mut [Pair], scale: Scale) {
    let (half, scale) = (dst.len(), Simd::from_array(scale) * Simd::splat(0.5));
    let one = opaque_load(&const { f64x2::from_array([1.0, 0.0]) });
    for (k, turn) in half_turns.iter().enumerate().skip(1) {
        let (low, high) = (src[k * step], Pair(conjugate(src[(half - k) * step].0)));
        let moved = (low - high) * Pair((one - times_i(turn.0)) * scale);
        (dst[k], dst[half - k]) = (high + moved, Pair(conjugate((low - moved).0)));
    }
}
