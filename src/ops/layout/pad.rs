//! Padding and masking. Runs are copied and gaps filled, so each output byte is written once.

use crate::error::{List, Result};
use crate::kernels::layout::{copy, copy_within};
use crate::plan::{Nest, offset, strides};
use crate::pool;
use crate::tensor::{MAX_RANK, PerAxis, Shape, Tensor};

/// A block of `inner` shape, `before` elements in from the origin of a larger one of `outer` shape.
pub struct Frame<'a> {
    inner: &'a [usize],
    before: &'a [usize],
    outer: &'a [usize],
    strides: PerAxis<isize>,
    width: usize,
}

impl<'a> Frame<'a> {
    pub fn new(x: &'a Tensor, before: &'a [usize], outer: &'a [usize]) -> Self {
        Self { inner: x.shape(), before, outer, strides: strides(outer), width: x.width() }
    }

    pub fn copy_inside(&self, src: &[u8], out: &mut [u8]) {
        if !src.is_empty() {
            let mut nest = Nest::new();
            nest.extend(self.inner, [&strides(self.inner), &self.strides]);
            copy(&nest, self.width, src, 0, out, offset(self.before, &self.strides));
        }
    }

    pub fn fill_around(&self, element: &[u8], out: &mut [u8]) {
        if self.inner.contains(&0) {
            return crate::kernels::layout::fill(out, element);
        }
        for axis in 0..self.outer.len() {
            let end = self.before[axis] + self.inner[axis];
            for (start, len) in [(0, self.before[axis]), (end, self.outer[axis] - end)] {
                if len > 0 {
                    let nest = self.slab(axis, len, &[0; MAX_RANK]);
                    copy(&nest, self.width, element, 0, out, self.position(axis, start));
                }
            }
        }
    }

    /// The loops over `len` layers along `axis`. They cover the unpadded extent of earlier axes and the padded extent of
    /// later ones.
    fn slab(&self, axis: usize, len: usize, src_strides: &[isize]) -> Nest<2> {
        let mut nest = Nest::new();
        nest.extend(&self.inner[..axis], [src_strides, &self.strides]);
        nest.push(len, [src_strides[axis], self.strides[axis]]);
        nest.extend(&self.outer[axis + 1..], [&src_strides[axis + 1..], &self.strides[axis + 1..]]);
        nest
    }

    fn position(&self, axis: usize, layer: usize) -> usize {
        offset(&self.before[..axis], &self.strides) + layer * self.strides[axis] as usize
    }

    /// Copies `len` layers to those from `to` on, reading from layer `from` in steps of `step`.
    fn copy_layers(&self, out: &mut [u8], axis: usize, len: usize, (from, step): (usize, isize), to: usize) {
        if len > 0 {
            let mut src_strides = self.strides.clone();
            src_strides[axis] *= step;
            copy_within(
                &self.slab(axis, len, &src_strides),
                self.width,
                out,
                self.position(axis, from),
                self.position(axis, to),
            );
        }
    }

