//! Shapes, which are within the limits by construction, and the axes that users name.

use std::fmt;
use std::ops::Deref;

use arrayvec::ArrayVec;

use crate::error::{List, Result};
use crate::simd::opaque;

pub const MAX_RANK: usize = 16;
pub const MAX_ELEMENTS: usize = i32::MAX as usize;

/// One value for each axis of a tensor.
pub type PerAxis<T> = ArrayVec<T, MAX_RANK>;

/// The product of the non-zero lengths is at most [`MAX_ELEMENTS`], so no product of any of them overflows.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    lengths: [usize; MAX_RANK],
    rank: usize,
}

impl Shape {
    pub const SCALAR: Shape = Shape { lengths: [0; MAX_RANK], rank: 0 };

    /// Checks the limits. The lengths are wide so that callers can add and multiply them without overflow.
    #[inline]
    pub fn collect(lengths: impl IntoIterator<Item = u64>) -> Result<Shape> {
        Self::collect_any(&mut lengths.into_iter())
    }

    #[inline(never)]
    fn collect_any(lengths: &mut dyn Iterator<Item = u64>) -> Result<Shape> {
        let mut wide = PerAxis::new();
        for length in lengths {
            ensure!(wide.try_push(length).is_ok(), "a tensor can have at most {MAX_RANK} axes");
        }
        Self::checked(&wide)
    }

    fn checked(wide: &PerAxis<u64>) -> Result<Shape> {
        let mut shape = Shape { rank: wide.len(), ..Self::SCALAR };
        let mut product = 1;
        for (slot, &length) in shape.lengths.iter_mut().zip(wide) {
            product *= length.clamp(1, 1 << 31);
            ensure!(
                product <= MAX_ELEMENTS as u64,
                "shape {} is past the limit of {MAX_ELEMENTS} elements",
                List(wide)
            );
            *slot = length as usize;
        }
        Ok(shape)
    }

    /// The usual shape is checked directly, as an iterator behind `dyn` is a large part of a tiny op's time.
    #[inline(never)]
    pub fn new(lengths: &[usize]) -> Result<Shape> {
        let mut shape = Shape { rank: lengths.len(), ..Self::SCALAR };
        let mut product = 1u64;
        for (slot, &length) in shape.lengths.iter_mut().zip(lengths) {
            *slot = opaque(length);
            product = product.min(1 << 31) * length.max(1) as u64;
        }
        if shape.rank <= MAX_RANK && product <= MAX_ELEMENTS as u64 { Ok(shape) } else { Self::join(&[lengths]) }
    }

    /// The lengths of all the parts, one after another.
    #[inline(never)]
    pub fn join(parts: &[&[usize]]) -> Result<Shape> {
        Self::collect(parts.iter().copied().flatten().map(|&length| length as u64))
    }

    /// A shape as a user gave it for the argument `name`.
    pub fn parse(lengths: &[i32], name: &str) -> Result<Shape> {
        ensure!(
            lengths.iter().all(|&length| length >= 0),
            "{name} must not hold a negative size, got {}",
            List(lengths)
        );
        // One length too many is enough for `new` to refuse.
        let lengths = lengths.iter().take(MAX_RANK + 1).map(|&length| length as usize);
        Self::new(&lengths.collect::<ArrayVec<_, { MAX_RANK + 1 }>>())
    }

    /// This shape with another length on one axis.
    #[inline(never)]
    pub fn with(&self, axis: usize, length: u64) -> Result<Shape> {
        Self::collect(self.iter().enumerate().map(|(i, &old)| if i == axis { length } else { old as u64 }))
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    #[inline(never)]
    pub fn size(&self) -> usize {
        self.iter().product()
    }

    /// The elements before `axis`, along it and after it.
    pub fn around(&self, axis: usize) -> (usize, usize, usize) {
        (self[..axis].iter().product(), self[axis], self[axis + 1..].iter().product())
    }

    /// The axis that a user means by the argument `name`; a negative one counts from the end.
    pub fn axis(&self, axis: i32, name: &str) -> Result<usize> {
        match wrap_axis(axis, self.rank) {
            Some(axis) => Ok(axis),
            None => refuse!("{name} {axis} is out of range for shape {self}"),
        }
    }

    /// The place at which a user wants a new axis, which may be one past the last.
    pub fn new_axis(&self, axis: i32) -> Result<usize> {
        match wrap_axis(axis, self.rank + 1) {
            Some(axis) => Ok(axis),
            None => refuse!("axis {axis} is no place for a new axis in shape {self}"),
        }
    }

    /// Like [`Shape::axis`] for a list, in which no axis may come twice.
    pub fn axes(&self, axes: &[i32], name: &str) -> Result<PerAxis<usize>> {
        let mut found = PerAxis::new();
        for &axis in axes {
            let axis = self.axis(axis, name)?;
            ensure!(!found.contains(&axis), "{name} {} names axis {axis} twice", List(axes));
            found.push(axis);
        }
        Ok(found)
    }

    /// The shape that both stretch to, by NumPy's rule.
    pub fn broadcast(&self, other: &Shape) -> Result<Shape> {
        let (long, short) = if self.rank >= other.rank { (self, other) } else { (other, self) };
        let mut lengths: PerAxis<u64> = long.iter().map(|&length| length as u64).collect();
        for (length, &wanted) in lengths.iter_mut().rev().zip(short.iter().rev()) {
            if *length == 1 {
                *length = wanted as u64;
            }
            ensure!(wanted == 1 || *length == wanted as u64, "shapes {self} and {other} do not broadcast together");
        }
        Self::checked(&lengths)
    }

    pub fn stretches_to(&self, target: &[usize]) -> bool {
        self.rank <= target.len()
            && self.iter().rev().zip(target.iter().rev()).all(|(&from, &to)| from == 1 || from == to)
    }
}

fn wrap_axis(axis: i32, rank: usize) -> Option<usize> {
    usize::try_from(if axis < 0 { axis + rank as i32 } else { axis }).ok().filter(|&axis| axis < rank)
}

impl Deref for Shape {
    type Target = [usize];

    #[inline]
    #[allow(unsafe_code)]
    fn deref(&self) -> &[usize] {
        // SAFETY: no constructor gives a shape of more than `MAX_RANK` axes.
        unsafe { self.lengths.get_unchecked(..self.rank) }
    }
}

impl PartialEq for Shape {
    #[inline]
    fn eq(&self, other: &Shape) -> bool {
        self.rank == other.rank && self.iter().zip(other.iter()).all(|(a, b)| a == b)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        List(self).fmt(f)
    }
}
