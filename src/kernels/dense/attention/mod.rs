//! Attention that never builds the matrix of scores. docs/contributing/matmul.md explains the design.

mod blocks;
mod double;
mod head;
mod mask;
mod panels;
mod rows;
mod softmax;
mod split;

pub use head::{Head, MaskKind, Operand, Rules};
pub use split::attend;
