//! The one loop that every elementwise kernel is an instance of.

use crate::simd::{Simd, SimdElement, opaque};

pub const MAX_OPERANDS: usize = 3;

/// The most bytes that a kernel loads from one operand, or stores, in one iteration.
pub(super) const MAX_VECTOR: usize = 128;

/// A contiguous run of at least one vector's worth of elements.
pub(super) struct Run {
    pub inputs: [*const u8; MAX_OPERANDS],
    /// ANDed with the position at which each input is read. It is all ones for an input that advances, and zero for a
    /// broadcast one, which points at a vector of copies of its value. At least one input advances.
    pub masks: [usize; MAX_OPERANDS],
    pub out: *mut u8,
    pub len: usize,
}

/// A function of one to three vectors, compiled into a loop. Its types are erased, so that one driver runs every kernel.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub(super) run: unsafe fn(&Run),
    pub(super) lanes: u8,
    /// Bytes per element of each input; 0 past the last.
    pub(super) widths: [u8; MAX_OPERANDS],
    pub(super) out_width: u8,
    /// Whether it keeps a broadcast input in a register. It then reads only that input's first element.
    pub(super) holds_singles: bool,
}

impl Kernel {
    /// `function` captures nothing. Its lane count `N` sets how far the loop is unrolled; `N = 1` gives a scalar loop.
    pub const fn unary<A: SimdElement, U: SimdElement, const N: usize, F>(_function: F) -> Kernel
    where
        F: Fn(Simd<A, N>) -> Simd<U, N> + Copy,
    {
        // SAFETY: the driver passes a run that fits the widths and lanes recorded with this function.
        Self::new::<U, N>(|run| unsafe { each(run, |i| conjure::<F>()(load(run, 0, i))) }, [size_of::<A>(), 0, 0])
    }

    pub const fn binary<A: SimdElement, U: SimdElement, const N: usize, F>(_function: F) -> Kernel
    where
        F: Fn(Simd<A, N>, Simd<A, N>) -> Simd<U, N> + Copy,
    {
        // SAFETY: as in `unary`.
        let run = |run: &Run| unsafe { each(run, |i| conjure::<F>()(load(run, 0, i), load(run, 1, i))) };
        Self::new::<U, N>(run, [size_of::<A>(), size_of::<A>(), 0])
    }

    /// Like [`Kernel::binary`], for a cheap and common function. On wide vectors of 32-bit lanes it gets two more loops, which
    /// hold a single operand in a register: that takes a quarter off an outer product (Node 26, Zen 3).
    pub const fn hot_binary<A: SimdElement, U: SimdElement, const N: usize, F>(function: F) -> Kernel
    where
        F: Fn(Simd<A, N>, Simd<A, N>) -> Simd<U, N> + Copy,
    {
        if const { size_of::<A>() != 4 || N != 16 } {
            return Self::binary(function);
        }
        // SAFETY: as in `unary`, and where one input stays put the other advances.
        let run = |run: &Run| unsafe {
            let advancing =
                |input: usize, at: usize| run.inputs[input].cast::<A>().add(at).cast::<Simd<A, N>>().read_unaligned();
            if run.masks[0] == 0 {
                let a = single(run, 0);
                each(run, |i| conjure::<F>()(a, advancing(1, i)));
            } else if run.masks[1] == 0 {
                let b = single(run, 1);
                each(run, |i| conjure::<F>()(advancing(0, i), b));
            } else {
                each(run, |i| conjure::<F>()(advancing(0, i), advancing(1, i)));
            }
        };
        Kernel { holds_singles: true, ..Self::new::<U, N>(run, [size_of::<A>(), size_of::<A>(), 0]) }
    }

    /// A function of one operand and two scalars, which it holds in registers.
    pub const fn with_scalars<A: SimdElement, U: SimdElement, const N: usize, F>(_function: F) -> Kernel
    where
        F: Fn(Simd<A, N>, Simd<A, N>, Simd<A, N>) -> Simd<U, N> + Copy,
    {
        // SAFETY: as in `unary`.
        let run = |run: &Run| unsafe {
            let (b, c) = (single(run, 1), single(run, 2));
            each(run, |i| conjure::<F>()(load(run, 0, i), b, c));
        };
        Self::new::<U, N>(run, [size_of::<A>(); MAX_OPERANDS])
    }

