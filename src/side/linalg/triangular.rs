//! The routines that read one triangle of a matrix and ignore the other.

use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::prelude::*;

use crate::workspace::{Loan, Workspace};
use crate::{Failure, Result, expect_finite};

/// Zeroes what lies above the diagonal.
fn keep_lower(mut a: MatMut<f64>) {
    for row in 0..a.nrows() {
        a.rb_mut().get_mut(row, row + 1..).fill(0.0);
    }
}

pub fn solve(mut a: MatMut<f64>, lower: bool, b: MatRef<f64>, mut x: MatMut<f64>) -> Result {
    keep_lower(if lower { a.rb_mut() } else { a.rb_mut().transpose_mut() });
    expect_finite(a.rb(), Failure::ANotFinite)?;
    expect_finite(b, Failure::BNotFinite)?;
    if a.rb().diagonal().column_vector().iter().any(|&pivot| pivot == 0.0) {
        return Err(Failure::Singular);
    }
    x.copy_from(b);
    if lower {
        solve_lower_triangular_in_place(a.rb(), x, Par::Seq);
    } else {
        solve_upper_triangular_in_place(a.rb(), x, Par::Seq);
    }
    Ok(())
}

pub fn cholesky(mut a: MatMut<f64>, epsilon: f64, mut factor: MatMut<f64>, space: &mut Workspace) -> Result {
    keep_lower(a.rb_mut());
    expect_finite(a.rb(), Failure::ANotFinite)?;
    let n = a.nrows();
    let Loan { matrices: [mut columns], stack, .. } =
        space.lend([(n, n)], 0, || cholesky_in_place_scratch::<f64>(n, Par::Seq, default()))?;
    columns.copy_from(a.rb());
    cholesky_in_place(columns.rb_mut(), default(), Par::Seq, stack, default())
        .map_err(|_| Failure::NotPositiveDefinite)?;
    // A pivot that is within the rounding errors of `a` and of the factorisation might as well be 0.
    if (0..n).any(|i| columns[(i, i)].powi(2) <= (2.0 * epsilon + 4.0 * f64::EPSILON) * a[(i, i)]) {
        return Err(Failure::NotPositiveDefinite);
    }
    factor.copy_from(columns);
    keep_lower(factor);
    Ok(())
}
