//! The geometry of a filter sliding over an image, which convolutions and pooling share.

/// Depth, height and width. An op with fewer spatial axes uses the last ones, and the others have length 1.
pub const AXES: usize = 3;

/// One spatial axis. Output `o` reads inputs `o * stride + tap * dilation - before` for each tap; those outside the input
/// are padding. That expression always fits an `isize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slide {
    pub input: usize,
    pub filter: usize,
    pub stride: usize,
    pub dilation: usize,
    pub before: usize,
    pub output: usize,
}

impl Slide {
    /// An axis that is not there.
    pub const POINT: Slide = Slide { input: 1, filter: 1, stride: 1, dilation: 1, before: 0, output: 1 };

    /// The input that `tap` of output `at` reads, unless that is padding.
    #[inline(always)]
    pub fn source(&self, at: usize, tap: usize) -> Option<usize> {
        Some((at * self.stride + tap * self.dilation).wrapping_sub(self.before)).filter(|&index| index < self.input)
    }

    /// The taps of output `at` that read the input.
    #[inline]
    pub fn taps(&self, at: usize) -> std::ops::Range<usize> {
        let reach = |edge: usize| edge.saturating_sub(at * self.stride).div_ceil(self.dilation).min(self.filter);
        reach(self.before)..reach(self.before + self.input)
    }
}

pub type Window = [Slide; AXES];
