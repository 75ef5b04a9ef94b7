//! The largest or smallest element of each group of rows. A NaN wins.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

/// Rows of `inner` elements, each of which belongs to the group that its target names. Targets past the end are left out.
pub struct Groups<'a> {
    pub rows: &'a [u8],
    pub inner: usize,
    pub targets: &'a [u32],
    pub largest: bool,
}

/// Replaces each element of `out` that one of its group beats.
#[optimize(size)]
pub fn improve<T: Pod + PartialOrd>(groups: &Groups, out: &mut [u8]) {
    let (out, inner) = (cast_slice_mut::<u8, T>(out), groups.inner);
    let count = out.len() / inner;
    for (row, &target) in cast_slice::<u8, T>(groups.rows).chunks_exact(inner).zip(groups.targets) {
        if (target as usize) < count {
            for (best, &x) in out[target as usize * inner..].iter_mut().zip(row) {
                if x.partial_cmp(&x).is_none() || if groups.largest { x > *best } else { x < *best } {
                    *best = x;
                }
            }
        }
    }
}
