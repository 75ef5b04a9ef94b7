//! Eigenvalues and singular values, and the least-squares solutions that come of the latter.

use faer::Accum;
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::svd::{ComputeSvdVectors::Thin, svd as decompose, svd_scratch};
use faer::prelude::*;

use crate::triangular::keep_lower;
use crate::workspace::{Loan, Workspace};
use crate::{Failure, Result, expect_finite};

/// Divides `a` by a power of two near its largest magnitude, and returns that. The iterations square their numbers, which
/// would otherwise overflow or vanish for a matrix of very large or very small ones.
fn normalise(mut a: MatMut<f64>) -> Result<f64> {
    expect_finite(a.rb(), Failure::ANotFinite)?;
    let scale = libm::ldexp(1.0, libm::frexp(a.norm_max()).1.clamp(-1000, 1000));
    a *= Scale(scale.recip());
    Ok(scale)
}

pub fn eigh(mut a: MatMut<f64>, mut values: MatMut<f64>, mut vectors: MatMut<f64>, space: &mut Workspace) -> Result {
    keep_lower(a.rb_mut());
    let (n, scale) = (a.nrows(), normalise(a.rb_mut())?);
    let Loan { matrices: [mut columns], stack, .. } = space
        .lend([(n, n)], 0, || self_adjoint_evd_scratch::<f64>(n, ComputeEigenvectors::Yes, Par::Seq, default()))?;
    let diagonal = values.rb_mut().col_mut(0).as_diagonal_mut();
    self_adjoint_evd(a.rb(), diagonal, Some(columns.rb_mut()), Par::Seq, stack, default())
        .map_err(|_| Failure::NoConvergence)?;
    values *= Scale(scale);
    vectors.copy_from(columns);
    Ok(())
}

/// The reduced U, S and V of `a`, and a spare matrix with a row for each singular value.
fn factorise<'a>(a: MatRef<f64>, spare_columns: usize, space: &'a mut Workspace) -> Result<[MatMut<'a, f64>; 4]> {
    let (m, n) = a.shape();
    let rank = m.min(n);
    let Loan { matrices: [mut u, mut s, mut v, spare], stack, .. } =
        space.lend([(m, rank), (rank, 1), (n, rank), (rank, spare_columns)], 0, || {
            svd_scratch::<f64>(m, n, Thin, Thin, Par::Seq, default())
        })?;
    let diagonal = s.rb_mut().col_mut(0).as_diagonal_mut();
    decompose(a, diagonal, Some(u.rb_mut()), Some(v.rb_mut()), Par::Seq, stack, default())
        .map_err(|_| Failure::NoConvergence)?;
    Ok([u, s, v, spare])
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
        vector *= Scale(if value > floor.max(epsilon * reach) { value.recip() } else { 0.0 });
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
