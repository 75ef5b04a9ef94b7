//! What the wrapper's string ops, which own the strings, ask of Rust.

use super::indices::{index_list, rising_indices};
use crate::error::Result;
use crate::kernels::indexing::fingerprint::fingerprint;
use crate::tensor::Tensor;

/// The bucket of each string in `bytes`, which `splits` cuts apart.
pub fn hash_buckets(bytes: &Tensor, splits: &Tensor, buckets: usize) -> Result<Tensor> {
    let (bytes, splits) = (bytes.bytes(), splits.data::<u32>());
    index_list(splits.len() as u64 - 1, &mut |out| {
        for (slot, split) in out.iter_mut().zip(splits.windows(2)) {
            *slot = (fingerprint(&bytes[split[0] as usize..split[1] as usize]) % buckets as u64) as u32;
        }
    })
}

/// Checks that `splits`, unless it is empty, cuts exactly `tokens` items into rows.
#[optimize(size)]
pub fn token_splits(splits: &Tensor, tokens: usize) -> Result<Tensor> {
    let splits = rising_indices(splits, tokens + 1, "dataSplits")?;
    if let (Some(&first), Some(&last)) = (splits.data::<u32>().first(), splits.data::<u32>().last()) {
        ensure!(first == 0 && last as usize == tokens, "dataSplits must run from 0 to {tokens}, got {first} to {last}");
    }
    Ok(splits)
}
