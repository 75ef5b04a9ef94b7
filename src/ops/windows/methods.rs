//! Picks the fastest method for a float32 convolution or gradient, and arranges the filter for it. docs/contributing/matmul.md lists them.

use crate::error::Result;
use crate::kernels::dense::gemm::{
    Addend, Batches, Matrix, PANEL, Panels, Store, Target, gemm, pack, packed_len, store_late,
};
use crate::kernels::windows::conv::{self, Geometry, grouped, pairs, spread, winograd};
use crate::ops::dense::weights::{self, Layout};
use crate::tensor::{DType, Scratch, Tensor};

#[inline(never)]
#[optimize(size)]
pub fn forward(geometry: &Geometry, x: &[f32], filter: &Tensor, store: &Store, out: &mut [f32]) -> Result<()> {
    let Geometry { in_channels, out_channels, .. } = *geometry;
    let taps = filter.data();
    if winograd::suits(geometry) {
        let lengths = [winograd::POINTS, packed_len(in_channels, out_channels)];
        let transformed = weights::arranged(filter, Layout::Winograd { in_channels }, &lengths, &|transformed| {
            winograd::transform_filter(geometry, taps, &mut Scratch::new(in_channels * out_channels)?, transformed);
            Ok(())
        })?;
        if winograd::convolve(geometry, x, &transformed.values, store, out) {
            return Ok(());
        }
    }
    if pairs::suits(geometry) {
        let lengths = [pairs::terms(geometry), packed_len(in_channels, out_channels)];
        let transformed = weights::arranged(filter, Layout::Pairs { in_channels, out_channels }, &lengths, &|out| {
            pairs::transform_filter(geometry, taps, &mut Scratch::new(taps.len())?, out);
            Ok(())
        })?;
        if pairs::convolve(geometry, x, &transformed.values, store, out) {
            return Ok(());
        }
    }
    if let Some(reversed) = geometry.reversed().filter(|reversed| !x.is_empty() && spread::suits(reversed)) {
        return spread_taps(&reversed, x, filter, Some(geometry), store, out);
    }
    if let (Some(pixels), Addend::Nothing) = (grouped::group_size(geometry), store.addend)
        && grouped::convolve(geometry, pixels, x, taps, store, out)?
    {
        return Ok(());
    }
    let size = geometry.size();
    let matrix = Matrix::new(taps, size.depth, size.columns);
    weights::with_right(filter, matrix, &size, &mut |right| {
        geometry.with_patches(x, |patches| gemm(&size, &patches, right, Batches::ONE, store, out))
    });
    Ok(())
}

#[inline(never)]
#[optimize(size)]
pub fn input_gradient(geometry: &Geometry, dy: &[f32], filter: &Tensor, store: &Store, out: &mut [f32]) -> Result<()> {
    let Geometry { in_channels, out_channels, .. } = *geometry;
    if dy.is_empty() {
        let pixels = out.len() / in_channels;
        out.fill(0.0);
        store_late(store, &mut Target::new(out, pixels, in_channels));
        return Ok(());
    }
    let reversed = geometry.reversed();
    if spread::suits(geometry) && !reversed.as_ref().is_some_and(winograd::suits) {
        return spread_taps(geometry, dy, filter, None, store, out);
    }
    if let Some(reversed) = &reversed {
        return forward(reversed, dy, &reverse(geometry, filter)?, store, out);
    }
    let lengths = [geometry.taps(), packed_len(out_channels, in_channels)];
    let taps = weights::arranged(filter, Layout::BackwardTaps { in_channels, out_channels }, &lengths, &|packed| {
        conv::pack_taps(geometry, filter.data(), packed);
        Ok(())
    })?;
    conv::input_gradient(geometry, dy, &taps.values, store, out);
    Ok(())
}

/// Neither `x` nor `dy` is empty.
#[inline(never)]
#[optimize(size)]
pub fn filter_gradient(geometry: &Geometry, x: &[f32], dy: &[f32], out: &mut [f32]) -> Result<()> {
    // The reverse convolution has the same gradient, and its patches are those of `dy`, which may be much shorter.
    let is_narrow = 2 * geometry.out_channels <= geometry.in_channels && geometry.out_channels < 2 * PANEL;
    let Some(reversed) = &geometry.reversed().filter(|_| is_narrow) else {
        return Ok(conv::filter_gradient(geometry, x, dy, out)?);
    };
    let mut reverse = Scratch::new(out.len())?;
    conv::filter_gradient(reversed, dy, x, &mut reverse)?;
    conv::reverse_filter(reversed, &reverse, out);
    Ok(())
}

/// The input gradient of `geometry`. If that is the reverse of an `original`, `filter` is the original's.
#[inline(never)]
#[optimize(size)]
fn spread_taps(
    geometry: &Geometry,
    dy: &[f32],
    filter: &Tensor,
    original: Option<&Geometry>,
    store: &Store,
    out: &mut [f32],
) -> Result<()> {
    let Geometry { in_channels, out_channels, .. } = *geometry;
    let (layout, columns) =
        (Layout::Spread { in_channels, out_channels, reversed: original.is_some() }, geometry.size().depth);
    let packed = weights::arranged(filter, layout, &[packed_len(out_channels, columns)], &|packed| {
        let filter = original.map_or_else(|| Ok(filter.clone()), |original| reverse(original, filter))?;
        pack(&Matrix::new(filter.data(), columns, out_channels).transposed(), packed);
        Ok(())
    })?;
    Ok(spread::input_gradient(geometry, dy, Panels::new(&packed.values, out_channels), store, out)?)
}

#[inline(never)]
fn reverse(geometry: &Geometry, filter: &Tensor) -> Result<Tensor> {
    Tensor::build(DType::F32, filter.shape(), |out| conv::reverse_filter(geometry, filter.data(), out))
}
