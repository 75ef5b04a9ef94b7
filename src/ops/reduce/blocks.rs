//! Hands a kernel a tensor of another dtype block by block, so that no converted copy grows with the input.

use super::*;
use crate::ops::elementwise::slabs::{CONVERTED_WHOLE, PART};
use crate::ops::layout::block;

/// A converted part of `[outer, len, inner]`.
pub struct Block<'a> {
    pub bytes: &'a [u8],
    pub extent: Extent,
    /// Where it starts along each of the three axes.
    pub corner: [usize; 3],
}

/// Visits `x`, which is not empty, as `dtype`. The axis is cut only at multiples of `span`, and its parts come in order, or
/// from the end if `backwards`. A block has a single span unless it has every column, and a single outer index unless it has the
/// whole axis, so results for whole spans or axes are contiguous.
#[inline(never)]
#[optimize(size)]
pub fn for_blocks(
    x: &Tensor,
    dtype: DType,
    extent: Extent,
    span: usize,
    backwards: bool,
    visit: &mut dyn FnMut(&Block) -> Result<()>,
) -> Result<()> {
    if x.dtype() == dtype || x.size() <= CONVERTED_WHOLE {
        return visit(&Block { bytes: cast(x, dtype)?.bytes(), extent, corner: [0; 3] });
    }
    let lengths @ [_, len, inner] = [extent.outer, extent.len, extent.inner];
    let x = x.reshaped(&Shape::new(&lengths)?);
    let columns = inner.min(PART.div_ceil(span.min(len)));
    let rows = len.min(if columns < inner { span } else { (PART / inner).max(1).next_multiple_of(span) });
    let steps = [if rows * columns < len * inner { 1 } else { PART.div_ceil(len * inner) }, rows, columns];
    let counts = [0, 1, 2].map(|axis| lengths[axis].div_ceil(steps[axis]));
    let total = counts[0] * counts[1] * counts[2];
    for turn in 0..total {
        let (mut rest, mut corner, mut sides) = (if backwards { total - 1 - turn } else { turn }, [0; 3], [0; 3]);
        for axis in (0..3).rev() {
            (corner[axis], rest) = (rest % counts[axis] * steps[axis], rest / counts[axis]);
            sides[axis] = steps[axis].min(lengths[axis] - corner[axis]);
        }
        let part = cast(&block(&x, &corner, &Shape::new(&sides)?)?, dtype)?;
        visit(&Block {
            bytes: part.bytes(),
            extent: Extent { outer: sides[0], len: sides[1], inner: sides[2] },
            corner,
        })?;
    }
    Ok(())
}

/// The element at `index` of a tensor of bools, or of integers narrower than 32 bits.
#[inline(never)]
pub fn narrow_element(x: &Tensor, index: usize) -> i32 {
    let bits = if x.width() == 1 { x.bytes()[index].into() } else { i32::from(x.data::<u16>()[index]) };
    let spare = if x.dtype().is_signed_integer() { 32 - 8 * x.width() } else { 0 };
    bits << spare >> spare
}
