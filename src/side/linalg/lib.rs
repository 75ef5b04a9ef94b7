//! The module behind `tilewise/linalg`: faer's factorisations, over batches of row-major `f64` matrices.
//!
//! The wrapper checks the shapes, writes the operands one after another into the arena, calls a routine, and reads the
//! results that follow them. No matrix is empty.

mod decompose;
mod eigen;
mod lu;
mod triangular;
mod workspace;

use std::cell::RefCell;

use faer::{MatMut, MatRef};

/// In the order of the wrapper's `FAILURES`.
#[derive(Clone, Copy)]
enum Failure {
    OutOfMemory = 1,
    ANotFinite,
    BNotFinite,
    Singular,
    NotPositiveDefinite,
    NoConvergence,
}

type Result<T = ()> = std::result::Result<T, Failure>;

thread_local! {
    static ARENA: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

/// The address of an arena of at least `len` numbers, or 0 if there is no room.
#[unsafe(no_mangle)]
extern "C" fn reserve(len: usize) -> *mut f64 {
    ARENA.with_borrow_mut(|arena| {
        if arena.len() < len {
            *arena = Vec::new();
            *arena = workspace::zeros(len).unwrap_or_default();
        }
        if arena.len() < len { std::ptr::null_mut() } else { arena.as_mut_ptr() }
    })
}

/// Cuts the arena into `N` stacks of `count` matrices with these rows and columns, and calls `step` on one matrix of each.
/// Returns 0, or else the [`Failure`] in the low byte and the index of its matrix above that.
fn for_each<const N: usize>(
    count: usize,
    shapes: [(usize, usize); N],
    mut step: impl FnMut([MatMut<f64>; N]) -> Result,
) -> usize {
    ARENA.with_borrow_mut(|arena| {
        let mut rest = &mut arena[..];
        let mut stacks = shapes.map(|(rows, columns)| {
            let stack = rest.split_off_mut(..count * rows * columns).expect("the wrapper reserved this much");
            (stack.chunks_exact_mut(rows * columns), rows, columns)
        });
        for index in 0..count {
            let matrices = stacks.each_mut().map(|(stack, rows, columns)| {
                MatMut::from_row_major_slice_mut(stack.next().expect("a stack holds `count`"), *rows, *columns)
            });
            if let Err(failure) = step(matrices) {
                return index << 8 | failure as usize;
            }
        }
        0
    })
}

/// faer's iterations are bounded, but with a NaN they would use up their bound and give no reason.
fn expect_finite(x: MatRef<f64>, failure: Failure) -> Result {
    let row_is_finite = |row: &[f64]| row.iter().fold(true, |all, x| all & x.is_finite());
    let rows = x.try_as_row_major().expect("the arena is row-major");
    if rows.row_iter().all(|row| row_is_finite(row.as_slice())) { Ok(()) } else { Err(failure) }
}

/// An element, from -1 to 1, of a vector that is unlikely to be at right angles to any that a matrix singles out.
fn irregular(index: usize) -> f64 {
    f64::from((index as u32 + 1).wrapping_pow(3).wrapping_mul(0x9e37_79b9) as i32) / f64::from(i32::MAX)
}

/// Exports routines that all take the same arguments: each `a` has `m` rows and `n` columns, each `b` has `k` columns, and
/// `epsilon` is that of the dtype in which `a` was given. After the name come the matrices in the arena's order.
macro_rules! routines {
    (($m:ident, $n:ident, $k:ident, $epsilon:ident, $space:ident)
     $(fn $name:ident($($matrix:ident: $shape:expr),+) $body:block)+) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_variables)]
        extern "C" fn $name(count: usize, $m: usize, $n: usize, $k: usize, $epsilon: f64) -> usize {
            let $space = &mut workspace::Workspace::default();
            for_each(count, [$($shape),+], |[$($matrix),+]| $body)
        }
    )+};
}

routines! {
    (m, n, k, epsilon, space)

    fn solve(a: (n, n), b: (n, k), x: (n, k)) { lu::solve(a, b.as_ref(), epsilon, x, space) }
    fn inv(a: (n, n), inverse: (n, n)) { lu::invert(a, epsilon, inverse, space) }
    fn det(a: (n, n), value: (1, 1)) { lu::determinant(a, value, space) }
    fn slogdet(a: (n, n), sign: (1, 1), logarithm: (1, 1)) { lu::log_determinant(a, sign, logarithm, space) }

    fn solve_lower(a: (n, n), b: (n, k), x: (n, k)) { triangular::solve(a, true, b.as_ref(), x) }
    fn solve_upper(a: (n, n), b: (n, k), x: (n, k)) { triangular::solve(a, false, b.as_ref(), x) }
    fn cholesky(a: (n, n), factor: (n, n)) { triangular::cholesky(a, epsilon, factor, space) }

    fn eigh(a: (n, n), values: (n, 1), vectors: (n, n)) { decompose::eigh(a, values, vectors, space) }
    fn eig(a: (n, n), re: (n, 1), im: (n, 1), vectors_re: (n, n), vectors_im: (n, n)) {
        eigen::eig(a, [re, im], [vectors_re, vectors_im], space)
    }
    fn svd(a: (m, n), u: (m, m.min(n)), s: (m.min(n), 1), vt: (m.min(n), n)) { decompose::svd(a, u, s, vt, space) }
    fn pinv(a: (m, n), inverse: (n, m)) { decompose::least_squares(a, None, epsilon, inverse, space) }
    fn lstsq(a: (m, n), b: (m, k), x: (n, k)) { decompose::least_squares(a, Some(b.as_ref()), epsilon, x, space) }
}
