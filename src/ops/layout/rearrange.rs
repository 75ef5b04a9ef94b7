//! Strided slices, and moving blocks between the batch, space and depth axes.

use arrayvec::ArrayVec;

use super::pad::pad;
use super::{block, materialise};
use crate::error::{List, Result};
use crate::plan::{MAX_LOOPS, strides};
use crate::tensor::{MAX_RANK, PerAxis, Shape, Tensor};

/// The lengths and strides that [`materialise`] follows.
#[derive(Default)]
struct Loops(ArrayVec<(usize, isize), MAX_LOOPS>);

impl Loops {
    /// Adds a loop that moves `step` strides at a time. The product can overflow only for a loop of at most one iteration,
    /// which never uses it.
    #[inline(never)]
    fn add(&mut self, len: usize, stride: isize, step: isize) {
        self.0.push((len, stride.wrapping_mul(step)));
    }

    #[inline(never)]
    fn run(&self, x: &Tensor, start: usize, shape: &Shape) -> Result<Tensor> {
        materialise(x, start, self.0.iter().copied(), shape)
    }
}

/// Bit `i` of each says how to read entry `i` of `begin`, `end` and `strides`.
pub struct Masks {
    pub begin: i32,
    pub end: i32,
    pub ellipsis: i32,
    pub new_axis: i32,
    pub shrink: i32,
}

/// The first index and the length of Python's `begin:end:step` on an axis of `len`.
fn span(begin: Option<i32>, end: Option<i32>, step: i32, len: i32) -> (usize, usize) {
    let (low, high) = if step > 0 { (0, len) } else { (-1, len - 1) };
    let within = |index: i32| (if index < 0 { index + len } else { index }).max(low).min(high);
    let (first, stop) = if step > 0 { (low, high) } else { (high, low) };
    let (first, stop) = (begin.map_or(first, within), end.map_or(stop, within));
    let distance = ((stop - first) * step.signum()).max(0) as u32;
    (first.max(0) as usize, distance.div_ceil(step.unsigned_abs()) as usize)
}

/// NumPy's basic indexing. Where several masks mark one entry, an ellipsis wins over a new axis, and a new axis over
/// shrinking.
#[optimize(size)]
pub fn strided_slice(x: &Tensor, begin: &[i32], end: &[i32], steps: &[i32], masks: Masks) -> Result<Tensor> {
    let entries = begin.len();
    let valid = end.len() == entries && steps.len() == entries && entries <= 32;
    ensure!(
        valid,
        "begin {}, end {} and strides {} must have one length, of at most 32",
        List(begin),
        List(end),
        List(steps)
    );
    ensure!(masks.ellipsis.count_ones() <= 1, "ellipsisMask may have one bit set, got {}", masks.ellipsis);
    let has = |mask: i32, entry: usize| mask >> entry & 1 == 1;
    let named = (0..entries).filter(|&entry| !has(masks.ellipsis | masks.new_axis, entry)).count();
    ensure!(named <= x.rank(), "begin {} names more axes than shape {} has", List(begin), x.shape());

    let (shape, strides) = (x.shape(), strides(x.shape()));
    let (mut loops, mut lengths) = (Loops::default(), ArrayVec::<usize, { MAX_RANK + 32 }>::new());
    let (mut axis, mut start) = (0, 0);
    // The extra iteration acts as a trailing ellipsis, and takes the axes that no entry named.
    for entry in 0..=entries {
        if entry == entries || has(masks.ellipsis, entry) {
            for _ in 0..x.rank() - if entry == entries { axis } else { named } {
                loops.add(shape[axis], strides[axis], 1);
                lengths.push(shape[axis]);
                axis += 1;
            }
        } else if has(masks.new_axis, entry) {
            lengths.push(1);
        } else {
            let (index, step, len) = (begin[entry], steps[entry], shape[axis] as i32);
            ensure!(step != 0, "strides must not hold 0, got {}", List(steps));
            let first = if has(masks.shrink, entry) {
                ensure!((-len..len).contains(&index), "begin {index} is out of range for axis {axis} of shape {shape}");
                index.rem_euclid(len) as usize
            } else {
                let unless = |mask: i32, bound: i32| (!has(mask, entry)).then_some(bound);
                let (first, count) = span(unless(masks.begin, index), unless(masks.end, end[entry]), step, len);
                loops.add(count, strides[axis], step as isize);
                lengths.push(count);
                first
            };
            start += first * strides[axis] as usize;
            axis += 1;
        }
    }
    loops.run(x, start, &Shape::new(&lengths)?)
}

