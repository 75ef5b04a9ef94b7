//! Discrete Fourier transforms of rows of any length, in O(n log n).
//!
//! One SIMD transform, [`stockham`], does the work, and a plan says how a length fills its four lanes. An inverse transform
//! is a forward one between two conjugations. A row's result depends on that row alone. This module plans for float32, and
//! [`double`] for float64.

mod double;
mod grid;
mod lanes;
mod pair;
mod quad;
mod real;
mod stockham;

pub use double::DoublePlan;
use grid::Grid;
pub use quad::{Complex, Quad};
pub use real::RealPlan;
use stockham::{butterfly4, next_radix};

use crate::error::AllocResult;
use crate::simd::{f64x2, transpose4};
use crate::tensor::Scratch;

/// The ratios of neighbouring terms in Taylor's series for the cosine and the sine, last first. They leave an error of 2e-18
/// within an eighth of a turn.
static TAYLOR_RATIOS: [[f64; 2]; 8] = {
    let (mut ratios, mut term) = ([[0.0; 2]; 8], 0);
    while term < 8 {
        let power = (16 - 2 * term) as f64;
        ratios[term] = [1.0 / (power * (power - 1.0)), 1.0 / (power * (power + 1.0))];
        term += 1;
    }
    ratios
};

/// `exp(-2πik / n)`, which is exact at each quarter turn.
#[inline(never)]
#[optimize(size)]
pub fn root_of_unity(k: usize, n: usize) -> [f64; 2] {
    let (quarters, n) = (4.0 * k as f64, n as f64);
    let nearest = (quarters / n).round_ties_even();
    let angle = (nearest * n - quarters) / n * std::f64::consts::FRAC_PI_2;
    let (one, square) = (f64x2::splat(1.0), f64x2::splat(angle * angle));
    let series = TAYLOR_RATIOS.iter().fold(one, |rest, &ratios| one - square * f64x2::from_array(ratios) * rest);
    let (cos, sin) = (series[0], angle * series[1]);
    [[cos, sin], [sin, -cos], [-cos, -sin], [-sin, cos]][nearest as usize % 4]
}

/// The `n`th roots of unity to the powers that `power` gives for each index below `len`.
#[inline(never)]
fn roots(len: usize, n: usize, power: &dyn Fn(usize) -> usize) -> AllocResult<Scratch<Complex>> {
    let mut table = Scratch::new(len)?;
    for (index, slot) in table.iter_mut().enumerate() {
        *slot = root_of_unity(power(index), n).map(|part| part as f32);
    }
    Ok(table)
}

#[inline(never)]
fn has_radices(mut len: usize, largest: usize) -> bool {
    while let Some(radix) = next_radix(len).filter(|&radix| radix <= largest) {
        len /= radix;
    }
    len == 1
}

/// The fewest units that have only small factors, and make room for Bluestein's convolution of `len` numbers.
#[inline(never)]
#[optimize(size)]
fn bluestein_units(len: usize, unit: usize) -> usize {
    let mut units = (2 * len - 1).div_ceil(unit);
    while !has_radices(units, 5) {
        units += 1;
    }
    units
}

/// Element `k` of the chirp for `len` numbers is this power of the `2 * len`th root of unity.
fn chirp_power(k: usize, len: usize) -> usize {
    ((k as u64).pow(2) % (2 * len as u64)) as usize
}

/// Factors for the real and imaginary parts that leave a number as it is.
const UNCHANGED: [f32; 2] = [1.0, 1.0];

/// The factors that a transform applies to its input and to its output.
#[derive(Clone, Copy)]
struct Scales([f32; 2], [f32; 2]);

impl Scales {
    fn new(len: usize, inverse: bool) -> Scales {
        let share = 1.0 / len as f32;
        if inverse { Scales([1.0, -1.0], [share, -share]) } else { Scales(UNCHANGED, UNCHANGED) }
    }
}

/// For each of the other methods, the length past which a grid is faster (Node 20, Zen 3).
const LONGEST_ACROSS_ROWS: usize = 1 << 15;
const LONGEST_WITHIN_ROW: usize = 1 << 20;
const LONGEST_BLUESTEIN: usize = 1 << 17;

/// The tables for complex transforms of one length.
pub struct Plan {
    len: usize,
    method: Method,
}

enum Method {
    /// Each lane takes a row.
    AcrossRows { roots: Scratch<Complex> },
    /// Each lane takes every fourth element of one row, and a last butterfly across the lanes joins them.
    WithinRow { roots: Scratch<Complex>, joins: [Scratch<Complex>; 3] },
    /// A row that is too long for the cache is folded into a grid.
    Folded(Box<Grid>),
    /// A convolution with a chirp, which is computed at a longer length that has small factors.
    Bluestein { padded: Box<Grid>, chirp: Scratch<Complex>, response: Scratch<Complex> },
}

impl Plan {
    /// `len` is from 1 to 2^29.
    #[optimize(size)]
    pub fn new(len: usize) -> AllocResult<Plan> {
        let method = if !has_radices(len, stockham::MAX_RADIX) {
            Self::bluestein(len)?
        } else if len > if len.is_multiple_of(4) { LONGEST_WITHIN_ROW } else { LONGEST_ACROSS_ROWS } {
            let width = (1..=grid::WIDTH).rfind(|&width| len.is_multiple_of(width)).unwrap_or(1);
            Method::Folded(Grid::new(len / width, width)?)
        } else if len >= 32 && len.is_multiple_of(4) {
            let join = |lane: usize| roots(len / 4, len, &|k| lane * k);
            Method::WithinRow { roots: join(4)?, joins: [join(1)?, join(2)?, join(3)?] }
        } else {
            Method::AcrossRows { roots: roots(len, len, &|k| k)? }
        };
        Ok(Plan { len, method })
    }

