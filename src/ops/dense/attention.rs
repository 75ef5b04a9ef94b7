//! `attention`, on operands whose axes may be stored in any order.

use crate::error::{List, Result};
use crate::kernels::dense::attention::{Head, MaskKind, Operand, Rules, attend};
use crate::ops::elementwise::cast::{cast, common_dtype};
use crate::ops::layout::permute;
use crate::plan::{Nest, strides};
use crate::tensor::{DType, MAX_RANK, PerAxis, Shape, Tensor};

/// Axes, counted from the last.
const WIDTH: usize = 0;
const TOKENS: usize = 1;
const HEADS: usize = 2;

pub struct Options<'a> {
    pub mask: Option<&'a Tensor>,
    /// An int32 scalar: how many keys count.
    pub length: Option<&'a Tensor>,
    pub scale: f64,
    pub causal: bool,
    /// See [`Rules::spelled_out`].
    pub spelled_out: bool,
    /// A `perm` by which to transpose each of `q`, `k` and `v` beforehand, and the result afterwards. An empty one is none.
    /// It costs nothing if it leaves the last axis where it is or, for `k`, moves it to the tokens.
    pub perms: [&'a [i32]; 4],
}

/// A tensor as a transpose shows it.
struct View {
    tensor: Tensor,
    shape: Shape,
    /// From the last axis back.
    strides: [usize; MAX_RANK],
}

impl View {
    /// `x` as `dtype`, transposed by `perm`. Unless one of its last `nimble` axes is then contiguous, it is copied.
    #[inline(never)]
    #[optimize(size)]
    fn new(x: &Tensor, dtype: DType, perm: &[i32], nimble: usize) -> Result<Self> {
        let order = order(x.shape(), perm)?;
        if !order.is_empty() && !order.iter().rev().take(nimble).any(|&axis| axis == x.rank() - 1) {
            return Self::new(&permute(x, &order)?, dtype, &[], nimble);
        }
        let (stored, mut strides) = (strides(x.shape()), [0; MAX_RANK]);
        for (stride, &axis) in strides.iter_mut().zip(order.iter().rev()) {
            *stride = stored[axis] as usize;
        }
        Ok(Self { tensor: cast(x, dtype)?, shape: permuted(x.shape(), &order)?, strides })
    }

    /// The stride of an axis as it broadcasts.
    #[inline(never)]
    fn step(&self, axis: usize) -> usize {
        if self.len(axis) == 1 { 0 } else { self.strides[axis] }
    }

    fn len(&self, axis: usize) -> usize {
        len(&self.shape, axis)
    }

    /// The axes before the heads.
    #[inline(never)]
    fn batch(&self) -> Result<Shape> {
        Shape::new(&self.shape[..self.shape.rank().saturating_sub(HEADS + 1)])
    }
}

#[inline(never)]
fn len(shape: &Shape, axis: usize) -> usize {
    shape.iter().rev().nth(axis).map_or(1, |&len| len)
}

#[inline(never)]
#[optimize(size)]
fn order(shape: &Shape, perm: &[i32]) -> Result<PerAxis<usize>> {
    if perm.is_empty() {
        return Ok((0..shape.rank()).collect());
    }
    ensure!(perm.len() == shape.rank(), "perm {} must name each axis of shape {}", List(perm), shape);
    shape.axes(perm, "perm")
}

#[inline(never)]
fn permuted(shape: &Shape, order: &[usize]) -> Result<Shape> {
    Shape::collect(order.iter().map(|&axis| shape[axis] as u64))
}

/// The shape of the result, before it is transposed.
#[optimize(size)]
fn result_shape(q: &View, k: &View, v: &View) -> Result<Shape> {
    let (heads, key_heads) = (q.len(HEADS), k.len(HEADS));
    let batch = q.batch()?.broadcast(&k.batch()?).and_then(|batch| batch.broadcast(&v.batch()?));
    let fault = match batch {
        _ if q.len(WIDTH) != k.len(WIDTH) => "q and k must have the same width",
        _ if k.len(TOKENS) != v.len(TOKENS) || key_heads != v.len(HEADS) => {
            "k and v must have the same heads and tokens"
        }
        _ if !heads.is_multiple_of(key_heads) => "the heads of k and v must divide those of q",
        Err(_) => "the axes before the heads must broadcast together",
        Ok(batch) => {
            let has_heads = q.shape.rank().max(k.shape.rank()).max(v.shape.rank()) > HEADS;
            return Shape::join(&[&batch, &[heads, q.len(TOKENS), v.len(WIDTH)][usize::from(!has_heads)..]]);
        }
    };
    refuse!("{fault}, got shapes {}, {} and {} for [..., heads, tokens, width]", q.shape, k.shape, v.shape)
}

