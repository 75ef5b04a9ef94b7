//! The largest value under a window and where it lies, in any ordered dtype: max pooling's indices and gradient, and
//! greyscale dilation, which adds a filter first. NaN is never the largest.

use super::options::{WindowOptions, expect_gradient, plan};
use super::runs::{filtered, filtered_windows, repeated};
use crate::error::Result;
use crate::kernels::windows::run_folds::{DILATIONS, NOWHERE, PLACES};
use crate::kernels::windows::runs::{Places, Windows};
use crate::kernels::windows::slide::Slide;
use crate::kernels::windows::walk::{Target, Walk};
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::{cast, common_dtype};
use crate::ops::reduce::sum;
use crate::tensor::{DType, Scratch, Shape, Tensor};

/// `x` as `dtype` in a way that keeps its order: between uint64 and int64, that moves it by half their range.
#[optimize(size)]
fn recast(x: &Tensor, dtype: DType) -> Result<Tensor> {
    let converted = cast(x, dtype)?;
    if (x.dtype() == DType::U64) == (dtype == DType::U64) || dtype.is_float() {
        return Ok(converted);
    }
    apply("add", &[&converted, &Tensor::from_slice(dtype, &Shape::SCALAR, &[i64::MIN])?])
}

pub struct Search {
    x: Tensor,
    filter: Option<Tensor>,
    walk: Walk,
    shape: Shape,
    dtype: DType,
}

impl Search {
    #[inline(never)]
    #[optimize(size)]
    pub fn new(x: &Tensor, filter: Option<&Tensor>, walk: Walk, shape: Shape) -> Result<Self> {
        let dtype = common_dtype([x.dtype(), filter.unwrap_or(x).dtype()])?;
        ensure!(dtype.is_real(), "values of dtype {dtype} have no order");
        // float32 holds the sum of any two narrow integers.
        let wide = if dtype.is_float() || dtype.width() < 4 { dtype.to_float() } else { DType::I64 };
        let filter = filter.map(|filter| cast(filter, wide)).transpose()?;
        Ok(Self { x: recast(&cast(x, dtype)?, wide)?, filter, walk, shape, dtype })
    }

    /// The place of the search's dtype in a list of folds for `f32`, `f64` and `i64`.
    fn fold_index(&self) -> usize {
        (self.x.dtype() as usize).min(2)
    }

    /// Without a filter, that of one tap of zeros.
    #[inline(never)]
    #[optimize(size)]
    fn repeated_filter(&self) -> Result<Tensor> {
        let channels = self.walk.channels;
        match &self.filter {
            Some(filter) => repeated(filter, channels),
            None => repeated(&Tensor::zeros(self.x.dtype(), &Shape::new(&[channels])?)?, channels),
        }
    }

    /// The place of each window's maximum, or [`NOWHERE`]. Among planes, the last of equal ones wins.
    #[inline(never)]
    #[optimize(size)]
    pub fn places(&self, places: Places) -> Result<Tensor> {
        let in_planes = |out: &mut [u32]| {
            let filter = self.repeated_filter()?;
            let windows = filtered_windows(&self.x, &filter, &self.walk);
            // Without a filter, every tap adds the same zeros.
            let tap_len = if self.filter.is_some() { windows.tap_len } else { 0 };
            Windows { places, tap_len, ..windows }.run(PLACES[self.fold_index()], bytemuck::cast_slice_mut(out));
            Ok(())
        };
        Tensor::try_build(DType::I32, &self.shape, |out: &mut [u32]| {
            let Walk { window: [planes, ..], images, .. } = self.walk;
            if planes == Slide::POINT {
                return in_planes(out);
            }
            let plane_len = out.len() / (images * planes.output);
            let mut candidates = Scratch::with_lengths(&[images, planes.input, plane_len])?;
            if !candidates.is_empty() {
                in_planes(&mut candidates)?;
            }
            best_of_planes(&planes, cast(&self.x, DType::F64)?.data(), &candidates, plane_len, out);
            Ok(())
        })
    }

    /// Sends each of `dy` to the input that gave its maximum.
    #[inline(never)]
    #[optimize(size)]
    pub fn input_gradient(&self, dy: &Tensor, places: Places) -> Result<Tensor> {
        expect_gradient(dy, &self.shape)?;
        sums_at(&self.places(places)?, dy, self.x.shape())
    }
}

