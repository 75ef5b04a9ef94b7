//! The `float64` functions that libm lacks.

pub const SELU_SLOPE: f64 = 1.050_700_987_355_480_5;
pub const SELU_DEPTH: f64 = 1.758_099_340_847_376_8;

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
