//! Elementwise ops, each a [`Row`] of a table. The wrapper finds a row by its name.

/// Makes a [`Row`]: a name, the [`Kernel`] constructor, a [`Rule`], then for each function the dtypes that it serves and
/// the vector type that carries each. Last may come the function for complex128, as [`Kernel::one_by_one`] takes it.
macro_rules! row {
    ($name:literal, $arity:ident, $rule:expr, $({$($dtype:pat => $vector:ty),+} $function:expr),+ $(; Complex128 $wide:expr)?) => {
        Row {
            name: $name,
            rule: $rule,
            kernel: |dtype| {
                Some(match dtype {
                    $($($dtype => row!(@$arity $vector, $function),)+)+
                    $(DType::Complex128 => Kernel::one_by_one($wide),)?
                    #[allow(unreachable_patterns)]
                    _ => return None,
                })
            },
        }
    };
    (@$arity:ident $vector:ty, $function:expr) => {
        Kernel::$arity::<<$vector as Vector>::Lane, _, { <$vector>::LEN }, _>($function)
    };
}

pub mod arithmetic;
pub mod batch_norm;
mod bitwise;
pub mod cast;
mod comparison;
pub mod complex;
mod math;
pub mod power;

use crate::error::Result;
use crate::kernels::elementwise::{self, Kernel};
use crate::ops::elementwise::cast::{cast, common_dtype};
use crate::ops::parts::{Split, in_parts, is_large, needs_parts, with_each};
use crate::plan::{Loop, Nest};
use crate::simd::*;
use crate::tensor::{DType, Shape, Tensor};

static TABLES: &[&[Row]] = &[arithmetic::ROWS, bitwise::ROWS, comparison::ROWS, math::ROWS];

pub struct Row {
    pub name: &'static str,
    rule: Rule,
    /// Integers of 8 and 16 bits that have no kernel use int32's, and are narrowed again.
    kernel: fn(DType) -> Option<Kernel>,
}

/// From the operands' common dtype, the dtype to compute in and the result's.
type Rule = fn(DType) -> (DType, DType);

const SAME: Rule = |dtype| (dtype, dtype);
const TO_BOOL: Rule = |dtype| (dtype, DType::Bool);
const BOOL_AS_INT: Rule = |dtype| SAME(if dtype == DType::Bool { DType::I32 } else { dtype });
const FLOAT: Rule = |dtype| SAME(dtype.to_float());

/// The code by which [`Row::at`] finds the op called `name`.
#[inline(never)]
#[optimize(size)]
pub fn find(name: &str) -> Option<usize> {
    TABLES.iter().enumerate().find_map(|(table, rows)| Some(table << 8 | rows.iter().position(|row| row.name == name)?))
}

impl Row {
    pub fn at(code: usize) -> &'static Row {
        &TABLES[code >> 8][code & 0xff]
    }

    pub fn kernel_for(&self, dtype: DType) -> Option<Kernel> {
        (self.kernel)(dtype)
    }

    /// The dtype that operands are cast to from their `common` one, if one kernel then gives the result.
    pub fn kernel_dtype(&self, common: DType) -> Option<DType> {
        Some((self.rule)(common).0).filter(|&dtype| self.kernel_for(dtype).is_some())
    }

    /// The kernel of a row that takes one float32 operand to a float32 result.
    pub fn float32_function(&self) -> Option<Kernel> {
        (self.kernel)(DType::F32).filter(|kernel| kernel.is_unary() && (self.rule)(DType::F32) == SAME(DType::F32))
    }

    /// Promotes, broadcasts and computes. There are as many operands as the row's kernels take.
    pub fn apply(&self, operands: &[&Tensor]) -> Result<Tensor> {
        let common = common_dtype(operands.iter().map(|x| x.dtype()))?;
        let (dtype, result) = (self.rule)(common);
        if let Some(kernel) = (self.kernel)(dtype) {
            return map_as(&kernel, operands, dtype, result);
        }
        match (self.kernel)(DType::I32) {
            Some(kernel) if dtype.is_integer() && dtype.width() < 4 => {
                let wide = if result == dtype { DType::I32 } else { result };
                map_converted(&kernel, operands, [DType::I32; 3], wide, result)
            }
            _ => refuse!("operands of dtype {common} are not supported"),
        }
    }
}

