//! `quantize`, and the ops that read its result.

use super::fused::Fusion;
use super::matmul::product_size;
use crate::error::Result;
use crate::kernels::dense::gemm::{Matrix, Size, pieces};
use crate::kernels::dense::quantized::{Given, Layout, QUAD, Step, expand, multiply, pack};
use crate::ops::elementwise::cast::cast;
use crate::ops::indexing::gather::checked_indices;
use crate::ops::layout::{block, permute};
use crate::pool;
use crate::simd::has_fast_dot_bytes;
use crate::tensor::DType::{F32, I8};
use crate::tensor::{PerAxis, Scratch, Shape, Tensor};

/// Channels are converted and transposed about this many values at a time, so that no second float matrix is made.
const SLAB: usize = 256 << 10;

/// How a matrix is quantized.
pub struct Format<'a> {
    shape: &'a Shape,
    /// The axis along which each index is a channel.
    axis: usize,
    layout: Layout,
}

impl<'a> Format<'a> {
    /// `fields` are the axis, the bits, the size of a block of four-bit values, and whether those have zero points.
    #[inline(never)]
    #[optimize(size)]
    pub fn new(shape: &'a Shape, fields: &[i32]) -> Result<Self> {
        let &[axis, bits, block, has_zero_points] = fields else { unreachable!("the wrapper passes four fields") };
        ensure!(shape.rank() == 2, "matrix must have rank 2, got shape {shape}");
        let axis = shape.axis(axis, "axis")?;
        let layout = match (bits, block) {
            (8, _) => Layout::bytes(shape[1 - axis]),
            (4, 16 | 32 | 64 | 128 | 256) => Layout::nibbles(shape[1 - axis], block as usize, has_zero_points != 0),
            (4, _) => refuse!("blockSize must be 16, 32, 64, 128 or 256, got {block}"),
            _ => refuse!("bits must be 4 or 8, got {bits}"),
        };
        Ok(Self { shape, axis, layout })
    }

    /// The shape of the int8 tensor that holds the panels.
    #[inline(never)]
    pub fn stored_shape(&self) -> Result<Shape> {
        Shape::new(&[self.shape[self.axis].div_ceil(QUAD), self.layout.panel_len, size_of::<Step>()])
    }
}

/// The panels of `matrix`. With `scales`, it holds signed whole numbers of the format's bits, which are kept as they are. Then
/// `scales` is float32 and `zero_points` int32, with as many for each channel in turn as the format has.
#[optimize(size)]
#[inline(never)]
pub fn quantize(
    matrix: &Tensor,
    fields: &[i32],
    scales: Option<&Tensor>,
    zero_points: Option<&Tensor>,
) -> Result<Tensor> {
    let format @ Format { shape, axis, layout } = Format::new(matrix.shape(), fields)?;
    if !matrix.dtype().is_real() {
        return Err(matrix.unsupported("matrix"));
    }
    Tensor::try_build(I8, &format.stored_shape()?, |panels| {
        let zero_points = zero_points.map_or(&[][..], Tensor::data);
        let given = scales.map(|scales| Given { scales: scales.data(), zero_points });
        for range in pieces(0..shape[axis], SLAB.div_ceil(shape[1 - axis].max(1)).next_multiple_of(QUAD)) {
            let mut corner = [0; 2];
            corner[axis] = range.start;
            let slab = block(matrix, &corner, &shape.with(axis, range.len() as u64)?)?;
            let slab = cast(&permute(&slab, &[axis, 1 - axis])?, F32)?;
            let panels =
                &mut panels[range.start / QUAD * layout.panel_len..range.end.div_ceil(QUAD) * layout.panel_len];
            pack(slab.data(), range.len(), &layout, given, range.start, panels);
        }
        Ok(())
    })
}

impl Format<'_> {
    /// The rows at `indices`, or all of them, as floats.
    #[optimize(size)]
    #[inline(never)]
    pub fn rows(&self, panels: &Tensor, indices: Option<&Tensor>) -> Result<Tensor> {
        let (len, across) = (self.shape[1], self.axis == 1);
        let indices = indices.map(|indices| checked_indices(indices, self.shape[0], "indices")).transpose()?;
        let shape = Shape::join(&[indices.as_ref().map_or(&self.shape[..1], |indices| indices.shape()), &[len]])?;
        Tensor::build(F32, &shape, |out| {
            let (panels, indices) = (panels.data(), indices.as_ref().map(Tensor::data::<u32>));
            pool::for_pieces(out, (pool::TASK_BYTES / 4).next_multiple_of(len), &|start, out| {
                for (row, out) in (start / len..).zip(out.chunks_mut(len)) {
                    expand(panels, &self.layout, across, indices.map_or(row, |indices| indices[row] as usize), out);
                }
            });
        })
    }

    /// `matMul` with `panels` as `b`.
    #[optimize(size)]
    pub fn product(
        &self,
        a: &Tensor,
        panels: &Tensor,
        [transpose_a, transpose_b]: [bool; 2],
        fusion: &Fusion,
    ) -> Result<Tensor> {
        let (needed, axis) = (usize::from(!transpose_b), self.axis);
        ensure!(
            axis == needed,
            "b must be quantized along axis {needed}, which gives the result's columns, got axis {axis}"
        );
        a.expect_min_rank(2, "a")?;
        let Size { depth, columns, .. } = product_size(a.shape(), self.shape, [transpose_a, transpose_b])?;
        if !a.dtype().is_real() {
            return Err(a.unsupported("a"));
        }
        let (last, mut left) = (a.rank() - 1, cast(a, F32)?);
        if transpose_a {
            let mut order: PerAxis<usize> = (0..=last).collect();
            order.swap(last - 1, last);
            left = permute(&left, &order)?;
        }
        let shape = left.shape().with(last, columns as u64)?;
        fusion.run(F32, &shape, &|store| {
            Tensor::try_build(F32, &shape, |out| {
                let left = Matrix::new(left.data(), out.len() / columns, depth);
                let mut rounded = Scratch::with_lengths(&[left.rows, self.layout.row_len()])?;
                multiply(&left, (panels.data(), &self.layout), has_fast_dot_bytes(), &mut rounded, store, out);
                Ok(())
            })
        })
    }
}