    pub const fn ternary<A: SimdElement, B: SimdElement, U: SimdElement, const N: usize, F>(_function: F) -> Kernel
    where
        F: Fn(Simd<A, N>, Simd<B, N>, Simd<B, N>) -> Simd<U, N> + Copy,
    {
        // SAFETY: as in `unary`.
        let run =
            |run: &Run| unsafe { each(run, |i| conjure::<F>()(load(run, 0, i), load(run, 1, i), load(run, 2, i))) };
        Self::new::<U, N>(run, [size_of::<A>(), size_of::<B>(), size_of::<B>()])
    }

    /// `where`, for a `function` of bools and two operands. If the condition is one broadcast bool, the run is a plain
    /// copy.
    pub const fn choice<B: SimdElement, const N: usize, F>(_function: F) -> Kernel
    where
        F: Fn(Simd<u8, N>, Simd<B, N>, Simd<B, N>) -> Simd<B, N> + Copy,
    {
        // SAFETY: as in `unary`.
        let run = |run: &Run| unsafe {
            if run.masks[0] == 0 {
                let chosen = if *run.inputs[0] != 0 { 1 } else { 2 };
                each(run, |i| load::<B, N>(run, chosen, i));
            } else {
                each(run, |i| conjure::<F>()(load(run, 0, i), load(run, 1, i), load(run, 2, i)));
            }
        };
        Self::new::<B, N>(run, [1, size_of::<B>(), size_of::<B>()])
    }

    /// A function of single elements, for complex128, which no vector has as a lane. An operand that it lacks is `()`.
    pub const fn one_by_one<A, B, C, U, F: Fn(A, B, C) -> U + Copy>(_function: F) -> Kernel {
        // SAFETY: as in `unary`.
        let run = |run: &Run| unsafe {
            for at in (0..run.len).map(opaque) {
                let result = conjure::<F>()(element(run, 0, at), element(run, 1, at), element(run, 2, at));
                run.out.cast::<U>().add(at).write_unaligned(result);
            }
        };
        Self::new::<U, 1>(run, [size_of::<A>(), size_of::<B>(), size_of::<C>()])
    }

    pub fn is_unary(&self) -> bool {
        self.widths[1] == 0
    }

    const fn new<U, const N: usize>(run: unsafe fn(&Run), [a, b, c]: [usize; MAX_OPERANDS]) -> Kernel {
        assert!(N * size_of::<U>() <= MAX_VECTOR && N * a <= MAX_VECTOR && N * b <= MAX_VECTOR);
        let widths = [a as u8, b as u8, c as u8];
        Kernel { run, lanes: N as u8, widths, out_width: size_of::<U>() as u8, holds_singles: false }
    }
}

/// Recreates a function that captures nothing, so that a plain function pointer can call it.
///
/// # Safety
/// A value of `F` has existed.
#[inline(always)]
unsafe fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a kernel cannot capture variables") };
    // SAFETY: this is a copy of a value with no bytes.
    unsafe { std::mem::zeroed() }
}

#[inline(always)]
unsafe fn load<T: SimdElement, const N: usize>(run: &Run, input: usize, at: usize) -> Simd<T, N> {
    // SAFETY: an input holds `run.len` elements if it advances, and `N` if not.
    unsafe { run.inputs[input].add((at * size_of::<T>()) & run.masks[input]).cast::<Simd<T, N>>().read_unaligned() }
}

#[inline(always)]
unsafe fn element<T>(run: &Run, input: usize, at: usize) -> T {
    // SAFETY: as in `load`, and reading `()` touches no memory.
    unsafe { run.inputs[input].add((at * size_of::<T>()) & run.masks[input]).cast::<T>().read_unaligned() }
}

#[inline(always)]
unsafe fn single<T: SimdElement, const N: usize>(run: &Run, input: usize) -> Simd<T, N> {
    // SAFETY: every input holds an element.
    Simd::splat(unsafe { *run.inputs[input].cast::<T>() })
}

/// Stores `compute(at)` for each vector of the run. The last vector is moved back to overlap the one before it, so there is
/// no scalar tail and the body is compiled once. Hiding the position from LLVM saves up to a tenth of the time (Node 26,
/// Zen 3).
#[inline(always)]
unsafe fn each<U: SimdElement, const N: usize>(run: &Run, compute: impl Fn(usize) -> Simd<U, N>) {
    debug_assert!(run.len >= N);
    let (mut at, last) = (0, run.len - N);
    loop {
        loop {
            // SAFETY: the output holds `run.len` elements.
            unsafe { run.out.cast::<U>().add(at).cast::<Simd<U, N>>().write_unaligned(compute(at)) };
            at = opaque(at + N);
            if at > last {
                break;
            }
        }
        if at == run.len {
            return;
        }
        at = opaque(last);
    }
}
