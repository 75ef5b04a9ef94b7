//! The table of tensors that JavaScript holds. A handle is a slot's index plus one, so that 0 can mean none.

use std::cell::RefCell;

use crate::error::Result;
use crate::heap;
use crate::tensor::Tensor;

enum Slot {
    Live(Tensor),
    /// Holds the handle of the next free slot.
    Free(u32),
}

struct Table {
    slots: Vec<Slot>,
    first_free: u32,
}

thread_local! {
    static TABLE: RefCell<Table> = const { RefCell::new(Table { slots: Vec::new(), first_free: 0 }) };
}

pub fn insert(tensor: Tensor) -> Result<u32> {
    TABLE.with_borrow_mut(|table| {
        let room = heap::has_room() && (table.first_free != 0 || table.slots.try_reserve(1).is_ok());
        ensure!(room, "out of memory: no room for another tensor within the limit of 4 GiB");
        let handle = table.first_free;
        if handle == 0 {
            table.slots.push(Slot::Live(tensor));
            return Ok(table.slots.len() as u32);
        }
        if let Slot::Free(next) = std::mem::replace(&mut table.slots[handle as usize - 1], Slot::Live(tensor)) {
            table.first_free = next;
        }
        Ok(handle)
    })
}

#[inline(never)]
pub fn get(handle: u32) -> Result<Tensor> {
    TABLE.with_borrow(|table| match table.slots.get(handle.wrapping_sub(1) as usize) {
        Some(Slot::Live(tensor)) => Ok(tensor.clone()),
        _ => refuse!("an argument is disposed"),
    })
}

pub fn remove(handle: u32) {
    TABLE.with_borrow_mut(|table| {
        if let Some(slot @ Slot::Live(_)) = table.slots.get_mut(handle.wrapping_sub(1) as usize) {
            *slot = Slot::Free(std::mem::replace(&mut table.first_free, handle));
        }
    });
}

pub fn for_each(mut visit: impl FnMut(&Tensor)) {
    TABLE.with_borrow(|table| {
        for slot in &table.slots {
            if let Slot::Live(tensor) = slot {
                visit(tensor);
            }
        }
    });
}
