//! The largest elements of each row, in falling order. NaN is the largest value, and the earlier of two equal ones comes first.
//!
//! Elements that beat the `k`th best so far are collected, and a selection drops the worse half when the room is full. So a
//! row takes linear time in any order, and most of a long one is passed over a vector at a time. Taking all of a row sorts it.

use std::ops::{BitOr, Not, Shl};

use bytemuck::Pod;

use super::radix::sort_falling;
use super::results_per_task;
use super::select::order;
use super::walk::indices;
use crate::pool;
use crate::simd::*;

/// Elements that are compared with the threshold at once.
const LANES: usize = 16;

/// Shorter rows do not repay the radix sort's tables.
const RADIX_LEN: usize = 128;

/// An element's rank above its inverted index. Candidates are distinct, and the larger is the better.
trait Candidate:
    Pod + Ord + Send + From<u32> + Shl<u32, Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    fn index(self) -> usize;
}

impl Candidate for u64 {
    fn index(self) -> usize {
        !(self as u32) as usize
    }
}

impl Candidate for u128 {
    fn index(self) -> usize {
        (self as u64).index()
    }
}

trait Ranked: SimdElement + Pod {
    type Candidate: Candidate;
    /// A number that orders elements as this kernel does.
    fn rank(self) -> Self::Candidate;
    /// A bit for each element of `block` that may beat `threshold`.
    fn contenders(block: &[Self; LANES], threshold: Self) -> u32;
}

macro_rules! ranked {
    ($T:ty, $Candidate:ty, |$x:ident| $rank:expr, $contenders:expr) => {
        impl Ranked for $T {
            type Candidate = $Candidate;

            #[inline(always)]
            fn rank(self) -> $Candidate {
                let $x = self;
                $rank.into()
            }

            #[inline(always)]
            fn contenders(block: &[$T; LANES], threshold: $T) -> u32 {
                $contenders(block, threshold)
            }
        }
    };
}

/// Adding zero makes -0 equal to +0. Negative floats order backwards, so all their bits are flipped.
macro_rules! float_rank {
    ($x:ident, $Bits:ty) => {
        match ($x + 0.0).to_bits() {
            _ if $x.is_nan() => <$Bits>::MAX,
            bits => bits ^ ((bits.cast_signed() >> (<$Bits>::BITS - 1)).cast_unsigned() | 1 << (<$Bits>::BITS - 1)),
        }
    };
}

ranked!(f32, u64, |x| float_rank!(x, u32), |&block, threshold| unbeaten(
    f32x16::from(block).simd_le(Simd::splat(threshold))
));
ranked!(i32, u64, |x| (x ^ i32::MIN).cast_unsigned(), |&block, threshold| unbeaten(
    i32x16::from(block).simd_le(Simd::splat(threshold))
));
ranked!(f64, u128, |x| float_rank!(x, u64), one_by_one);
ranked!(i64, u128, |x| (x ^ i64::MIN).cast_unsigned(), one_by_one);
ranked!(u64, u128, |x| x, one_by_one);

#[inline(always)]
fn unbeaten(beaten: Mask<i32, LANES>) -> u32 {
    !narrow_to_bytes(beaten.to_simd()).is_negative().to_bitmask() as u32 & 0xffff
}

#[inline(always)]
fn one_by_one<T: PartialOrd>(block: &[T; LANES], threshold: T) -> u32 {
    indices(LANES).fold(0, |bits, at| bits | if block[at] <= threshold { 0 } else { 1 << at })
}

/// The best `k` of each of `rows` rows of `len` elements. None of them is 0.
#[derive(Clone, Copy)]
pub struct Job {
    pub rows: usize,
    pub len: usize,
    pub k: usize,
    /// Whether the smallest come first, in which case `k` is `len`.
    pub rising: bool,
}

impl Job {
    /// How many candidates a row may have at once. A sort needs a second copy of them.
    fn room(self) -> usize {
        if self.k == self.len {
            return 2 * self.len;
        }
        self.len.min(self.k.saturating_mul(2).saturating_add(2 * LANES))
    }
}

/// For `f32`, `f64`, `i32`, `i64` and `u64`.
pub static RANKINGS: [Ranking; 5] =
    [Ranking::new::<f32>(), Ranking::new::<f64>(), Ranking::new::<i32>(), Ranking::new::<i64>(), Ranking::new::<u64>()];

/// The inner loop for one dtype, stripped of its types.
pub struct Ranking {
    width: usize,
    rows: fn(Job, &[u8], &mut [u8], &mut [i32]),
}

impl Ranking {
    const fn new<T: Ranked>() -> Ranking {
        Ranking { width: size_of::<T>(), rows: top_indices::<T> }
    }

    /// Each task needs scratch of its own, so there are only a few for each thread.
    fn rows_per_task(&self, job: Job) -> usize {
        results_per_task(job.len * self.width).max(job.rows.div_ceil(4 * pool::threads()))
    }

    /// The factors of the bytes of scratch that [`Ranking::run`] needs.
    pub fn scratch_lengths(&self, job: Job) -> [usize; 3] {
        [job.rows.div_ceil(self.rows_per_task(job)), job.room(), 2 * self.width]
    }

    pub fn run(&self, job: Job, src: &[u8], scratch: &mut [u8], indices: &mut [i32]) {
        let (rows, scratch_piece) = (self.rows_per_task(job), job.room() * 2 * self.width);
        pool::for_paired_pieces(indices, rows * job.k, scratch, scratch_piece, &|start, indices, scratch| {
            (self.rows)(job, &src[start / job.k * job.len * self.width..], scratch, indices);
        });
    }
}

fn top_indices<T: Ranked>(Job { len, k, rising, .. }: Job, src: &[u8], scratch: &mut [u8], dst: &mut [i32]) {
    let candidates = bytemuck::cast_slice_mut::<u8, T::Candidate>(scratch);
    for (row, best) in bytemuck::cast_slice::<u8, T>(src).chunks(len).zip(dst.chunks_mut(k)) {
        let candidate = |at: usize| if rising { !row[at].rank() } else { row[at].rank() } << 32 | (!(at as u32)).into();
        // The first elements are all taken, and leave whole blocks.
        let mut count = len - len.saturating_sub(candidates.len()).next_multiple_of(LANES);
        indices(count).for_each(|at| candidates[at] = candidate(at));
        let mut blocks = (count..).step_by(LANES).zip(row[count..].as_chunks::<LANES>().0);
        let mut more = count < len;
        while more {
            order(&mut candidates[..count], k - 1..k);
            let threshold = row[candidates[k - 1].index()];
            (count, more) = (k, false);
            for (start, block) in blocks.by_ref() {
                let mut contenders = T::contenders(block, threshold);
                if contenders == 0 {
                    continue;
                }
                while contenders != 0 {
                    candidates[count] = candidate(start + contenders.trailing_zeros() as usize);
                    (count, contenders) = (count + 1, contenders & (contenders - 1));
                }
                more = count + LANES > candidates.len();
                if more {
                    break;
                }
            }
        }
        let (found, spare) = candidates.split_at_mut(count);
        let ordered = if k == len && len >= RADIX_LEN {
            sort_falling(found, &mut spare[..len], 4..4 + size_of::<T>())
        } else {
            order(found, 0..k);
            found
        };
        indices(k).for_each(|at| best[at] = ordered[at].index() as i32);
    }
}
