//! The inner loops of the gradients of windows. Each pairs some pixels of a window's input with as many of
//! its output. Channels go 16 at a time, then 4, then fewer, so none is visited twice and few channels need no padding.

use super::{advance, load, store};
use crate::simd::*;

const WIDE: usize = 16;

/// Where a grid lies in a slice: its first element, and the distances between its lines and between its pixels.
#[derive(Clone, Copy)]
pub struct Place {
    pub start: usize,
    pub line: usize,
    pub pixel: usize,
}

/// `lines` x `pixels` runs of `len` elements. None of the three is zero.
#[derive(Clone, Copy)]
pub struct Grid {
    pub lines: usize,
    pub pixels: usize,
    pub len: usize,
    pub input: Place,
    pub output: Place,
}

#[derive(Clone, Copy)]
pub enum Weights<'a> {
    PerChannel(&'a [f32]),
    Uniform(f32),
}

impl Grid {
    /// Adds `dy` times the weights to `dx`.
    #[inline(never)]
    pub fn spread(&self, dy: &[f32], weights: Weights, dx: &mut [f32]) {
        let uniform;
        let (grid, step) = match weights {
            Weights::PerChannel(weights) => (*self, Spread { weights: weights[..self.len].as_ptr(), mask: !0 }),
            Weights::Uniform(weight) => {
                uniform = [weight; WIDE];
                (self.merged(), Spread { weights: uniform.as_ptr(), mask: 0 })
            }
        };
        let input = dx.as_mut_ptr().wrapping_add(self.checked(&self.input, dx.len()));
        // SAFETY: the grid lies within both slices, and there is a weight for each channel.
        unsafe { grid.run(&step, input, dy[self.checked(&self.output, dy.len())..].as_ptr()) }
    }

    /// Adds each of `dy` to `dx` where `x` is first largest among the `taps`, which are distances from the input's pixel.
    #[inline(never)]
    pub fn route(&self, x: &[f32], dy: &[f32], taps: &[usize], dx: &mut [f32]) {
        let reach = taps.iter().fold(0, |reach, &tap| opaque(tap).max(reach));
        let input = self.checked(&self.input, x[reach..].len().min(dx[reach..].len()));
        let (dy, dx) = (&dy[self.checked(&self.output, dy.len())..], dx.as_mut_ptr());
        let step = Route { taps, to_x: x.as_ptr().expose_provenance().wrapping_sub(dx.addr()) };
        let mut grid = self.merged();
        let are_apart = taps.windows(2).all(|pair| opaque(pair[0]).abs_diff(pair[1]) >= 8);
        // SAFETY: the grid lies within all three slices, even from its furthest tap.
        unsafe {
            let (dx, dy) = (dx.add(input), dy.as_ptr());
            let done = match taps.len() {
                3 if are_apart => grid.route_at_once::<3, 8>(&step, dx, dy),
                4 if are_apart => grid.route_at_once::<4, 8>(&step, dx, dy),
                9 if are_apart => grid.route_at_once::<9, 4>(&step, dx, dy),
                _ => 0,
            };
            grid.len -= done;
            grid.run(&step, dx.add(done), dy.add(done));
        }
    }

    /// Routes the channels that fill vectors of `N`, and says how many those are. A window stays in registers, and is stored only
    /// after all its loads: rows often lie a multiple of 4 KiB apart, and then each load would wait for the store before it.
    ///
    /// # Safety
    /// As for [`Grid::run`]. The `TAPS` taps are at least `N` apart.
    #[inline(never)]
    unsafe fn route_at_once<const TAPS: usize, const N: usize>(
        &self,
        step: &Route,
        dx: *const f32,
        dy: *const f32,
    ) -> usize {
        let (end, to_x) = (self.len / N * N, step.to_x);
        let taps: [_; TAPS] = std::array::from_fn(|tap| step.taps[tap] * size_of::<f32>());
        self.visit::<1>(
            dx,
            dy,
            #[inline(always)]
            |_, dx, dy| {
                let mut channel = 0;
                while channel < end {
                    // SAFETY: each vector lies within a run.
                    unsafe {
                        let (dx, mut largest) = (dx.add(channel), constant(&f32::NEG_INFINITY));
                        let (x, mut values) = (advance(dx, to_x), [largest; TAPS]);
                        for tap in 0..TAPS {
                            values[tap] = load::<N>(x.byte_add(taps[tap]));
                            largest = pmax(largest, values[tap]);
                        }
                        let mut unclaimed = load::<N>(dy.add(channel)).to_bits();
                        for tap in 0..TAPS {
                            let won = unclaimed & values[tap].simd_eq(largest).to_simd().cast();
                            values[tap] = load(dx.byte_add(taps[tap])) + Simd::<f32, N>::from_bits(won);
                            unclaimed ^= won;
                        }
                        for tap in 0..TAPS {
                            store(dx.byte_add(taps[tap]).cast_mut(), values[tap]);
                        }
                    }
                    channel = opaque(channel + N);
                }
            },
        );
        end
    }