#[optimize(size)]
pub fn attention(operands: [&Tensor; 3], options: &Options) -> Result<Tensor> {
    for (x, name) in operands.into_iter().zip(["q", "k", "v"]) {
        x.expect_min_rank(2, name)?;
        if !x.dtype().is_real() {
            return Err(x.unsupported(name));
        }
    }
    let dtype = common_dtype(operands.map(Tensor::dtype))?.to_float();
    let view = |i: usize, nimble| View::new(operands[i], dtype, options.perms[i], nimble);
    let (q, k, v) = (view(0, 1)?, view(1, 2)?, view(2, 1)?);
    let (shape, tokens) = (result_shape(&q, &k, &v)?, k.len(TOKENS));
    let last = shape.rank() - 1;

    let (mask, kind) = match options.mask {
        None => (None, MaskKind::None),
        Some(mask) => {
            let mut scores: PerAxis<usize> = shape.iter().copied().collect();
            scores[last] = tokens;
            let (given, is_bool) = (mask.shape(), mask.dtype() == DType::Bool);
            ensure!(is_bool || mask.dtype().is_float(), "mask must be bool or float, got dtype {}", mask.dtype());
            ensure!(
                given.stretches_to(&scores),
                "mask of shape {given} does not broadcast to the scores' {}",
                List(&scores)
            );
            let (stored, kind) = if is_bool { (DType::Bool, MaskKind::Bools) } else { (dtype, MaskKind::Added) };
            (Some(View::new(mask, stored, &[], 1)?), kind)
        }
    };
    if let Some(length) = options.length {
        length.expect_dtype(DType::I32, "length")?;
        length.expect_rank(0, "length")?;
    }

    let wanted = order(&shape, options.perms[3])?;
    let is_direct = wanted[last] == last;
    let written = if is_direct { wanted.clone() } else { order(&shape, &[])? };
    let stored = permuted(&shape, &written)?;
    let result = Tensor::try_build(dtype, &stored, |out| {
        let keys = options.length.map_or(tokens as i32, |length| length.data()[0]);
        ensure!(keys as usize <= tokens, "length must be from 0 to the {tokens} tokens of k, got {keys}");
        let mut out_steps = [0; MAX_RANK];
        for (&axis, stride) in written.iter().zip(strides(&stored)) {
            out_steps[last - axis] = stride as usize;
        }
        let rules =
            Rules { scale: options.scale, mask: kind, causal: options.causal, spelled_out: options.spelled_out };
        // Without a mask, nothing reads what stands in its place.
        run([&q, &k, &v, mask.as_ref().unwrap_or(&q)], &shape, keys as usize, rules, &out_steps, out)
    })?;
    if is_direct { Ok(result) } else { permute(&result, &wanted) }
}

