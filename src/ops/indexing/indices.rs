//! Reading, making and grouping lists of indices. A list is an int32 tensor, seen as `u32`s.

use super::gather::{checked_indices, expect_integers};
use crate::error::{List, Result};
use crate::ops::elementwise::cast::cast;
use crate::tensor::{DType, Shape, Tensor};

/// A list of `len` indices, all of which `write` must set. It is not called for an empty list.
#[inline(never)]
pub fn index_list(len: u64, write: &mut dyn FnMut(&mut [u32])) -> Result<Tensor> {
    Tensor::build(DType::I32, &Shape::collect([len])?, write)
}

/// Integers of any dtype as int32, where those that do not fit become the nearest that does.
#[inline(never)]
#[optimize(size)]
pub fn saturated(x: &Tensor, name: &str) -> Result<Tensor> {
    expect_integers(x, name)?;
    if x.width() < 4 || x.dtype() == DType::I32 {
        return cast(x, DType::I32);
    }
    let (wide, signed) = (cast(x, DType::I64)?, x.dtype().is_signed_integer());
    Tensor::build(DType::I32, x.shape(), |out: &mut [i32]| {
        for (slot, &value) in out.iter_mut().zip(wide.data::<i64>()) {
            *slot = i32::try_from(value).unwrap_or(if signed && value < 0 { i32::MIN } else { i32::MAX });
        }
    })
}

/// Like [`checked_indices`], for a vector.
#[inline(never)]
pub fn index_vector(x: &Tensor, limit: usize, name: &str) -> Result<Tensor> {
    x.expect_rank(1, name)?;
    checked_indices(x, limit, name)
}

/// Like [`index_vector`], for one that never falls.
#[inline(never)]
pub fn rising_indices(x: &Tensor, limit: usize, name: &str) -> Result<Tensor> {
    let indices = index_vector(x, limit, name)?;
    if let Some([high, low]) = indices.data::<u32>().array_windows().find(|[a, b]| a > b) {
        refuse!("{name} must be in rising order, got {high} before {low}");
    }
    Ok(indices)
}

/// Like [`rising_indices`], for the offsets at which rows start, followed by the one at which the last ends.
pub fn row_splits(x: &Tensor, limit: usize, name: &str) -> Result<Tensor> {
    ensure!(x.size() > 0, "{name} must hold at least one offset, got shape {}", x.shape());
    rising_indices(x, limit + 1, name)
}

/// The row-major place of the point `at` among `lengths`, whose product fits 64 bits.
#[inline]
pub fn ravel(at: &[i32], lengths: &[usize], name: &str) -> Result<u64> {
    let mut place = 0;
    for (&index, &len) in at.iter().zip(lengths) {
        ensure!((index as usize) < len, "{name} holds {}, which lies outside shape {}", List(at), List(lengths));
        place = place * len as u64 + index as u64;
    }
    Ok(place)
}

/// The reverse of [`ravel`].
#[inline]
pub fn unravel(mut place: u64, lengths: &[usize], at: &mut [i32]) {
    for axis in (1..lengths.len()).rev() {
        at[axis] = (place % lengths[axis] as u64) as i32;
        place /= lengths[axis] as u64;
    }
    if let Some(first) = at.first_mut() {
        *first = place as i32;
    }
}

/// [`ravel`] for each of the `count` points in `points`.
#[inline(never)]
#[optimize(size)]
pub fn places(points: &Tensor, count: usize, lengths: &[usize], name: &str) -> Result<Tensor> {
    if let [len] = *lengths {
        return Ok(checked_indices(points, len, name)?.reshaped(&Shape::new(&[count])?));
    }
    let points = saturated(points, name)?;
    let (points, depth, mut stray) = (points.data::<i32>(), lengths.len(), None);
    let places = index_list(count as u64, &mut |out| {
        stray = match *lengths {
            [rows, columns] => ravel_all(points, &[rows, columns], out),
            _ => ravel_all(points, lengths, out),
        };
    })?;
    if let Some(stray) = stray {
        ravel(&points[stray * depth..][..depth], lengths, name)?;
    }
    Ok(places)
}

/// [`ravel`] within 32 bits. Stops at the first point that lies outside, and returns its number.
#[inline(always)]
fn ravel_all(points: &[i32], lengths: &[usize], out: &mut [u32]) -> Option<usize> {
    if lengths.is_empty() {
        out.fill(0);
        return None;
    }
    points.chunks_exact(lengths.len()).zip(out).position(|(point, slot)| {
        let mut place = 0;
        for (&index, &len) in point.iter().zip(lengths) {
            if index as usize >= len {
                return true;
            }
            place = place * len + index as usize;
        }
        *slot = place as u32;
        false
    })
}

/// Adds to `counts` how often each id occurs. Ids past its end are left out.
#[inline(never)]
pub fn tally(ids: &[u32], counts: &mut [u32]) {
    for &id in ids {
        if let Some(count) = counts.get_mut(id as usize) {
            *count += 1;
        }
    }
}

/// A stable counting sort: the positions in `ids` ordered by id, and the `groups + 1` offsets at which each id's share of
/// them starts. Ids of `groups` or more are left out.
#[inline(never)]
pub fn group(ids: &[u32], groups: usize) -> Result<(Tensor, Tensor)> {
    let mut order = index_list(0, &mut |_| {});
    let splits = index_list(groups as u64 + 1, &mut |splits| {
        splits.fill(0);
        // Each cursor moves from the start of its group to the end, which is where the next one starts.
        let (cursors, mut total) = (&mut splits[1..], 0);
        tally(ids, cursors);
        cursors.iter_mut().for_each(|cursor| total += std::mem::replace(cursor, total));
        order = index_list(total.into(), &mut |order| {
            for (position, &id) in ids.iter().enumerate() {
                if let Some(cursor) = cursors.get_mut(id as usize) {
                    order[*cursor as usize] = position as u32;
                    *cursor += 1;
                }
            }
        });
    })?;
    Ok((order?, splits))
}

#[inline(never)]
pub fn count_true(mask: &Tensor) -> usize {
    mask.bytes().iter().map(|&flag| usize::from(flag)).sum()
}

/// The positions at which a bool tensor is true.
pub fn true_positions(mask: &Tensor) -> Result<Tensor> {
    first_true_positions(mask, count_true(mask))
}

#[inline(never)]
pub fn first_true_positions(mask: &Tensor, count: usize) -> Result<Tensor> {
    index_list(count as u64, &mut |out| {
        // Every position is written, and the count advances only past a true one. So no branch depends on the mask.
        let mut found = 0;
        for (position, &flag) in mask.bytes().iter().enumerate() {
            let Some(slot) = out.get_mut(found) else { break };
            *slot = position as u32;
            found += usize::from(flag);
        }
    })
}