/// Runs the row called `name`, for ops that are composed in Rust.
#[inline(never)]
pub fn apply(name: &str, operands: &[&Tensor]) -> Result<Tensor> {
    Row::at(find(name).expect("the table has this op")).apply(operands)
}

/// [`map`], after casting the operands to `dtype`.
pub fn map_as(kernel: &Kernel, operands: &[&Tensor], dtype: DType, result: DType) -> Result<Tensor> {
    if operands.iter().all(|x| x.dtype() == dtype) {
        return map(kernel, operands, result);
    }
    map_converted(kernel, operands, [dtype; 3], result, result)
}

/// [`map`], for a kernel that takes `dtypes` and gives `computed`, which is then cast to `result`.
#[inline(never)]
#[optimize(size)]
fn map_converted(
    kernel: &Kernel,
    operands: &[&Tensor],
    dtypes: [DType; 3],
    computed: DType,
    result: DType,
) -> Result<Tensor> {
    let compute = |operands: &[&Tensor]| {
        with_each(operands, &|i| cast(operands[i], dtypes[i]), &|converted| {
            cast(&map(kernel, converted, computed)?, result)
        })
    };
    let has_large_copy = operands.iter().zip(dtypes).any(|(x, dtype)| needs_parts(x, dtype));
    if has_large_copy || computed != result {
        let mut shape = Shape::SCALAR;
        for x in operands {
            shape = shape.broadcast(x.shape())?;
        }
        if has_large_copy || is_large(shape.size()) {
            return in_parts(operands, result, &shape, &Split::unlabelled(operands.len()), &compute);
        }
    }
    compute(operands)
}

/// Runs `kernel` over operands that have its input widths, broadcasting them.
pub fn map(kernel: &Kernel, operands: &[&Tensor], result: DType) -> Result<Tensor> {
    // Spare slots repeat the last operand, which constrains no merging of loops.
    let [a, b, c] = [0, 1, 2].map(|i| operands[i.min(operands.len() - 1)]);
    let mut shape = a.shape();
    let mut widened;
    for other in &operands[1..] {
        if !other.shape().stretches_to(shape) {
            widened = shape.broadcast(other.shape())?;
            shape = &widened;
        }
    }
    Tensor::build(result, shape, |out| {
        let (inputs, len) = ([a.bytes(), b.bytes(), c.bytes()], shape.size());
        let stride = |x: &Tensor| isize::from(x.size() == len);
        if operands.iter().all(|x| x.size() == len || x.size() == 1) {
            if !kernel.run_small(inputs, len, out) {
                elementwise::run(kernel, &[Loop { len, strides: [stride(a), stride(b), stride(c)] }], inputs, out);
            }
            return;
        }
        let mut nest = Nest::new();
        nest.broadcast(shape, [a.shape(), b.shape(), c.shape()]);
        elementwise::run(kernel, nest.loops(), inputs, out);
    })
}

/// `where`: `a` where `condition` holds and `b` elsewhere.
pub fn select(condition: &Tensor, a: &Tensor, b: &Tensor) -> Result<Tensor> {
    condition.expect_dtype(DType::Bool, "condition")?;
    let dtype = common_dtype([a.dtype(), b.dtype()])?;
    map_converted(&select_kernel(dtype), &[condition, a, b], [DType::Bool, dtype, dtype], dtype, dtype)
}

#[inline(never)]
pub fn select_kernel(dtype: DType) -> Kernel {
    macro_rules! kernel {
        ($condition:ty, $mask:ty, $values:ty) => {
            Kernel::choice(|c: $condition, a: $values, b| {
                (c.cast::<i8>().simd_gt(Simd::splat(0))).cast::<$mask>().select(a, b)
            })
        };
    }
    match dtype.width() {
        1 => kernel!(u8x32, i8, u8x32),
        2 => kernel!(u8x16, i16, u16x16),
        4 => Kernel::choice(blend_by_bools),
        8 => kernel!(u8x4, i64, u64x4),
        _ => Kernel::one_by_one(|condition: u8, a: u64x2, b| if condition != 0 { a } else { b }),
    }
}
