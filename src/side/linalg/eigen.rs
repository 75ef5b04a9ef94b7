//! The eigenvalues and eigenvectors of a matrix that need not be symmetric.

use faer::linalg::evd::{ComputeEigenvectors, evd_real, evd_scratch};
use faer::prelude::*;

use crate::decompose::normalise;
use crate::workspace::{Loan, Workspace};
use crate::{Failure, Result, expect_finite, irregular};

/// Real parts and imaginary parts.
pub type Parts<'a> = [MatMut<'a, f64>; 2];

/// Scales each row and its column by inverse powers of two until their norms are alike, which keeps the eigenvalues but
/// lessens their error. `scales` gets the factors of the columns.
fn balance(mut a: MatMut<f64>, mut scales: ColMut<f64>) {
    const MOST_SWEEPS: usize = 64;
    /// Keeps the squares of a scaled vector's elements in range.
    const SCALES: std::ops::Range<f64> = 1e-70..1e70;
    scales.fill(1.0);
    for _ in 0..MOST_SWEEPS {
        let mut is_settled = true;
        for at in 0..a.nrows() {
            let (column, row) = (a.rb().col(at).norm_l2(), a.rb().row(at).norm_l2());
            let factor = libm::ldexp(1.0, (libm::frexp(row).1 - libm::frexp(column).1) / 2);
            let helps = column > 0.0 && row > 0.0 && column * factor + row / factor < 0.95 * (column + row);
            if helps && SCALES.contains(&(scales[at] * factor)) {
                a.rb_mut().col_mut(at).iter_mut().for_each(|x| *x *= factor);
                a.rb_mut().row_mut(at).iter_mut().for_each(|x| *x /= factor);
                scales[at] *= factor;
                is_settled = false;
            }
        }
        if is_settled {
            return;
        }
    }
}

/// faer gives a pair of conjugate vectors as two columns, the real and the imaginary part of the first.
fn unpack(packed: MatRef<f64>, mut imaginary_values: ColMut<f64>, [real, imaginary]: &mut Parts) {
    let (n, mut column) = (packed.ncols(), 0);
    while column < n {
        let is_pair = imaginary_values[column] != 0.0 && column + 1 < n;
        for row in 0..n {
            let (re, im) = (packed[(row, column)], if is_pair { packed[(row, column + 1)] } else { 0.0 });
            (real[(row, column)], imaginary[(row, column)]) = (re, im);
            if is_pair {
                (real[(row, column + 1)], imaginary[(row, column + 1)]) = (re, -im);
            }
        }
        if is_pair {
            imaginary_values[column + 1] = -imaginary_values[column];
        }
        column += 1 + usize::from(is_pair);
    }
}

/// Gives a column length 1 and makes its largest element real and positive. Returns whether it is finite.
fn standardise([real, imaginary]: &mut Parts, column: usize) -> bool {
    let modulus = |row: usize| libm::hypot(real[(row, column)], imaginary[(row, column)]);
    let (top, peak) =
        (0..real.nrows()).map(|row| (row, modulus(row))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let (cos, sin) = (real[(top, column)] / peak, imaginary[(top, column)] / peak);
    let mut square = 0.0;
    for row in 0..real.nrows() {
        let (re, im) = (real[(row, column)] / peak, imaginary[(row, column)] / peak);
        (real[(row, column)], imaginary[(row, column)]) = (re * cos + im * sin, im * cos - re * sin);
        square += re * re + im * im;
    }
    imaginary[(top, column)] = 0.0;
    for part in [real, imaginary] {
        // Adding zero turns a negative zero into a plain one.
        part.rb_mut().col_mut(column).iter_mut().for_each(|x| *x = *x / square.sqrt() + 0.0);
    }
    square.is_finite()
}

/// Standardises every column. Those of a defective matrix overflow as they near an earlier one, which then takes their place.
fn standardise_all(values: &Parts, vectors: &mut Parts) {
    for column in 0..values[0].nrows() {
        if standardise(vectors, column) {
            continue;
        }
        let gap = |other: usize| values.iter().map(|part| (part[(other, 0)] - part[(column, 0)]).abs()).sum::<f64>();
        let nearest = (0..column).min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(column);
        for part in vectors.iter_mut() {
            (0..part.nrows()).for_each(|row| part[(row, column)] = part[(row, nearest)]);
        }
    }
}

/// Whether `a v` is `v diag(values)`, judged by what they do to one irregular vector. faer does not say when it fails.
fn is_accurate(a: MatRef<f64>, values: &Parts, [real, imaginary]: &Parts) -> bool {
    let n = a.nrows();
    let probe = Col::from_fn(n, irregular);
    let [re, im] = values.each_ref().map(|part| Col::from_fn(n, |at| part[(at, 0)] * probe[at]));
    let (real, imaginary) = (real.rb(), imaginary.rb());
    let residuals = [
        a * (real * &probe) - (real * &re - imaginary * &im),
        a * (imaginary * &probe) - (real * &im + imaginary * &re),
    ];
    residuals.iter().all(|residual| residual.norm_l2() <= 100.0 * f64::EPSILON * n as f64 * a.norm_l2())
}

/// What is done to the matrix before each try, on top of the one before.
enum Attempt {
    Plain,
    /// faer 0.24 compares a product of two eigenvalues with the rounding error of one, which spoils the vectors of small
    /// complex ones. With elements near 2^52, the comparison is fair.
    Magnified,
    /// Noise as small as rounding breaks the symmetries on which the iteration can stall.
    Shaken,
}

pub fn eig(mut a: MatMut<f64>, mut values: Parts, mut vectors: Parts, space: &mut Workspace) -> Result {
    let n = a.nrows();
    let Loan { matrices: [mut packed, scales], stack, .. } = space.lend([(n, n), (n, 1)], 0, || {
        evd_scratch::<f64>(n, ComputeEigenvectors::No, ComputeEigenvectors::Yes, Par::Seq, default())
    })?;
    let mut scales = scales.col_mut(0);
    expect_finite(a.rb(), Failure::ANotFinite)?;
    balance(a.rb_mut(), scales.rb_mut());
    let mut scale = normalise(a.rb_mut())?;
    let succeeded = [Attempt::Plain, Attempt::Magnified, Attempt::Shaken].into_iter().any(|attempt| {
        match attempt {
            Attempt::Plain => {}
            Attempt::Magnified => {
                a *= Scale(f64::EPSILON.recip());
                scale *= f64::EPSILON;
            }
            Attempt::Shaken => (0..n * n).for_each(|at| a[(at / n, at % n)] += irregular(at)),
        }
        let [re, im] = values.each_mut().map(|part| part.rb_mut().col_mut(0).as_diagonal_mut());
        if evd_real(a.rb(), re, im, None, Some(packed.rb_mut()), Par::Seq, stack, default()).is_err() {
            return false;
        }
        unpack(packed.rb(), values[1].rb_mut().col_mut(0), &mut vectors);
        standardise_all(&values, &mut vectors);
        is_accurate(a.rb(), &values, &vectors)
    });
    for part in &mut vectors {
        part.rb_mut().row_iter_mut().zip(scales.rb().iter()).for_each(|(mut row, &factor)| row *= Scale(factor));
    }
    standardise_all(&values, &mut vectors);
    values.into_iter().for_each(|mut part| part *= Scale(scale));
    if succeeded { Ok(()) } else { Err(Failure::NoConvergence) }
}
