//! Runs an elementwise [`Kernel`] over broadcast operands without building the stretched copies.
//!
//! Rows of middling length each get a call (`rows`). Otherwise the output is cut into *blocks*: a stretch of one long row,
//! or many short rows together. Within a block an operand is read in place, is one value, or is *staged*: laid out in a small
//! buffer, which is kept while the same pattern recurs. So a bias of three channels costs no more than a scalar.
#![allow(unsafe_code)]

pub mod arithmetic;
pub mod cast;
pub mod complex;
mod kernel;
pub mod math;
mod rows;

use std::mem::MaybeUninit;

use arrayvec::ArrayVec;
pub use kernel::{Kernel, MAX_OPERANDS};
use kernel::{MAX_VECTOR, Run};

use crate::kernels::layout::copy_unchecked;
use crate::plan::{Cursor, Loop, MAX_LOOPS};
use crate::pool::{self, SharedPtr};
use crate::simd::u64x2;

/// Elements of up to 8 bytes in a block of short rows: three staged operands still fit in the first-level cache.
const STAGE: usize = 1024;
/// Elements in a task, and the most in a block of one row.
const TASK: usize = pool::TASK_BYTES / 8;

type Vector = MaybeUninit<[u64x2; MAX_VECTOR / 16]>;
type Stage = MaybeUninit<[u64x2; STAGE / 2]>;
type Inputs<'a> = [&'a [u8]; MAX_OPERANDS];

#[derive(Clone, Copy, PartialEq)]
enum Access {
    InPlace,
    Single,
    Staged,
}

/// Fills `out`, which is not empty, in order. `loops` hold each input's strides; inputs past the kernel's last are ignored.
pub fn run(kernel: &Kernel, loops: &[Loop<MAX_OPERANDS>], inputs: Inputs, out: &mut [u8]) {
    let size = loops.iter().map(|each| each.len).product::<usize>();
    assert!(size > 0 && size * kernel.out_width as usize == out.len());
    for (i, input) in inputs.iter().enumerate() {
        assert!(loops.iter().all(|each| each.strides[i] >= 0));
        let reach = loops.iter().map(|each| (each.len as u64 - 1) * each.strides[i] as u64).sum::<u64>();
        assert!((reach + 1) * kernel.widths[i] as u64 <= input.len() as u64);
    }
    let inputs_used = kernel.widths.iter().take_while(|&&width| width != 0).count();
    assert!(loops.iter().all(|each| each.strides[..inputs_used].iter().any(|&stride| stride != 0)));
    if let [outer @ .., rows, row] = loops
        && rows::suit(kernel, rows, row)
    {
        // SAFETY: the loops stay within every slice.
        return unsafe { rows::run(kernel, outer, rows, row, &inputs, out) };
    }
    let stage = if kernel.widths.contains(&16) { STAGE / 2 } else { STAGE };
    let single = [Loop { len: 1, strides: [1; MAX_OPERANDS] }];
    let plan = Blocks::new(if loops.is_empty() { &single } else { loops }, stage);
    let out = SharedPtr::new(out.as_mut_ptr());
    let per_task = if pool::threads() > 1 { TASK.div_ceil(plan.step * plan.inner_size) } else { plan.count };
    pool::for_each(plan.count.div_ceil(per_task), &|task| {
        // SAFETY: the loops stay within every slice, and each block has its own part of the output.
        unsafe { plan.run(kernel, &inputs, out.get(), task * per_task..plan.count.min((task + 1) * per_task)) }
    });
}

impl Kernel {
    /// Fills `out`, which is not empty, from inputs that each hold as many elements or one. It does nothing and returns false
    /// if there is enough work to repay planning it.
    #[inline]
    pub fn run_small(&self, inputs: Inputs, len: usize, out: &mut [u8]) -> bool {
        if len > TASK {
            return false;
        }
        assert!(len > 0 && len * self.out_width as usize == out.len());
        let operands = std::array::from_fn(|i| {
            let width = self.widths[i] as usize;
            assert!(inputs[i].len() >= width);
            (inputs[i].as_ptr(), inputs[i].len() < len * width)
        });
        assert!((0..MAX_OPERANDS).any(|i| self.widths[i] != 0 && !operands[i].1));
        // SAFETY: the lengths were checked above, and the output is borrowed uniquely.
        unsafe { self.run_block(operands, out.as_mut_ptr(), len) };
        true
    }

