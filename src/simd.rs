//! What portable SIMD lacks: wasm's relaxed and pseudo-min/max instructions, on vectors of any whole number of registers.
//!
//! Each kernel exists once. The build turns every relaxed instruction into its plain equivalent and the loader puts it back
//! where the engine has it (scripts/build/relaxed.mjs), so a kernel must be right whether or not [`mul_add`] is fused.
//!
//! LLVM compiles [`pmin`] and [`pmax`] to the relaxed minimum and maximum, with the operands in the same order, and the build
//! turns those back for every engine. But LLVM emits the same instructions for `simd_min` and `simd_max` of floats, and for
//! `f32::min` and `f32::max` in a loop that it vectorises. These then return a NaN in the first operand, though Rust promises
//! to ignore it. So clippy.toml forbids them.
#![allow(unsafe_code)]

use std::hint::black_box;
pub use std::simd::prelude::*;
pub use std::simd::{Select, SimdCast, SimdElement, StdFloat};

/// Defines a function of 128-bit vectors that is a wasm instruction where the build has `$feature`.
macro_rules! instruction {
    ($name:ident($($arg:ident: $type:ty),+) -> $out:ty, $feature:literal, $intrinsic:ident, $portable:expr) => {
        #[inline(always)]
        fn $name($($arg: $type),+) -> $out {
            #[cfg(target_feature = $feature)]
            return std::arch::wasm32::$intrinsic($($arg.into()),+).into();
            #[cfg(not(target_feature = $feature))]
            return $portable;
        }
    };
}

instruction!(madd32(a: f32x4, b: f32x4, c: f32x4) -> f32x4, "relaxed-simd", f32x4_relaxed_madd, a * b + c);
instruction!(madd64(a: f64x2, b: f64x2, c: f64x2) -> f64x2, "relaxed-simd", f64x2_relaxed_madd, a * b + c);
instruction!(pmin32(a: f32x4, b: f32x4) -> f32x4, "simd128", f32x4_pmin, b.simd_lt(a).select(b, a));
instruction!(pmin64(a: f64x2, b: f64x2) -> f64x2, "simd128", f64x2_pmin, b.simd_lt(a).select(b, a));
instruction!(pmax32(a: f32x4, b: f32x4) -> f32x4, "simd128", f32x4_pmax, a.simd_lt(b).select(b, a));
instruction!(pmax64(a: f64x2, b: f64x2) -> f64x2, "simd128", f64x2_pmax, a.simd_lt(b).select(b, a));
instruction!(laneselect(a: i32x4, b: i32x4, mask: i32x4) -> i32x4, "relaxed-simd", i32x4_relaxed_laneselect, a & mask | b & !mask);
instruction!(demote64(a: f64x2) -> f32x4, "simd128", f32x4_demote_f64x2_zero, a.cast().resize(0.0));
instruction!(swizzle(a: u8x16, indices: u8x16) -> u8x16, "relaxed-simd", i8x16_relaxed_swizzle, a.swizzle_dyn(indices));
instruction!(narrow32(a: i32x4, b: i32x4) -> i16x8, "simd128", i16x8_narrow_i32x4, join(a.cast(), b.cast()));
instruction!(narrow16(a: i16x8, b: i16x8) -> i8x16, "simd128", i8x16_narrow_i16x8, join(a.cast(), b.cast()));
instruction!(dot16(a: i16x8, b: i16x8) -> i32x4, "simd128", i32x4_dot_i16x8, lane_dots(a.cast(), b.cast()));
instruction!(dot8(a: i8x16, b: i8x16, c: i32x4) -> i32x4, "relaxed-simd", i32x4_relaxed_dot_i8x16_i7x16_add, lane_dots(a.cast(), b.cast()) + c);

#[cfg(not(target_feature = "relaxed-simd"))]
fn lane_dots<const N: usize>(a: Simd<i32, N>, b: Simd<i32, N>) -> i32x4 {
    Simd::from_array(std::array::from_fn(|i| (a * b)[i * N / 4..][..N / 4].iter().sum()))
}

