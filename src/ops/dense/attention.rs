//! `attention`, on operands whose axes may be stored in any order.

use crate::error::Result;
use crate::kernels::dense::attention::{Head, MaskKind, Operand, Rules, attend};
use crate::ops::elementwise::cast::cast;
use crate::ops::layout::transpose;
use crate::plan::Loop;
use crate::tensor::{DType, MAX_RANK, Shape, Tensor};

/// The operands, and then the result.
const Q: usize = 0;
const K: usize = 1;
const V: usize = 2;
const MASK: usize = 3;
const RESULT: usize = 4;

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
    /// A `perm` by which to transpose each of `q`, `k` and `v` beforehand, and the result afterwards. An empty one is none,
    /// and any other is valid. It costs nothing if it leaves the last axis where it is or, for `k`, moves it to the tokens.
    pub perms: [&'a [i32]; 4],
}

/// The axes of the operands and the result, from the last back. Those that a tensor lacks have length 1.
struct Axes {
    lengths: [[usize; MAX_RANK]; 5],
    strides: [[usize; MAX_RANK]; 5],
}

/// Which axis of a tensor of `rank` becomes `axis` by `perm`. Both count from the last.
#[inline(never)]
fn source(perm: &[i32], rank: usize, axis: usize) -> usize {
    perm.get(rank - 1 - axis).map_or(axis, |&from| rank - 1 - from as usize)
}

impl Axes {
    /// Describes operand `i`, which is a tensor of `shape` transposed by `perm`.
    #[inline(never)]
    #[optimize(size)]
    fn describe(&mut self, i: usize, shape: &[usize], perm: &[i32]) {
        for axis in 0..shape.len() {
            let from = shape.len() - 1 - source(perm, shape.len(), axis);
            (self.lengths[i][axis], self.strides[i][axis]) = (shape[from], shape[from + 1..].iter().product());
        }
    }

    /// Sets the result's lengths. If the operands do not fit one another, it says why.
    #[inline(never)]
    #[optimize(size)]
    fn infer(&mut self) -> Option<&'static str> {
        let [q, k, v, mask, result] = &mut self.lengths;
        for axis in 0..MAX_RANK {
            let lengths = [q[axis], k[axis], v[axis]];
            let mut scores = q[axis];
            match axis {
                WIDTH if q[axis] != k[axis] => return Some("q and k must have the same width"),
                WIDTH => scores = k[TOKENS],
                TOKENS | HEADS if k[axis] != v[axis] => return Some("k and v must have the same heads and tokens"),
                HEADS if !q[axis].is_multiple_of(k[axis]) => {
                    return Some("the heads of k and v must divide those of q");
                }
                TOKENS | HEADS => {}
                _ => {
                    scores = lengths.into_iter().find(|&length| length != 1).unwrap_or(1);
                    if lengths.iter().any(|&length| length != 1 && length != scores) {
                        return Some("the axes before the heads must broadcast together");
                    }
                }
            }
            if mask[axis] != 1 && mask[axis] != scores {
                return Some(MASK_FAULT);
            }
            result[axis] = if axis == WIDTH { v[axis] } else { scores };
        }
        None
    }

    /// The stride of an axis as it broadcasts.
    #[inline(never)]
    fn step(&self, i: usize, axis: usize) -> usize {
        if self.lengths[i][axis] == 1 { 0 } else { self.strides[i][axis] }
    }
}

const MASK_FAULT: &str = "mask must broadcast to the scores";

