//! `quantize`, and the ops that read its result.

use super::fused::Fusion;
use super::matmul::product_size;
use crate::error::Result;
use crate::kernels::dense::gemm::{Matrix, Size, Target, copy, pieces, store_late};
use crate::kernels::dense::quantized::{QUAD, RUN, Weights, expand, multiply, pack};
use crate::ops::elementwise::cast::cast;
use crate::ops::indexing::gather::checked_indices;
use crate::ops::layout::permute;
use crate::pool;
use crate::simd::has_fast_dot_bytes;
use crate::tensor::DType::{F32, I8, I32};
use crate::tensor::{Output, PerAxis, Scratch, Shape, Tensor};

/// Channels that are columns are transposed about this many values at a time, so that no second float matrix is made.
const SLAB: usize = 256 << 10;

/// The tensors that [`quantize`] made of a matrix with this shape, whose channels are along `axis`.
pub struct Quantized {
    pub parts: Vec<Tensor>,
    pub shape: Shape,
    pub axis: usize,
}

fn as_float32(x: &Tensor, name: &str) -> Result<Tensor> {
    if x.dtype().is_real() { cast(x, F32) } else { Err(x.unsupported(name)) }
}

/// The values, scales and totals of [`Weights`].
#[optimize(size)]
pub fn quantize(matrix: &Tensor, axis: i32) -> Result<Vec<Tensor>> {
    matrix.expect_rank(2, "matrix")?;
    let (shape, axis) = (matrix.shape(), matrix.shape().axis(axis, "axis")?);
    let (channels, depth, matrix) = (shape[axis], shape[1 - axis], as_float32(matrix, "matrix")?);
    // Without weights there is nothing to scale.
    let (panels, steps) = (if depth == 0 { 0 } else { channels.div_ceil(QUAD) }, depth.div_ceil(QUAD));
    let runs = steps.div_ceil(RUN);
    let shapes = [Shape::new(&[panels, steps, 16])?, Shape::new(&[panels, QUAD])?, Shape::new(&[panels, runs, QUAD])?];
    let (mut values, mut scales) = (Output::new(I8, &shapes[0])?, Output::new(F32, &shapes[1])?);
    let mut totals = Output::new(I32, &shapes[2])?;
    if panels > 0 {
        let height = if axis == 0 { channels } else { SLAB.div_ceil(depth).next_multiple_of(QUAD).min(channels) };
        let mut slab = Scratch::new(axis * height * depth)?;
        for range in pieces(0..channels, height) {
            let (count, first) = (range.len(), range.start / QUAD);
            if axis == 1 {
                let columns = Matrix::new(matrix.data(), depth, channels).transposed().block(range, 0..depth);
                copy(&columns, &mut Target::new(&mut slab, count, depth));
            }
            let lines = if axis == 0 { matrix.data() } else { &slab[..count * depth] };
            let (values, totals) = (&mut values.data()[first * steps..], &mut totals.data()[first * runs..]);
            pack(lines, depth, values, &mut scales.data()[first..], totals);
        }
    }
    Ok(vec![values.finish(), scales.finish(), totals.finish()])
}

impl Quantized {
    fn weights(&self) -> Weights<'_> {
        let steps = self.shape[1 - self.axis].div_ceil(QUAD);
        Weights { values: self.parts[0].data(), scales: self.parts[1].data(), totals: self.parts[2].data(), steps }
    }

    /// The rows at `indices`, or all of them, as floats.
    #[optimize(size)]
    pub fn rows(&self, indices: Option<&Tensor>) -> Result<Tensor> {
        let (weights, len, across) = (self.weights(), self.shape[1], self.axis == 1);
        let indices = indices.map(|indices| checked_indices(indices, self.shape[0], "indices")).transpose()?;
        let shape = Shape::join(&[indices.as_ref().map_or(&self.shape[..1], |indices| indices.shape()), &[len]])?;
        let indices = indices.as_ref().map(Tensor::data::<u32>);
        Tensor::build(F32, &shape, |out| {
            pool::for_pieces(out, (pool::TASK_BYTES / 4).next_multiple_of(len), &|start, out| {
                for (row, out) in (start / len..).zip(out.chunks_mut(len)) {
                    expand(&weights, across, indices.map_or(row, |indices| indices[row] as usize), out);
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
        let Size { depth, columns, .. } = product_size(a.shape(), &self.shape, [transpose_a, transpose_b])?;
        let (last, mut left) = (a.rank() - 1, as_float32(a, "a")?);
        if transpose_a {
            let mut order: PerAxis<usize> = (0..=last).collect();
            order.swap(last - 1, last);
            left = permute(&left, &order)?;
        }
        let shape = left.shape().with(last, columns as u64)?;
        fusion.run(F32, &shape, &|store| {
            Tensor::try_build(F32, &shape, |out| {
                let (rows, weights) = (out.len() / columns, self.weights());
                if depth == 0 {
                    out.fill(0.0);
                    store_late(store, &mut Target::new(out, rows, columns));
                    return Ok(());
                }
                let (mut rounded, mut scales) = (Scratch::new(rows * weights.steps)?, Scratch::new(rows)?);
                let left = Matrix::new(left.data(), rows, depth);
                multiply(&left, &weights, has_fast_dot_bytes(), (&mut rounded, &mut scales), store, out);
                Ok(())
            })
        })
    }
}
