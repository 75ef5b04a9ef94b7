//! Values that only save time, which the heap takes back when it is short of room.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Another arrangement of a tensor, which goes when the tensor does.
    Copy,
    /// Depends on no tensor, as the tables of an FFT do.
    Table,
}

struct Entry {
    value: Rc<dyn Any>,
    bytes: usize,
    kind: Kind,
}

/// Oldest first. These references are what keeps the values alive.
#[thread_local]
static ENTRIES: RefCell<Vec<Entry>> = RefCell::new(Vec::new());
#[thread_local]
static BYTES: Cell<usize> = Cell::new(0);

/// A value that is kept until this is dropped, or until it is evicted. One that is in use then lasts until that use ends.
pub struct Cached(Weak<dyn Any>);

impl Cached {
    #[optimize(size)]
    pub fn new(value: Rc<dyn Any>, bytes: usize, kind: Kind) -> Cached {
        let (cached, mut entries) = (Cached(Rc::downgrade(&value)), ENTRIES.borrow_mut());
        if entries.try_reserve(1).is_ok() {
            entries.push(Entry { value, bytes, kind });
            BYTES.update(|total| total + bytes);
        }
        cached
    }

    #[optimize(size)]
    pub fn get<T: 'static>(&self) -> Option<Rc<T>> {
        self.0.upgrade()?.downcast().ok()
    }
}

impl Drop for Cached {
    fn drop(&mut self) {
        if self.0.strong_count() > 0 {
            evict_last(&|entry| std::ptr::addr_eq(Rc::as_ptr(&entry.value), self.0.as_ptr()));
        }
    }
}

/// What all cached values hold.
pub fn bytes() -> usize {
    BYTES.get()
}

/// Evicts the newest entry that is `chosen`, and says whether there was one.
#[inline(never)]
#[optimize(size)]
fn evict_last(chosen: &dyn Fn(&Entry) -> bool) -> bool {
    let mut entries = ENTRIES.borrow_mut();
    let Some(index) = entries.iter().rposition(chosen) else { return false };
    let entry = entries.remove(index);
    drop(entries);
    BYTES.update(|total| total - entry.bytes);
    true
}

/// A model uses its weights in a cycle, in which evicting the oldest would evict each just before its use. The newest also
/// tends to lie next to the free end of the memory.
pub(super) fn evict_newest() -> bool {
    evict_last(&|_| true)
}

pub(super) fn evict_tables() {
    while evict_last(&|entry| entry.kind == Kind::Table) {}
}
