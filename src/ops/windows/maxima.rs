//! The largest value under a window and where it lies, in any ordered dtype: max pooling's indices and gradient, and
//! greyscale dilation, which adds a filter first. NaN is never the largest.

use std::ops::AddAssign;

use bytemuck::Pod;

use super::options::{WindowOptions, expect_gradient, plan};
use super::runs::{filtered, windows};
use crate::error::Result;
use crate::kernels::windows::run_folds::{DILATIONS, NOWHERE, PLACES};
use crate::kernels::windows::runs::Windows;
use crate::kernels::windows::walk::{Target, Walk};
use crate::ops::elementwise::apply;
use crate::ops::elementwise::cast::{cast, common_dtype};
use crate::tensor::{DType, Shape, Tensor};

trait Value: Pod + PartialOrd + Send + Sync {
    fn plus(self, other: Self) -> Self;
}

macro_rules! values {
    ($($type:ty: $plus:expr;)+) => {$(
        impl Value for $type {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }
        }
    )+};
}

values! {
    f32: std::ops::Add::add;
    f64: std::ops::Add::add;
    i64: i64::wrapping_add;
}

/// Calls a method that is generic over the [`Value`] in which the search runs.
macro_rules! by_value {
    ($search:ident.$method:ident($($argument:expr),*)) => {
        match $search.x.dtype() {
            DType::F32 => $search.$method::<f32>($($argument),*),
            DType::F64 => $search.$method::<f64>($($argument),*),
            _ => $search.$method::<i64>($($argument),*),
        }
    };
}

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
    /// The filter, or else one pixel of zeros.
    heights: Tensor,
    has_filter: bool,
    walk: Walk,
    shape: Shape,
    dtype: DType,
}

impl Search {
    #[optimize(size)]
    pub fn new(x: &Tensor, filter: Option<&Tensor>, walk: Walk, shape: Shape) -> Result<Self> {
        let dtype = common_dtype([x.dtype(), filter.unwrap_or(x).dtype()])?;
        ensure!(dtype.is_real(), "values of dtype {dtype} have no order");
        // float32 holds the sum of any two narrow integers.
        let wide = if dtype.is_float() || dtype.width() < 4 { dtype.to_float() } else { DType::I64 };
        let heights = match filter {
            Some(filter) => cast(filter, wide)?,
            None => Tensor::zeros(wide, &Shape::new(&[walk.channels.min(x.size())])?)?,
        };
        Ok(Self { x: recast(&cast(x, dtype)?, wide)?, heights, has_filter: filter.is_some(), walk, shape, dtype })
    }

    #[optimize(size)]
    fn maxima(&self) -> Result<Tensor> {
        recast(&self.wide_maxima()?, self.dtype)
    }

    #[optimize(size)]
    fn wide_maxima(&self) -> Result<Tensor> {
        filtered(DILATIONS[self.fold_index()], &self.x, &self.heights, &self.walk, &self.shape)
    }

    /// The place of the search's dtype in a list of folds for `f32`, `f64` and `i64`.
    fn fold_index(&self) -> usize {
        (self.x.dtype() as usize).min(2)
    }

    /// The flat index of the first maximum of each window of two axes that has no filter.
    #[optimize(size)]
    pub fn first_places(&self, within_image: bool) -> Result<Tensor> {
        let Walk { window: [_, rows, columns], channels, .. } = &self.walk;
        Tensor::build(DType::I32, &self.shape, |out| {
            Windows { within_image, ..windows(&self.x, rows, columns, *channels) }.run(PLACES[self.fold_index()], out)
        })
    }

    /// For each of the `maxima`, the flat index in `target` of the first tap that gives it, or of the last.
    #[optimize(size)]
    pub fn places(&self, maxima: &Tensor, target: Target, last: bool) -> Result<Tensor> {
        let maxima = recast(maxima, self.x.dtype())?;
        Tensor::build(DType::I32, &self.shape, |out| by_value!(self.find_places(&maxima, target, last, out)))
    }

    fn find_places<T: Value>(&self, maxima: &Tensor, target: Target, last: bool, out: &mut [i32]) {
        let (x, heights, has_filter) = (self.x.data::<T>(), self.heights.data::<T>(), self.has_filter);
        let maxima = maxima.data::<T>();
        self.walk.run(out, NOWHERE, &|places, visit| {
            let (len, first) = (places.len(), visit.of(target));
            let heights = &heights[if has_filter { visit.tap } else { 0 }..][..len];
            let (x, maxima) = (&x[visit.input..][..len], &maxima[visit.output..][..len]);
            for i in 0..len {
                let wins = (x[i].plus(heights[i]) == maxima[i]) & (last | (places[i] == NOWHERE));
                places[i] = if wins { (first + i) as i32 } else { places[i] };
            }
        });
    }
}

/// Sends each of `dy` to its place in `target`, which has `shape`.
#[optimize(size)]
pub fn send_to_places(dy: &Tensor, places: &Tensor, target: Target, shape: &Shape) -> Result<Tensor> {
    fn scatter<T: Pod + AddAssign>(out: &mut [T], places: &Tensor, dy: &Tensor) {
        bytemuck::fill_zeroes(out);
        for (&place, &dy) in places.data::<u32>().iter().zip(dy.data::<T>()) {
            if let Some(sum) = out.get_mut(place as usize) {
                *sum += dy;
            }
        }
    }
    expect_gradient(dy, places.shape())?;
    if matches!((dy.dtype(), target), (DType::F32, Target::Input)) {
        return Tensor::build(DType::F32, shape, |out| scatter::<f32>(out, places, dy));
    }
    // A tap gathers from every pixel, which is a long sum.
    let wide = cast(dy, DType::F64)?;
    cast(&Tensor::build(DType::F64, shape, |out| scatter::<f64>(out, places, &wide))?, dy.dtype())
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
    dilation_search(x, filter, options)?.maxima()
}

#[optimize(size)]
pub fn dilation_gradient(
    x: &Tensor,
    filter: &Tensor,
    dy: &Tensor,
    options: &WindowOptions,
    of_filter: bool,
) -> Result<Tensor> {
    let (target, shape) = if of_filter { (Target::Filter, filter.shape()) } else { (Target::Input, x.shape()) };
    send_to_places(dy, &dilation_places(x, filter, options, of_filter)?, target, shape)
}

/// For each window, the flat index of its first maximum in `x` or in the filter, or -1.
#[optimize(size)]
pub fn dilation_places(x: &Tensor, filter: &Tensor, options: &WindowOptions, of_filter: bool) -> Result<Tensor> {
    let search = dilation_search(x, filter, options)?;
    search.places(&search.wide_maxima()?, if of_filter { Target::Filter } else { Target::Input }, false)
}
