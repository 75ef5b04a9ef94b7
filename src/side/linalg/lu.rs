//! What comes of the LU factorisation with partial pivoting.
//!
//! The rows and then the columns are first scaled by powers of two, which rounds nothing, so that the largest element of each is
//! near 1. The units of an equation or an unknown then have no say in the choice of pivots.

use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place, solve_unit_upper_triangular_in_place,
    solve_upper_triangular_in_place,
};
use faer::prelude::*;

use crate::workspace::{Loan, Workspace};
use crate::{Failure, Result, expect_finite, irregular};

struct Lu<'a> {
    /// L below the diagonal, and U on and above it. What follows a pivot of zero has no meaning.
    factors: MatRef<'a, f64>,
    /// For each row of the factors, the row of the matrix that it came from.
    rows: &'a [usize],
    swaps: usize,
    /// The exponents by which each row was scaled down, and each column.
    scales: [&'a [i32]; 2],
    /// Room for the right-hand sides, and for two more vectors.
    right: MatMut<'a, f64>,
    probes: MatMut<'a, f64>,
}

/// What the bits of a float hold for an exponent of 0.
const BIAS: i32 = f64::MAX_EXP - 1;

/// The power of two near a magnitude, or for 0 one far below all others.
fn exponent(x: f64) -> i32 {
    if x == 0.0 { 4 * f64::MIN_EXP } else { (x.abs().to_bits() >> 52) as i32 - BIAS }
}

/// `x` over a power of two.
#[inline]
fn scaled_down(x: f64, exponent: i32) -> f64 {
    if exponent.abs() < 1000 {
        x * f64::from_bits(((BIAS - exponent) as u64) << 52)
    } else {
        libm::scalbn(x, -exponent)
    }
}

/// Scales `a` down by the exponents that it writes for its rows and columns.
fn equilibrate(a: MatMut<f64>, rows: &mut [i32], columns: &mut [i32]) {
    let mut a = a.try_as_row_major_mut().expect("the arena is row-major");
    columns.fill(i32::MIN);
    for (row, down) in a.rb().row_iter().zip(&mut *rows) {
        *down = row.as_slice().iter().fold(i32::MIN, |largest, &x| largest.max(exponent(x)));
        for (&x, across) in row.as_slice().iter().zip(&mut *columns) {
            *across = (exponent(x) - *down).max(*across);
        }
    }
    for (row, down) in a.rb_mut().row_iter_mut().zip(&*rows) {
        row.as_slice_mut().iter_mut().zip(&*columns).for_each(|(x, across)| *x = scaled_down(*x, down + across));
    }
}

/// Solves for right-hand sides whose rows are in the order of the `factors`.
fn substitute(factors: MatRef<f64>, mut right: MatMut<f64>) {
    solve_unit_lower_triangular_in_place(factors, right.rb_mut(), Par::Seq);
    solve_upper_triangular_in_place(factors, right, Par::Seq);
}

/// Writes a row scaled down by a power of two.
fn scale_row(from: RowRef<f64>, exponent: i32, to: RowMut<f64>) {
    to.iter_mut().zip(from.iter()).for_each(|(to, &x)| *to = scaled_down(x, exponent));
}

impl<'a> Lu<'a> {
    /// Leaves `a` scaled.
    fn new(mut a: MatMut<f64>, right_columns: usize, space: &'a mut Workspace) -> Result<Self> {
        expect_finite(a.rb(), Failure::ANotFinite)?;
        let n = a.nrows();
        let scratch = || lu_in_place_scratch::<usize, f64>(n, n, Par::Seq, default());
        let Loan { matrices: [mut factors, right, probes], indices, stack } =
            space.lend([(n, n), (n, right_columns), (n, 2)], 4 * n, scratch)?;
        let (permutation, exponents) = indices.split_at_mut(2 * n);
        let (forward, backward) = permutation.split_at_mut(n);
        let (down, across) = bytemuck::cast_slice_mut(exponents).split_at_mut(n);
        equilibrate(a.rb_mut(), down, across);
        factors.copy_from(a);
        let swaps = lu_in_place(factors.rb_mut(), forward, backward, Par::Seq, stack, default()).0.transposition_count;
        Ok(Self { factors: factors.into_const(), rows: forward, swaps, scales: [down, across], right, probes })
    }