#[cfg(not(target_feature = "simd128"))]
fn join<T: SimdElement, const N: usize, const M: usize>(a: Simd<T, N>, b: Simd<T, N>) -> Simd<T, M> {
    Simd::from_array(std::array::from_fn(|i| if i < N { a[i] } else { b[i - N] }))
}

/// The `index`th 128-bit register of `vector`, as any kind of lanes.
#[inline(always)]
pub fn register<U: SimdElement, const M: usize, T: SimdElement, const N: usize>(
    vector: Simd<T, N>,
    index: usize,
) -> Simd<U, M> {
    const { assert!(size_of::<Simd<U, M>>() == 16) };
    assert!(index < size_of::<Simd<T, N>>() / 16);
    // SAFETY: the register lies within the vector, and every bit pattern is a valid lane.
    unsafe { (&raw const vector).cast::<Simd<U, M>>().add(index).read_unaligned() }
}

/// Assembles a vector from its 128-bit registers.
#[inline(always)]
pub fn from_registers<T: SimdElement, const N: usize, U: SimdElement, const M: usize>(
    part: impl Fn(usize) -> Simd<U, M>,
) -> Simd<T, N> {
    const { assert!(size_of::<Simd<U, M>>() == 16 && (size_of::<T>() * N).is_multiple_of(16)) };
    let mut vector = std::mem::MaybeUninit::<Simd<T, N>>::uninit();
    // SAFETY: the registers cover the vector exactly, and every bit pattern is a valid lane.
    unsafe {
        for index in 0..size_of::<T>() * N / 16 {
            vector.as_mut_ptr().cast::<Simd<U, M>>().add(index).write_unaligned(part(index));
        }
        vector.assume_init()
    }
}

/// The lane types of floating-point vectors.
pub trait Float: SimdElement {}
impl Float for f32 {}
impl Float for f64 {}

