//! Works on a large tensor a part at a time, so that an op which widens it makes no whole wide copy.
//!
//! [`in_parts`] suits most ops, and [`for_parts`] those in which a part depends on the one before. The ops that the wrapper
//! composes are cut by the same rule, through [`part_shape`].

use std::ops::Range;

use crate::error::Result;
use crate::kernels::layout::copy;
use crate::plan::{Nest, offset, strides};
use crate::tensor::{DType, MAX_RANK, Shape, Tensor};

/// Cutting up fewer elements would cost more in copying than the cache gives back.
const MOST_UNCUT: usize = 1 << 23;
/// The elements in a part: enough to share among threads.
const PART_SIZE: usize = 1 << 18;

/// The grain of an axis that must not be cut.
pub const WHOLE: usize = usize::MAX;
/// The grain of an axis that is reduced. It makes combining the parts' results a small share of the work.
pub const REDUCED: usize = 128;

pub fn is_large(size: usize) -> bool {
    size > MOST_UNCUT
}

/// Whether an op that needs `x` as `dtype` should convert it in parts.
#[inline]
pub fn needs_parts(x: &Tensor, dtype: DType) -> bool {
    x.dtype() != dtype && is_large(x.size())
}

/// The lengths of a part of `whole`, which is not empty. `grain` holds the least length of a part on each of the last axes.
/// Inner axes are filled first, so that a part is as nearly contiguous as it can be.
#[inline(never)]
#[optimize(size)]
fn part_lengths(whole: &[usize], grain: &[usize]) -> [usize; MAX_RANK] {
    let (mut lengths, mut size) = ([1; MAX_RANK], 1);
    for (axis, &least) in (0..whole.len()).rev().zip(grain.iter().rev()) {
        lengths[axis] = least.clamp(1, whole[axis]);
        size *= lengths[axis];
    }
    for axis in (0..whole.len()).rev() {
        let across = size / lengths[axis];
        lengths[axis] = (PART_SIZE / across).clamp(lengths[axis], whole[axis]);
        size = across * lengths[axis];
    }
    lengths
}

/// The shape of the parts of `whole`, for an op that reduces some axes or needs `whole_rows` along the last.
#[optimize(size)]
pub fn part_shape(whole: &Shape, reduced: &[i32], whole_rows: bool) -> Result<Shape> {
    let mut grain = [1; MAX_RANK];
    if let Some(longest) = whole.axes(reduced, "axis")?.into_iter().max_by_key(|&axis| whole[axis]) {
        grain[longest] = REDUCED;
    }
    if whole_rows {
        grain[whole.rank() - 1] = WHOLE;
    }
    Shape::new(&part_lengths(whole, &grain[..whole.rank()])[..whole.rank()])
}

/// A block of a tensor of shape `whole`.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    whole: &'a Shape,
    pub corner: [usize; MAX_RANK],
    pub lengths: [usize; MAX_RANK],
}

impl<'a> Part<'a> {
    #[inline(never)]
    fn all(whole: &'a Shape) -> Self {
        let mut lengths = [1; MAX_RANK];
        lengths[..whole.rank()].copy_from_slice(whole);
        Self { whole, corner: [0; MAX_RANK], lengths }
    }

    pub fn range(&self, axis: usize) -> Range<usize> {
        self.corner[axis]..self.corner[axis] + self.lengths[axis]
    }

    pub fn set_range(&mut self, axis: usize, range: Range<usize>) {
        (self.corner[axis], self.lengths[axis]) = (range.start, range.len());
    }

    /// This part of `x`, which has as many elements as the whole.
    #[inline(never)]
    pub fn of(&self, x: &Tensor) -> Result<Tensor> {
        if self.lengths.starts_with(self.whole) { Ok(x.reshaped(self.whole)) } else { self.read(x.dtype(), x.bytes()) }
    }

    /// This part of the bytes of a whole tensor.
    #[inline(never)]
    #[optimize(size)]
    pub fn read(&self, dtype: DType, whole: &[u8]) -> Result<Tensor> {
        let shape = Shape::new(&self.lengths[..self.whole.rank()])?;
        Tensor::build(dtype, &shape, |out| self.copy(dtype, whole, out, true))
    }

    /// Puts `values` in this part of the bytes of a whole tensor.
    pub fn write(&self, values: &Tensor, whole: &mut [u8]) {
        self.copy(values.dtype(), values.bytes(), whole, false);
    }

    #[inline(never)]
    #[optimize(size)]
    fn copy(&self, dtype: DType, src: &[u8], dst: &mut [u8], src_is_whole: bool) {
        let lengths = &self.lengths[..self.whole.rank()];
        let (in_whole, in_part) = (strides(self.whole), strides(lengths));
        let start = offset(&self.corner, &in_whole);
        let (strides, from, to) =
            if src_is_whole { ([&*in_whole, &in_part], start, 0) } else { ([&*in_part, &in_whole], 0, start) };
        let mut nest = Nest::new();
        nest.extend(lengths, strides);
        copy(&nest, dtype.width(), src, from, dst, to);
    }
}

