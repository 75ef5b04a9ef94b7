//! Ops that slide a window over an image: convolutions and pooling.

pub mod conv;
pub mod depthwise;
pub mod maxima;
mod methods;
pub mod options;
pub mod pooling;
mod runs;
