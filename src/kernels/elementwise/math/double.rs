//! The `float64` functions that libm lacks.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, SQRT_2};

pub const SELU_SLOPE: f64 = 1.050_700_987_355_480_5;
pub const SELU_DEPTH: f64 = 1.758_099_340_847_376_8;

/// The terms of `2 sqrt(2 / pi) (x + 0.044715 x^3)`.
pub const GELU_LINEAR: f64 = SQRT_2 * FRAC_2_SQRT_PI;
pub const GELU_CUBIC: f64 = 0.044715 * GELU_LINEAR;

pub fn sigmoid(x: f64) -> f64 {
    let e = libm::exp(-x.abs());
    (if x < 0.0 { e } else { 1.0 }) / (1.0 + e)
}

pub fn softplus(x: f64) -> f64 {
    (if x > 0.0 { x } else { 0.0 }) + libm::log1p(libm::exp(-x.abs()))
}

/// `slope x` from zero up and `depth (e^x - 1)` below.
pub fn scaled_elu(x: f64, slope: f64, depth: f64) -> f64 {
    if x < 0.0 { depth * libm::expm1(x) } else { slope * x }
}

/// `x gate`, which is -0 where the gate has vanished, even for an infinite x.
fn gated(x: f64, gate: f64) -> f64 {
    if gate == 0.0 { -0.0 } else { x * gate }
}

pub fn silu(x: f64) -> f64 {
    gated(x, sigmoid(x))
}

pub fn gelu(x: f64) -> f64 {
    gated(x, 0.5 * libm::erfc(-x * FRAC_1_SQRT_2))
}

pub fn gelu_tanh(x: f64) -> f64 {
    gated(x, sigmoid(x * (x * x * GELU_CUBIC + GELU_LINEAR)))
}
