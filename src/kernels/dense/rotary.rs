//! Turns pairs of elements.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

/// Turns each row of `x`, which has `pairs` pairs, by the next row of `cosines` and `sines`, which start again when they end.
#[inline(never)]
pub fn rotate<T>(x: &[u8], [cosines, sines]: [&[u8]; 2], pairs: usize, interleaved: bool, out: &mut [u8])
where
    T: Pod + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    let (cosines, sines): (&[T], &[T]) = (cast_slice(cosines), cast_slice(sines));
    let (step, partner) = if interleaved { (2, 1) } else { (1, pairs) };
    let mut angle = 0;
    for (x, out) in cast_slice::<_, T>(x).chunks(2 * pairs).zip(cast_slice_mut::<_, T>(out).chunks_mut(2 * pairs)) {
        for (pair, (&cos, &sin)) in cosines[angle..][..pairs].iter().zip(&sines[angle..]).enumerate() {
            let (first, second) = (pair * step, pair * step + partner);
            (out[first], out[second]) = (x[first] * cos - x[second] * sin, x[second] * cos + x[first] * sin);
        }
        angle = (angle + pairs) % cosines.len();
    }
}
