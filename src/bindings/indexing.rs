use super::arguments::{Ints, Word};
use crate::ops::indexing::{counting, distinct, gather, ragged, scatter, search, segment, sparse, strings};
use crate::tensor::{Shape, Tensor};

exports! {
    fn gather(x: Tensor, indices: Tensor, axis: i32, batch_dims: i32) { gather::gather(&x, &indices, axis, batch_dims) }
    fn gather_nd(x: Tensor, indices: Tensor) { scatter::gather_nd(&x, &indices) }
    fn scatter_nd(indices: Tensor, updates: Tensor, shape: Shape, seed: i32) { scatter::scatter_nd(&indices, &updates, &shape, seed) }
    fn tensor_scatter_update(x: Tensor, indices: Tensor, updates: Tensor) { scatter::tensor_scatter_update(&x, &indices, &updates) }
    fn sparse_to_dense(indices: Tensor, values: Tensor, shape: Shape, filler: Tensor) {
        scatter::sparse_to_dense(&indices, &values, &shape, &filler)
    }
    fn one_hot(indices: Tensor, depth: i32, on: Tensor, off: Tensor) { scatter::one_hot(&indices, depth, &on, &off) }

    fn unsorted_segment_sum(x: Tensor, ids: Tensor, segments: usize) { segment::unsorted_segment_sum(&x, &ids, segments) }
    fn unsorted_segment_extreme(x: Tensor, ids: Tensor, segments: usize, largest: bool) {
        segment::unsorted_segment_extreme(&x, &ids, segments, largest)
    }
    fn sparse_segment(data: Tensor, indices: Tensor, ids: Tensor, mean: bool) { segment::sparse_segment(&data, &indices, &ids, mean) }
    fn bincount(x: Tensor, weights: Tensor, size: usize, by_row: bool, binary: bool) {
        counting::bincount(&x, &weights, size, by_row, binary)
    }
    fn confusion_matrix(labels: Tensor, predictions: Tensor, classes: usize) {
        counting::confusion_matrix(&labels, &predictions, classes)
    }

    fn unique(x: Tensor, axis: i32, seed: i32) { distinct::unique(&x, axis, seed) }
    fn set_difference(x: Tensor, y: Tensor, seed: i32) { distinct::difference(&x, &y, seed) }
    fn true_points(condition: Tensor) { search::true_points(&condition) }
    fn boolean_mask(x: Tensor, mask: Tensor, axis: i32) { search::boolean_mask(&x, &mask, axis) }
    fn search_sorted(sorted: Tensor, values: Tensor, side: Word) { search::search_sorted(&sorted, &values, &side) }
    fn in_top_k(predictions: Tensor, targets: Tensor, k: usize) { search::in_top_k(&predictions, &targets, k) }

    fn sparse_reshape(points: Tensor, shape: Tensor, new_shape: Tensor) { sparse::reshape(&points, &shape, &new_shape) }
    fn sparse_fill_empty_rows(points: Tensor, values: Tensor, shape: Tensor, filler: Tensor) {
        sparse::fill_empty_rows(&points, &values, &shape, &filler)
    }
    fn ragged_gather(nested: Vec<Tensor>, values: Tensor, indices: Tensor, ragged_rank: usize) {
        ragged::ragged_gather(&nested, &values, &indices, ragged_rank)
    }
    fn ragged_range(starts: Tensor, limits: Tensor, deltas: Tensor) { ragged::ragged_range(&starts, &limits, &deltas) }
    fn ragged_to_dense(shape: Tensor, values: Tensor, filler: Tensor, partitions: Vec<Tensor>, kinds: Ints) {
        ragged::to_dense(&shape, &values, &filler, &partitions, &kinds)
    }

    fn hash_buckets(bytes: Tensor, splits: Tensor, buckets: usize) { strings::hash_buckets(&bytes, &splits, buckets) }
    fn token_splits(splits: Tensor, tokens: usize) { strings::token_splits(&splits, tokens) }
}
