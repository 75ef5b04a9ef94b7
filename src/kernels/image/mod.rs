//! Resampling and warping of images whose channels are last.
#![allow(unsafe_code)]

pub mod convert;
pub mod resample;
pub mod warp;
