//! What can be made of the taps of a run (see `runs`).

use std::ops::Add;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::runs::{Fold, Run, Tap, VECTOR_BYTES, Windows};
use super::walk::Target;
use crate::kernels::dense::gemm::thin::add_scaled;
use crate::kernels::reduce::argmax::{Ordered, low_bits};
use crate::kernels::reduce::walk::indices;
use crate::simd::*;

/// The place of a window that holds nothing but padding and NaN. As an int32 it is -1.
pub const NOWHERE: u32 = u32::MAX;

/// For integers of 1, 2, 4 and 8 bytes.
pub static INTEGER_MAXIMA: [Fold; 4] = [
    Fold { run: maxima::<i8, 64>, out_width: 1 },
    Fold { run: maxima::<i16, 32>, out_width: 2 },
    Fold { run: maxima::<i32, 8>, out_width: 4 },
    Fold { run: maxima::<i64, 2>, out_width: 8 },
];
pub const FLOAT64_PRODUCTS: Fold = Fold { run: products, out_width: 8 };

/// For `f32`, `f64` and `i64`.
pub static DILATIONS: [Fold; 3] = [
    Fold { run: dilations::<f32, 16>, out_width: 4 },
    Fold { run: dilations::<f64, 8>, out_width: 8 },
    Fold { run: dilations::<i64, 2>, out_width: 8 },
];
pub static PLACES: [Fold; 3] = [
    Fold { run: places::<f32, 16>, out_width: 4 },
    Fold { run: places::<f64, 4>, out_width: 4 },
    Fold { run: places::<i64, 1>, out_width: 4 },
];

/// Lanes past the end of `x` have no meaning. There the copy is a loop, as around a call V8 would keep the totals in memory.
#[inline(always)]
fn load<T: SimdElement + Pod, const N: usize>(x: &[T], at: usize, spare: &mut [T; N]) -> Simd<T, N> {
    let rest = &x[at..];
    Simd::from_array(*rest.first_chunk().unwrap_or_else(|| {
        indices(rest.len()).for_each(|lane| spare[lane] = rest[lane]);
        spare
    }))
}

/// For each vector of the run, folds its taps by `step`, and stores what `finish` makes of the total.
#[inline(always)]
fn each_vector<A: Copy, U: SimdElement + Pod, const N: usize>(
    (windows, run, out): (&Windows, &Run, &mut [u8]),
    start: A,
    mut step: impl FnMut(A, Tap) -> A,
    finish: impl Fn(A) -> Simd<U, N>,
) {
    const { assert!(size_of::<[U; N]>() <= VECTOR_BYTES) };
    let (out, channels) = (cast_slice_mut::<u8, U>(out), windows.channels);
    // Where the vector starts within its piece, within its pixel, and in `out`; and where the piece starts in the input.
    let (mut done, mut channel, mut written, mut piece) = (0, 0, 0, run.first.input);
    let (turn, end) = (N % channels.max(1), run.pieces * run.len);
    while written < end {
        let (mut total, mut left) =
            (start, Tap { input: piece.wrapping_add(done), weights: run.first.weights.wrapping_add(channel) });
        // Were the counts known here, LLVM would make a copy of the loop for each that may be 0.
        for _ in 0..opaque_load(&run.taps[0]) {
            let mut tap = left;
            for _ in 0..opaque_load(&run.taps[1]) {
                total = step(total, tap);
                tap = tap.moved(run.steps[1], 1);
                tap.input = opaque(tap.input);
            }
            left = left.moved(run.steps[0], 1);
        }
        let (result, rest) = (finish(total), &mut out[written + done..]);
        match rest.first_chunk_mut() {
            Some(vector) => *vector = result.to_array(),
            None => rest.copy_from_slice(&result.to_array()[..rest.len()]),
        }
        done += N;
        channel += turn;
        if channel >= channels {
            channel -= channels;
        }
        if done >= run.len {
            (done, channel, written, piece) = (0, 0, written + run.len, piece.wrapping_add(run.pitch));
        }
    }
}

fn maxima<T: Ordered, const N: usize>(windows: &Windows, run: &Run, out: &mut [u8]) {
    let (x, spare) = (cast_slice::<u8, T>(windows.x), &mut [T::zeroed(); N]);
    let ordered = |x| T::flipped(x, Simd::splat(low_bits(windows.flip)));
    let step = |best, tap: Tap| T::larger(best, ordered(load(x, tap.input, spare)));
    each_vector((windows, run, out), constant(T::LOWEST), step, ordered);
}

/// A depthwise convolution.
fn products(windows: &Windows, run: &Run, out: &mut [u8]) {
    let (x, filter, spare) = (cast_slice(windows.x), cast_slice(windows.filter), &mut [0.0; 8]);
    if windows.channels == 1 && run.pieces == 1 {
        return scaled_taps(x, filter, run, &mut cast_slice_mut(out)[..run.len]);
    }
    let step = |sum, tap: Tap| mul_add(load(x, tap.input, spare), Simd::from_slice(&filter[tap.weights..]), sum);
    each_vector((windows, run, out), f64x8::splat(0.0), step, |sum| sum);
}

/// With one channel, a tap has one weight for the whole run, which spares loading it again and again.
#[inline(never)]
#[optimize(size)]
fn scaled_taps(x: &[f64], filter: &[f64], run: &Run, out: &mut [f64]) {
    /// So many sums stay in the first-level cache for all the taps.
    const PIECE: usize = 512;
    for (piece, sums) in out.chunks_mut(PIECE).enumerate() {
        sums.fill(0.0);
        for row in 0..run.taps[0] {
            for column in 0..run.taps[1] {
                let tap = run.first.moved(run.steps[0], row).moved(run.steps[1], column);
                add_scaled(sums, &x[tap.input + piece * PIECE..], filter[tap.weights]);
            }
        }
    }
}

/// The maxima after adding the filter. Integers wrap.
fn dilations<T: Ordered, const N: usize>(windows: &Windows, run: &Run, out: &mut [u8])
where
    Simd<T, N>: Add<Output = Simd<T, N>>,
{
    let (x, filter, spare) = (cast_slice::<u8, T>(windows.x), cast_slice(windows.filter), &mut [T::zeroed(); N]);
    let step = |best, tap: Tap| T::larger(best, load(x, tap.input, spare) + Simd::from_slice(&filter[tap.weights..]));
    each_vector((windows, run, out), constant(T::LOWEST), step, |best| best);
}

/// The place of the maximum, after adding the filter. Of equal sums, the last one that is taken wins.
fn places<T: Ordered, const N: usize>(windows: &Windows, run: &Run, out: &mut [u8])
where
    Simd<T, N>: Add<Output = Simd<T, N>>,
{
    let (x, filter, spare) = (cast_slice::<u8, T>(windows.x), cast_slice(windows.filter), &mut [T::zeroed(); N]);
    let (is_of_filter, nowhere) = (matches!(windows.places.target, Target::Filter), Simd::splat(NOWHERE));
    let step = |(best, place), tap: Tap| {
        let value = load(x, tap.input, spare) + Simd::from_slice(&filter[tap.weights..]);
        let here = Simd::splat(if is_of_filter { tap.weights } else { tap.input } as u32);
        (T::larger(best, value), T::reaches(value, best).cast::<i32>().select(here, place))
    };
    let lanes = Simd::from_array(std::array::from_fn(|lane| lane as u32)) - Simd::splat(run.origin as u32);
    let finish = |(_, place): (_, Simd<u32, N>)| place.simd_eq(nowhere).select(nowhere, place + lanes);
    each_vector((windows, run, out), (constant(T::LOWEST), nowhere), step, finish);
}
