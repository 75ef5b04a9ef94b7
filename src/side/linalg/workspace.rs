//! Working memory, which the matrices of a batch share and whose allocation may fail.

use faer::MatMut;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};

use crate::{Failure, Result};

pub fn zeros<T: Clone + Default>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| Failure::OutOfMemory)?;
    values.resize(len, T::default());
    Ok(values)
}

#[derive(Default)]
pub struct Workspace {
    values: Vec<f64>,
    indices: Vec<usize>,
    stack: Option<MemBuffer>,
}

pub struct Loan<'a, const N: usize> {
    /// Column-major, which is how faer is fastest. They hold whatever the last borrower left.
    pub matrices: [MatMut<'a, f64>; N],
    pub indices: &'a mut [usize],
    /// For faer's own use.
    pub stack: &'a mut MemStack,
}

impl Workspace {
    /// Every call on one workspace must ask for the same.
    pub fn lend<const N: usize>(
        &mut self,
        shapes: [(usize, usize); N],
        indices: usize,
        stack: impl FnOnce() -> StackReq,
    ) -> Result<Loan<'_, N>> {
        let buffer = match &mut self.stack {
            Some(buffer) => buffer,
            none => {
                self.values = zeros(shapes.iter().map(|&(rows, columns)| stride(rows) * columns).sum())?;
                self.indices = zeros(indices)?;
                none.insert(MemBuffer::try_new(stack()).map_err(|_| Failure::OutOfMemory)?)
            }
        };
        let mut rest = &mut self.values[..];
        let matrices = shapes.map(|(rows, columns)| {
            let values = rest.split_off_mut(..stride(rows) * columns).expect("the first call made room");
            MatMut::from_column_major_slice_with_stride_mut(values, rows, columns, stride(rows))
        });
        Ok(Loan { matrices, indices: &mut self.indices, stack: MemStack::new(buffer) })
    }
}

/// Long columns lie an odd number of cache lines apart, so that the elements of a row do not compete for one cache set.
fn stride(rows: usize) -> usize {
    const LINE: usize = 8;
    if rows < 8 * LINE { rows } else { (rows.div_ceil(LINE) | 1) * LINE }
}
