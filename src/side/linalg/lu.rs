//! What comes of the LU factorisation with partial pivoting.

use faer::dyn_stack::MemStack;
use faer::linalg::lu::partial_pivoting::{factor, solve};
use faer::perm::PermRef;
use faer::prelude::*;

use crate::workspace::{Loan, Workspace};
use crate::{Failure, Result, expect_finite};

struct Lu<'a> {
    /// L below the diagonal, and U on and above it. What follows a pivot of zero has no meaning.
    factors: MatRef<'a, f64>,
    rows: PermRef<'a, usize>,
    swaps: usize,
    /// Room for the right-hand sides.
    right: MatMut<'a, f64>,
    stack: &'a mut MemStack,
}

impl<'a> Lu<'a> {
    fn new(a: MatRef<f64>, right_columns: usize, space: &'a mut Workspace) -> Result<Self> {
        expect_finite(a, Failure::ANotFinite)?;
        let n = a.nrows();
        let Loan { matrices: [mut factors, right], indices, stack } =
            space.lend([(n, n), (n, right_columns)], 2 * n, || {
                let factorising = factor::lu_in_place_scratch::<usize, f64>(n, n, Par::Seq, default());
                let solving = solve::solve_in_place_scratch::<usize, f64>(n, right_columns, Par::Seq);
                factorising.or(solving)
            })?;
        let (forward, backward) = indices.split_at_mut(n);
        factors.copy_from(a);
        let (info, rows) = factor::lu_in_place(factors.rb_mut(), forward, backward, Par::Seq, stack, default());
        Ok(Self { factors: factors.into_const(), rows, swaps: info.transposition_count, right, stack })
    }

    /// Whether some pivot is no more than the rounding error of the terms that cancelled to give it. Unlike a comparison
    /// with the largest pivot, this accepts a matrix that is only badly scaled.
    fn is_singular(&self) -> bool {
        let (lu, tolerance) = (self.factors, (self.factors.nrows() as f64).sqrt() * 2.0 * f64::EPSILON);
        !(0..lu.nrows()).all(|j| {
            let terms = lu.row(j).iter().zip(lu.col(j).iter()).take(j);
            lu[(j, j)].abs() > tolerance * terms.map(|(l, u)| (l * u).abs()).sum::<f64>()
        })
    }

    fn solve_into(mut self, mut x: MatMut<f64>) -> Result {
        if self.is_singular() {
            return Err(Failure::Singular);
        }
        solve::solve_in_place(self.factors, self.factors, self.rows, self.right.rb_mut(), Par::Seq, self.stack);
        x.copy_from(self.right);
        Ok(())
    }

    /// The determinant as a fraction and a power of two, so that no partial product overflows.
    fn determinant(&self) -> (f64, i32) {
        let (mut fraction, mut exponent) = (if self.swaps.is_multiple_of(2) { 1.0 } else { -1.0 }, 0);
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

pub fn solve(a: MatRef<f64>, b: MatRef<f64>, x: MatMut<f64>, space: &mut Workspace) -> Result {
    let mut lu = Lu::new(a, b.ncols(), space)?;
    expect_finite(b, Failure::BNotFinite)?;
    lu.right.copy_from(b);
    lu.solve_into(x)
}

pub fn invert(a: MatRef<f64>, inverse: MatMut<f64>, space: &mut Workspace) -> Result {
    let mut lu = Lu::new(a, a.ncols(), space)?;
    lu.right.fill(0.0);
    lu.right.rb_mut().diagonal_mut().fill(1.0);
    lu.solve_into(inverse)
}

pub fn determinant(a: MatRef<f64>, mut value: MatMut<f64>, space: &mut Workspace) -> Result {
    let (fraction, exponent) = Lu::new(a, 0, space)?.determinant();
    value[(0, 0)] = libm::ldexp(fraction, exponent);
    Ok(())
}

pub fn log_determinant(
    a: MatRef<f64>,
    mut sign: MatMut<f64>,
    mut logarithm: MatMut<f64>,
    space: &mut Workspace,
) -> Result {
    let (fraction, exponent) = Lu::new(a, 0, space)?.determinant();
    sign[(0, 0)] = if fraction == 0.0 { 0.0 } else { fraction.signum() };
    logarithm[(0, 0)] = libm::log(fraction.abs()) + f64::from(exponent) * std::f64::consts::LN_2;
    Ok(())
}
