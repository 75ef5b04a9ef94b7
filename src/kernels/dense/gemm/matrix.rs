//! Strided views of the operands and the result of a product.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use crate::plan::{Cursor, Loop};

/// A matrix whose element `(row, column)` is `data[row * row_step + column * column_step]`.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T = f32> {
    pub data: &'a [T],
    pub rows: usize,
    pub columns: usize,
    pub row_step: usize,
    pub column_step: usize,
}

impl<'a, T> Matrix<'a, T> {
    /// Rows that follow one another without gaps.
    pub fn new(data: &'a [T], rows: usize, columns: usize) -> Self {
        Self::strided(data, rows, columns, columns)
    }

    /// Contiguous rows that start `row_step` apart.
    pub fn strided(data: &'a [T], rows: usize, columns: usize, row_step: usize) -> Self {
        Self { data, rows, columns, row_step, column_step: 1 }
    }

    pub fn transposed(self) -> Self {
        Self {
            data: self.data,
            rows: self.columns,
            columns: self.rows,
            row_step: self.column_step,
            column_step: self.row_step,
        }
    }

    pub fn block(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        Self {
            data: &self.data[rows.start * self.row_step + columns.start * self.column_step..],
            rows: rows.len(),
            columns: columns.len(),
            ..*self
        }
    }

    /// The same view `offset` elements further on.
    #[inline(always)]
    pub fn moved(&self, offset: isize) -> Self {
        Self { data: &self.data[offset as usize..], ..*self }
    }

    /// The first element's address, after checking that the last one is inside `data`.
    #[inline(always)]
    pub fn checked_start(&self) -> *const T {
        assert!(spans(self.rows, self.row_step, self.columns, self.column_step) <= self.data.len() as u64);
        self.data.as_ptr()
    }
}

/// How many elements lie between a matrix's first and last, both included.
#[inline(always)]
fn spans(rows: usize, row_step: usize, columns: usize, column_step: usize) -> u64 {
    if rows == 0 || columns == 0 {
        return 0;
    }
    (rows as u64 - 1) * row_step as u64 + (columns as u64 - 1) * column_step as u64 + 1
}

/// The loops over a batch of products, which move the left operand and the right.
#[derive(Clone, Copy)]
pub struct Batches<'a>(pub &'a [Loop<2>]);

impl Batches<'_> {
    pub const ONE: Self = Self(&[]);

    #[inline(never)]
    pub fn offsets(&self, batch: usize) -> [isize; 2] {
        Cursor::at(self.0, batch).offsets
    }

    pub fn operands<'a, T>(
        &self,
        left: &Matrix<'a, T>,
        right: &Matrix<'a, T>,
        batch: usize,
    ) -> (Matrix<'a, T>, Matrix<'a, T>) {
        let [left_at, right_at] = self.offsets(batch);
        (left.moved(left_at), right.moved(right_at))
    }
}

/// A matrix to write, with contiguous rows. Unlike a slice, it splits by columns as well as rows.
pub struct Target<'a, T = f32> {
    start: *mut T,
    rows: usize,
    columns: usize,
    row_step: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: a shared `Target` reaches its elements only through `claim`, whose callers keep apart.
unsafe impl<T: Send> Sync for Target<'_, T> {}

impl<'a, T> Target<'a, T> {
    pub fn new(data: &'a mut [T], rows: usize, columns: usize) -> Self {
        Self::strided(data, rows, columns, columns)
    }

    pub fn strided(data: &'a mut [T], rows: usize, columns: usize, row_step: usize) -> Self {
        assert!(spans(rows, row_step, columns, 1) <= data.len() as u64);
        Self { start: data.as_mut_ptr(), rows, columns, row_step, borrow: PhantomData }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn row(&mut self, row: usize) -> &mut [T] {
        assert!(row < self.rows);
        // SAFETY: the row is inside the borrowed matrix, and `&mut self` makes the access unique.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(row * self.row_step), self.columns) }
    }

    /// Each `count` rows as one, without any that are left over, unless there are gaps between rows.
    pub fn joined(&mut self, count: usize) -> Option<Target<'_, T>> {
        let (rows, columns) = (self.rows / count, self.columns.wrapping_mul(count));
        (self.row_step == self.columns).then_some(Target { rows, columns, row_step: columns, ..*self })
    }

    pub fn block(&mut self, rows: Range<usize>, columns: Range<usize>) -> Target<'_, T> {
        // SAFETY: `self` stays borrowed for as long as the block lives.
        unsafe { self.claim(rows, columns) }
    }

    /// A block for one of several tasks to write.
    ///
    /// # Safety
    /// Blocks that are alive at the same time must not overlap.
    pub unsafe fn claim(&self, rows: Range<usize>, columns: Range<usize>) -> Target<'_, T> {
        assert!(rows.end <= self.rows && columns.end <= self.columns);
        Target {
            start: self.start.wrapping_add(rows.start * self.row_step + columns.start),
            rows: rows.len(),
            columns: columns.len(),
            ..*self
        }
    }

    /// The first element's address and the step between rows.
    pub fn raw(&mut self) -> (*mut T, usize) {
        (self.start, self.row_step)
    }
}

/// Room on the stack, aligned to a cache line. Tasks cannot allocate.
#[repr(align(64))]
pub struct Aligned<const N: usize>([f32; N]);

/// The floats of `space`, with whatever values the stack held: clearing them would cost more than a small product does.
#[inline(always)]
pub fn stack_floats<const N: usize>(space: &mut MaybeUninit<Aligned<N>>) -> &mut [f32] {
    #[cfg(target_arch = "wasm32")]
    // SAFETY: to the compiler, this empty instruction may have written all of `space`. It might as
    // well have: every byte of wasm memory has a value, and any four bytes are an `f32`.
    let filled = unsafe {
        crate::checks::poison(space.as_mut_ptr().cast(), size_of_val(space));
        std::arch::asm!("/* {0} */", in(local) space.as_mut_ptr(), options(nostack));
        space.assume_init_mut()
    };
    #[cfg(not(target_arch = "wasm32"))]
    // SAFETY: all of `space` is written first, with NaNs so that a native test notices a stale value.
    let filled = unsafe {
        space.as_mut_ptr().write_bytes(0xff, 1);
        space.assume_init_mut()
    };
    &mut filled.0
}
