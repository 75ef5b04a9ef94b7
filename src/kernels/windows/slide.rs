//! The geometry of a filter sliding over an image, which convolutions and pooling share.

use std::ops::Range;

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
    pub fn taps(&self, at: usize) -> Range<usize> {
        let reach = |edge: usize| edge.saturating_sub(at * self.stride).div_ceil(self.dilation).min(self.filter);
        reach(self.before)..reach(self.before + self.input)
    }

    /// The outputs whose `tap` reads the input.
    #[inline(never)]
    pub fn outputs(&self, tap: usize) -> Range<usize> {
        let reach = |edge: usize| edge.saturating_sub(tap * self.dilation).div_ceil(self.stride).min(self.output);
        reach(self.before)..reach(self.before + self.input)
    }

    /// The outputs whose windows hold no padding.
    pub fn whole_windows(&self) -> Range<usize> {
        self.outputs(0).start..self.outputs(self.filter - 1).end
    }

    /// Calls `visit` with each run of outputs for which the same taps read the input, and those taps.
    #[inline(never)]
    pub fn for_runs(&self, visit: &mut dyn FnMut(Range<usize>, Range<usize>)) {
        let (whole, mut at) = (self.whole_windows(), 0);
        while at < self.output {
            let end = if whole.contains(&at) { whole.end } else { at + 1 };
            visit(at..end, self.taps(at));
            at = end;
        }
    }

    /// The same windows over only these inputs, with the others as padding.
    pub fn strip(&self, inputs: Range<usize>) -> Self {
        Self { before: self.before + inputs.start, input: inputs.len(), ..*self }
    }
}

pub type Window = [Slide; AXES];
