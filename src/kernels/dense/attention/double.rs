//! float64 attention, a query and a key at a time.

use super::Head;
use crate::kernels::dense::gemm::thin::dot;
use crate::simd::opaque;

#[inline(never)]
#[optimize(size)]
pub fn attend(head: &Head, query: usize, out: &mut [f64]) {
    let q = &head.q.matrix::<f64>(query..query + 1, 0..head.width).data[..head.width];
    let (mut peak, mut total) = (f64::MIN, 0.0);
    out.fill(0.0);
    for key in 0..head.reach(query) {
        let k = head.k.matrix::<f64>(key..key + 1, 0..head.width);
        let product = match k.column_step {
            1 => dot(q, k.data),
            step => (0..q.len()).fold(0.0, |sum, i| sum + q[i] * k.data[opaque(i) * step]),
        };
        let score = head.bias::<f64>(query, key).map_or(f64::NEG_INFINITY, |bias| product * head.rules.scale + bias);
        if score > peak {
            total *= libm::exp(peak - score);
            peak = score;
        }
        let weight = libm::exp(score - peak);
        if weight == 0.0 && !head.rules.spelled_out {
            continue;
        }
        let new_total = total + weight;
        let [kept, added] = if new_total == 0.0 { [0.0; 2] } else { [total / new_total, weight / new_total] };
        let v = head.v.matrix::<f64>(key..key + 1, 0..out.len());
        mix(out, kept, v.data, added);
        total = new_total;
    }
    if total == 0.0 && head.rules.spelled_out {
        out.fill(f64::NAN);
    }
}

/// Apart from [`attend`], so that it is vectorised.
#[inline(never)]
fn mix(means: &mut [f64], kept: f64, values: &[f64], added: f64) {
    means.iter_mut().zip(values).for_each(|(mean, value)| *mean = *mean * kept + value * added);
}