    /// Computes `len` elements on the calling thread. Each operand is an address, and whether it holds one value for all.
    ///
    /// # Safety
    /// `out` has room for `len` elements and overlaps no operand. Each operand that the kernel takes holds one element or
    /// `len`, as it says, and at least one holds `len`.
    pub(super) unsafe fn run_block(&self, operands: [(*const u8, bool); MAX_OPERANDS], out: *mut u8, len: usize) {
        let mut vectors = [Vector::uninit(); MAX_OPERANDS];
        let mut run = Run { inputs: operands.map(|(address, _)| address), masks: [!0; MAX_OPERANDS], out, len };
        // SAFETY: the caller's promise, and each single value is spread over a whole vector.
        unsafe {
            for (i, vector) in vectors.iter_mut().enumerate().filter(|&(i, _)| operands[i].1) {
                splat(run.inputs[i], self.widths[i] as usize, vector);
                (run.inputs[i], run.masks[i]) = (vector.as_ptr().cast(), 0);
            }
            call(self, &mut run);
        }
    }

    /// Replaces each of `values` with its result. The kernel is unary, from float32 to float32.
    #[inline(never)]
    pub fn run_in_place(&self, values: &mut [f32]) {
        assert!(self.widths == [4, 0, 0] && self.out_width == 4);
        // A last vector that overlapped its neighbour would be computed twice, so the remainder runs apart.
        let (whole, rest) = values.split_at_mut(values.len() - values.len() % self.lanes as usize);
        for part in [whole, rest].into_iter().filter(|part| !part.is_empty()) {
            let (len, out) = (part.len(), part.as_mut_ptr().cast::<u8>());
            // SAFETY: the one input and the output are the same `len` elements, and each is read before it is written.
            unsafe { call(self, &mut Run { inputs: [out; MAX_OPERANDS], masks: [!0; MAX_OPERANDS], out, len }) };
        }
    }
}

/// A block is `step` turns of the loop `cut`, with all the loops inside it.
struct Blocks<'a> {
    outer: &'a [Loop<MAX_OPERANDS>],
    cut: &'a Loop<MAX_OPERANDS>,
    inner: &'a [Loop<MAX_OPERANDS>],
    inner_size: usize,
    step: usize,
    count: usize,
    access: [Access; MAX_OPERANDS],
}

impl<'a> Blocks<'a> {
    /// A staged block has at most `stage` elements.
    fn new(loops: &'a [Loop<MAX_OPERANDS>], stage: usize) -> Self {
        let (mut at, mut inner_size) = (loops.len() - 1, 1);
        let by_rows = (at == 0 || loops[at].len > stage / 2) && loops[at].strides.iter().all(|&stride| stride <= 1);
        while !by_rows && at > 0 && inner_size * loops[at].len <= stage / 2 {
            inner_size *= loops[at].len;
            at -= 1;
        }
        let (outer, cut, inner) = (&loops[..at], &loops[at], &loops[at + 1..]);
        let step = cut.len.min(if by_rows { TASK } else { stage / inner_size });
        let access = std::array::from_fn(|i| {
            let contiguous =
                |size: usize, each: &Loop<_>| (each.strides[i] == size as isize).then_some(size * each.len);
            match &loops[at..] {
                block if block.iter().all(|each| each.strides[i] == 0) => Access::Single,
                block if block.iter().rev().try_fold(1, contiguous).is_some() => Access::InPlace,
                _ => Access::Staged,
            }
        });
        let count = outer.iter().fold(cut.len.div_ceil(step), |count, each| count * each.len);
        Self { outer, cut, inner, inner_size, step, count, access }
    }

