//! Minimax polynomials, lowest power first, as printed by `scripts/fit-polynomials.mjs`.

// A coefficient that is close to a named constant was fitted, and is not that constant.
#![allow(clippy::approx_constant)]

/// `exp(r) = 1 + r + r^2 P(r) for |r| <= ln(2) / 2`; relative error 1.4e-8.
pub const EXP: [f32; 5] = [4.9999997e-1, 1.6666546e-1, 4.1667435e-2, 8.366259e-3, 1.3870646e-3];

/// `ln(1 + f) = f + f^2 P(f) for 1 + f between sqrt(1/2) and sqrt(2)`; relative error 3.0e-8.
pub const LOG: [f32; 8] =
    [-4.999999e-1, 3.3333945e-1, -2.5001776e-1, 1.996224e-1, -1.6570312e-1, 1.4916353e-1, -1.4307742e-1, 8.738832e-2];

/// `ln(1 + e) = e + e^2 P(e) for 0 <= e <= 1`; relative error 5.3e-9.
pub const LOG1P: [f32; 9] = [
    -4.999993e-1,
    3.3330464e-1,
    -2.4958019e-1,
    1.9692102e-1,
    -1.534488e-1,
    1.0661128e-1,
    -5.745723e-2,
    2.0086242e-2,
    -3.2904686e-3,
];

/// `sin(r) = r + r^3 P(r^2) for |r| <= pi / 4`; relative error 4.0e-9.
pub const SIN: [f32; 3] = [-1.6666655e-1, 8.332189e-3, -1.9518292e-4];

/// `cos(r) = 1 + r^2 P(r^2) for |r| <= pi / 4`; relative error 1.2e-10.
pub const COS: [f32; 4] = [-5.0e-1, 4.1666646e-2, -1.388731e-3, 2.4432327e-5];

/// `atan(t) = t + t^3 P(t^2) for |t| <= 1`; relative error 2.7e-9.
pub const ATAN: [f32; 9] = [
    -3.33333e-1,
    1.999853e-1,
    -1.4264014e-1,
    1.0950861e-1,
    -8.399208e-2,
    5.787887e-2,
    -3.1093534e-2,
    1.0866271e-2,
    -1.7821442e-3,
];

/// `erf(x) = x + x P(x^2) for |x| <= 1`; relative error 1.4e-9.
pub const ERF_NEAR: [f32; 7] =
    [1.2837917e-1, -3.7612626e-1, 1.1283579e-1, -2.6853347e-2, 5.187162e-3, -7.997853e-4, 7.806903e-5];

/// `erf(x) = 1 - exp(P(x - 1)) for 1 <= x <= 4`; relative error 9.4e-9.
pub const ERF_FAR: [f32; 7] =
    [-1.8496056e+0, -2.6389627e+0, -8.431736e-1, -4.125197e-2, 9.426983e-3, -1.456523e-3, 8.235595e-5];

/// `erfc(t / sqrt(2)) / 2 = exp(-t^2 / 2) u P(u - 1) for u = 3 / (3 + t), 0 <= t <= 15`; relative error 5.9e-8.
pub const NORMAL_TAIL: [f32; 9] = [
    5.0e-1,
    6.968292e-1,
    3.5640842e-1,
    -6.852169e-2,
    -8.514731e-2,
    3.8956128e-2,
    9.962028e-5,
    -5.1191144e-2,
    -2.2330688e-2,
];

/// `log2((1 + s) / (1 - s)) = s P(s^2) for |s| <= 3 - sqrt(8)`; relative error 4.2e-12.
pub const WIDE_LOG2: [f64; 5] =
    [2.8853900817900744e+0, 9.617966733527905e-1, 5.770835829236052e-1, 4.1167284294567885e-1, 3.4072776135464794e-1];

/// `2^r = 1 + r P(r) for |r| <= 1/2`; relative error 2.0e-9.
pub const WIDE_EXP2: [f64; 6] = [
    6.931472028550664e-1,
    2.4022647913634101e-1,
    5.550332471130542e-2,
    9.618437357162104e-3,
    1.3398874412005974e-3,
    1.5353362028444864e-4,
];