/// Visits the parts of `whole` in row-major order, or `backwards`. `grain` is as for [`part_lengths`].
#[inline(never)]
#[optimize(size)]
pub fn for_parts(
    whole: &Shape,
    grain: &[usize],
    backwards: bool,
    visit: &mut dyn FnMut(&Part) -> Result<()>,
) -> Result<()> {
    let steps = part_lengths(whole, grain);
    let count_along = |axis: usize| whole[axis].div_ceil(steps[axis]);
    let count: usize = (0..whole.rank()).map(count_along).product();
    for turn in 0..count {
        let mut number = if backwards { count - 1 - turn } else { turn };
        let mut part = Part::all(whole);
        for axis in (0..whole.rank()).rev() {
            let start = number % count_along(axis) * steps[axis];
            part.set_range(axis, start..whole[axis].min(start + steps[axis]));
            number /= count_along(axis);
        }
        visit(&part)?;
    }
    Ok(())
}

/// An op on up to three operands.
pub type Compute<'a> = &'a dyn Fn(&[&Tensor]) -> Result<Tensor>;

/// How an op is cut. Its *tensors* are its operands and then its result.
pub struct Split<'a> {
    /// The index of the tensor to cut. Another is cut with it along the axes that have the same label and length.
    pub large: usize,
    /// For each tensor, a letter for each of its last axes, as in `["mk", "kn", "mn"]`. The axes before those broadcast.
    pub labels: &'a [&'a str],
    /// As for [`part_lengths`].
    pub grain: &'a [usize],
    /// Combines two results for the same place, which come of cutting an axis that the result lacks.
    pub fold: Option<Compute<'a>>,
}

impl Split<'_> {
    /// For an op whose tensors all broadcast together.
    pub const fn unlabelled(large: usize) -> Self {
        Self { large, labels: &[], grain: &[], fold: None }
    }

    /// A letter, or for an axis that broadcasts, how far it lies before the letters.
    #[inline(never)]
    fn label(&self, tensor: usize, shape: &Shape, axis: usize) -> usize {
        let letters = self.labels.get(tensor).map_or("", |letters| letters).as_bytes();
        let first_letter = shape.rank() - letters.len();
        if axis < first_letter { first_letter - axis } else { letters[axis - first_letter].into() }
    }

    /// The part of another tensor that goes with `part`, and whether no earlier part had the same one.
    #[inline(never)]
    #[optimize(size)]
    fn share<'a>(&self, part: &Part, tensor: usize, shape: &'a Shape) -> (Part<'a>, bool) {
        let (mut share, mut is_first) = (Part::all(shape), true);
        for (cut, &len) in part.whole.iter().enumerate() {
            let label = self.label(self.large, part.whole, cut);
            match (0..shape.rank()).find(|&axis| shape[axis] == len && self.label(tensor, shape, axis) == label) {
                Some(axis) => share.set_range(axis, part.range(cut)),
                None => is_first &= part.corner[cut] == 0,
            }
        }
        (share, is_first)
    }
}

/// The tensor of `dtype` and `shape` that `compute` would make of `operands`, from what it makes of their parts.
#[inline(never)]
#[optimize(size)]
pub fn in_parts(operands: &[&Tensor], dtype: DType, shape: &Shape, split: &Split, compute: Compute) -> Result<Tensor> {
    let whole = operands.get(split.large).map_or(shape, |x| x.shape());
    Tensor::try_build(dtype, shape, |out: &mut [u8]| {
        for_parts(whole, split.grain, false, &mut |part| {
            let operand = |i: usize| split.share(part, i, operands[i].shape()).0.of(operands[i]);
            let mut result = with_each(operands, &operand, compute)?;
            let (place, is_first) = split.share(part, operands.len(), shape);
            if let Some(fold) = split.fold.filter(|_| !is_first) {
                let earlier = place.read(dtype, out)?;
                result = fold(&[&earlier, &result.reshaped(earlier.shape())])?;
            }
            debug_assert!(result.dtype() == dtype && (is_first || split.fold.is_some()));
            place.write(&result, out);
            Ok(())
        })
    })
}

/// Calls `compute` with what `make` gives for the index of each operand.
#[inline(never)]
#[optimize(size)]
pub fn with_each(operands: &[&Tensor], make: &dyn Fn(usize) -> Result<Tensor>, compute: Compute) -> Result<Tensor> {
    let (mut made, mut given) = ([const { None }; 3], [operands[0]; 3]);
    for (i, (made, given)) in made.iter_mut().zip(&mut given).take(operands.len()).enumerate() {
        *given = made.insert(make(i)?);
    }
    compute(&given[..operands.len()])
}
