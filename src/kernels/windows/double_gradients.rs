//! The float64 gradients of convolutions and of mean pooling, one tap of one pixel at a time.

use super::conv::Geometry;
use super::walk::{Target, Walk};

/// The gradient for `target`, from the other operand and `dy`. With `depthwise`, each input channel has `out_channels` of its own.
#[optimize(size)]
pub fn convolution(geometry: &Geometry, depthwise: bool, target: Target, other: &[f64], dy: &[f64], out: &mut [f64]) {
    let Geometry { window, images, in_channels, out_channels } = *geometry;
    let (dy_pixel, dy_step) = if depthwise { (in_channels * out_channels, out_channels) } else { (out_channels, 0) };
    out.fill(0.0);
    Walk { window, images, channels: 1 }.visit(0..dy.len() / dy_pixel.max(1), &mut |visit| {
        for channel in 0..in_channels {
            let (input, weights) =
                (visit.input * in_channels + channel, (visit.tap * in_channels + channel) * out_channels);
            let dy = &dy[visit.output * dy_pixel + channel * dy_step..][..out_channels];
            match target {
                Target::Input => out[input] += dy.iter().zip(&other[weights..]).map(|(dy, w)| dy * w).sum::<f64>(),
                Target::Filter => add_scaled(&mut out[weights..], dy, other[input]),
            }
        }
    });
}

/// Shares each of `dy` among the inputs under its window, or among `area` taps if that is given.
#[optimize(size)]
pub fn mean(walk: &Walk, area: Option<f64>, dy: &[f64], dx: &mut [f64]) {
    dx.fill(0.0);
    walk.visit(0..dy.len() / walk.channels, &mut |visit| {
        let share = area.unwrap_or(visit.taps as f64).recip();
        add_scaled(&mut dx[visit.input..], &dy[visit.output..][..walk.channels], share);
    });
}

#[inline(never)]
fn add_scaled(sums: &mut [f64], values: &[f64], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
