//! QR factorisation by Householder reflections. Matrices are stored column after column, so every loop is contiguous.

use crate::simd::*;

#[inline(never)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let lanes = a.iter().zip(b).fold(f64x8::splat(0.0), |sum, (&a, &b)| mul_add(a.into(), b.into(), sum));
    a_rest.iter().zip(b_rest).fold(lanes.reduce_sum(), |sum, (a, b)| sum + a * b)
}

/// Applies `I - tau v vᵀ` to `x`, where `v` is 1 followed by `tail`.
#[inline(never)]
fn reflect(tau: f64, tail: &[f64], x: &mut [f64]) {
    let (head, rest) = x.split_at_mut(1);
    let amount = -tau * (head[0] + dot(tail, rest));
    head[0] += amount;
    let ((rest, last), (tail, tail_last)) = (rest.as_chunks_mut::<4>(), tail.as_chunks::<4>());
    for (x, &v) in rest.iter_mut().zip(tail) {
        *x = mul_add(f64x4::splat(amount), v.into(), (*x).into()).into();
    }
    last.iter_mut().zip(tail_last).take(3).for_each(|(x, v)| *x += amount * v);
}

/// Finds the reflection that maps `x` onto the first axis, and returns its `tau`. Afterwards `x[0]` is the one non-zero
/// element of the reflected vector, and the rest of `x` is the `tail` of the reflection.
#[optimize(size)]
fn make_reflection(x: &mut [f64]) -> f64 {
    // Scaling keeps the squares from overflowing or vanishing.
    let largest = x.iter().fold(0.0, |largest, x| if x.abs() > largest || x.is_nan() { x.abs() } else { largest });
    if largest == 0.0 {
        return 0.0;
    }
    x.iter_mut().for_each(|x| *x /= largest);
    let norm = dot(x, x).sqrt();
    let image = if x[0] > 0.0 { -norm } else { norm };
    let pivot = x[0] - image;
    x.iter_mut().for_each(|x| *x /= pivot);
    x[0] = image * largest;
    -pivot / image
}

/// Leaves R on and above the diagonal of `a`, whose columns are `rows` long, and the reflections below it and in `taus`.
#[optimize(size)]
pub fn factorise(a: &mut [f64], rows: usize, taus: &mut [f64]) {
    for (j, tau) in taus.iter_mut().enumerate() {
        let (column, later) = a[j * rows..].split_at_mut(rows);
        *tau = make_reflection(&mut column[j..]);
        later.chunks_mut(rows).for_each(|other| reflect(*tau, &column[j + 1..], &mut other[j..]));
    }
}

/// Writes as many columns of Q as `q` holds, from what [`factorise`] left.
#[optimize(size)]
pub fn form_q(factors: &[f64], rows: usize, taus: &[f64], q: &mut [f64]) {
    q.fill(0.0);
    for (index, column) in q.chunks_mut(rows).enumerate() {
        column[index] = 1.0;
        for (j, &tau) in taus.iter().enumerate().take(index + 1).rev() {
            reflect(tau, &factors[j * rows..][j + 1..rows], &mut column[j..]);
        }
    }
}
