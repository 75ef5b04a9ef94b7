//! `matMul`: products of matrices, over batch axes that broadcast.

use bytemuck::Pod;

use super::fused::Fusion;
use super::weights;
use crate::error::Result;
use crate::kernels::dense::gemm::{Batches, Left, Matrix, Scalar, Size, Store, gemm, plain_product};
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::{cast, common_dtype};
use crate::ops::layout::permute;
use crate::ops::parts::{Compute, REDUCED, Split, in_parts, is_large, needs_parts};
use crate::plan::Nest;
use crate::tensor::{DType, PerAxis, Shape, Tensor};

pub fn mat_mul(a: &Tensor, b: &Tensor, transposed: [bool; 2], fusion: &Fusion) -> Result<Tensor> {
    let dtype = common_dtype([a.dtype(), b.dtype()])?;
    let mut batches = Nest::new();
    let plan = Plan::new(a, b, transposed, &mut batches)?;
    if (a.dtype() != b.dtype() || dtype.width() < 4)
        && let Some(large) = first_too_large(a, b, dtype, &plan.shape)
    {
        let product = || product_in_parts([a, b], transposed, large, dtype, &plan.shape);
        return fusion.run_after(dtype, &plan.shape, &product);
    }
    fusion.run(dtype, &plan.shape, &|store| match dtype {
        DType::F32 => plan.float32(&cast(a, dtype)?, &cast(b, dtype)?, store),
        DType::Complex64 | DType::Complex128 => complex(&cast(a, dtype)?, &cast(b, dtype)?, transposed, &plan.shape),
        DType::String => Err(a.unsupported("a")),
        _ => plan.plain(a, b, dtype),
    })
}

/// Which of `a`, `b` and the result is too large to convert whole, if any is.
#[inline(never)]
#[optimize(size)]
fn first_too_large(a: &Tensor, b: &Tensor, dtype: DType, result: &Shape) -> Option<usize> {
    let working = if dtype.width() < 4 { DType::I32 } else { dtype };
    let is_result_large = working != dtype && is_large(result.size());
    [needs_parts(a, working), needs_parts(b, working), is_result_large].iter().position(|&large| large)
}

#[inline(never)]
#[optimize(size)]
fn product_in_parts(
    operands: [&Tensor; 2],
    transposed: [bool; 2],
    large: usize,
    dtype: DType,
    shape: &Shape,
) -> Result<Tensor> {
    let labels = [if transposed[0] { "km" } else { "mk" }, if transposed[1] { "nk" } else { "kn" }, "mn"];
    let add: Compute = &|pair| apply("add", pair);
    let split = Split { large, labels: &labels, grain: &[REDUCED, REDUCED], fold: Some(add) };
    in_parts(&operands, dtype, shape, &split, &|parts| mat_mul(parts[0], parts[1], transposed, &Fusion::NONE))
}

struct Plan<'a> {
    shape: Shape,
    size: Size,
    transposed: [bool; 2],
    /// Borrowed, as moving a nest takes longer than a small product.
    batches: &'a mut Nest<2>,
}

/// The rows and columns of an operand as it is multiplied.
fn matrix_size(x: &Shape, transposed: bool) -> (usize, usize) {
    let matrix = &x[x.rank() - 2..];
    (matrix[usize::from(transposed)], matrix[usize::from(!transposed)])
}

/// The size of one product of matrices from operands with these shapes, which have rank 2 or more.
#[inline]
pub fn product_size(a: &Shape, b: &Shape, transposed: [bool; 2]) -> Result<Size> {
    let ((rows, depth), (b_depth, columns)) = (matrix_size(a, transposed[0]), matrix_size(b, transposed[1]));
    let [a_note, b_note] = transposed.map(|transposed| if transposed { " (transposed)" } else { "" });
    ensure!(
        depth == b_depth,
        "a of shape {a}{a_note} has {depth} columns, but b of shape {b}{b_note} has {b_depth} rows"
    );
    Ok(Size { batches: 1, rows, depth, columns })
}

impl<'n> Plan<'n> {
    fn new(a: &Tensor, b: &Tensor, transposed: [bool; 2], batches: &'n mut Nest<2>) -> Result<Self> {
        a.expect_min_rank(2, "a")?;
        b.expect_min_rank(2, "b")?;
        let size = product_size(a.shape(), b.shape(), transposed)?;
        let mut plan = Plan { shape: Shape::new(&[size.rows, size.columns])?, size, transposed, batches };
        if a.rank() > 2 || b.rank() > 2 {
            plan.add_batches(a.shape(), b.shape())?;
        }
        Ok(plan)
    }