#[inline(never)]
#[optimize(size)]
fn run<'a>(
    [q, k, v, mask]: [&'a View; 4],
    shape: &Shape,
    keys: usize,
    mut rules: Rules,
    out_steps: &[usize; MAX_RANK],
    out: &mut [f32],
) -> Result<()> {
    let steps = |axis: usize| [q.step(axis), k.step(axis), v.step(axis), mask.step(axis), out_steps[axis]];
    // The query heads that share a head of keys.
    let group = q.len(HEADS) / k.len(HEADS);
    // With one query each, they are the rows of one head, so that its keys and values are read once.
    let rows = if q.len(TOKENS) == 1 && group > 1 { HEADS } else { TOKENS };
    rules.causal &= rows == TOKENS;

    let mut nest = Nest::new();
    let mut add_loop = |len: usize, steps: [usize; 5]| nest.push(len, steps.map(|step| step as isize));
    (HEADS + 1..shape.rank()).rev().for_each(|axis| add_loop(len(shape, axis), steps(axis)));
    let [q_step, k_step, v_step, mask_step, out_step] = steps(HEADS);
    add_loop(k.len(HEADS), [q_step * group, k_step, v_step, mask_step * group, out_step * group]);
    if rows == TOKENS {
        add_loop(group, [q_step, 0, 0, mask_step, out_step]);
    }

    let operand =
        |x: &'a View, row_step, column_step| Operand { bytes: x.tensor.bytes(), start: 0, row_step, column_step };
    let first = Head {
        q: operand(q, q.strides[rows], 1),
        k: operand(k, k.strides[TOKENS], k.strides[WIDTH]),
        v: operand(v, v.strides[TOKENS], 1),
        mask: operand(mask, mask.step(rows), mask.step(WIDTH)),
        queries: if rows == HEADS { group } else { q.len(TOKENS) },
        keys,
        width: q.len(WIDTH),
        value_width: v.len(WIDTH),
        rules,
    };
    Ok(attend(&first, nest.loops(), q.tensor.dtype() == DType::F64, out, out_steps[rows])?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::layout::transpose;

    const PLAIN: Options =
        Options { mask: None, length: None, scale: 0.5, causal: false, spelled_out: false, perms: [&[]; 4] };

    fn waves(lengths: &[usize]) -> Tensor {
        let shape = Shape::new(lengths).unwrap();
        let values: Vec<f32> = (0..shape.size()).map(|i| (i as f32 * 0.7).sin()).collect();
        Tensor::from_slice(DType::F32, &shape, &values).unwrap()
    }

    #[test]
    fn a_perm_gives_what_a_transpose_would() {
        // Each with its inverse.
        let perms: [[&[i32]; 2]; 4] =
            [[&[0, 2, 1, 3]; 2], [&[0, 1, 3, 2]; 2], [&[0, 3, 1, 2], &[0, 2, 3, 1]], [&[1, 2, 0, 3], &[2, 0, 1, 3]]];
        for [queries, keys, width] in [[1, 37, 19], [3, 5, 16], [9, 22, 6], [9, 1, 1], [7, 6, 1]] {
            let operands = [[2, 4, queries, width], [2, 2, keys, width], [2, 2, keys, width + 1]].map(|x| waves(&x));
            let plain = attention(operands.each_ref(), &PLAIN).unwrap();
            for [perm, inverse] in perms {
                let stored = operands.each_ref().map(|x| transpose(x, inverse).unwrap());
                let got = attention(stored.each_ref(), &Options { perms: [perm; 4], ..PLAIN }).unwrap();
                let want = transpose(&plain, perm).unwrap();
                assert!(got.shape() == want.shape());
                let is_near = got.data::<f32>().iter().zip(want.data::<f32>()).all(|(a, b)| (a - b).abs() < 1e-5);
                assert!(is_near, "{perm:?} of {}", plain.shape());
            }
        }
    }

    #[test]
    fn spelled_out_gives_nan_where_the_ops_would() {
        for (queries, dtype) in [(1, DType::F32), (9, DType::F32), (2, DType::F64)] {
            let pair = |values: [f32; 2], lengths: &[usize]| {
                cast(&Tensor::from_slice(DType::F32, &Shape::new(lengths).unwrap(), &values).unwrap(), dtype).unwrap()
            };
            let (hidden, q) = (f32::NEG_INFINITY, waves(&[queries, 1]));
            for (keys, values, mask, public) in [
                ([1.0, 2.0], [3.0, 4.0], [hidden, hidden], 0.0),
                ([1.0, f32::NAN], [3.0, 4.0], [0.0, hidden], 3.0),
                ([1.0, 2.0], [3.0, f32::INFINITY], [0.0, hidden], 3.0),
            ] {
                let (k, v, mask) = (pair(keys, &[2, 1]), pair(values, &[2, 1]), pair(mask, &[2]));
                for spelled_out in [false, true] {
                    let got = attention([&q, &k, &v], &Options { mask: Some(&mask), spelled_out, ..PLAIN }).unwrap();
                    let is_right = |&x: &f32| if spelled_out { x.is_nan() } else { x == public };
                    assert!(cast(&got, DType::F32).unwrap().data().iter().all(is_right));
                }
            }
        }
    }
}
