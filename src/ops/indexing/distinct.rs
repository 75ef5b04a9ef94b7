//! Finding equal elements and slices, by hashing. The `seed` of the hash never shows in a result: the wrapper draws it at
//! random, so that no input is always slow.

use bytemuck::Pod;

use super::gather::gather;
use super::indices::{index_list, true_positions};
use crate::error::Result;
use crate::ops::elementwise::apply;
use crate::ops::layout::join::concat;
use crate::ops::layout::permute;
use crate::tensor::{DType, PerAxis, Scratch, Tensor};

/// `x` as bytes that are equal where its elements are. All NaNs count as one value, as do both zeros.
fn canonical(x: &Tensor) -> Result<Tensor> {
    macro_rules! floats {
        ($float:ty) => {
            Tensor::build(x.dtype(), x.shape(), |out: &mut [$float]| {
                for (slot, &value) in out.iter_mut().zip(x.data::<$float>()) {
                    *slot = if value.is_nan() { <$float>::NAN } else { value + 0.0 };
                }
            })
        };
    }
    match x.dtype() {
        DType::F32 | DType::Complex64 => floats!(f32),
        DType::F64 | DType::Complex128 => floats!(f64),
        _ => Ok(x.clone()),
    }
}

/// Labels each key of `words` words, in an open-addressed `table` of the positions at which keys first occur, plus one.
/// Returns the number of labels.
#[inline(always)]
fn label_keys<T: Pod + Eq + Into<u64>>(
    keys: &[T],
    words: usize,
    seed: i32,
    table: &mut [u32],
    labels: &mut [u32],
) -> u32 {
    /// 2^64 over the golden ratio.
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64| (hash ^ hash >> 32).wrapping_mul(ODD);
    let (key, mut count) = (|position: usize| &keys[position * words..][..words], 0);
    for position in 0..labels.len() {
        let wanted = key(position);
        let hash = mix(wanted.iter().fold(mix(seed as u64), |hash, &word| mix(hash ^ word.into())));
        let mut slot = (((hash >> 32) * table.len() as u64) >> 32) as usize;
        labels[position] = loop {
            let Some(first) = (table[slot] as usize).checked_sub(1) else {
                table[slot] = position as u32 + 1;
                count += 1;
                break count - 1;
            };
            if key(first).iter().zip(wanted).all(|(a, b)| a == b) {
                break labels[first];
            }
            slot = if slot + 1 == table.len() { 0 } else { slot + 1 };
        };
    }
    count
}

/// Numbers the distinct rows of `x` in order of appearance. Gives the position of each one's first, and each row's number.
#[inline(never)]
#[optimize(size)]
pub fn label(x: &Tensor, seed: i32) -> Result<(Tensor, Tensor)> {
    let (keys, rows, mut count) = (canonical(x)?, x.shape()[0], 0);
    let key_bytes = keys.bytes().len() / rows.max(1);
    // Short keys have few values. Their table is kept sparser than the others', as it is small anyway.
    let mut table = Scratch::zeroed(if key_bytes < 3 { (2 * rows).min(32 << (8 * key_bytes)) } else { 2 * rows })?;
    let labels = index_list(rows as u64, &mut |labels| {
        count = match key_bytes {
            4 => label_keys::<u32>(keys.data(), 1, seed, &mut table, labels),
            _ if key_bytes.is_multiple_of(4) => label_keys::<u32>(keys.data(), key_bytes / 4, seed, &mut table, labels),
            _ => label_keys(keys.bytes(), key_bytes, seed, &mut table, labels),
        };
    })?;
    let firsts = index_list(count.into(), &mut |firsts| {
        for (position, &label) in labels.data::<u32>().iter().enumerate().rev() {
            firsts[label as usize] = position as u32;
        }
    })?;
    Ok((firsts, labels))
}

/// The distinct slices along `axis` in order of appearance, and the place of each of `x`'s among them.
#[optimize(size)]
pub fn unique(x: &Tensor, axis: i32, seed: i32) -> Result<[Tensor; 2]> {
    let first = x.shape().axis(axis, "axis")?;
    let mut order: PerAxis<usize> = (0..x.rank()).collect();
    order.swap(0, first);
    let (firsts, labels) = label(&permute(x, &order)?, seed)?;
    Ok([gather(x, &firsts, axis, 0)?, labels])
}

/// The elements of `x` that equal none of `y`, and their positions. NaN equals nothing.
#[optimize(size)]
pub fn difference(x: &Tensor, y: &Tensor, seed: i32) -> Result<[Tensor; 2]> {
    x.expect_rank(1, "x")?;
    y.expect_rank(1, "y")?;
    y.expect_dtype(x.dtype(), "y")?;
    let (firsts, labels) = label(&concat(&[y.clone(), x.clone()], 0)?, seed)?;
    let labels_in_y = firsts.data::<u32>().partition_point(|&first| (first as usize) < y.size()) as u32;
    let is_nan = apply("notEqual", &[x, x])?;
    let stays = Tensor::build(DType::Bool, x.shape(), |out: &mut [u8]| {
        for ((slot, &label), is_nan) in out.iter_mut().zip(&labels.data::<u32>()[y.size()..]).zip(is_nan.bytes()) {
            *slot = u8::from(label >= labels_in_y) | is_nan;
        }
    })?;
    let positions = true_positions(&stays)?;
    Ok([gather(x, &positions, 0, 0)?, positions])
}