    #[inline(never)]
    #[optimize(size)]
    fn add_batches(&mut self, a: &Shape, b: &Shape) -> Result<()> {
        let b_batch = Shape::new(&b[..b.rank() - 2])?;
        let Ok(batch) = Shape::new(&a[..a.rank() - 2])?.broadcast(&b_batch) else {
            refuse!("the batch axes of shapes {a} and {b} do not broadcast together");
        };
        self.shape = Shape::join(&[&batch, &self.shape])?;
        if b_batch.size() == 1 && !self.transposed[0] {
            // Every batch meets the same `b`, so `a` is one tall matrix.
            self.size.rows *= batch.size();
        } else if self.shape.size() > 0 {
            self.size.batches = batch.size();
            // No loop runs over the matrices' own axes, which only scale the strides.
            self.batches.broadcast(&Shape::join(&[&batch, &[1, 1]])?, [a, b]);
        }
        Ok(())
    }

    /// The first batch's matrices.
    fn matrices<'a, T: Pod>(&self, a: &'a Tensor, b: &'a Tensor) -> [Matrix<'a, T>; 2] {
        let Size { rows, depth, columns, .. } = self.size;
        let view = |x: &'a Tensor, transposed: bool, rows: usize, columns: usize| match transposed {
            true => Matrix::new(x.data(), columns, rows).transposed(),
            false => Matrix::new(x.data(), rows, columns),
        };
        [view(a, self.transposed[0], rows, depth), view(b, self.transposed[1], depth, columns)]
    }

    fn float32(&self, a: &Tensor, b: &Tensor, store: &Store) -> Result<Tensor> {
        Tensor::build(DType::F32, &self.shape, |out| {
            let [left, right] = self.matrices(a, b);
            weights::with_right(b, right, &self.size, &mut |right| {
                gemm(&self.size, &Left::Stored(left), right, Batches(self.batches.loops()), store, out)
            });
        })
    }

    #[optimize(size)]
    fn plain(&self, a: &Tensor, b: &Tensor, dtype: DType) -> Result<Tensor> {
        if self.size.depth == 0 {
            return Tensor::zeros(dtype, &self.shape);
        }
        // Wrapping sums and products have the same low bits whatever the sign and the width.
        let (working, write): (_, Write) = match dtype {
            DType::F64 => (DType::F64, |plan, a, b, out| plan.write::<f64>(a, b, out)),
            DType::I64 | DType::U64 => (DType::I64, |plan, a, b, out| plan.write::<i64>(a, b, out)),
            _ => (DType::I32, |plan, a, b, out| plan.write::<i32>(a, b, out)),
        };
        let (a, b) = (cast(a, working)?, cast(b, working)?);
        cast(&Tensor::build(working, &self.shape, |out| write(self, &a, &b, out))?, dtype)
    }

    #[optimize(size)]
    fn write<T: Scalar + Pod>(&self, a: &Tensor, b: &Tensor, out: &mut [u8]) {
        let [left, right] = self.matrices::<T>(a, b);
        plain_product(&self.size, &left, &right, Batches(self.batches.loops()), bytemuck::cast_slice_mut(out));
    }
}

type Write = fn(&Plan, &Tensor, &Tensor, &mut [u8]);

/// Interleaved complex rows are real rows of twice the length, and multiplying one by `x + yi` is a real product with
/// `[[x, y], [-y, x]]`.
#[optimize(size)]
fn complex(a: &Tensor, b: &Tensor, transposed: [bool; 2], shape: &Shape) -> Result<Tensor> {
    let upright = |x: &Tensor, transposed: bool| {
        let mut order: PerAxis<usize> = (0..x.rank()).collect();
        order.swap(x.rank() - 1, x.rank() - 1 - usize::from(transposed));
        permute(x, &order)
    };
    let doubled = |shape: &Shape, axis: usize| shape.with(axis, 2 * shape[axis] as u64);
    let (a, b) = (upright(a, transposed[0])?, upright(b, transposed[1])?);
    let (dtype, row_bytes) = (b.dtype(), b.shape()[b.rank() - 1] * b.width());
    let part = dtype.part();
    let blocks_shape = doubled(&doubled(b.shape(), b.rank() - 1)?, b.rank() - 2)?;
    let blocks = Tensor::build(part, &blocks_shape, |out: &mut [u8]| {
        for (row, out) in b.bytes().chunks(row_bytes).zip(out.chunks_mut(2 * row_bytes)) {
            let (same, turned) = out.split_at_mut(row_bytes);
            same.copy_from_slice(row);
            if part == DType::F32 { times_i::<f32>(row, turned) } else { times_i::<f64>(row, turned) }
        }
    })?;
    let a = a.reinterpreted(part, &doubled(a.shape(), a.rank() - 1)?);
    Ok(mat_mul(&a, &blocks, [false; 2], &Fusion::NONE)?.reinterpreted(dtype, shape))
}

#[optimize(size)]
fn times_i<T: Pod + std::ops::Neg<Output = T>>(numbers: &[u8], out: &mut [u8]) {
    for (slot, &[x, y]) in bytemuck::cast_slice_mut(out).iter_mut().zip(bytemuck::cast_slice::<_, [T; 2]>(numbers)) {
        *slot = [-y, x];
    }
}