    #[optimize(size)]
    fn bluestein(len: usize) -> AllocResult<Method> {
        let is_long = len > LONGEST_BLUESTEIN;
        let unit = if is_long { grid::WIDTH } else { grid::STRIP };
        let units = bluestein_units(len, unit);
        let mut response = Scratch::zeroed(units * unit)?;
        let padded = if is_long { Grid::new(units, unit) } else { Grid::new(1, units * unit) }?;
        let chirp = roots(len, 2 * len, &|k| chirp_power(k, len))?;
        for (k, &[re, im]) in chirp.iter().enumerate() {
            response[k] = [re, -im];
            response[(units * unit - k) % (units * unit)] = [re, -im];
        }
        padded.convolve(&mut response, None, &mut Scratch::new(padded.spare_len())?);
        Ok(Method::Bluestein { padded, chirp, response })
    }

    /// How much room [`Plan::run`] needs.
    #[inline(never)]
    pub fn work_len(&self) -> usize {
        match &self.method {
            Method::AcrossRows { roots } | Method::WithinRow { roots, .. } => 2 * roots.len(),
            Method::Folded(grid) | Method::Bluestein { padded: grid, .. } => grid.work_len(),
        }
    }

    /// How many rows it transforms at once.
    pub fn rows_at_once(&self) -> usize {
        if matches!(self.method, Method::AcrossRows { .. }) { 4 } else { 1 }
    }

    /// Transforms each row of `src` into `dst`.
    #[inline(never)]
    pub fn run(&self, src: &[Complex], dst: &mut [Complex], work: &mut [Quad], inverse: bool) {
        let (scales, step) = (Scales::new(self.len, inverse), self.rows_at_once() * self.len);
        let work = &mut work[..self.work_len()];
        for (src, dst) in src.chunks(step).zip(dst.chunks_mut(step)) {
            let (first, second) = work.split_at_mut(work.len() / 2);
            match &self.method {
                Method::AcrossRows { roots } => across_rows(src, dst, first, second, roots, scales),
                Method::WithinRow { roots, joins } => {
                    for (slot, four) in first.iter_mut().zip(src.as_chunks::<4>().0) {
                        *slot = Quad::load(four, 0).scaled(scales.0);
                    }
                    join_lanes(stockham::transform(first, second, roots), joins, dst, scales.1);
                }
                Method::Folded(grid) => grid.transform(src, dst, work, scales),
                Method::Bluestein { padded, chirp, response } => {
                    let (signal, spare) = padded.cells_in(work);
                    multiply(src, chirp, signal, Scales(scales.0, UNCHANGED));
                    bytemuck::fill_zeroes(&mut signal[self.len..]);
                    padded.convolve(signal, Some(response), spare);
                    multiply(signal, chirp, dst, Scales(UNCHANGED, scales.1));
                }
            }
        }
    }
}

/// Transforms one to four rows. Spare lanes repeat the last row.
#[inline(never)]
fn across_rows(
    src: &[Complex],
    dst: &mut [Complex],
    data: &mut [Quad],
    spare: &mut [Quad],
    roots: &[Complex],
    scales: Scales,
) {
    let starts: [usize; 4] = std::array::from_fn(|lane| (lane * data.len()).min(src.len() - data.len()));
    for (k, slot) in data.iter_mut().enumerate() {
        *slot = Quad::from_array(starts.map(|start| src[start + k])).scaled(scales.0);
    }
    for (k, value) in stockham::transform(data, spare, roots).iter().enumerate() {
        for (start, number) in starts.into_iter().zip(value.scaled(scales.1).to_array()) {
            dst[start + k] = number;
        }
    }
}

/// Calls `visit` with the start of each four of `len` elements. The last four may overlap their neighbours.
#[inline(always)]
fn in_fours(len: usize, mut visit: impl FnMut(usize)) {
    (0..len.div_ceil(4)).for_each(|index| visit((4 * index).min(len - 4)));
}

#[inline(never)]
fn join_lanes(lanes: &[Quad], joins: &[Scratch<Complex>; 3], dst: &mut [Complex], scale: [f32; 2]) {
    let len = lanes.len();
    let joins = [&joins[0][..len], &joins[1][..len], &joins[2][..len]];
    in_fours(len, |k| {
        let block = &lanes[k..k + 4];
        let re = transpose4([block[0].re, block[1].re, block[2].re, block[3].re]);
        let im = transpose4([block[0].im, block[1].im, block[2].im, block[3].im]);
        let lane = |index: usize| Quad { re: re[index], im: im[index] };
        let turned = |index: usize| lane(index) * Quad::load(joins[index - 1], k);
        for (quarter, value) in butterfly4([lane(0), turned(1), turned(2), turned(3)]).into_iter().enumerate() {
            value.scaled(scale).store(dst, quarter * len + k);
        }
    });
}

/// Multiplies the start of `src` by `factors`, of which there are at least four.
#[inline(never)]
fn multiply(src: &[Complex], factors: &[Complex], dst: &mut [Complex], scales: Scales) {
    in_fours(factors.len(), |k| {
        (Quad::load(src, k).scaled(scales.0) * Quad::load(factors, k)).scaled(scales.1).store(dst, k);
    });
}
