//! What happens to a sum between its last multiply-add and memory.

use super::pack::PANEL;
use super::{Matrix, Target};
use crate::kernels::dense::activation::{Activation, prelu};
use crate::simd::*;

/// A matrix to add to the product before the activation.
#[derive(Clone, Copy)]
pub enum Addend<'a> {
    Nothing,
    /// What the target already holds.
    Target,
    /// A matrix laid out like the target, such as a skip connection.
    Residual(Matrix<'a>),
}

#[derive(Clone, Copy)]
pub struct Store<'a> {
    /// One value for each column.
    pub bias: Option<&'a [f32]>,
    pub addend: Addend<'a>,
    pub activation: Activation<'a>,
}

impl<'a> Store<'a> {
    pub const PLAIN: Self = Self { bias: None, addend: Addend::Nothing, activation: Activation::Linear };

    pub fn is_plain(&self) -> bool {
        matches!(self, Store { bias: None, addend: Addend::Nothing, activation: Activation::Linear })
    }

    /// The same treatment for a block that starts at `row` and `column`.
    #[inline(never)]
    pub fn skip(&self, row: usize, column: usize) -> Self {
        let lists = self.activation.per_channel().map(|lists| lists.map(|values| &values[column..]));
        let activation = self.activation.with_per_channel(lists);
        let addend = match self.addend {
            Addend::Residual(matrix) => Addend::Residual(matrix.block(row..matrix.rows, column..matrix.columns)),
            other => other,
        };
        Self { bias: self.bias.map(|bias| &bias[column..]), addend, activation }
    }

    /// Calls `then` with the same treatment for up to eight rows side by side, each of fewer `columns` than a panel.
    #[inline(never)]
    #[optimize(size)]
    pub fn repeated(&self, columns: usize, then: &mut dyn FnMut(&Store)) {
        let repeated =
            |values: &[f32]| std::array::from_fn::<f32, { PANEL * PANEL }, _>(|i| values[opaque(i) % columns]);
        let (bias, lists) = (self.bias.map(repeated), self.activation.per_channel().map(|lists| lists.map(repeated)));
        then(&Store {
            bias: bias.as_ref().map(|bias| &bias[..]),
            addend: Addend::Nothing,
            activation: self.activation.with_per_channel(lists.as_ref().map(|[first, second]| [&first[..], second])),
        });
    }

    #[inline(always)]
    pub fn bias_at<const W: usize>(&self, column: usize) -> Simd<f32, W> {
        self.bias.map_or(Simd::splat(0.0), |bias| Simd::from_slice(&bias[column..]))
    }

    /// Applies an activation that [`Store::activate`] leaves out.
    #[inline(always)]
    pub fn finish(&self, sums: &mut Target) {
        if self.activation.function().is_some() {
            self.finish_rows(sums);
        }
    }

    #[inline(never)]
    fn finish_rows(&self, sums: &mut Target) {
        let rows = sums.rows();
        match sums.joined(rows.max(1)) {
            Some(mut all) if rows > 0 => self.activation.finish(all.row(0)),
            _ => (0..rows).for_each(|row| self.activation.finish(sums.row(row))),
        }
    }

    /// Activates the vectors that `R` rows have at `column`.
    #[inline(always)]
    pub fn activate<const R: usize, const W: usize>(&self, sums: &mut [Simd<f32, W>; R], column: usize) {
        match self.activation {
            Activation::Linear | Activation::Function(_) => {}
            Activation::Clamp { low, high } => {
                sums.iter_mut().for_each(|sum| *sum = pmax(*sum, Simd::splat(low)));
                // A minimum takes as long as a multiply-add, which counts in a shallow product.
                if high.to_bits() != f32::INFINITY.to_bits() {
                    sums.iter_mut().for_each(|sum| *sum = pmin(*sum, Simd::splat(high)));
                }
            }
            Activation::Scaled(scaling) => scaling.apply(sums, column),
            Activation::Slopes(slopes) => {
                let slopes = Simd::from_slice(&slopes[column..]);
                for sum in sums {
                    *sum = prelu(*sum, slopes);
                }
            }
        }
    }
}
