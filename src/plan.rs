//! The planner: turns a shape and a view of each operand into the shortest loop nest that visits them all.

use arrayvec::ArrayVec;

use crate::tensor::{MAX_RANK, PerAxis};

/// Twice the greatest rank, because `tile` and the space-to-batch ops split every axis in two.
pub const MAX_LOOPS: usize = 2 * MAX_RANK;

/// One loop: how often it runs, and how many elements each of the `N` operands advances per turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop<const N: usize> {
    pub len: usize,
    pub strides: [isize; N],
}

/// Loops from the outermost in. None has length 1, and no two neighbours could be one.
#[derive(Default)]
pub struct Nest<const N: usize> {
    loops: ArrayVec<Loop<N>, MAX_LOOPS>,
}

impl<const N: usize> Nest<N> {
    #[inline]
    pub fn new() -> Self {
        Self { loops: ArrayVec::new() }
    }

    /// Adds a new innermost loop. If every operand's stride in the previous loop is the new loop's whole extent, the two
    /// merge.
    #[inline]
    pub fn push(&mut self, len: usize, strides: [isize; N]) {
        match self.loops.last_mut() {
            _ if len == 1 => {}
            Some(outer) if (0..N).all(|i| outer.strides[i] == strides[i].wrapping_mul(len as isize)) => {
                *outer = Loop { len: outer.len * len, strides };
            }
            _ => self.loops.push(Loop { len, strides }),
        }
    }

    /// Adds a loop for each axis of `shape`.
    pub fn extend(&mut self, shape: &[usize], strides: [&[isize]; N]) {
        for (axis, &len) in shape.iter().enumerate() {
            self.push(len, std::array::from_fn(|i| strides[i][axis]));
        }
    }

    /// Adds a loop for each axis of `shape`, which is not empty, over row-major operands that stretch to it.
    #[inline]
    pub fn broadcast(&mut self, shape: &[usize], operands: [&[usize]; N]) {
        let mut inside = operands.map(|operand| operand.iter().product::<usize>());
        for (axis, &len) in shape.iter().enumerate() {
            let mut strides = [0; N];
            for (i, operand) in operands.iter().enumerate() {
                if operand.get((axis + operand.len()).wrapping_sub(shape.len())) == Some(&len) {
                    inside[i] /= len;
                    strides[i] = inside[i] as isize;
                }
            }
            self.push(len, strides);
        }
    }

    pub fn loops(&self) -> &[Loop<N>] {
        &self.loops
    }
}

/// The strides, in elements, of a row-major tensor.
#[inline]
pub fn strides(shape: &[usize]) -> PerAxis<isize> {
    let mut strides: PerAxis<isize> = shape.iter().map(|&len| len as isize).collect();
    let mut stride = 1;
    for slot in strides.iter_mut().rev() {
        stride *= std::mem::replace(slot, stride);
    }
    strides
}

/// The position of the element at `index` in a row-major tensor. Axes past the end of `index` are at 0.
pub fn offset(index: &[usize], strides: &[isize]) -> usize {
    index.iter().zip(strides).map(|(&at, &stride)| at * stride as usize).sum()
}

/// Steps through the turns of some loops in order, keeping each operand's offset.
pub struct Cursor<'a, const N: usize> {
    loops: &'a [Loop<N>],
    turns: ArrayVec<usize, MAX_LOOPS>,
    pub offsets: [isize; N],
}

impl<'a, const N: usize> Cursor<'a, N> {
    /// A cursor at the `index`th turn of loops that are not empty.
    #[inline]
    pub fn at(loops: &'a [Loop<N>], mut index: usize) -> Self {
        let mut cursor = Self { loops, turns: ArrayVec::new(), offsets: [0; N] };
        for Loop { len, strides } in loops.iter().rev() {
            let turn = index % len;
            index /= len;
            cursor.turns.push(turn);
            (0..N).for_each(|i| cursor.offsets[i] += turn as isize * strides[i]);
        }
        cursor
    }

    #[inline]
    pub fn advance(&mut self) {
        for (Loop { len, strides }, turn) in self.loops.iter().rev().zip(&mut self.turns) {
            if *turn + 1 < *len {
                *turn += 1;
                (0..N).for_each(|i| self.offsets[i] += strides[i]);
                return;
            }
            (0..N).for_each(|i| self.offsets[i] -= *turn as isize * strides[i]);
            *turn = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(shape: &[usize], a: &[usize], b: &[usize]) -> Vec<(usize, [isize; 2])> {
        let mut nest = Nest::new();
        nest.broadcast(shape, [a, b]);
        nest.loops().iter().map(|each| (each.len, each.strides)).collect()
    }

    #[test]
    fn equal_shapes_become_one_loop() {
        assert_eq!(plan(&[2, 1, 3, 4], &[2, 1, 3, 4], &[2, 1, 3, 4]), [(24, [1, 1])]);
    }

    #[test]
    fn stretched_axes_get_stride_zero() {
        assert_eq!(plan(&[5, 6, 3], &[5, 6, 3], &[3]), [(30, [3, 0]), (3, [1, 1])]);
        assert_eq!(plan(&[4, 5], &[4, 1], &[1, 5]), [(4, [1, 0]), (5, [0, 1])]);
    }

    #[test]
    fn a_cursor_advances_to_where_it_would_start() {
        let loops = [Loop { len: 3, strides: [7, 0] }, Loop { len: 2, strides: [-1, 5] }];
        let mut cursor = Cursor::at(&loops, 0);
        for index in 0..6 {
            assert_eq!(cursor.offsets, [index / 2 * 7 - index % 2, index % 2 * 5]);
            assert_eq!(cursor.offsets, Cursor::at(&loops, index as usize).offsets);
            cursor.advance();
        }
    }
}
