//! Non-maximum suppression: boxes are picked by falling score, and each pick removes or weakens those that overlap it.

use crate::error::Result;
use crate::ops::elementwise::cast::cast;
use crate::tensor::{DType, Scratch, Shape, Tensor};

pub struct Limits {
    pub most: usize,
    pub overlap: f64,
    pub score: f64,
    /// How gently an overlap within the limit lowers a score; 0 leaves it alone.
    pub sigma: f64,
}

/// The number of `boxes`, for each of which the vector `name` has one value.
#[optimize(size)]
pub(super) fn count_boxes(boxes: &Tensor, values: &Tensor, name: &str) -> Result<usize> {
    let [count, 4] = boxes.shape()[..] else { refuse!("boxes must have shape [n,4], got {}", boxes.shape()) };
    ensure!(
        values.shape()[..] == [count],
        "{name} must have shape [{count}], one for each box, got {}",
        values.shape()
    );
    Ok(count)
}

/// The indices of the picked boxes, and their scores when they were picked.
#[optimize(size)]
pub fn suppress(boxes: &Tensor, scores: &Tensor, limits: &Limits) -> Result<[Tensor; 2]> {
    let count = count_boxes(boxes, scores, "scores")?;
    for (tensor, name) in [(boxes, "boxes"), (scores, "scores")] {
        if !tensor.dtype().is_float() {
            return Err(tensor.unsupported(name));
        }
    }
    let most = limits.most.min(count);
    // A score of 0.1 in float32 is not above a threshold of 0.1.
    let floor = if scores.dtype() == DType::F32 { f64::from(limits.score as f32) } else { limits.score };
    let mut queue = Queue::above(cast(scores, DType::F64)?.data(), floor)?;
    let mut picked = Scratch::<Corners>::new(most)?;
    let (mut indices, mut kept_scores, mut len) = (Scratch::<u32>::new(most)?, Scratch::<f64>::new(most)?, 0);
    while len < most && queue.len > 0 {
        let index = queue.heap[0] as usize;
        let (candidate, before) = (corners(boxes, index), queue.scores[index]);
        let mut score = before;
        // The latest picks have the closest scores, and so are the likeliest to overlap.
        for other in picked[queue.compared[index] as usize..len].iter().rev() {
            let overlap = overlap(&candidate, other);
            if overlap > limits.overlap {
                score = f64::NEG_INFINITY;
                break;
            } else if limits.sigma > 0.0 && overlap > 0.0 {
                score *= libm::exp(-0.5 / limits.sigma * overlap * overlap);
            }
        }
        (queue.scores[index], queue.compared[index]) = (score, len as u32);
        if score == before {
            (picked[len], indices[len], kept_scores[len]) = (candidate, index as u32, score);
            len += 1;
        }
        let stays = score != before && score > floor;
        if !stays {
            queue.len -= 1;
            queue.heap[0] = queue.heap[queue.len];
        }
        queue.sink(0);
    }
    let shape = Shape::new(&[len])?;
    let kept_scores = cast(&Tensor::from_slice(DType::F64, &shape, &kept_scores[..len])?, scores.dtype())?;
    Ok([Tensor::from_slice(DType::I32, &shape, &indices[..len])?, kept_scores])
}

/// Top, left, bottom and right, in that order whichever two opposite corners were given.
type Corners = [f64; 4];

fn corners(boxes: &Tensor, index: usize) -> Corners {
    let [y1, x1, y2, x2] = match boxes.dtype() {
        DType::F32 => boxes.data::<[f32; 4]>()[index].map(f64::from),
        _ => boxes.data()[index],
    };
    let ordered = |a: f64, b: f64| if a > b { (b, a) } else { (a, b) };
    let ((top, bottom), (left, right)) = (ordered(y1, y2), ordered(x1, x2));
    [top, left, bottom, right]
}

/// Intersection over union.
fn overlap(a: &Corners, b: &Corners) -> f64 {
    use crate::simd::*;
    let (near, far) = (|c: &Corners| f64x2::from_slice(c), |c: &Corners| f64x2::from_slice(&c[2..]));
    let shared = pmin(far(a), far(b)) - pmax(near(a), near(b));
    if !shared.simd_gt(Simd::splat(0.0)).all() {
        return 0.0;
    }
    let area = |sides: f64x2| sides[0] * sides[1];
    area(shared) / (area(far(a) - near(a)) + area(far(b) - near(b)) - area(shared))
}

/// The boxes still in the running, best first. A heap, as few of them are usually needed.
struct Queue {
    heap: Scratch<u32>,
    len: usize,
    scores: Scratch<f64>,
    /// For each box, how many picks its score already reflects.
    compared: Scratch<u32>,
}

impl Queue {
    fn above(scores: &[f64], floor: f64) -> Result<Self> {
        let count = scores.len();
        let mut queue = Self {
            heap: Scratch::new(count)?,
            len: 0,
            scores: Scratch::new(count)?,
            compared: Scratch::zeroed(count)?,
        };
        queue.scores.copy_from_slice(scores);
        for index in (0..count).filter(|&index| scores[index] > floor) {
            queue.heap[queue.len] = index as u32;
            queue.len += 1;
        }
        (0..queue.len / 2).rev().for_each(|at| queue.sink(at));
        Ok(queue)
    }

    /// Of two equal scores, the earlier box goes first.
    fn precedes(&self, a: usize, b: usize) -> bool {
        let (a, b) = (self.heap[a] as usize, self.heap[b] as usize);
        self.scores[a] > self.scores[b] || self.scores[a] == self.scores[b] && a < b
    }

    #[inline(never)]
    fn sink(&mut self, mut at: usize) {
        while 2 * at + 1 < self.len {
            let left = 2 * at + 1;
            let child = left + usize::from(left + 1 < self.len && self.precedes(left + 1, left));
            if self.precedes(at, child) {
                return;
            }
            self.heap.swap(at, child);
            at = child;
        }
    }
}
