//! float64 attention, a query and a few keys at a time.

use super::Head;
use crate::kernels::dense::gemm::pieces;
use crate::kernels::dense::gemm::thin::{add_scaled, dot};
use crate::kernels::elementwise::math::double::{Doubles, exp};
use crate::simd::opaque;

/// `out` is always the weighted mean of the values so far, so it cannot overflow.
#[inline(never)]
#[optimize(size)]
pub fn attend(head: &Head, query: usize, out: &mut [f64]) {
    let q = &head.q.matrix::<f64>(query..query + 1, 0..head.width).data[..head.width];
    let (k, v) = (head.k.matrix::<f64>(0..head.keys, 0..head.width), head.v.matrix::<f64>(0..head.keys, 0..out.len()));
    let (mut peak, mut total) = (f64::MIN, 0.0);
    out.fill(0.0);
    for keys in pieces(0..head.reach(query), Doubles::LEN) {
        let mut scores = [f64::NEG_INFINITY; Doubles::LEN];
        for (score, key) in scores.iter_mut().zip(keys.clone()) {
            let Some(bias) = head.bias::<f64>(query, key) else { continue };
            let row = k.data.get(key * k.row_step..).unwrap_or_default();
            let product = match k.column_step {
                1 => dot(q, row),
                step => (0..q.len()).fold(0.0, |sum, i| sum + q[i] * row[opaque(i) * step]),
            };
            *score = product * head.rules.scale + bias;
            if *score > peak {
                total *= libm::exp(peak - *score);
                peak = *score;
            }
        }
        let weights = exp(Doubles::from(scores) - Doubles::splat(peak)).to_array();
        let new_total = total + weights.iter().sum::<f64>();
        let share = if new_total == 0.0 { 0.0 } else { new_total.recip() };
        out.iter_mut().for_each(|mean| *mean *= total * share);
        for (&weight, key) in weights.iter().zip(keys) {
            if weight != 0.0 || head.rules.spelled_out {
                add_scaled(out, &v.data[key * v.row_step..], weight * share);
            }
        }
        total = new_total;
    }
    if total == 0.0 && head.rules.spelled_out {
        out.fill(f64::NAN);
    }
}
