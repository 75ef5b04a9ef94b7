use super::arguments::Word;
use crate::ops::image::resize::{self, Grid};
use crate::ops::image::suppression::{self, Limits};
use crate::ops::image::warp::{self, Sampling};
use crate::ops::image::{self, pixels};
use crate::tensor::{Shape, Tensor};

exports! {
    deferred fn resize_images(images: Tensor, height: usize, width: usize, nearest: bool, align_corners: bool, half_pixel_centers: bool) -> Tensor {
        resize::resize(&images, [height, width], Grid { nearest, align_corners, half_pixel_centers })
    }
    deferred fn resize_gradient(dy: Tensor, images: Shape, nearest: bool, align_corners: bool, half_pixel_centers: bool) -> Tensor {
        resize::resize_gradient(&dy, &images, Grid { nearest, align_corners, half_pixel_centers })
    }
    fallible fn crop_and_resize(image: Tensor, boxes: Tensor, sources: Tensor, height: usize, width: usize, nearest: bool, fill: f64) -> Tensor {
        resize::crop_and_resize(&image, &boxes, &sources, [height, width], nearest, fill)
    }
    deferred fn warp_images(
        image: Tensor, transforms: Tensor, height: usize, width: usize,
        nearest: bool, border: Word, fill: Tensor, origin_x: f64, origin_y: f64,
    ) -> Tensor {
        let sampling = Sampling { nearest, border: &border, fill: &fill, origin: [origin_x, origin_y] };
        warp::warp(&image, &transforms, [height, width], &sampling)
    }
    immediate fn suppress(boxes: Tensor, scores: Tensor, most: usize, overlap: f64, score: f64, sigma: f64) -> Vec<Tensor> {
        suppression::suppress(&boxes, &scores, &Limits { most, overlap, score, sigma })
    }
    immediate fn otsu_threshold(levels: Tensor) -> Tensor { image::otsu_threshold(&levels) }

    deferred fn from_rgba(rgba: Tensor, channels: usize) -> Tensor { pixels::from_rgba(&rgba, channels) }
    immediate fn to_rgba(image: Tensor, alpha: f64) -> Tensor { pixels::to_rgba(&image, alpha) }
}
