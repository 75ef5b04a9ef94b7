//! Selection: puts some places of a slice in falling order, in time that is linear in its length.

use std::ops::Range;

use super::walk::indices;

/// This many items are sorted by insertion.
const FEW: usize = 16;
/// From this many items, a pivot is chosen from a sample.
const SAMPLED_FROM: usize = 256;

/// Gives the places in `wanted` the items that a falling sort would, with no smaller item before them and no larger one after.
pub fn order<T: Ord + Copy>(items: &mut [T], wanted: Range<usize>) {
    order_part(items, 0..items.len(), &wanted, &mut 1);
}

/// [`order`] within `part`, before which no item is smaller than one of its own. It is a quicksort that skips what lies
/// outside `wanted`. Pivots are picked at random, so that no natural order is a bad case.
#[inline(never)]
pub fn order_part<T: Ord + Copy>(items: &mut [T], mut part: Range<usize>, wanted: &Range<usize>, seed: &mut u32) {
    while part.len() > 1 && part.start < wanted.end && wanted.start < part.end {
        if part.len() <= FEW {
            return sort_few(&mut items[part]);
        }
        let pivot = if part.len() < SAMPLED_FROM {
            random_place(&part, seed)
        } else {
            let (sample, pivot) = plan_sample(&part, wanted);
            sample.clone().for_each(|at| items.swap(at, random_place(&part, seed)));
            order_part(items, sample, &(pivot..pivot + 1), seed);
            pivot
        };
        // If the pivot equals the item before, none is larger, and all that equal it are in place once they come first.
        let is_largest = part.start > 0 && items[part.start - 1] == items[pivot];
        let (rest, pivot) = (&mut items[part.clone()], pivot - part.start);
        let middle =
            part.start + if is_largest { partition(rest, pivot, T::eq) } else { partition(rest, pivot, T::gt) };
        let before = part.start..if is_largest { part.start } else { middle };
        let after = middle + 1..part.end;
        // Recursing into the shorter side bounds the depth.
        let (shorter, longer) = if before.len() < after.len() { (before, after) } else { (after, before) };
        order_part(items, shorter, wanted, seed);
        part = longer;
    }
}

/// The places at the start of `part` that take a sample of it, and the one that holds the pivot once those are in order. As in
/// Floyd and Rivest's method, it lies a little nearer the middle than what is wanted, so that the longer side can be dropped.
#[inline(never)]
#[optimize(size)]
fn plan_sample(part: &Range<usize>, wanted: &Range<usize>) -> (Range<usize>, usize) {
    let margin = 1 << (part.len().ilog2() / 4);
    let size = margin * margin;
    let in_sample = |place: usize| (place.clamp(part.start, part.end) - part.start) / (part.len() / size);
    let pivot = (size / 2).clamp(in_sample(wanted.start).saturating_sub(margin), in_sample(wanted.end) + margin);
    (part.start..part.start + size, part.start + pivot.min(size - 1))
}

#[inline(always)]
fn random_place(part: &Range<usize>, seed: &mut u32) -> usize {
    *seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    part.start + ((u64::from(*seed) * part.len() as u64) >> 32) as usize
}

/// Moves the items that `precede` the one at `pivot` before it, without a branch on them. Returns its new place.
#[inline(always)]
fn partition<T: Ord + Copy>(items: &mut [T], pivot: usize, precede: impl Fn(&T, &T) -> bool) -> usize {
    let last = items.len() - 1;
    items.swap(pivot, last);
    let (pivot, mut moved) = (items[last], 0);
    for at in indices(last) {
        let item = items[at];
        items.swap(at, moved);
        moved += usize::from(precede(&item, &pivot));
    }
    items.swap(moved, last);
    moved
}

/// An insertion sort without a branch on the items: each one sinks through all those before it.
#[inline(always)]
fn sort_few<T: Ord + Copy>(items: &mut [T]) {
    for end in 1..items.len() {
        let mut item = items[end];
        for at in indices(end) {
            (items[at], item) = (item.max(items[at]), item.min(items[at]));
        }
        items[end] = item;
    }
}
