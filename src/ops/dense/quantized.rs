//! `quantize`, and the ops that read its result.

use super::fused::Fusion;
use super::matmul::product_size;
use crate::error::Result;
use crate::kernels::dense::gemm::{Matrix, Size, Target, copy, pieces};
use crate::kernels::dense::quantized::{Layout, QUAD, expand, multiply, pack};
use crate::ops::elementwise::cast::cast;
use crate::ops::indexing::gather::checked_indices;
use crate::ops::layout::permute;
use crate::pool;
use crate::simd::has_fast_dot_bytes;
use crate::tensor::DType::{F32, I8};
use crate::tensor::{PerAxis, Scratch, Shape, Tensor};

/// Channels that are columns are transposed about this many values at a time, so that no second float matrix is made.
const SLAB: usize = 256 << 10;

/// The tensor that [`quantize`] made of a matrix with this shape, whose channels are along `axis`.
pub struct Quantized<'a> {
    pub panels: &'a Tensor,
    pub shape: &'a Shape,
    pub axis: usize,
}

#[inline(never)]
fn as_float32(x: &Tensor, name: &str) -> Result<Tensor> {
    if x.dtype().is_real() { cast(x, F32) } else { Err(x.unsupported(name)) }
}

#[optimize(size)]
#[inline(never)]
pub fn quantize(matrix: &Tensor, axis: i32) -> Result<Tensor> {
    matrix.expect_rank(2, "matrix")?;
    let (shape, axis) = (matrix.shape(), matrix.shape().axis(axis, "axis")?);
    let (channels, depth, matrix) = (shape[axis], shape[1 - axis], as_float32(matrix, "matrix")?);
    let len = Layout::new(depth).panel_len();
    Tensor::try_build(I8, &Shape::new(&[channels.div_ceil(QUAD), len, 16])?, |panels| {
        // An empty matrix has no values to transpose.
        if axis == 0 || depth == 0 {
            pack(matrix.data(), depth, panels);
            return Ok(());
        }
        let height = SLAB.div_ceil(depth).next_multiple_of(QUAD).min(channels);
        let (columns, mut slab) =
            (Matrix::new(matrix.data(), depth, channels).transposed(), Scratch::new(height * depth)?);
        for range in pieces(0..channels, height) {
            let (count, panels) = (range.len(), &mut panels[range.start / QUAD * len..range.end.div_ceil(QUAD) * len]);
            copy(&columns.block(range, 0..depth), &mut Target::new(&mut slab, count, depth));
            pack(&slab[..count * depth], depth, panels);
        }
        Ok(())
    })
}

impl Quantized<'_> {
    /// The rows at `indices`, or all of them, as floats.
    #[optimize(size)]
    #[inline(never)]
    pub fn rows(&self, indices: Option<&Tensor>) -> Result<Tensor> {
        let (panels, layout) = (self.panels.data(), Layout::new(self.shape[1 - self.axis]));
        let (len, across) = (self.shape[1], self.axis == 1);
        let indices = indices.map(|indices| checked_indices(indices, self.shape[0], "indices")).transpose()?;
        let shape = Shape::join(&[indices.as_ref().map_or(&self.shape[..1], |indices| indices.shape()), &[len]])?;
        let indices = indices.as_ref().map(Tensor::data::<u32>);
        Tensor::build(F32, &shape, |out| {
            pool::for_pieces(out, (pool::TASK_BYTES / 4).next_multiple_of(len), &|start, out| {
                for (row, out) in (start / len..).zip(out.chunks_mut(len)) {
                    expand(panels, layout, across, indices.map_or(row, |indices| indices[row] as usize), out);
                }
            });
        })
    }

    /// `matMul` with this as `b`.
    #[optimize(size)]
    pub fn product(&self, a: &Tensor, [transpose_a, transpose_b]: [bool; 2], fusion: &Fusion) -> Result<Tensor> {
        let (needed, axis) = (usize::from(!transpose_b), self.axis);
        ensure!(
            axis == needed,
            "b must be quantized along axis {needed}, which gives the result's columns, got axis {axis}"
        );
        a.expect_min_rank(2, "a")?;
        let Size { depth, columns, .. } = product_size(a.shape(), self.shape, [transpose_a, transpose_b])?;
        let (last, mut left) = (a.rank() - 1, as_float32(a, "a")?);
        if transpose_a {
            let mut order: PerAxis<usize> = (0..=last).collect();
            order.swap(last - 1, last);
            left = permute(&left, &order)?;
        }
        let shape = left.shape().with(last, columns as u64)?;
        fusion.run(F32, &shape, &|store| {
            Tensor::try_build(F32, &shape, |out| {
                let left = Matrix::new(left.data(), out.len() / columns, depth);
                let mut rounded = Scratch::with_lengths(&[left.rows, Layout::new(depth).row_len()])?;
                multiply(&left, self.panels.data(), has_fast_dot_bytes(), &mut rounded, store, out);
                Ok(())
            })
        })
    }
}