/// Checks what both directions ask of their arguments. Gives the size of a block, and a pair of margins for every axis.
#[optimize(size)]
fn blocking(x: &Tensor, blocks: &[i32], margins: &[i32], name: &str) -> Result<(usize, [[i32; 2]; MAX_RANK])> {
    let valid = blocks.len() < x.rank() && blocks.iter().all(|&len| len > 0);
    ensure!(
        valid,
        "blockShape {} must hold sizes of 1 or more, for axes after the first of shape {}",
        List(blocks),
        x.shape()
    );
    let valid = margins.len() == 2 * blocks.len() && margins.iter().all(|&margin| margin >= 0);
    ensure!(valid, "{name} must hold two sizes of 0 or more for each of blockShape, got {}", List(margins));
    let mut pairs = [[0; 2]; MAX_RANK];
    pairs.as_flattened_mut()[2..][..margins.len()].copy_from_slice(margins);
    Ok((Shape::parse(blocks, "blockShape")?.size(), pairs))
}

/// The length of a block along `axis`, which is 1 outside the spatial axes.
fn block_len(blocks: &[i32], axis: usize) -> usize {
    blocks.get(axis.wrapping_sub(1)).map_or(1, |&len| len as usize)
}

#[optimize(size)]
pub fn space_to_batch(x: &Tensor, blocks: &[i32], paddings: &[i32]) -> Result<Tensor> {
    let (block_size, pairs) = blocking(x, blocks, paddings, "paddings")?;
    let mut lengths = PerAxis::from_iter([x.shape()[0] as u64 * block_size as u64]);
    for (axis, (&len, &[before, after])) in x.shape().iter().zip(&pairs).enumerate().skip(1) {
        let (len, block) = (len as u64 + before as u64 + after as u64, block_len(blocks, axis));
        ensure!(
            len % block as u64 == 0,
            "blockShape {} does not divide axis {axis}, of padded size {len}",
            List(blocks)
        );
        lengths.push(len / block as u64);
    }
    let shape = Shape::collect(lengths)?;
    let padded = pad(x, pairs[..x.rank()].as_flattened(), &Tensor::zeros(x.dtype(), &Shape::SCALAR)?)?;
    let (mut loops, strides) = (Loops::default(), strides(padded.shape()));
    (1..x.rank()).for_each(|axis| loops.add(block_len(blocks, axis), strides[axis], 1));
    loops.add(x.shape()[0], strides[0], 1);
    (1..x.rank()).for_each(|axis| loops.add(shape[axis], strides[axis], block_len(blocks, axis) as isize));
    loops.run(&padded, 0, &shape)
}

#[optimize(size)]
pub fn batch_to_space(x: &Tensor, blocks: &[i32], crops: &[i32]) -> Result<Tensor> {
    let ((block_size, pairs), batch) = (blocking(x, blocks, crops, "crops")?, x.shape()[0]);
    ensure!(batch % block_size == 0, "the product of blockShape {} does not divide the batch of {batch}", List(blocks));
    let (mut loops, strides) = (Loops::default(), strides(x.shape()));
    let mut whole = x.shape().with(0, (batch / block_size) as u64)?;
    let (mut cropped, mut corner, mut images) = (whole, PerAxis::from_iter([0]), batch);
    loops.add(whole[0], strides[0], 1);
    for axis in 1..x.rank() {
        let (block, [before, after]) = (block_len(blocks, axis), pairs[axis].map(|crop| crop as u64));
        let len = x.shape()[axis] as u64 * block as u64;
        ensure!(before + after <= len, "crops {} take more than the {len} that axis {axis} has", List(crops));
        (whole, cropped) = (whole.with(axis, len)?, cropped.with(axis, len - before - after)?);
        corner.push(before as usize);
        images /= block;
        loops.add(x.shape()[axis], strides[axis], 1);
        loops.add(block, strides[0], images as isize);
    }
    block(&loops.run(x, 0, &whole)?, &corner, &cropped)
}

/// The depth axis counts a block's rows, then its columns, then the channels that remain.
#[optimize(size)]
pub fn depth_to_space(x: &Tensor, block: i32, format: &str) -> Result<Tensor> {
    x.expect_rank(4, "x")?;
    ensure!(block >= 2, "blockSize must be 2 or more, got {block}");
    ensure!(matches!(format, "NHWC" | "NCHW"), "dataFormat must be 'NHWC' or 'NCHW', got '{format}'");
    let (depth_axis, row_axis) = if format == "NHWC" { (3, 1) } else { (1, 2) };
    let (depth, area) = (x.shape()[depth_axis] as u64, block as u64 * block as u64);
    ensure!(depth % area == 0, "the square of blockSize {block} does not divide the depth of shape {}", x.shape());
    let (mut loops, strides) = (Loops::default(), strides(x.shape()));
    let (mut shape, mut channels) = (x.shape().with(depth_axis, depth / area)?, depth as isize);
    for axis in 0..4 {
        loops.add(shape[axis], strides[axis], 1);
        if axis == row_axis || axis == row_axis + 1 {
            channels /= block as isize;
            loops.add(block as usize, strides[depth_axis], channels);
            shape = shape.with(axis, shape[axis] as u64 * block as u64)?;
        }
    }
    loops.run(x, 0, &shape)
}
