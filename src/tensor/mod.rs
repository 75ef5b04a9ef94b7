//! Tensors: immutable, contiguous and row-major.

mod buffer;
pub mod dry;
mod dtype;
mod scratch;
mod shape;

use std::rc::Rc;

pub use buffer::{Account, Buffer, usage};
use bytemuck::Pod;
pub use dtype::DType;
pub use scratch::{MAX_BYTES, Scratch};
pub use shape::{MAX_ELEMENTS, MAX_RANK, PerAxis, Shape};

use crate::error::{AllocError, Error, Result};

/// A counted reference, so cloning one copies no data.
#[derive(Clone)]
pub struct Tensor(Rc<Header>);

struct Header {
    buffer: Rc<Buffer>,
    dtype: DType,
    size: usize,
    shape: Shape,
}

impl Tensor {
    /// A new tensor whose stale bytes, seen as `T`s, `write` must overwrite. It is not called for an empty tensor, or in a
    /// dry run, so an op reads values and takes working space only there.
    #[inline]
    pub fn build<T: Pod>(dtype: DType, shape: &Shape, write: impl FnOnce(&mut [T])) -> Result<Tensor> {
        Self::try_build(dtype, shape, |out| {
            write(out);
            Ok(())
        })
    }

    /// Like [`Tensor::build`], for a `write` that may fail.
    #[inline]
    pub fn try_build<T: Pod>(
        dtype: DType,
        shape: &Shape,
        write: impl FnOnce(&mut [T]) -> Result<()>,
    ) -> Result<Tensor> {
        let mut output = Output::new(dtype, shape)?;
        if !output.bytes.is_empty() {
            write(output.data())?;
        }
        Ok(output.finish())
    }

    #[inline(never)]
    pub fn zeros(dtype: DType, shape: &Shape) -> Result<Tensor> {
        Self::build(dtype, shape, |out: &mut [u8]| out.fill(0))
    }

    pub fn from_slice<T: Pod>(dtype: DType, shape: &Shape, values: &[T]) -> Result<Tensor> {
        Self::build(dtype, shape, |out| out.copy_from_slice(values))
    }

    #[inline]
    pub fn dtype(&self) -> DType {
        self.0.dtype
    }

    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.0.shape
    }

    #[inline]
    pub fn rank(&self) -> usize {
        self.0.shape.rank()
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// Bytes per element.
    #[inline]
    pub fn width(&self) -> usize {
        self.0.dtype.width()
    }

    #[inline]
    pub fn buffer(&self) -> &Buffer {
        &self.0.buffer
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.0.buffer.bytes()
    }

    #[inline]
    pub fn data<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes())
    }

    /// The same elements in another shape of the same size.
    pub fn reshaped(&self, shape: &Shape) -> Tensor {
        self.reinterpreted(self.dtype(), shape)
    }

    /// The same bytes as another dtype and shape, which must cover them exactly.
    #[inline(never)]
    pub fn reinterpreted(&self, dtype: DType, shape: &Shape) -> Tensor {
        let size = shape.size();
        assert!(size * dtype.width() == self.size() * self.width());
        Tensor(Rc::new(Header { buffer: self.0.buffer.clone(), dtype, size, shape: *shape }))
    }

    /// Its shape and dtype alone, in a dry run.
    #[inline(never)]
    pub fn hollow(&self) -> Result<Tensor> {
        Output::new(self.dtype(), self.shape()).map(Output::finish)
    }

    /// Whether the two are clones of one tensor.
    pub fn is_same(&self, other: &Tensor) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Its bytes, if nothing else can see them.
    pub fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        Rc::get_mut(&mut Rc::get_mut(&mut self.0)?.buffer).map(Buffer::bytes_mut)
    }

    /// Whether nothing else can see its bytes.
    pub fn is_sole_owner(&self) -> bool {
        Rc::strong_count(&self.0) == 1 && Rc::strong_count(&self.0.buffer) == 1
    }

    /// The error for an op that has no meaning for the dtype of its argument `name`.
    pub fn unsupported(&self, name: &str) -> Error {
        Error::new(format_args!("{name} has dtype {}, which this op does not support", self.dtype()))
    }

    pub fn expect_dtype(&self, dtype: DType, name: &str) -> Result<()> {
        ensure!(self.dtype() == dtype, "{name} must have dtype {dtype}, got {}", self.dtype());
        Ok(())
    }

    pub fn expect_rank(&self, rank: usize, name: &str) -> Result<()> {
        ensure!(self.rank() == rank, "{name} must have rank {rank}, got shape {}", self.shape());
        Ok(())
    }

    pub fn expect_min_rank(&self, rank: usize, name: &str) -> Result<()> {
        ensure!(self.rank() >= rank, "{name} must have rank {rank} or more, got shape {}", self.shape());
        Ok(())
    }
}

/// A tensor being written, for ops that write several at once. Its bytes start out stale.
pub struct Output<'a> {
    bytes: Scratch<u8>,
    dtype: DType,
    size: usize,
    shape: &'a Shape,
}

impl<'a> Output<'a> {
    #[inline(never)]
    pub fn new(dtype: DType, shape: &'a Shape) -> Result<Self> {
        let size = shape.size();
        // A dry run still refuses a tensor that is past the limit.
        let is_hollow = dry::is_on() && size <= scratch::MAX_BYTES / dtype.width();
        match Scratch::with_lengths(&[if is_hollow { 0 } else { size }, dtype.width()]) {
            Ok(bytes) => Ok(Self { bytes, dtype, size, shape }),
            Err(AllocError(_)) => refuse!("cannot make a {dtype} tensor of shape {shape}: {}", Error::take_message()),
        }
    }

    #[inline]
    pub fn data<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes)
    }

    #[inline(never)]
    pub fn finish(self) -> Tensor {
        let Self { bytes, dtype, size, shape } = self;
        Tensor(Rc::new(Header { buffer: Rc::new(Buffer::new(bytes)), dtype, size, shape: *shape }))
    }
}