    unsafe fn run(&self, kernel: &Kernel, inputs: &Inputs, out: *mut u8, blocks: std::ops::Range<usize>) {
        let per_cut = self.cut.len.div_ceil(self.step);
        let (outer, mut turn) = (blocks.start / per_cut, blocks.start % per_cut * self.step);
        let mut cursor = Cursor::at(self.outer, outer);
        let mut done = (outer * self.cut.len + turn) * self.inner_size;
        let mut stages = [Stage::uninit(); MAX_OPERANDS];
        // Where each stage was filled from, and with how many turns.
        let mut staged = [(std::ptr::null(), 0); MAX_OPERANDS];
        for _ in blocks {
            let turns = self.step.min(self.cut.len - turn);
            // SAFETY: the block lies within the loops, and a staged one fits in a `Stage`.
            unsafe {
                let out = out.add(done * kernel.out_width as usize);
                let mut run =
                    Run { inputs: [out; MAX_OPERANDS], masks: [!0; MAX_OPERANDS], out, len: turns * self.inner_size };
                for i in (0..MAX_OPERANDS).take_while(|&i| kernel.widths[i] != 0) {
                    let (width, stage) = (kernel.widths[i] as usize, stages[i].as_mut_ptr().cast::<u8>());
                    let offset = cursor.offsets[i] + turn as isize * self.cut.strides[i];
                    let src = inputs[i].as_ptr().add(offset as usize * width);
                    let fresh = staged[i].0 == src && staged[i].1 >= turns;
                    run.inputs[i] = if self.access[i] == Access::InPlace { src } else { stage };
                    run.masks[i] = if self.access[i] == Access::Single { 0 } else { !0 };
                    match self.access[i] {
                        Access::Single if !fresh => splat(src, width, stage.cast()),
                        Access::Staged if !fresh => self.stage(i, turns, width, src, stage),
                        _ => continue,
                    }
                    staged[i] = (src, turns);
                }
                call(kernel, &mut run);
            }
            done += turns * self.inner_size;
            turn += turns;
            if turn == self.cut.len {
                turn = 0;
                cursor.advance();
            }
        }
    }

    #[inline(never)]
    unsafe fn stage(&self, input: usize, turns: usize, width: usize, src: *const u8, stage: *mut u8) {
        let mut loops = ArrayVec::<Loop<2>, MAX_LOOPS>::new();
        let mut stride = turns * self.inner_size;
        for (i, each) in [self.cut].into_iter().chain(self.inner).enumerate() {
            let len = if i == 0 { turns } else { each.len };
            stride /= len;
            loops.push(Loop { len, strides: [each.strides[input], stride as isize] });
        }
        // SAFETY: these are the block's loops, with the stage as a contiguous destination.
        unsafe { copy_unchecked(&loops, width, src, stage) }
    }
}

#[inline]
unsafe fn call(kernel: &Kernel, run: &mut Run) {
    // SAFETY: the caller vouches for the run, and the kernel gets it only if it is long enough.
    unsafe { if run.len >= kernel.lanes as usize { (kernel.run)(run) } else { run_short(kernel, run) } }
}

#[inline]
unsafe fn splat(src: *const u8, width: usize, vector: *mut Vector) {
    // SAFETY: the caller passes one aligned element, and room for a vector.
    unsafe {
        let first = match width {
            1 => *src as u64 * 0x0101_0101_0101_0101,
            2 => *src.cast::<u16>() as u64 * 0x0001_0001_0001_0001,
            4 => *src.cast::<u32>() as u64 * 0x0000_0001_0000_0001,
            _ => *src.cast::<u64>(),
        };
        let bits = if width == 16 { src.cast::<u64x2>().read_unaligned() } else { u64x2::splat(first) };
        (*vector).write([bits; MAX_VECTOR / 16]);
    }
}

/// Runs fewer elements than a vector holds through copies padded with their first element.
#[inline(never)]
unsafe fn run_short(kernel: &Kernel, run: &mut Run) {
    let (len, out) = (run.len, run.out);
    let mut vectors = [Vector::uninit(); MAX_OPERANDS + 1];
    let copy = |width: u8, src: *const u8, dst: *mut u8| {
        // SAFETY: both sides hold `len` elements.
        unsafe { super::layout::copy_bytes(src, dst, len * width as usize) }
    };
    // SAFETY: every input that the kernel reads is then a whole vector, as is its output.
    unsafe {
        for (i, vector) in vectors.iter_mut().enumerate().take(MAX_OPERANDS) {
            if kernel.widths[i] != 0 && run.masks[i] != 0 {
                splat(run.inputs[i], kernel.widths[i] as usize, vector);
                copy(kernel.widths[i], run.inputs[i], vector.as_mut_ptr().cast());
                run.inputs[i] = vector.as_ptr().cast();
            }
        }
        (run.len, run.out) = (kernel.lanes as usize, vectors[MAX_OPERANDS].as_mut_ptr().cast());
        (kernel.run)(run);
        copy(kernel.out_width, run.out, out);
    }
}
