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

/// Whose bytes a buffer's count as.
#[derive(Clone, Copy)]
pub enum Account {
    Tensors,
    /// What the plans of `compile` need in order to run.
    Plans,
    /// The heap's cache, which reports its own count.
    Cache,
}

#[thread_local]
static USAGE: [Cell<Usage>; 3] = [const { Cell::new(Usage { buffers: 0, bytes: 0 }) }; 3];

pub fn usage(account: Account) -> Usage {
    USAGE[account as usize].get()
}

pub struct Buffer {
    bytes: Scratch<u8>,
    account: Cell<Account>,
    /// Another arrangement of these bytes, such as packed weights, which is freed with them.
    pub derived: RefCell<Option<Rc<dyn Any>>>,
}

impl Buffer {
    pub(super) fn new(bytes: Scratch<u8>) -> Self {
        let buffer = Self { bytes, account: Cell::new(Account::Tensors), derived: RefCell::new(None) };
        buffer.count();
        buffer
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        self.derived.take();
        &mut self.bytes
    }

    pub fn move_to(&self, account: Account) {
        self.uncount();
        self.account.set(account);
        self.count();
    }

    fn count(&self) {
        let usage = &USAGE[self.account.get() as usize];
        usage.update(|old| Usage { buffers: old.buffers + 1, bytes: old.bytes + self.bytes.len() });
    }

    fn uncount(&self) {
        let usage = &USAGE[self.account.get() as usize];
        usage.update(|old| Usage { buffers: old.buffers - 1, bytes: old.bytes - self.bytes.len() });
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.uncount();
    }
}
