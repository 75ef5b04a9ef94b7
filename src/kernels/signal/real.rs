//! Transforms of real rows of an even length, as complex ones of half that length: the even samples are the real parts and
//! the odd samples the imaginary parts. A spectrum has one more element than that, from zero to the Nyquist frequency.

use super::lanes::Lanes;
use super::{Complex, Plan, Quad, roots};
use crate::error::AllocResult;
use crate::tensor::Scratch;

pub struct RealPlan {
    half: Plan,
    /// `(1 - i exp(-πik / half)) / 2`, for `k` a little past the middle.
    weights: Scratch<Complex>,
}

impl RealPlan {
    /// For rows of `2 * half` real numbers.
    #[optimize(size)]
    pub fn new(half: usize) -> AllocResult<RealPlan> {
        let mut weights = roots(half / 2 + 4, 2 * half, &|k| k)?;
        weights.iter_mut().for_each(|root| *root = [0.5 + 0.5 * root[1], -0.5 * root[0]]);
        Ok(RealPlan { half: Plan::new(half)?, weights })
    }

    /// How much room [`RealPlan::run`] needs.
    pub fn work_len(&self) -> usize {
        self.half.work_len() + (self.half.rows_at_once() * self.half.len).div_ceil(4)
    }

    /// Turns rows of samples, taken in pairs, into spectra, or spectra into samples if `inverse`.
    #[optimize(size)]
    pub fn run(&self, src: &[Complex], dst: &mut [Complex], work: &mut [Quad], inverse: bool) {
        let (half, rows) = (self.half.len, self.half.rows_at_once());
        let (work, packed) = work.split_at_mut(self.half.work_len());
        let (src_len, dst_len) = if inverse { (half + 1, half) } else { (half, half + 1) };
        for (src, dst) in src.chunks(rows * src_len).zip(dst.chunks_mut(rows * dst_len)) {
            let packed = &mut bytemuck::cast_slice_mut(packed)[..src.len() / src_len * half];
            if inverse {
                for (spectrum, packed) in src.chunks(half + 1).zip(packed.chunks_mut(half)) {
                    // As in NumPy, the imaginary parts at both ends, which a real signal cannot have, are ignored.
                    let (first, last) = (spectrum[0][0], spectrum[half][0]);
                    packed[0] = [0.5 * (first + last), 0.5 * (first - last)];
                    self.untangle(spectrum, packed, -1.0);
                }
                self.half.run(packed, dst, work, true);
            } else {
                self.half.run(src, packed, work, false);
                for (packed, spectrum) in packed.chunks(half).zip(dst.chunks_mut(half + 1)) {
                    let [even, odd] = packed[0];
                    (spectrum[0], spectrum[half]) = ([even + odd, 0.0], [even - odd, 0.0]);
                    self.untangle(packed, spectrum, 1.0);
                }
            }
        }
    }

    /// Goes between the spectrum of the pairs and that of the samples, in which frequencies `k` and `half - k` mix. A `sign` of
    /// -1 conjugates the weights, which goes back.
    #[inline(never)]
    fn untangle(&self, src: &[Complex], dst: &mut [Complex], sign: f32) {
        let (half, weights) = (self.half.len, &*self.weights);
        let mix = |k: usize, low: Quad, high: Quad| {
            let moved = (low - high) * Quad::load(weights, k).scaled([1.0, sign]);
            (high + moved, (low - moved).mirrored())
        };
        if half < 8 {
            for k in 1..half / 2 + 1 {
                let (low, high) = mix(k, Quad::splat(src[k]), Quad::splat(src[half - k]).mirrored());
                (dst[k], dst[half - k]) = (low.to_array()[0], high.to_array()[3]);
            }
            return;
        }
        for k in (1..half / 2 + 1).step_by(4) {
            let (low, high) = mix(k, Quad::load(src, k), Quad::load(src, half - k - 3).mirrored());
            low.store(dst, k);
            high.store(dst, half - k - 3);
        }
    }
}