    /// Adds the products of `x` and `dy` to the total of their channel.
    #[inline(never)]
    pub fn correlate(&self, x: &[f32], dy: &[f32], totals: &mut [f64]) {
        let (x, dy) = (&x[self.checked(&self.input, x.len())..], &dy[self.checked(&self.output, dy.len())..]);
        let (mut at, mut sums) = (0, [0.0; WIDE]);
        while at < self.len {
            let (x, dy) = (x[at..].as_ptr(), dy[at..].as_ptr());
            // SAFETY: the grid lies within both slices, and each arm reads no more channels than are left.
            let lanes = unsafe {
                match self.len - at {
                    WIDE.. => self.dot::<WIDE, WIDE, 1>(x, dy, &mut sums),
                    4.. => self.dot::<4, 4, 4>(x, dy, &mut sums),
                    2.. => self.dot::<2, 4, 4>(x, dy, &mut sums),
                    _ => self.dot::<1, 4, 4>(x, dy, &mut sums),
                }
            };
            totals[at..].iter_mut().zip(&sums[..opaque(lanes)]).for_each(|(total, &sum)| *total += f64::from(sum));
            at += lanes;
        }
    }

    /// The start of `place`, after checking that the grid ends within `len`.
    #[inline(never)]
    fn checked(&self, place: &Place, len: usize) -> usize {
        let reach = |count: usize, step: usize| (count as u64 - 1) * step as u64;
        let last = place.start as u64 + reach(self.lines, place.line) + reach(self.pixels, place.pixel);
        assert!(last + self.len as u64 <= len as u64);
        place.start
    }

    /// For work that is the same in every channel: if the pixels of a line have no gaps, they become one.
    #[inline(never)]
    fn merged(&self) -> Self {
        if self.pixels > 1 && (self.input.pixel != self.len || self.output.pixel != self.len) {
            return *self;
        }
        let [input, output] = [self.input, self.output].map(|place| Place { pixel: place.line, ..place });
        Self { lines: 1, pixels: self.lines, len: self.pixels * self.len, input, output }
    }

    /// # Safety
    /// `step` is sound for each element of the grid, whose first are `input` and `output`.
    #[inline(always)]
    unsafe fn run(&self, step: &impl Step, input: *const f32, output: *const f32) {
        let mut at = self.len / WIDE * WIDE;
        // SAFETY: each vector lies within a run.
        unsafe {
            if at > 0 {
                self.visit::<1>(input, output, |_, input, output| {
                    let mut channel = 0;
                    while channel < at {
                        step.run::<WIDE, WIDE>(input.add(channel), output.add(channel), channel);
                        channel = opaque(channel + WIDE);
                    }
                });
            }
            while at < self.len {
                let (input, output) = (input.add(at), output.add(at));
                match self.len - at {
                    4.. => self.visit::<1>(input, output, |_, input, output| step.run::<4, 4>(input, output, at)),
                    3 => self.visit::<1>(input, output, |_, input, output| step.run::<3, 4>(input, output, at)),
                    2 => self.visit::<1>(input, output, |_, input, output| step.run::<2, 4>(input, output, at)),
                    _ => self.visit::<1>(input, output, |_, input, output| step.run::<1, 4>(input, output, at)),
                }
                at += 4;
            }
        }
    }

    /// Sums `N` channels, and returns `N`. Pixels take turns among `SUMS` sums, so that none waits for the one before.
    ///
    /// # Safety
    /// Each run of the grid has `N` elements from `x` and `dy` on.
    #[inline(always)]
    unsafe fn dot<const N: usize, const LANES: usize, const SUMS: usize>(
        &self,
        x: *const f32,
        dy: *const f32,
        out: &mut [f32; WIDE],
    ) -> usize {
        let mut sums = [Simd::<f32, LANES>::splat(0.0); SUMS];
        self.visit::<SUMS>(x, dy, |turn, x, dy| {
            // SAFETY: the caller's promise.
            sums[turn] = unsafe { mul_add(load_part::<N, LANES>(x), load_part::<N, LANES>(dy), sums[turn]) };
        });
        sums[1..].iter().fold(sums[0], |total, sum| total + sum).copy_to_slice(out);
        N
    }

