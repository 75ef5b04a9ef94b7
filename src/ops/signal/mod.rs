//! Fourier transforms, and the frames and tapers that prepare a signal for them.

pub mod frames;
pub mod spectral;
