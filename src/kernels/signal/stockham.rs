//! Transforms of [`Lanes`], one in each lane, by Stockham's algorithm: each pass goes from one buffer to the other and leaves
//! its results in order, so there is no bit reversal.
#![allow(unsafe_code)]

use super::lanes::Lanes;
use super::quad::{Complex, Quad};

/// A butterfly of prime radix `p` costs `p` steps per element, so a length with a greater factor goes to Bluestein.
pub const MAX_RADIX: usize = 31;

/// The radix of the next pass over a length above 1, if it has one.
#[inline(never)]
#[optimize(size)]
pub fn next_radix(len: usize) -> Option<usize> {
    if len.is_multiple_of(4) { Some(4) } else { (2..=MAX_RADIX).find(|&radix| len.is_multiple_of(radix)) }
}

/// Transforms `data`, and returns whichever buffer holds the result. `roots[k]` is `exp(-2πik / len)`.
#[inline(never)]
pub fn transform<'a>(data: &'a mut [Quad], spare: &'a mut [Quad], roots: &[Complex]) -> &'a [Quad] {
    interleaved(data, spare, roots, 1).0
}

/// Transforms `stride` interleaved sequences, with the `roots` of their joint length. The first buffer that it returns holds
/// the results.
#[inline(always)]
pub fn interleaved<'a, L: Lanes>(
    mut data: &'a mut [L],
    mut spare: &'a mut [L],
    roots: &[[L::Part; 2]],
    mut stride: usize,
) -> (&'a mut [L], &'a mut [L]) {
    while let Some(radix) = next_radix(data.len() / stride) {
        let run = match radix {
            2 => pass::<L, 2>,
            3 => pass::<L, 3>,
            4 => pass::<L, 4>,
            5 => pass::<L, 5>,
            _ => pass::<L, MAX_RADIX>,
        };
        run(radix, stride, data, spare, roots);
        (data, spare, stride) = (spare, data, stride * radix);
    }
    (data, spare)
}

/// Splits each of `stride` interleaved transforms into `radix` shorter ones. `R` is the radix, or [`MAX_RADIX`] for any odd one.
#[inline(never)]
fn pass<L: Lanes, const R: usize>(radix: usize, stride: usize, src: &[L], dst: &mut [L], roots: &[[L::Part; 2]]) {
    let (radix, len) = (if R == MAX_RADIX { radix } else { R }, src.len());
    assert!(radix <= R && dst.len() == len && roots.len() == len && len.is_multiple_of(radix * stride));
    let part = len / radix;
    let (mut own_roots, mut terms) = ([[Default::default(); 2]; R], [L::default(); R]);
    for k in 0..radix {
        own_roots[k] = roots[k * part];
    }
    let mut group = |start: usize, rotates: bool| {
        for i in 0..stride {
            // SAFETY: `start + i < part` and `j < radix`, so the index is below `len`.
            let read = |j: usize| unsafe { *src.get_unchecked(start + i + j * part) };
            // SAFETY: `start + stride <= part` and `k < radix`, so both indices are below `len`.
            let write = |k: usize, value: L| unsafe {
                let value = if rotates && k > 0 { value * L::splat(*roots.get_unchecked(k * start)) } else { value };
                *dst.get_unchecked_mut(start * radix + k * stride + i) = value;
            };
            butterfly(radix, &own_roots, &mut terms, read, write);
        }
    };
    for start in (0..part).step_by(stride) {
        group(start, start > 0);
    }
}

#[inline(always)]
fn butterfly<L: Lanes, const R: usize>(
    radix: usize,
    roots: &[[L::Part; 2]; R],
    terms: &mut [L; R],
    read: impl Fn(usize) -> L,
    mut write: impl FnMut(usize, L),
) {
    let first = read(0);
    if R == 2 {
        let second = read(1);
        write(0, first + second);
        return write(1, first - second);
    }
    if R == 4 {
        let [a, b, c, d] = butterfly4([first, read(1), read(2), read(3)]);
        write(0, a);
        write(1, b);
        write(2, c);
        return write(3, d);
    }
    // Inputs `j` and `radix - j` meet conjugate roots, so their sum takes the cosine and their difference the sine.
    let (pairs, mut total) = (1..radix / 2 + 1, first);
    for j in pairs.clone() {
        let (a, b) = (read(j), read(radix - j));
        (terms[j], terms[radix - j], total) = (a + b, a - b, total + (a + b));
    }
    write(0, total);
    for k in pairs.clone() {
        let (mut even, mut odd, mut root) = (first, L::default(), 0);
        for j in pairs.clone() {
            root = if root + k < radix { root + k } else { root + k - radix };
            (even, odd) =
                (even.plus_scaled(terms[j], roots[root][0]), odd.plus_scaled(terms[radix - j], roots[root][1]));
        }
        let (low, high) = even.plus_minus_i(odd);
        write(k, low);
        write(radix - k, high);
    }
}

#[inline(always)]
pub fn butterfly4<L: Lanes>([a, b, c, d]: [L; 4]) -> [L; 4] {
    let (even, odd, (fourth, second)) = (a + c, b + d, (a - c).plus_minus_i(b - d));
    [even + odd, second, even - odd, fourth]
}