    /// Calls `visit` with the start of each run, and a count of them that wraps at `TURNS`.
    #[inline(always)]
    fn visit<const TURNS: usize>(
        &self,
        mut input: *const f32,
        mut output: *const f32,
        mut visit: impl FnMut(usize, *const f32, *const f32),
    ) {
        let [input_pixel, output_pixel] =
            [self.input.pixel, self.output.pixel].map(|step| opaque(step.wrapping_mul(size_of::<f32>())));
        for _ in 0..self.lines {
            let (mut from, mut to, mut left) = (input, output, self.pixels);
            'line: loop {
                for turn in 0..TURNS {
                    visit(turn, from, to);
                    (from, to, left) = (advance(from, input_pixel), advance(to, output_pixel), left - 1);
                    if left == 0 {
                        break 'line;
                    }
                }
            }
            (input, output) = (input.wrapping_add(self.input.line), output.wrapping_add(self.output.line));
        }
    }
}

/// What is done to `N` elements of a run, from `channel` on, in a vector of `LANES`.
trait Step {
    unsafe fn run<const N: usize, const LANES: usize>(&self, input: *const f32, output: *const f32, channel: usize);
}

struct Spread {
    weights: *const f32,
    /// Zero if every channel reads the first weights.
    mask: usize,
}

impl Step for Spread {
    #[inline(always)]
    unsafe fn run<const N: usize, const LANES: usize>(&self, dx: *const f32, dy: *const f32, channel: usize) {
        // SAFETY: `Grid::spread` checked all three, and holds `dx` mutably.
        unsafe {
            let weights = load_part::<N, LANES>(self.weights.add(channel & self.mask));
            store_part::<N, LANES>(
                dx.cast_mut(),
                mul_add(load_part::<N, LANES>(dy), weights, load_part::<N, LANES>(dx)),
            );
        }
    }
}

struct Route<'a> {
    taps: &'a [usize],
    /// Bytes from `dx` to `x`.
    to_x: usize,
}

impl Step for Route<'_> {
    #[inline(always)]
    unsafe fn run<const N: usize, const LANES: usize>(&self, dx: *const f32, dy: *const f32, _: usize) {
        // SAFETY: `Grid::route` checked all three, and holds `dx` mutably.
        unsafe {
            let x = advance(dx, self.to_x);
            let value = |tap: usize| load_part::<N, LANES>(x.add(tap));
            let largest =
                self.taps.iter().fold(constant(&f32::NEG_INFINITY), |largest, &tap| pmax(largest, value(tap)));
            let mut unclaimed = load_part::<N, LANES>(dy).to_bits();
            for &tap in self.taps {
                let won = unclaimed & value(tap).simd_eq(largest).to_simd().cast();
                let sum = load_part::<N, LANES>(dx.add(tap)) + Simd::<f32, LANES>::from_bits(won);
                store_part::<N, LANES>(dx.add(tap).cast_mut(), sum);
                unclaimed ^= won;
            }
        }
    }
}

/// `N` floats in the first lanes. `LANES` is `N`, or 4 if that is more.
///
/// # Safety
/// `N` floats are readable at `from`.
#[inline(always)]
unsafe fn load_part<const N: usize, const LANES: usize>(from: *const f32) -> Simd<f32, LANES> {
    // SAFETY: the caller's promise.
    unsafe {
        let pair = || from_registers(|_| u64x2::splat(from.cast::<u64>().read_unaligned()));
        match N {
            1 => Simd::splat(*from),
            2 => pair(),
            3 => {
                let mut lanes: Simd<f32, LANES> = pair();
                lanes[2] = *from.add(2);
                lanes
            }
            _ => load(from),
        }
    }
}

/// # Safety
/// `N` floats are writable at `to`.
#[inline(always)]
unsafe fn store_part<const N: usize, const LANES: usize>(to: *mut f32, value: Simd<f32, LANES>) {
    // SAFETY: the caller's promise.
    unsafe {
        if N >= 4 {
            return store(to, value);
        }
        if N >= 2 {
            to.cast::<u64>().write_unaligned(register::<u64, 2, _, _>(value, 0)[0]);
        }
        if N != 2 {
            *to.add(N - 1) = value[N - 1];
        }
    }
}
