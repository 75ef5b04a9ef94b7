//! One head's operands, and the keys that each of its queries sees.

use std::ops::Range;

use bytemuck::Pod;

use crate::kernels::dense::gemm::Matrix;

/// The same for every head.
#[derive(Clone, Copy)]
pub struct Rules {
    pub scale: f64,
    pub mask: MaskKind,
    /// The last query sees every key, and each query before it one fewer.
    pub causal: bool,
    /// Gives NaN wherever a product, a softmax and a product would: for a query that sees no key, and where a mask hides
    /// something that is not finite.
    pub spelled_out: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MaskKind {
    None,
    Bools,
    /// Floats of the operands' type.
    Added,
}

/// A matrix of any type, which starts at element `start` of `bytes`.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub bytes: &'a [u8],
    pub start: usize,
    pub row_step: usize,
    pub column_step: usize,
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub fn matrix<T: Pod>(&self, rows: Range<usize>, columns: Range<usize>) -> Matrix<'a, T> {
        let Self { bytes, start, row_step, column_step } = *self;
        let first = start + rows.start * row_step + columns.start * column_step;
        let data = bytemuck::cast_slice(bytes).get(first..).unwrap_or_default();
        Matrix { data, rows: rows.len(), columns: columns.len(), row_step, column_step }
    }

    #[inline(always)]
    fn at<T: Pod>(&self, row: usize, column: usize) -> T {
        self.matrix(row..row + 1, column..column + 1).data[0]
    }
}

/// Each operand has a row for each query or key. Those of `q` and `v` are contiguous; of `k`, the rows or the columns are.
#[derive(Clone, Copy)]
pub struct Head<'a> {
    pub q: Operand<'a>,
    pub k: Operand<'a>,
    pub v: Operand<'a>,
    pub mask: Operand<'a>,
    pub queries: usize,
    pub keys: usize,
    pub width: usize,
    pub value_width: usize,
    pub rules: Rules,
}

impl Head<'_> {
    /// How many keys the causal rule leaves to `query`.
    #[inline(always)]
    pub fn reach(&self, query: usize) -> usize {
        if self.rules.causal { self.keys.saturating_sub(self.queries - 1 - query) } else { self.keys }
    }

    /// What the mask adds to a score, or nothing if it hides the key.
    #[inline(always)]
    pub fn bias<T: Pod + Into<f64>>(&self, query: usize, key: usize) -> Option<f64> {
        match self.rules.mask {
            MaskKind::None => Some(0.0),
            MaskKind::Bools => (self.mask.at::<u8>(query, key) != 0).then_some(0.0),
            MaskKind::Added => Some(self.mask.at::<T>(query, key).into())
                .filter(|&bias| bias != f64::NEG_INFINITY || self.rules.spelled_out),
        }
    }
}
