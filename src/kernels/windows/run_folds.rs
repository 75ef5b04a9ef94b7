//! What can be made of the taps of a run (see `runs`).

use std::ops::Add;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::runs::{Fold, Run, VECTOR_BYTES, Windows};
use crate::kernels::reduce::argmax::{Ordered, low_bits};
use crate::kernels::reduce::walk::indices;
use crate::simd::*;

/// The place of a window that holds nothing but padding and NaN.
pub const NOWHERE: i32 = -1;

/// For integers of 1, 2, 4 and 8 bytes.
pub static INTEGER_MAXIMA: [Fold; 4] = [
    Fold { run: maxima::<i8, 64>, out_width: 1 },
    Fold { run: maxima::<i16, 32>, out_width: 2 },
    Fold { run: maxima::<i32, 8>, out_width: 4 },
    Fold { run: maxima::<i64, 2>, out_width: 8 },
];
pub const FLOAT64_MAXIMA: Fold = Fold { run: maxima::<f64, 8>, out_width: 8 };
pub const FLOAT64_SUMS: Fold = Fold { run: sums, out_width: 8 };
pub const FLOAT64_PRODUCTS: Fold = Fold { run: products, out_width: 8 };

/// For `f32`, `f64` and `i64`.
pub static DILATIONS: [Fold; 3] = [
    Fold { run: dilations::<f32, 16>, out_width: 4 },
    Fold { run: dilations::<f64, 8>, out_width: 8 },
    Fold { run: dilations::<i64, 2>, out_width: 8 },
];
pub static PLACES: [Fold; 3] = [
    Fold { run: places::<f32, 8>, out_width: 4 },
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

/// Where the inner loop is: how far a tap lies from the first in the input, and where its weights are.
#[derive(Clone, Copy)]
struct Tap {
    offset: usize,
    weights: usize,
}

/// For each vector of the run, folds its taps by `step`, which is also told where the vector starts in the input, and stores
/// what `finish` makes of the total.
#[inline(always)]
fn each_vector<A: Copy, U: SimdElement + Pod, const N: usize>(
    (windows, run, len, out): (&Windows, &Run, usize, &mut [u8]),
    start: A,
    mut step: impl FnMut(A, usize, Tap) -> A,
    finish: impl Fn(A, usize) -> Simd<U, N>,
) {
    const { assert!(size_of::<[U; N]>() <= VECTOR_BYTES) };
    let (out, mut channel, mut done) = (cast_slice_mut::<u8, U>(out), 0, 0);
    let Windows { channels, tap_len, .. } = *windows;
    while done < len {
        let (mut total, mut left) = (start, Tap { offset: 0, weights: run.filter + channel });
        // Were the counts known here, LLVM would make a copy of the loop for each that may be 0.
        for _ in 0..opaque_load(&run.taps[0]) {
            let mut tap = left;
            for _ in 0..opaque_load(&run.taps[1]) {
                total = step(total, run.input + done, tap);
                tap = Tap { offset: opaque(tap.offset.wrapping_add(run.steps[1])), weights: tap.weights + tap_len };
            }
            left.offset = left.offset.wrapping_add(run.steps[0]);
            left.weights += windows.columns.filter * tap_len;
        }
        let (result, rest) = (finish(total, run.input + done), &mut out[done..]);
        match rest.first_chunk_mut() {
            Some(vector) => *vector = result.to_array(),
            None => rest.copy_from_slice(&result.to_array()[..rest.len()]),
        }
        done += N;
        channel = (channel + N) % channels.max(1);
    }
}

/// NaN is passed over.
fn maxima<T: Ordered, const N: usize>(windows: &Windows, run: &Run, len: usize, out: &mut [u8]) {
    let (x, spare) = (cast_slice::<u8, T>(windows.x), &mut [T::zeroed(); N]);
    let ordered = |x| if T::IS_FLOAT { x } else { T::flipped(x, Simd::splat(low_bits(windows.flip))) };
    let step = |best, at, tap: Tap| T::larger(best, ordered(load(x, at + tap.offset, spare)));
    each_vector((windows, run, len, out), constant(T::LOWEST), step, |best, _| ordered(best));
}

fn sums(windows: &Windows, run: &Run, len: usize, out: &mut [u8]) {
    let (x, spare) = (cast_slice(windows.x), &mut [0.0; 8]);
    let divisor = f64x8::splat(if windows.averages { (run.taps[0] * run.taps[1]).max(1) as f64 } else { 1.0 });
    let step = |sum, at, tap: Tap| sum + load(x, at + tap.offset, spare);
    each_vector((windows, run, len, out), f64x8::splat(0.0), step, |sum, _| sum / divisor);
}

/// A depthwise convolution.
fn products(windows: &Windows, run: &Run, len: usize, out: &mut [u8]) {
    let (x, filter, spare) = (cast_slice(windows.x), cast_slice(windows.filter), &mut [0.0; 8]);
    let step =
        |sum, at, tap: Tap| mul_add(load(x, at + tap.offset, spare), Simd::from_slice(&filter[tap.weights..]), sum);
    each_vector((windows, run, len, out), f64x8::splat(0.0), step, |sum, _| sum);
}

/// The maxima after adding the filter. Integers wrap.
fn dilations<T: Ordered, const N: usize>(windows: &Windows, run: &Run, len: usize, out: &mut [u8])
where
    Simd<T, N>: Add<Output = Simd<T, N>>,
{
    let (x, filter, spare) = (cast_slice::<u8, T>(windows.x), cast_slice(windows.filter), &mut [T::zeroed(); N]);
    let step = |best, at, tap: Tap| {
        T::larger(best, load(x, at + tap.offset, spare) + Simd::from_slice(&filter[tap.weights..]))
    };
    each_vector((windows, run, len, out), constant(T::LOWEST), step, |best, _| best);
}

/// The flat index of the first maximum. The taps are taken from the last, so that an equal one can win too.
fn places<T: Ordered, const N: usize>(windows: &Windows, run: &Run, len: usize, out: &mut [u8]) {
    let (x, spare, nowhere) = (cast_slice::<u8, T>(windows.x), &mut [T::zeroed(); N], Simd::<i32, N>::splat(NOWHERE));
    let reach = |axis: usize| run.taps[axis].wrapping_sub(1).wrapping_mul(run.steps[axis]);
    let (last, lanes) = (reach(0).wrapping_add(reach(1)), Simd::from_array(std::array::from_fn(|lane| lane as i32)));
    let step = |(best, place), at, tap: Tap| {
        let value = load(x, at + last - tap.offset, spare);
        let wins = T::reaches(value, best).cast::<i32>();
        (T::larger(best, value), wins.select(Simd::splat((last - tap.offset) as i32), place))
    };
    let finish = |(_, place): (_, Simd<i32, N>), at: usize| {
        place.simd_eq(nowhere).select(nowhere, place + lanes + Simd::splat((at - run.origin) as i32))
    };
    each_vector((windows, run, len, out), (constant(T::LOWEST), nowhere), step, finish);
}
