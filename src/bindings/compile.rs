//! Replays a plan, and the ops that only plans call (pkg-template/compile).

use wasm_bindgen::prelude::*;

use super::arguments::{Argument, Arguments, Ints, window_options};
use super::call::export_at;
use super::results::Outcome;
use super::{handles, in_place};
use crate::error::Result;
use crate::host;
use crate::kernels::elementwise::cast;
use crate::ops::dense::fused::{Function, Fusion};
use crate::ops::dense::matmul;
use crate::ops::elementwise::{Row, power};
use crate::ops::fusion;
use crate::ops::layout::materialise;
use crate::ops::results;
use crate::ops::windows::{conv, depthwise};
use crate::tensor::{DType, Shape, Tensor};

shared! {
    pub enum ProductKind { MatMul, Conv2d, DepthwiseConv2d, Conv2dTranspose }
}

shared! {
    /// In place of the code of a row, these say that a product has no activation, or a clamp.
    pub const NO_ACTIVATION: i32 = -1;
    pub const CLAMP: i32 = -2;

    /// In place of the index of an export, this is a `slice_update` of a tensor that no later step reads.
    pub const LAST_UPDATE: i32 = -1;
}

exports! {
    // `inputs` and `spent` are handles. The caller will not read the spent ones again unless this fails.
    immediate fn replay(numbers: Tensor, lists: Tensor, inputs: Ints, spent: Ints) -> Vec<Tensor> {
        run_steps(numbers.data(), lists.data(), &inputs, &spent, false)
    }
    immediate fn replay_timed(numbers: Tensor, lists: Tensor, inputs: Ints, spent: Ints) -> Vec<Tensor> {
        run_steps(numbers.data(), lists.data(), &inputs, &spent, true)
    }

    immediate fn fused_loop(program: Ints, inputs: Vec<Tensor>, module: Option<Tensor>) -> Vec<Tensor> {
        fusion::run(&program, &inputs, module.as_ref())
    }
    // `geometry` is two flags for transposing in a matrix product, and a window otherwise.
    deferred fn fused_product(
        kind: i32, x: Tensor, weights: Tensor, geometry: Ints, shape: Shape,
        bias: Option<Tensor>, scale: Option<Tensor>, shift: Option<Tensor>, residual: Option<Tensor>,
        activation: i32, low: f64, high: f64, slopes: Option<Tensor>,
    ) -> Tensor {
        let function = match (slopes, activation) {
            (Some(slopes), _) => Function::Prelu(slopes),
            (_, NO_ACTIVATION) => Function::Linear,
            (_, CLAMP) => Function::Clamp { low: low as f32, high: high as f32 },
            (_, row) => Function::Row(row as usize),
        };
        let fusion = Fusion { bias, scale, shift, residual, function };
        let options = || conv::Options { spatial_axes: 2, window: window_options(&geometry), channels_first: false };
        match ProductKind::at(kind) {
            ProductKind::MatMul => matmul::mat_mul(&x, &weights, [geometry[0] != 0, geometry[1] != 0], &fusion),
            ProductKind::Conv2d => conv::convolve(&x, &weights, &options(), &fusion),
            ProductKind::DepthwiseConv2d => depthwise::depthwise(&x, &weights, &options(), &fusion),
            ProductKind::Conv2dTranspose => {
                conv::input_gradient(&x, &weights, &shape, ["outputShape", "x"], &options(), &fusion)
            }
        }
    }
    deferred fn apply_row(code: usize, operands: Vec<Tensor>) -> Tensor {
        let each = [0, 1, 2].map(|i| &operands[i.min(operands.len() - 1)]);
        Row::at(code).apply(&each[..operands.len()])
    }
    deferred fn strided_view(x: Tensor, start: usize, strides: Ints, shape: Shape) -> Tensor {
        materialise(&x, start, shape.iter().zip(strides.iter()).map(|(&len, &stride)| (len, stride as isize)), &shape)
    }
}

/// Follows the layout that pkg-template/compile/encode.ts writes. The inputs fill the first slots.
#[inline(never)]
fn run_steps(numbers: &[f64], lists: &[i32], inputs: &[i32], spent: &[i32], is_timed: bool) -> Result<Vec<Tensor>> {
    let (&[slot_count, step_count], mut numbers) = numbers.split_first_chunk().expect("a plan has a header");
    // A lost worker may have cut an earlier try short.
    in_place::end_writes(false);
    let input = |slot: usize| inputs.get(slot).map(|&handle| handles::get(handle as u32)).transpose();
    let mut slots = results(slot_count as usize, input)?;
    for _ in 0..step_count as usize {
        let mut arguments = Arguments::new(numbers, lists, &slots);
        let index = arguments.integer();
        let outcome = if index == LAST_UPDATE {
            let slot = !arguments.integer() as usize;
            let (update, begin) = (Tensor::read(&mut arguments)?, Tensor::read(&mut arguments)?);
            numbers = arguments.rest();
            let x = slots[slot].take().expect("an earlier step filled the slot");
            Outcome::Tensor(in_place::update(x, &update, &begin, spent)?)
        } else {
            let outcome = (export_at(index as usize).run)(&mut arguments)?;
            numbers = arguments.rest();
            outcome
        };
        let mut arguments = Arguments::new(numbers, lists, &[]);
        let (targets, freed) = (arguments.list(), arguments.list());
        numbers = arguments.rest();
        match outcome {
            Outcome::Tensor(tensor) => slots[targets[0] as usize] = Some(tensor),
            Outcome::Tensors(tensors) => {
                targets.iter().zip(tensors).for_each(|(&slot, tensor)| slots[slot as usize] = Some(tensor));
            }
            _ => unreachable!("every step makes tensors"),
        }
        freed.iter().for_each(|&slot| slots[slot as usize] = None);
        if is_timed {
            host::step_ended();
        }
    }
    Arguments::new(numbers, lists, &slots).tensors()
}

/// The dtype in which a row has a kernel for operands of these dtypes, or -1 if it takes more than one kernel.
#[wasm_bindgen]
pub fn kernel_dtype(row: usize, a: usize, b: usize) -> i32 {
    let common = DType::ALL[a].promote(DType::ALL[b]);
    common.and_then(|common| Row::at(row).kernel_dtype(common)).map_or(-1, |dtype| dtype as i32)
}

/// The next dtype on the way from one to another, which is negated if the bytes stay as they are.
#[wasm_bindgen]
pub fn cast_step(from: usize, to: usize) -> i32 {
    let (next, kernel) = cast::step(DType::ALL[from], DType::ALL[to]);
    if kernel.is_some() { next as i32 } else { -(next as i32) }
}

#[wasm_bindgen]
pub fn has_power_kernel(exponent: f32) -> bool {
    power::kernel_for_exponent(exponent).is_some()
}

#[wasm_bindgen]
pub fn has_fused_multiply_add() -> bool {
    crate::simd::is_fused()
}

#[wasm_bindgen]
pub fn row_name(row: usize) -> String {
    Row::at(row).name.into()
}
