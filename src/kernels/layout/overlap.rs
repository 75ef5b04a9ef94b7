//! Whether a copy writes each element once and reads none that it writes. Only debug assertions ask.

use arrayvec::ArrayVec;

use crate::plan::{Loop, MAX_LOOPS};

/// The destination's lowest index, and its loops as `(step, len)` with positive steps, from the largest step down.
fn destination(loops: &[Loop<2>], to: usize) -> (isize, ArrayVec<(isize, isize), MAX_LOOPS>) {
    let lowest = to as isize + loops.iter().map(|each| each.strides[1].min(0) * (each.len as isize - 1)).sum::<isize>();
    let long = loops.iter().filter(|each| each.len > 1);
    let mut steps: ArrayVec<_, MAX_LOOPS> = long.map(|each| (each.strides[1].abs(), each.len as isize)).collect();
    steps.sort_unstable_by(|a, b| b.cmp(a));
    (lowest, steps)
}

/// True if each destination loop steps past all that the smaller ones reach, as in any view of a row-major tensor.
pub(super) fn writes_once(loops: &[Loop<2>]) -> bool {
    let reach = |reach: isize, &(step, len): &(isize, isize)| (step > reach).then_some(reach + step * (len - 1));
    destination(loops, 0).1.iter().rev().try_fold(0, reach).is_some()
}

/// For a copy within one slice, whose loops pass [`writes_once`].
pub(super) fn reads_what_it_writes(loops: &[Loop<2>], from: usize, to: usize) -> bool {
    let (lowest, steps) = destination(loops, to);
    let is_written = |index: isize| {
        let descend =
            |rest: isize, &(step, len): &(isize, isize)| (rest >= 0 && rest / step < len).then_some(rest % step);
        steps.iter().try_fold(index - lowest, descend) == Some(0)
    };
    any_source(loops, from as isize, &is_written)
}

fn any_source(loops: &[Loop<2>], index: isize, test: &dyn Fn(isize) -> bool) -> bool {
    let [outer, inner @ ..] = loops else { return test(index) };
    (0..outer.len as isize).any(|i| any_source(inner, index + i * outer.strides[0], test))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(row_strides: [isize; 2], column_strides: [isize; 2]) -> [Loop<2>; 2] {
        [Loop { len: 3, strides: row_strides }, Loop { len: 2, strides: column_strides }]
    }

    #[test]
    fn rows_that_run_into_each_other_are_found() {
        assert!(writes_once(&grid([0, 2], [0, 1])) && writes_once(&grid([0, -1], [0, 3])));
        assert!(!writes_once(&grid([2, 1], [1, 1])) && !writes_once(&grid([2, 2], [1, 0])));
    }

    #[test]
    fn interleaved_regions_are_told_from_overlapping_ones() {
        let mirrored_columns = grid([5, 5], [-1, 1]);
        assert!(!reads_what_it_writes(&mirrored_columns, 2, 3));
        assert!(reads_what_it_writes(&mirrored_columns, 3, 3) && reads_what_it_writes(&mirrored_columns, 5, 3));
    }
}
