//! A radix sort, which orders long rows in a few passes whatever their values.

use bytemuck::{Pod, bytes_of};

use super::walk::indices;

/// Sorts `items` into falling order by the little-endian number in their `key` bytes, keeping equal ones in order. `spare` is
/// as long, and the result is whichever of the two the last pass wrote.
#[inline(never)]
pub fn sort_falling<'a, T: Pod>(
    mut items: &'a mut [T],
    mut spare: &'a mut [T],
    key: std::ops::Range<usize>,
) -> &'a [T] {
    for byte in key {
        let digit = |item: &T| usize::from(!bytes_of(item)[byte]);
        let mut starts = [0; 256];
        items.iter().for_each(|item| starts[digit(item)] += 1);
        // Small integers, and floats of one magnitude, agree in whole bytes.
        if starts[digit(&items[0])] == items.len() {
            continue;
        }
        indices(starts.len()).fold(0, |start, digit| start + std::mem::replace(&mut starts[digit], start));
        for item in &*items {
            let start = &mut starts[digit(item)];
            spare[*start] = *item;
            *start += 1;
        }
        std::mem::swap(&mut items, &mut spare);
    }
    items
}