macro_rules! by_register {
    ($T:ty, $single:ident, $double:ident, $($arg:ident),+) => {
        if size_of::<$T>() == 4 {
            from_registers(#[inline(always)] |i| $single($(register($arg, i)),+))
        } else {
            from_registers(#[inline(always)] |i| $double($(register($arg, i)),+))
        }
    };
}

/// `a * b + c`, fused where the engine has relaxed SIMD and the CPU has the instruction.
#[inline(always)]
pub fn mul_add<T: Float, const N: usize>(a: Simd<T, N>, b: Simd<T, N>, c: Simd<T, N>) -> Simd<T, N> {
    by_register!(T, madd32, madd64, a, b, c)
}

/// The smaller of each pair, or `a` if either is NaN. One instruction on x86, where the exact minimum takes nine.
#[inline(always)]
pub fn pmin<T: Float, const N: usize>(a: Simd<T, N>, b: Simd<T, N>) -> Simd<T, N> {
    by_register!(T, pmin32, pmin64, a, b)
}

/// The larger of each pair, or `a` if either is NaN.
#[inline(always)]
pub fn pmax<T: Float, const N: usize>(a: Simd<T, N>, b: Simd<T, N>) -> Simd<T, N> {
    by_register!(T, pmax32, pmax64, a, b)
}

/// `mask.select(a, b)` for lanes of 32 or 64 bits: one instruction with relaxed SIMD, where `select` takes three on x86.
#[inline(always)]
pub fn blend<T: SimdElement, const N: usize>(mask: Mask<T::Mask, N>, a: Simd<T, N>, b: Simd<T, N>) -> Simd<T, N> {
    const { assert!(size_of::<T>() >= 4) };
    let mask = mask.to_simd();
    from_registers(
        #[inline(always)]
        |i| laneselect(register(a, i), register(b, i), register(mask, i)),
    )
}

/// Narrows lanes that already fit in `i8`, such as a mask's.
#[inline(always)]
pub fn narrow_to_bytes(x: i32x16) -> i8x16 {
    narrow16(narrow32(register(x, 0), register(x, 1)), narrow32(register(x, 2), register(x, 3)))
}

/// A comparison's result as bools, which are stored as bytes of 0 and 1.
#[inline(always)]
pub fn to_bools<M: std::simd::MaskElement, const N: usize>(mask: Mask<M, N>) -> Simd<u8, N> {
    let bytes: Simd<i8, N> = if size_of::<M>() == 4 && N == 16 {
        let lanes = mask.to_simd();
        let narrowed = narrow_to_bytes(from_registers::<_, _, i32, 4>(|i| register(lanes, i)));
        Simd::from_array(std::array::from_fn(|i| narrowed[i % 16]))
    } else {
        mask.cast::<i8>().to_simd()
    };
    (-bytes).cast()
}

/// `a` where the bool is set and `b` elsewhere. Each register tests its own word of the bools, as widening them takes shuffles
/// that x86 lacks.
#[inline(always)]
pub fn blend_by_bools(bools: u8x16, a: u32x16, b: u32x16) -> u32x16 {
    let words: u32x4 = register(bools, 0);
    let own_byte = opaque_load(&const { u32x4::from_array([0xff, 0xff << 8, 0xff << 16, 0xff << 24]) });
    from_registers::<_, _, u32, 4>(
        #[inline(always)]
        |i| blend((Simd::splat(words[i]) & own_byte).simd_eq(Simd::splat(0)), register(b, i), register(a, i)),
    )
}

/// Transposes a 4x4 block held as four rows.
#[inline(always)]
pub fn transpose4<T: SimdElement>([a, b, c, d]: [Simd<T, 4>; 4]) -> [Simd<T, 4>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [first, second, third, fourth]
}

/// Whether the CPU is an x86, which has 16 vector registers where Arm has 32. It shows in the NaN that an invalid operation
/// gives, whose sign bit only x86 sets.
pub fn is_x86() -> bool {
    (black_box(f32::INFINITY) - black_box(f32::INFINITY)).is_sign_negative()
}

/// The sums of the products of each two neighbouring lanes.
#[inline(always)]
pub fn dot_words(a: i16x8, b: i16x8) -> i32x4 {
    dot16(a, b)
}

/// `sums` plus the products of each four neighbouring lanes. A negative lane of `b` gives a result that depends on the CPU.
#[inline(always)]
pub fn dot_bytes(a: i8x16, b: i8x16, sums: i32x4) -> i32x4 {
    dot8(a, b, sums)
}

/// Whether [`dot_bytes`] is the CPU's own instruction, which shows in how it reads a negative `b`: Arm's as signed and x86's
/// (VNNI) as unsigned. Older x86s saturate, and the plain form in scripts/build/relaxed.mjs drops bits.
pub fn has_fast_dot_bytes() -> bool {
    let sum = dot8(black_box(i8x16::splat(127)), black_box(i8x16::splat(-1)), i32x4::splat(0))[0];
    sum == -4 * 127 || sum == 4 * 127 * 255
}

/// Whether [`mul_add`] rounds once. The square of this number has a last bit that only a fused sum sees.
pub fn is_fused() -> bool {
    let x: f32x4 = constant(&(1.0 + 1.0 / 4096.0));
    mul_add(x, x, constant(&-(1.0 + 1.0 / 2048.0)))[0] != 0.0
}

/// The bytes of `source` at `indices`, each of which is below 16.
#[inline(always)]
pub fn pick_bytes(source: u8x16, indices: u8x16) -> u8x16 {
    swizzle(source, indices)
}

/// Names a vector type's lanes, so that tables can list aliases such as `f32x16`.
pub trait Vector {
    type Lane;
}

impl<T: SimdElement, const N: usize> Vector for Simd<T, N> {
    type Lane = T;
}

/// Applies a scalar function to each pair of lanes, for what wasm has no instruction for.
#[inline(always)]
pub fn lanewise<T: SimdElement, U: SimdElement, const N: usize>(
    a: Simd<T, N>,
    b: Simd<T, N>,
    f: impl Fn(T, T) -> U,
) -> Simd<U, N> {
    Simd::from_array(std::array::from_fn(|i| f(a[i], b[i])))
}

/// A vector of one value, loaded from memory. V8 would build a literal again on every turn of a loop, in three instructions:
/// loading makes `exp` and `log` 8 to 30% faster (Node 26, Zen 3).
#[inline(always)]
pub fn constant<T: SimdElement, const N: usize>(value: &'static T) -> Simd<T, N> {
    Simd::splat(opaque_load(value))
}

/// Horner's rule, with coefficients from the lowest power up. The count is opaque so that the loop is not unrolled. In
/// unrolled code LLVM finishes one register's chain of multiply-adds before it starts the next, and the CPU stalls on each.
#[inline(always)]
pub fn polynomial<T: Float, const N: usize, const TERMS: usize>(
    x: Simd<T, N>,
    coefficients: &'static [T; TERMS],
) -> Simd<T, N> {
    const { assert!(TERMS > 1) };
    let (mut sum, mut power) = (constant(&coefficients[TERMS - 1]), opaque_load(&const { TERMS - 1 }));
    loop {
        power -= 1;
        // SAFETY: `power` goes from the last index but one down to 0.
        sum = mul_add(sum, x, Simd::splat(unsafe { *coefficients.get_unchecked(power) }));
        if power == 0 {
            return sum;
        }
    }
}

/// Rounds to `f32`, which `cast` does one lane at a time.
#[inline(always)]
pub fn demote<const N: usize>(x: Simd<f64, N>) -> Simd<f32, N> {
    from_registers(
        #[inline(always)]
        |i| {
            // The halves are joined by an opaque mask. Given a shuffle or a constant mask, LLVM would go back to converting
            // lane by lane.
            let (low, high) =
                (demote64(register(x, 2 * i)), demote64(register(x, 2 * i + 1)).rotate_elements_left::<2>());
            register::<f32, 4, _, _>(
                laneselect(
                    register(low, 0),
                    register(high, 0),
                    opaque_load(&const { i32x4::from_array([-1, -1, 0, 0]) }),
                ),
                0,
            )
        },
    )
}

/// `mask.any()`, at one instruction for each register after the first. The registers are joined by narrowing rather than by
/// `|`, because LLVM rewrites `a > x | b > x` as a comparison of their maximum, which is wrong for NaN.
#[inline(always)]
pub fn any<const N: usize>(mask: Mask<i32, N>) -> bool {
    let lanes = mask.to_simd();
    let join = |found, i| register(narrow32(found, register(lanes, i)), 0);
    (1..N / 4).fold(register(lanes, 0), join).simd_ne(i32x4::splat(0)).any()
}

/// Returns `value`, while hiding from LLVM how it was computed. No instruction is emitted.
///
/// LLVM's loop rewrites suit native code but often slow wasm down, and it cannot apply them to an opaque index. Constant
/// offsets then stay inside the loads, and a copy loop does not become a call to `memory.copy`.
#[inline(always)]
#[allow(unused_mut)]
pub fn opaque(mut value: usize) -> usize {
    #[cfg(target_arch = "wasm32")]
    // SAFETY: the instruction is empty.
    unsafe {
        std::arch::asm!("/* {0} */", inout(local) value, options(pure, nomem, nostack));
    }
    value
}

/// Like [`opaque`], for an address.
#[inline(always)]
pub fn opaque_pointer<T>(pointer: *const T) -> *const T {
    std::ptr::with_exposed_provenance(opaque(pointer.expose_provenance()))
}

/// Like [`opaque`], but LLVM must assume a new result on each call, so it cannot hoist the call or its uses out of a loop.
#[inline(always)]
#[allow(unused_mut)]
pub fn opaque_each_time(mut value: usize) -> usize {
    #[cfg(target_arch = "wasm32")]
    // SAFETY: the instruction is empty.
    unsafe {
        std::arch::asm!("/* {0} */", inout(local) value, options(nomem, nostack));
    }
    value
}

/// Like [`opaque`], for a value of any type, at the cost of one load. It keeps LLVM from unrolling a loop by a constant
/// count, and from making a copy of a loop for each outcome of a test.
#[inline(always)]
pub fn opaque_load<T: Copy>(value: &T) -> T {
    // SAFETY: a reference is valid to read.
    unsafe { std::ptr::read_volatile(value) }
}