#[optimize(size)]
pub fn attention(given: [&Tensor; 3], options: &Options) -> Result<Tensor> {
    let (mut dtype, mut rank) = (DType::F32, 0);
    for (x, name) in given.iter().zip(["q", "k", "v"]) {
        x.expect_min_rank(2, name)?;
        if !x.dtype().is_real() {
            return Err(x.unsupported(name));
        }
        if x.dtype().to_float() == DType::F64 {
            dtype = DType::F64;
        }
        rank = rank.max(x.rank());
    }
    let kind = match options.mask.map(Tensor::dtype) {
        None => MaskKind::None,
        Some(DType::Bool) => MaskKind::Bools,
        Some(dtype) if dtype.is_float() => MaskKind::Added,
        Some(dtype) => refuse!("mask must be bool or float, got dtype {dtype}"),
    };
    if let Some(length) = options.length {
        length.expect_dtype(DType::I32, "length")?;
        length.expect_rank(0, "length")?;
    }

    let mut axes = Axes { lengths: [[1; MAX_RANK]; 5], strides: [[0; MAX_RANK]; 5] };
    let mut operands = [const { None }; 4];
    for (i, slot) in operands.iter_mut().enumerate() {
        let (Some(x), mut perm) =
            (if i == MASK { (options.mask, &[][..]) } else { (Some(given[i]), options.perms[i]) })
        else {
            break;
        };
        let x = slot.insert(cast(x, if i == MASK && kind == MaskKind::Bools { DType::Bool } else { dtype })?);
        let is_contiguous = |axis| perm.is_empty() || source(perm, x.rank(), axis) == 0;
        if !(is_contiguous(WIDTH) || i == K && is_contiguous(TOKENS)) {
            *x = transpose(x, std::mem::take(&mut perm))?;
        }
        axes.describe(i, x.shape(), perm);
    }
    let mask = options.mask.map_or(&Shape::SCALAR, Tensor::shape);
    if let Some(fault) = axes.infer().or((mask.rank() > rank).then_some(MASK_FAULT)) {
        let [q, k, v] = given.map(Tensor::shape);
        ensure!(options.mask.is_some(), "{fault}, got q {q}, k {k} and v {v} for [..., heads, tokens, width]");
        refuse!("{fault}, got mask {mask}, and q {q}, k {k} and v {v} for [..., heads, tokens, width]");
    }

    // The result is written in its final order if that keeps its rows contiguous.
    let is_direct = source(options.perms[3], rank, WIDTH) == 0;
    let perm = if is_direct { options.perms[3] } else { &[] };
    let (mut stored, mut stride) = ([0; MAX_RANK], 1usize);
    for axis in 0..rank {
        let from = source(perm, rank, axis);
        stored[rank - 1 - axis] = axes.lengths[RESULT][from];
        axes.strides[RESULT][from] = stride;
        stride = stride.wrapping_mul(axes.lengths[RESULT][from]);
    }
    let rules = Rules { scale: options.scale, mask: kind, causal: options.causal, spelled_out: options.spelled_out };
    let result = Tensor::try_build(dtype, &Shape::new(&stored[..rank])?, |out| {
        let tokens = axes.lengths[K][TOKENS];
        let keys = options.length.map_or(tokens as i32, |length| length.data()[0]);
        ensure!(keys as usize <= tokens, "length must be from 0 to the {tokens} tokens of k, got {keys}");
        run(&operands, &axes, keys as usize, rules, dtype, out)
    })?;
    if is_direct { Ok(result) } else { transpose(&result, options.perms[3]) }
}

#[inline(never)]
#[optimize(size)]
fn run(
    operands: &[Option<Tensor>; 4],
    axes: &Axes,
    keys: usize,
    mut rules: Rules,
    dtype: DType,
    out: &mut [f32],
) -> Result<()> {
    let Axes { lengths, strides } = axes;
    // The query heads that share a head of keys.
    let group = lengths[Q][HEADS] / lengths[K][HEADS];
    // With one query each, they are the rows of one head, so that its keys and values are read once.
    let rows = if lengths[Q][TOKENS] == 1 && group > 1 { HEADS } else { TOKENS };
    rules.causal &= rows == TOKENS;

    // The innermost loop goes through a group, unless that makes the rows, and the next through the heads of keys.
    let (mut loops, mut count) = ([Loop { len: 0, strides: [0; 5] }; MAX_RANK], 0);
    for level in rows..MAX_RANK {
        let (len, axis, own, shared) = match level {
            TOKENS => (group, HEADS, 1, 0),
            HEADS => (lengths[K][HEADS], HEADS, group, 1),
            _ => (lengths[RESULT][level], level, 1, 1),
        };
        if len > 1 {
            loops[count].len = len;
            for (i, stride) in loops[count].strides.iter_mut().enumerate() {
                *stride = (axes.step(i, axis) * if i == K || i == V { shared } else { own }) as isize;
            }
            count += 1;
        }
    }

    let operand = |i: usize, row_step, column_step| Operand {
        bytes: operands[i].as_ref().map_or(&[], Tensor::bytes),
        start: 0,
        row_step,
        column_step,
    };
    let first = Head {
        q: operand(Q, strides[Q][rows], 1),
        k: operand(K, strides[K][TOKENS], strides[K][WIDTH]),
        v: operand(V, strides[V][TOKENS], 1),
        mask: operand(MASK, axes.step(MASK, rows), axes.step(MASK, WIDTH)),
        queries: if rows == HEADS { group } else { lengths[Q][TOKENS] },
        keys,
        width: lengths[Q][WIDTH],
        value_width: lengths[V][WIDTH],
        rules,
    };
    Ok(attend(&first, &loops[..count], dtype == DType::F64, out, strides[RESULT][rows])?)
}

#[cfg(test)]
mod tests {
    use super::*;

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
