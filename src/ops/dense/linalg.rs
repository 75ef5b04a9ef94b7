//! Factorising matrices. Every dtype is computed in `f64`.

use crate::error::Result;
use crate::kernels::dense::householder::{factorise, form_q};
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::pad::band_part;
use crate::ops::layout::{block, permute};
use crate::tensor::{DType, MAX_RANK, Output, PerAxis, Scratch, Shape, Tensor};

#[optimize(size)]
fn transpose_matrices(x: &Tensor) -> Result<Tensor> {
    let mut order: PerAxis<usize> = (0..x.rank()).collect();
    order.swap(x.rank() - 2, x.rank() - 1);
    permute(x, &order)
}

/// Factorises each matrix whose columns are the rows of `vectors`. Returns the first `count` columns of Q and the packed
/// factors, both transposed likewise. With `positive`, Q's signs are those for which R has no negative diagonal.
#[optimize(size)]
fn orthogonalise(vectors: &Tensor, count: usize, positive: bool, name: &str) -> Result<[Tensor; 2]> {
    ensure!(vectors.dtype().is_real(), "{name} must hold real numbers, got dtype {}", vectors.dtype());
    let (shape, axis, dtype) = (vectors.shape(), vectors.rank() - 2, vectors.dtype().to_float());
    let (columns, rows) = (shape[axis], shape[axis + 1]);
    let mut factors = Output::new(DType::F64, shape)?;
    factors.data().copy_from_slice(cast(vectors, DType::F64)?.data::<f64>());
    let q = Tensor::try_build(DType::F64, &shape.with(axis, count as u64)?, |q: &mut [f64]| {
        let mut taus = Scratch::new(rows.min(columns))?;
        for (index, q) in q.chunks_mut(count * rows).enumerate() {
            let a = &mut factors.data()[index * columns * rows..][..columns * rows];
            factorise(a, rows, &mut taus);
            form_q(a, rows, &taus, q);
            for (_, column) in q.chunks_mut(rows).enumerate().filter(|(j, _)| positive && a[j * (rows + 1)] < 0.0) {
                column.iter_mut().for_each(|x| *x = 0.0 - *x);
            }
        }
        Ok(())
    })?;
    Ok([cast(&q, dtype)?, cast(&factors.finish(), dtype)?])
}

/// Unless `full`, Q has no more columns than `x`, and R as many rows.
#[optimize(size)]
pub fn qr(x: &Tensor, full: bool) -> Result<[Tensor; 2]> {
    x.expect_min_rank(2, "x")?;
    let (batch, size) = x.shape().split_at(x.rank() - 2);
    let count = if full { size[0] } else { size[0].min(size[1]) };
    let [q, factors] = orthogonalise(&transpose_matrices(x)?, count, false, "x")?;
    let top =
        block(&transpose_matrices(&factors)?, &[0; MAX_RANK][..x.rank()], &Shape::join(&[batch, &[count, size[1]]])?)?;
    Ok([transpose_matrices(&q)?, band_part(&top, 0, -1)?])
}

/// What the Gram-Schmidt process makes of the rows of `xs`. Reflections keep them orthogonal where that process would not.
pub fn gram_schmidt(xs: &Tensor) -> Result<Tensor> {
    xs.expect_rank(2, "xs")?;
    let (count, len) = (xs.shape()[0], xs.shape()[1]);
    ensure!(count <= len, "xs holds {count} vectors, but no more than {len} of length {len} can be orthogonal");
    orthogonalise(xs, count, true, "xs").map(|[q, _]| q)
}
