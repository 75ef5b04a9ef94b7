//! The bytes behind tensors, which reshaped tensors share, and the count of them that `tf.memory()` reports.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Scratch;

#[derive(Clone, Copy)]
pub struct Usage {
    pub buffers: usize,
    pub bytes: usize,
}

#[thread_local]
static USAGE: Cell<Usage> = Cell::new(Usage { buffers: 0, bytes: 0 });

pub fn usage() -> Usage {
    USAGE.get()
}

pub struct Buffer {
    bytes: Scratch<u8>,
    /// Another arrangement of these bytes, such as packed weights, which is freed with them.
    pub derived: RefCell<Option<Rc<dyn Any>>>,
}

impl Buffer {
    pub(super) fn new(bytes: Scratch<u8>) -> Self {
        USAGE.update(|old| Usage { buffers: old.buffers + 1, bytes: old.bytes + bytes.len() });
        Self { bytes, derived: RefCell::new(None) }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        USAGE.update(|old| Usage { buffers: old.buffers - 1, bytes: old.bytes - self.bytes.len() });
    }
}
