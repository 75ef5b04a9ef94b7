//! The table of tensors that JavaScript holds. A handle is a slot's index plus one, so that 0 can mean none.

use std::cell::RefCell;
use std::rc::Rc;

use crate::error::Result;
use crate::heap;
use crate::heap::cache::{Cached, Kind};
use crate::tensor::{Account, Tensor};

enum Slot {
    Live(Tensor),
    Evictable(Cached),
    /// Holds the handle of the next free slot.
    Free(u32),
}

struct Table {
    slots: Vec<Slot>,
    first_free: u32,
}

#[thread_local]
static TABLE: RefCell<Table> = RefCell::new(Table { slots: Vec::new(), first_free: 0 });

pub fn insert(tensor: Tensor) -> Result<u32> {
    let Table { slots, first_free } = &mut *TABLE.borrow_mut();
    let room = heap::has_room() && (*first_free != 0 || slots.try_reserve(1).is_ok());
    ensure!(room, "out of memory: no room for another tensor");
    let handle = *first_free;
    if handle == 0 {
        slots.push(Slot::Live(tensor));
        return Ok(slots.len() as u32);
    }
    if let Slot::Free(next) = std::mem::replace(&mut slots[handle as usize - 1], Slot::Live(tensor)) {
        *first_free = next;
    }
    Ok(handle)
}

#[inline]
pub fn get(handle: u32) -> Result<Tensor> {
    match TABLE.borrow().slots.get(handle.wrapping_sub(1) as usize) {
        Some(Slot::Live(tensor)) => Ok(tensor.clone()),
        slot => evictable(slot),
    }
}

#[inline(never)]
#[optimize(size)]
fn evictable(slot: Option<&Slot>) -> Result<Tensor> {
    if let Some(Slot::Evictable(cached)) = slot
        && let Some(tensor) = cached.get::<Tensor>()
    {
        return Ok(Tensor::clone(&tensor));
    }
    refuse!("an argument is disposed")
}

/// Makes a tensor part of a plan. One that shares its bytes stays as it is, since those are also a user's.
#[optimize(size)]
pub fn give_to_plan(handle: u32, is_evictable: bool) {
    let slot = &mut TABLE.borrow_mut().slots[handle as usize - 1];
    if let Slot::Live(tensor) = slot
        && tensor.is_sole_owner()
    {
        tensor.buffer().move_to(if is_evictable { Account::Cache } else { Account::Plans });
        if is_evictable {
            *slot = Slot::Evictable(Cached::new(Rc::new(tensor.clone()), tensor.bytes().len(), Kind::Copy));
        }
    }
}

/// `change` must not use the table.
pub fn modify(handle: u32, change: &dyn Fn(&mut Tensor) -> Result<()>) -> Result<()> {
    match &mut TABLE.borrow_mut().slots[handle as usize - 1] {
        Slot::Live(tensor) => change(tensor),
        _ => refuse!("an argument is disposed"),
    }
}

pub fn remove(handle: u32) {
    let Table { slots, first_free } = &mut *TABLE.borrow_mut();
    if let Some(slot @ (Slot::Live(_) | Slot::Evictable(_))) = slots.get_mut(handle.wrapping_sub(1) as usize) {
        *slot = Slot::Free(std::mem::replace(first_free, handle));
    }
}

pub fn for_each(mut visit: impl FnMut(&Tensor)) {
    for slot in &TABLE.borrow().slots {
        if let Slot::Live(tensor) = slot {
            visit(tensor);
        }
    }
}