    /// Fills the margins of `axis` from the layers between them, once those of all later axes are done.
    #[optimize(size)]
    fn extend(&self, out: &mut [u8], axis: usize, edge: Edge) {
        let (before, len, total) = (self.before[axis], self.inner[axis], self.outer[axis]);
        let (end, after) = (before + len, total - before - len);
        match edge {
            Edge::Mirror { skip } => {
                self.copy_layers(out, axis, before, ((2 * before + skip).wrapping_sub(1), -1), 0);
                self.copy_layers(out, axis, after, ((end - 1).wrapping_sub(skip), -1), end);
            }
            Edge::Nearest => {
                self.copy_layers(out, axis, before, (before, 0), 0);
                self.copy_layers(out, axis, after, (end - 1, 0), end);
            }
            // Each pass copies all the whole periods written so far. The filled part thus doubles, and a wide margin takes
            // few passes.
            Edge::Wrap => {
                let (mut low, mut high) = (before, end);
                while low > 0 || high < total {
                    let period = (high - low) / len * len;
                    let (left, right) = (low.min(period), (total - high).min(period));
                    self.copy_layers(out, axis, left, (low - left + period, 1), low - left);
                    self.copy_layers(out, axis, right, (high - period, 1), high);
                    (low, high) = (low - left, high + right);
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Edge {
    /// `skip` is 1 if the edge itself is not repeated.
    Mirror {
        skip: usize,
    },
    Nearest,
    Wrap,
}

/// The margin before each axis, and the padded shape. `paddings` holds a pair for each axis.
fn margins(x: &Tensor, paddings: &[i32]) -> Result<(PerAxis<usize>, Shape)> {
    x.expect_min_rank(1, "x")?;
    let valid = paddings.len() == 2 * x.rank() && paddings.iter().all(|&margin| margin >= 0);
    ensure!(
        valid,
        "paddings must hold two sizes of 0 or more for each axis of shape {}, got {}",
        x.shape(),
        List(paddings)
    );
    let pairs = paddings.as_chunks::<2>().0;
    let shape = Shape::collect(
        x.shape().iter().zip(pairs).map(|(&len, &[before, after])| len as u64 + before as u64 + after as u64),
    )?;
    Ok((pairs.iter().map(|pair| pair[0] as usize).collect(), shape))
}

/// The bytes of `value`, which must be one element of `x`'s dtype.
pub fn constant<'a>(value: &'a Tensor, x: &Tensor, name: &str) -> Result<&'a [u8]> {
    value.expect_dtype(x.dtype(), name)?;
    value.expect_rank(0, name)?;
    Ok(value.bytes())
}

pub fn pad(x: &Tensor, paddings: &[i32], value: &Tensor) -> Result<Tensor> {
    let ((before, shape), value) = (margins(x, paddings)?, constant(value, x, "constantValue")?);
    if shape == *x.shape() {
        return Ok(x.clone());
    }
    Tensor::build(x.dtype(), &shape, |out| {
        let frame = Frame::new(x, &before, &shape);
        frame.copy_inside(x.bytes(), out);
        frame.fill_around(value, out);
    })
}

pub fn mirror_pad(x: &Tensor, paddings: &[i32], mode: &str) -> Result<Tensor> {
    match mode {
        "reflect" => pad_from_inside(x, paddings, Edge::Mirror { skip: 1 }),
        "symmetric" => pad_from_inside(x, paddings, Edge::Mirror { skip: 0 }),
        _ => refuse!("mode must be 'reflect' or 'symmetric', got '{mode}'"),
    }
}

pub fn pad_with(x: &Tensor, paddings: &[i32], mode: &str) -> Result<Tensor> {
    match mode {
        "edge" => pad_from_inside(x, paddings, Edge::Nearest),
        "wrap" => pad_from_inside(x, paddings, Edge::Wrap),
        _ => refuse!("mode must be 'edge' or 'wrap', got '{mode}'"),
    }
}

#[optimize(size)]
fn pad_from_inside(x: &Tensor, paddings: &[i32], edge: Edge) -> Result<Tensor> {
    let (before, shape) = margins(x, paddings)?;
    for (i, &margin) in paddings.iter().enumerate() {
        let widest = match (edge, x.shape()[i / 2]) {
            (_, 0) => 0,
            (Edge::Mirror { skip }, len) => len - skip,
            _ => usize::MAX,
        };
        ensure!(
            margin as usize <= widest,
            "paddings can be at most {widest} on axis {} of shape {}, got {margin}",
            i / 2,
            x.shape()
        );
    }
    Tensor::build(x.dtype(), &shape, |out| {
        let frame = Frame::new(x, &before, &shape);
        frame.copy_inside(x.bytes(), out);
        (0..x.rank()).rev().for_each(|axis| frame.extend(out, axis, edge));
    })
}

/// Keeps `lower` diagonals below the main one and `upper` above it; a negative count keeps them all.
#[optimize(size)]
pub fn band_part(x: &Tensor, lower: i32, upper: i32) -> Result<Tensor> {
    x.expect_min_rank(2, "a")?;
    let (rows, cols) = (x.shape()[x.rank() - 2], x.shape()[x.rank() - 1]);
    ensure!(lower <= rows as i32, "numLower {lower} is more than the rows of shape {}", x.shape());
    ensure!(upper <= cols as i32, "numUpper {upper} is more than the columns of shape {}", x.shape());
    let (lower, upper) = (usize::try_from(lower).unwrap_or(rows), usize::try_from(upper).unwrap_or(cols));
    let (src, width) = (x.bytes(), x.width());
    Tensor::build(x.dtype(), x.shape(), |out: &mut [u8]| {
        let row_bytes = cols * width;
        pool::for_pieces(out, pool::TASK_BYTES.next_multiple_of(row_bytes), &|start, out| {
            let mut row = start / row_bytes % rows;
            for (out, src) in out.chunks_exact_mut(row_bytes).zip(src[start..].chunks_exact(row_bytes)) {
                let band = row.saturating_sub(lower).min(cols) * width..(row + upper + 1).min(cols) * width;
                crate::kernels::layout::keep_range(src, band, out);
                row = if row + 1 == rows { 0 } else { row + 1 };
            }
        });
    })
}