/// Of the `candidates`, which are places in `x` for each input plane, keeps the best under each window of `planes`.
#[optimize(size)]
fn best_of_planes(planes: &Slide, x: &[f64], candidates: &[u32], plane_len: usize, out: &mut [u32]) {
    let value = |place: u32| x.get(place as usize).copied();
    for (index, out) in out.chunks_mut(plane_len).enumerate() {
        let (first, z) = (index / planes.output * planes.input, index % planes.output);
        out.fill(NOWHERE);
        for plane in planes.taps(z).filter_map(|tap| planes.source(z, tap)) {
            for (best, &place) in out.iter_mut().zip(&candidates[(first + plane) * plane_len..]) {
                *best = if value(place) >= value(*best) { place } else { *best };
            }
        }
    }
}

/// A tensor of `shape` with the sum of `dy` at each of the `places`. A filter's sums are long, so they are taken in float64.
#[inline(never)]
#[optimize(size)]
fn sums_at(places: &Tensor, dy: &Tensor, shape: &Shape) -> Result<Tensor> {
    let wide = cast(dy, DType::F64)?;
    let sums = Tensor::build(DType::F64, shape, |sums: &mut [f64]| {
        sums.fill(0.0);
        for (&place, dy) in places.data::<u32>().iter().zip(wide.data::<f64>()) {
            if let Some(sum) = sums.get_mut(place as usize) {
                *sum += dy;
            }
        }
    })?;
    cast(&sums, dy.dtype())
}

#[optimize(size)]
fn dilation_search(x: &Tensor, filter: &Tensor, options: &WindowOptions) -> Result<Search> {
    filter.expect_rank(3, "filter")?;
    let size = filter.shape();
    let (walk, shape) = plan(x.shape(), &[size[0] as i32, size[1] as i32], options)?;
    ensure!(size[2] == walk.channels, "x of shape {} and filter of shape {size} differ in their channels", x.shape());
    Search::new(x, Some(filter), walk, shape)
}

#[optimize(size)]
pub fn dilate(x: &Tensor, filter: &Tensor, options: &WindowOptions) -> Result<Tensor> {
    let search = dilation_search(x, filter, options)?;
    let (fold, filter) = (DILATIONS[search.fold_index()], cast(filter, search.x.dtype())?);
    recast(&filtered(fold, &search.x, &filter, &search.walk, &search.shape)?, search.dtype)
}

/// Of equal sums, the first counts.
fn first_in(of_filter: bool) -> Places {
    Places { target: if of_filter { Target::Filter } else { Target::Input }, within_image: false, first_wins: true }
}

/// For each window, the flat index of its maximum in `x` or in the filter, or -1.
#[optimize(size)]
pub fn dilation_places(x: &Tensor, filter: &Tensor, options: &WindowOptions, of_filter: bool) -> Result<Tensor> {
    let search = dilation_search(x, filter, options)?;
    let places = search.places(first_in(of_filter))?;
    if !of_filter {
        return Ok(places);
    }
    Tensor::try_build(DType::I32, places.shape(), |out: &mut [u32]| {
        let (channels, copies) = (search.walk.channels as u32, search.repeated_filter()?.shape()[1] as u32);
        for (out, &place) in out.iter_mut().zip(places.data()) {
            *out = if place == NOWHERE { place } else { place / channels / copies * channels + place % channels };
        }
        Ok(())
    })
}

#[optimize(size)]
pub fn dilation_gradient(
    x: &Tensor,
    filter: &Tensor,
    dy: &Tensor,
    options: &WindowOptions,
    of_filter: bool,
) -> Result<Tensor> {
    let search = dilation_search(x, filter, options)?;
    if !of_filter {
        return search.input_gradient(dy, first_in(false));
    }
    expect_gradient(dy, &search.shape)?;
    if dy.size() == 0 {
        return Tensor::zeros(dy.dtype(), filter.shape());
    }
    let of_copies = sums_at(&search.places(first_in(true))?, dy, search.repeated_filter()?.shape())?;
    Ok(sum(&of_copies, &[1], false)?.reshaped(filter.shape()))
}
