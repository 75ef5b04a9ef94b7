//! What the loops over windows are told to go through.

use super::slide::Window;

/// Images under a window.
#[derive(Clone, Copy)]
pub struct Walk {
    pub window: Window,
    pub images: usize,
    pub channels: usize,
}

/// The tensor that a gradient is for.
#[derive(Clone, Copy)]
pub enum Target {
    Input,
    Filter,
}
