//! Eigenvalues and singular values, and the least-squares solutions that come of the latter.

use faer::dyn_stack::StackReq;
use faer::linalg::evd::{ComputeEigenvectors, SelfAdjointEvdParams, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::svd::{ComputeSvdVectors::Thin, SvdParams, svd as decompose, svd_scratch};
use faer::prelude::*;
use faer::{Accum, Auto};

use crate::workspace::{Loan, Workspace};
use crate::{Failure, Result, expect_finite, irregular};

/// Divides `a` by a power of two near its largest magnitude, and returns that. The iterations square their numbers, which
/// would otherwise overflow or vanish for a matrix of very large or very small ones.
pub fn normalise(mut a: MatMut<f64>) -> Result<f64> {
    expect_finite(a.rb(), Failure::ANotFinite)?;
    let scale = libm::ldexp(1.0, libm::frexp(a.norm_max()).1.clamp(-1000, 1000));
    a *= Scale(scale.recip());
    Ok(scale)
}

/// From this size, faer first tries divide and conquer. That is much faster than the plain iteration, but version 0.24 has
/// given an error of 1e-4 where many values are equal, so its result is checked and the iteration is the second try.
const DIVIDED_FROM: usize = 128;
const THRESHOLDS: [usize; 2] = [DIVIDED_FROM, usize::MAX];

/// Whether `a` is `u diag(s) v'` with orthonormal columns in `u` and `v`, judged by what they do to one irregular vector.
fn is_accurate(a: MatRef<f64>, u: MatRef<f64>, s: ColRef<f64>, v: MatRef<f64>) -> bool {
    if s.nrows() < DIVIDED_FROM {
        return true;
    }
    let probe = |len| Col::from_fn(len, irregular);
    let tolerance = 20.0 * f64::EPSILON * a.nrows().max(a.ncols()) as f64;
    let (long, short) = (probe(a.ncols()), probe(s.nrows()));
    let is_orthonormal = |q: MatRef<f64>| (q.transpose() * (q * &short) - &short).norm_l2() <= tolerance;
    let residual = a * &long - u * (s.as_diagonal() * (v.transpose() * &long));
    residual.norm_l2() <= tolerance * s.norm_max() && is_orthonormal(u) && is_orthonormal(v)
}

pub fn eigh(mut a: MatMut<f64>, mut values: MatMut<f64>, mut vectors: MatMut<f64>, space: &mut Workspace) -> Result {
    let n = a.nrows();
    for row in 0..n {
        (0..row).for_each(|column| a[(column, row)] = a[(row, column)]);
    }
    let scale = normalise(a.rb_mut())?;
    let tries = THRESHOLDS.map(|recursion_threshold| SelfAdjointEvdParams { recursion_threshold, ..auto() }.into());
    let Loan { matrices: [mut columns], stack, .. } = space.lend([(n, n)], 0, || {
        StackReq::any_of(
            &tries.map(|each| self_adjoint_evd_scratch::<f64>(n, ComputeEigenvectors::Yes, Par::Seq, each)),
        )
    })?;
    let succeeded = tries.into_iter().any(|params| {
        let diagonal = values.rb_mut().col_mut(0).as_diagonal_mut();
        self_adjoint_evd(a.rb(), diagonal, Some(columns.rb_mut()), Par::Seq, stack, params).is_ok()
            && is_accurate(a.rb(), columns.rb(), values.rb().col(0), columns.rb())
    });
    values *= Scale(scale);
    vectors.copy_from(columns);
    if succeeded { Ok(()) } else { Err(Failure::NoConvergence) }
}

/// The reduced U, S and V of `a`, and a spare matrix with a row for each singular value.
fn factorise<'a>(a: MatRef<f64>, spare_columns: usize, space: &'a mut Workspace) -> Result<[MatMut<'a, f64>; 4]> {
    let (m, n) = a.shape();
    let count = m.min(n);
    let tries = THRESHOLDS.map(|recursion_threshold| SvdParams { recursion_threshold, ..auto() }.into());
    let Loan { matrices: [mut u, mut s, mut v, spare], stack, .. } =
        space.lend([(m, count), (count, 1), (n, count), (count, spare_columns)], 0, || {
            StackReq::any_of(&tries.map(|each| svd_scratch::<f64>(m, n, Thin, Thin, Par::Seq, each)))
        })?;
    // The second try takes the rows backwards, so that it differs from the first for a small matrix too.
    for (params, backwards) in tries.into_iter().zip([false, true]) {
        let (rows, diagonal) = (if backwards { a.reverse_rows() } else { a }, s.rb_mut().col_mut(0).as_diagonal_mut());
        if decompose(rows, diagonal, Some(u.rb_mut()), Some(v.rb_mut()), Par::Seq, stack, params).is_ok()
            && is_accurate(rows, u.rb(), s.rb().col(0), v.rb())
        {
            return Ok([if backwards { u.reverse_rows_mut() } else { u }, s, v, spare]);
        }
    }
    Err(Failure::NoConvergence)
}

fn auto<Params: Auto<f64>>() -> Params {
    Params::auto()
}

pub fn svd(
    mut a: MatMut<f64>,
    mut u: MatMut<f64>,
    mut s: MatMut<f64>,
    mut vt: MatMut<f64>,
    space: &mut Workspace,
) -> Result {
    let scale = normalise(a.rb_mut())?;
    let [left, values, right, _] = factorise(a.rb(), 0, space)?;
    u.copy_from(left);
    s.copy_from(values);
    s *= Scale(scale);
    vt.copy_from(right.transpose());
    Ok(())
}

/// Writes the pseudo-inverse of `a`, times `b` if there is one. A singular value counts as zero if it is within the error
/// of the factorisation, or within what rounding each element of `a` by `epsilon` can change it by.
pub fn least_squares(
    mut a: MatMut<f64>,
    b: Option<MatRef<f64>>,
    epsilon: f64,
    x: MatMut<f64>,
    space: &mut Workspace,
) -> Result {
    let scale = normalise(a.rb_mut())?;
    b.map_or(Ok(()), |b| expect_finite(b, Failure::BNotFinite))?;
    let [u, s, mut v, mut projected] = factorise(a.rb(), b.map_or(0, |b| b.ncols()), space)?;
    let floor = s[(0, 0)] * f64::EPSILON * a.nrows().max(a.ncols()) as f64;
    // Nothing else reads `a`, so its first row can hold the norms of its columns.
    for column in 0..a.ncols() {
        a[(0, column)] = a.rb().col(column).squared_norm_l2().sqrt();
    }
    for (mut vector, &value) in v.rb_mut().col_iter_mut().zip(s.rb().col(0).iter()) {
        let reach: f64 = vector.rb().iter().zip(a.rb().row(0).iter()).map(|(share, norm)| share.abs() * norm).sum();
        vector *= Scale(if value > floor && value > epsilon * reach { value.recip() } else { 0.0 });
    }
    let right = match b {
        Some(b) => {
            matmul(projected.rb_mut(), Accum::Replace, u.rb().transpose(), b, 1.0, Par::Seq);
            projected.rb()
        }
        None => u.rb().transpose(),
    };
    matmul(x, Accum::Replace, v, right, scale.recip(), Par::Seq);
    Ok(())
}
