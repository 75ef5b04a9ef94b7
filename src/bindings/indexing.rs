use super::arguments::{Ints, Word};
use crate::ops::indexing::{counting, distinct, gather, ragged, scatter, search, segment, sparse, strings, subscript};
use crate::tensor::{Shape, Tensor};

exports! {
    fallible fn gather(x: Tensor, indices: Tensor, axis: i32, batch_dims: i32) -> Tensor {
        gather::gather(&x, &indices, axis, batch_dims)
    }
    fallible fn take(x: Tensor, indices: Tensor, axis: i32, batch_dims: i32) -> Tensor {
        subscript::take(&x, &indices, axis, batch_dims)
    }
    fallible fn list_offsets(lists: Vec<Tensor>, lengths: Ints, strides: Ints) -> Tensor {
        subscript::list_offsets(&lists, &lengths, &strides)
    }
    fallible fn gather_nd(x: Tensor, indices: Tensor) -> Tensor { scatter::gather_nd(&x, &indices) }
    fallible fn scatter_nd(indices: Tensor, updates: Tensor, shape: Shape, seed: i32) -> Tensor {
        scatter::scatter_nd(&indices, &updates, &shape, seed)
    }
    fallible fn tensor_scatter_update(x: Tensor, indices: Tensor, updates: Tensor) -> Tensor {
        scatter::tensor_scatter_update(&x, &indices, &updates)
    }
    fallible fn sparse_to_dense(indices: Tensor, values: Tensor, shape: Shape, filler: Tensor) -> Tensor {
        scatter::sparse_to_dense(&indices, &values, &shape, &filler)
    }
    deferred fn one_hot(indices: Tensor, depth: i32, on: Tensor, off: Tensor) -> Tensor {
        scatter::one_hot(&indices, depth, &on, &off)
    }

    fallible fn unsorted_segment_sum(x: Tensor, ids: Tensor, segments: usize) -> Tensor {
        segment::unsorted_segment_sum(&x, &ids, segments)
    }
    fallible fn unsorted_segment_extreme(x: Tensor, ids: Tensor, segments: usize, largest: bool) -> Tensor {
        segment::unsorted_segment_extreme(&x, &ids, segments, largest)
    }
    immediate fn sparse_segment(data: Tensor, indices: Tensor, ids: Tensor, mean: bool) -> Tensor {
        segment::sparse_segment(&data, &indices, &ids, mean)
    }
    fallible fn bincount(x: Tensor, weights: Tensor, size: usize, by_row: bool, binary: bool) -> Tensor {
        counting::bincount(&x, &weights, size, by_row, binary)
    }
    fallible fn confusion_matrix(labels: Tensor, predictions: Tensor, classes: usize) -> Tensor {
        counting::confusion_matrix(&labels, &predictions, classes)
    }

    immediate fn unique(x: Tensor, axis: i32, seed: i32) -> Vec<Tensor> { distinct::unique(&x, axis, seed) }
    immediate fn set_difference(x: Tensor, y: Tensor, seed: i32) -> Vec<Tensor> { distinct::difference(&x, &y, seed) }
    immediate fn true_points(condition: Tensor) -> Tensor { search::true_points(&condition) }
    immediate fn boolean_mask(x: Tensor, mask: Tensor, axis: i32) -> Tensor { search::boolean_mask(&x, &mask, axis) }
    deferred fn search_sorted(sorted: Tensor, values: Tensor, side: Word) -> Tensor {
        search::search_sorted(&sorted, &values, &side)
    }
    fallible fn in_top_k(predictions: Tensor, targets: Tensor, k: usize) -> Tensor {
        search::in_top_k(&predictions, &targets, k)
    }

    immediate fn sparse_reshape(points: Tensor, shape: Tensor, new_shape: Tensor) -> Vec<Tensor> {
        sparse::reshape(&points, &shape, &new_shape)
    }
    immediate fn sparse_fill_empty_rows(points: Tensor, values: Tensor, shape: Tensor, filler: Tensor) -> Vec<Tensor> {
        sparse::fill_empty_rows(&points, &values, &shape, &filler)
    }
    immediate fn ragged_gather(nested: Vec<Tensor>, values: Tensor, indices: Tensor, ragged_rank: usize) -> Vec<Tensor> {
        ragged::ragged_gather(&nested, &values, &indices, ragged_rank)
    }
    immediate fn ragged_range(starts: Tensor, limits: Tensor, deltas: Tensor) -> Vec<Tensor> {
        ragged::ragged_range(&starts, &limits, &deltas)
    }
    immediate fn ragged_to_dense(shape: Tensor, values: Tensor, filler: Tensor, partitions: Vec<Tensor>, kinds: Ints) -> Tensor {
        ragged::to_dense(&shape, &values, &filler, &partitions, &kinds)
    }

    immediate fn hash_buckets(bytes: Tensor, splits: Tensor, buckets: usize) -> Tensor {
        strings::hash_buckets(&bytes, &splits, buckets)
    }
    immediate fn token_splits(splits: Tensor, tokens: usize) -> Tensor { strings::token_splits(&splits, tokens) }
}