    /// Whether rounding errors of `epsilon` in the elements of the scaled `a` are enough to make it singular.
    ///
    /// Two solves give the directions `x` and `y` in which `a` is nearest to singular, and `y' a x` says how near. That is a sum of
    /// a term for each element, and means nothing if it is within their errors. Those add up as independent ones do, by their
    /// squares: the worst case, which a condition number stands for, would refuse many a large random matrix.
    fn is_singular(&mut self, a: MatRef<f64>, epsilon: f64) -> bool {
        // An element that came of a product of matrices has been rounded once for each column.
        let tolerance = 2.0 * epsilon * (a.nrows() as f64).sqrt();
        // No singular value exceeds twice the size, so this bounds the least over the largest. It settles most small matrices.
        let pivots = self.factors.diagonal().column_vector().iter();
        if pivots.map(|pivot| pivot.abs() / (2 * a.nrows()) as f64).product::<f64>() > tolerance {
            return false;
        }
        let (lu, (mut x, mut y)) = (self.factors, self.probes.rb_mut().split_at_col_mut(1));
        let shorten = |mut vector: MatMut<f64>| vector *= Scale(vector.norm_max().recip());
        x.rb_mut().col_mut(0).iter_mut().enumerate().for_each(|(i, x)| *x = irregular(i));
        substitute(lu, x.rb_mut());
        shorten(x.rb_mut());
        y.copy_from(x.rb());
        solve_lower_triangular_in_place(lu.transpose(), y.rb_mut(), Par::Seq);
        solve_unit_upper_triangular_in_place(lu.transpose(), y.rb_mut(), Par::Seq);
        shorten(y.rb_mut());

        let (mut sum, mut squares) = (0.0, 0.0);
        for (&row, y) in self.rows.iter().zip(y.rb().col(0).iter()) {
            let terms = a.row(row).iter().zip(x.rb().col(0).iter()).map(|(a, x)| y * a * x);
            let (row_sum, row_squares) =
                terms.fold((0.0, 0.0), |(sum, squares), term| (sum + term, squares + term * term));
            (sum, squares) = (sum + row_sum, squares + row_squares);
        }
        // A pivot of zero leaves NaN.
        sum.is_nan() || f64::abs(sum) <= tolerance * f64::sqrt(squares)
    }

    /// Solves for `self.right`, whose rows are scaled and ordered as those of the factors are.
    fn solve_into(mut self, a: MatRef<f64>, epsilon: f64, x: MatMut<f64>) -> Result {
        if self.is_singular(a, epsilon) {
            return Err(Failure::Singular);
        }
        substitute(self.factors, self.right.rb_mut());
        for (i, row) in x.row_iter_mut().enumerate() {
            scale_row(self.right.rb().row(i), self.scales[1][i], row);
        }
        Ok(())
    }

    /// The determinant as a fraction and a power of two, so that no partial product overflows.
    fn determinant(&self) -> (f64, i32) {
        let mut fraction = if self.swaps.is_multiple_of(2) { 1.0 } else { -1.0 };
        let mut exponent = self.scales.into_iter().flatten().sum::<i32>();
        for &pivot in self.factors.diagonal().column_vector().iter() {
            if pivot == 0.0 {
                return (0.0, 0);
            }
            let (product, power) = libm::frexp(fraction * pivot);
            (fraction, exponent) = (product, exponent + power);
        }
        (fraction, exponent)
    }
}

pub fn solve(mut a: MatMut<f64>, b: MatRef<f64>, epsilon: f64, x: MatMut<f64>, space: &mut Workspace) -> Result {
    expect_finite(b, Failure::BNotFinite)?;
    let mut lu = Lu::new(a.rb_mut(), b.ncols(), space)?;
    for (to, &row) in lu.right.rb_mut().row_iter_mut().zip(lu.rows) {
        scale_row(b.row(row), lu.scales[0][row], to);
    }
    lu.solve_into(a.rb(), epsilon, x)
}

pub fn invert(mut a: MatMut<f64>, epsilon: f64, inverse: MatMut<f64>, space: &mut Workspace) -> Result {
    let mut lu = Lu::new(a.rb_mut(), inverse.ncols(), space)?;
    lu.right.fill(0.0);
    for (i, &row) in lu.rows.iter().enumerate() {
        lu.right[(i, row)] = scaled_down(1.0, lu.scales[0][row]);
    }
    lu.solve_into(a.rb(), epsilon, inverse)
}

pub fn determinant(a: MatMut<f64>, mut value: MatMut<f64>, space: &mut Workspace) -> Result {
    let (fraction, exponent) = Lu::new(a, 0, space)?.determinant();
    value[(0, 0)] = libm::ldexp(fraction, exponent);
    Ok(())
}

pub fn log_determinant(
    a: MatMut<f64>,
    mut sign: MatMut<f64>,
    mut logarithm: MatMut<f64>,
    space: &mut Workspace,
) -> Result {
    let (fraction, exponent) = Lu::new(a, 0, space)?.determinant();
    sign[(0, 0)] = if fraction == 0.0 { 0.0 } else { fraction.signum() };
    logarithm[(0, 0)] = libm::log(fraction.abs()) + f64::from(exponent) * std::f64::consts::LN_2;
    Ok(())
}
