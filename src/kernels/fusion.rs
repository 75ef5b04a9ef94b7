//! Runs a fused loop of `compile`, one tile at a time.
//!
//! A *tile* is some rows by some columns of the loop's index space, small enough for its intermediate values to stay in the
//! first-level cache. Each tile runs the same instructions: existing kernels, strided copies, and loops that the wrapper has
//! generated as a wasm module. The planner (pkg-template/compile/loops) vouches for every address.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::elementwise::{Kernel, MAX_OPERANDS};
use super::layout::copy_unchecked;
use super::reduce::Extent;
use super::reduce::argmax::Search;
use super::reduce::fold::Fold;
use crate::host;
use crate::plan::Nest;
use crate::pool::{self, SharedPtr};
use crate::tensor::MAX_RANK;

shared! {
    // The planner keeps within these three.
    pub const MAX_POINTERS: usize = 128;
    pub const MAX_INSTRUCTIONS: usize = 256;
    pub const SCRATCH_BYTES: usize = 262_144;

    /// As a row stride, this means the tile's own width, which is less in the last tile of a row.
    pub const PACKED: i32 = -2_147_483_648;

    // An *extent* has a bit for each axis of the tile along which something varies.
    pub const COLUMNS: usize = 1;
    pub const ROWS: usize = 2;
}

pub struct Program<'a> {
    /// How often each loop over the tiles runs, from the outermost in.
    pub turns: &'a [i32],
    pub rows: Axis,
    pub columns: Axis,
    pub tiles_per_task: usize,
    pub pointers: &'a [Pointer<'a>],
    pub instructions: &'a [Instruction<'a>],
    pub module: Option<Module<'a>>,
}

/// An axis of the index space, which the loop with the index `outer_loop` cuts into tiles.
pub struct Axis {
    pub outer_loop: usize,
    pub len: usize,
    pub tile_len: usize,
}

/// An address in a tensor that moves from tile to tile, by a number of bytes for each turn of each loop.
pub struct Pointer<'a> {
    pub start: SharedPtr<u8>,
    pub steps: &'a [i32],
    /// The addresses of that tensor.
    #[cfg(debug_assertions)]
    pub bounds: std::ops::Range<usize>,
}

/// Where an operand lies: a pointer (0 for the scratch space, and the program's from 1 on), a byte offset from it, the
/// row and column strides in elements, and the bytes of an element.
pub type Place = [i32; 5];

pub struct Instruction<'a> {
    pub action: Action,
    /// A bit for each loop that the result depends on. While none of those moves, the last tile's result still holds.
    pub loops: usize,
    /// Whether it covers all of the tile's rows, or one.
    pub has_rows: bool,
    pub has_columns: bool,
    /// The result's place, and then the operands'. A generated function has them built in, and lists them only to be checked.
    pub places: &'a [Place],
}

pub enum Action {
    /// The function with this index in the generated module.
    Generated(usize),
    Copy,
    /// Each operand is packed, or is one value and has strides of 0.
    Map(Kernel),
    /// Folds a whole packed tile down to the instruction's extent.
    Reduce(Reducer),
}

pub enum Reducer {
    Fold(&'static Fold),
    /// With the bits to flip in each element.
    Search(&'static Search, u64),
}

pub struct Module<'a> {
    pub slot: usize,
    pub id: i32,
    pub bytes: &'a [u8],
}

/// A generated module's export: the function's index, the pointers, and the tile's rows and columns.
type Generated = unsafe extern "C" fn(usize, *const *mut u8, usize, usize);

#[repr(align(64))]
struct ScratchSpace {
    _bytes: [u8; SCRATCH_BYTES],
}

pub fn run(program: &Program) {
    let tiles = program.turns.iter().map(|&turns| turns as usize).product::<usize>();
    let per_task = if pool::threads() > 1 { program.tiles_per_task } else { tiles };
    pool::for_each(tiles.div_ceil(per_task), &|task| {
        program.run_tiles(task * per_task..tiles.min((task + 1) * per_task))
    });
}

impl Program<'_> {
    #[optimize(size)]
    fn run_tiles(&self, tiles: std::ops::Range<usize>) {
        let generated = self.module.as_ref().map(|&Module { slot, id, bytes }| {
            // SAFETY: in wasm a function pointer is an index into the table, where the host has put a function of this type.
            unsafe { std::mem::transmute::<usize, Generated>(host::link_module(slot, id, bytes.as_ptr(), bytes.len())) }
        });
        let mut scratch = MaybeUninit::<ScratchSpace>::uninit();
        let mut pointers = [MaybeUninit::<*mut u8>::uninit(); 1 + MAX_POINTERS];
        pointers[0].write(scratch.as_mut_ptr().cast());
        let (mut turns, mut size) = ([0; MAX_RANK + 2], [0; 2]);
        for mut index in tiles {
            let mut moved = 0;
            for (at, &count) in self.turns.iter().enumerate().rev() {
                let turn = index % count as usize;
                index /= count as usize;
                moved |= usize::from(std::mem::replace(&mut turns[at], turn) != turn) << at;
            }
            let new_size = [&self.rows, &self.columns]
                .map(|axis| axis.tile_len.min(axis.len - turns[axis.outer_loop] * axis.tile_len));
            let is_resized = std::mem::replace(&mut size, new_size) != new_size;
            for (pointer, Pointer { start, steps, .. }) in pointers[1..].iter_mut().zip(self.pointers) {
                let bytes = steps.iter().zip(&turns).map(|(&step, &turn)| step as isize * turn as isize).sum();
                pointer.write(start.get().wrapping_offset(bytes));
            }
            let tile = Tile { pointers: pointers.as_ptr().cast(), rows: size[0], columns: size[1], generated };
            for instruction in self.instructions.iter().filter(|each| is_resized || each.loops & moved != 0) {
                #[cfg(debug_assertions)]
                self.assert_within_bounds(instruction.places, &pointers, size);
                // SAFETY: the planner keeps every place within its tensor or the scratch space, writes a place before it
                // is read, and gives each tile its own part of each result.
                unsafe { tile.run(instruction) }
            }
        }
    }
}

#[cfg(debug_assertions)]
impl Program<'_> {
    fn assert_within_bounds(&self, places: &[Place], pointers: &[MaybeUninit<*mut u8>], [rows, columns]: [usize; 2]) {
        for &[pointer, offset, row_stride, column_stride, width] in places {
            // SAFETY: the scratch space's pointer and the program's have all been written.
            let base = unsafe { pointers[..=self.pointers.len()][pointer as usize].assume_init() }.addr();
            let bounds = match pointer {
                0 => base..base + SCRATCH_BYTES,
                _ => self.pointers[pointer as usize - 1].bounds.clone(),
            };
            let row_stride = if row_stride == PACKED { columns as i32 } else { row_stride };
            let reaches = [(rows, row_stride), (columns, column_stride)]
                .map(|(count, stride)| (count as i64 - 1) * i64::from(stride) * i64::from(width));
            let corner = i64::from(base.wrapping_add_signed(offset as isize) as u32);
            let first = corner + reaches.iter().map(|&reach| reach.min(0)).sum::<i64>();
            let end = corner + reaches.iter().map(|&reach| reach.max(0)).sum::<i64>() + i64::from(width);
            assert!(bounds.start as i64 <= first && end <= bounds.end as i64, "a fused loop left its tensor");
        }
    }
}

struct Tile {
    pointers: *const *mut u8,
    rows: usize,
    columns: usize,
    generated: Option<Generated>,
}

impl Tile {
    /// # Safety
    /// Every place of the instruction is valid for this tile's size.
    #[optimize(size)]
    unsafe fn run(&self, &Instruction { ref action, has_rows, has_columns, places, .. }: &Instruction) {
        let (rows, columns) = (if has_rows { self.rows } else { 1 }, if has_columns { self.columns } else { 1 });
        // SAFETY: the caller's promise.
        unsafe {
            let address =
                |index: usize| (*self.pointers.add(places[index][0] as usize)).offset(places[index][1] as isize);
            match *action {
                Action::Generated(function) => {
                    self.generated.expect("the program has a module")(function, self.pointers, self.rows, self.columns);
                }
                Action::Copy => {
                    let row_stride =
                        |place: &Place| if place[2] == PACKED { columns as isize } else { place[2] as isize };
                    let mut loops = [
                        (rows, [row_stride(&places[1]), row_stride(&places[0])]),
                        (columns, [places[1][3] as isize, places[0][3] as isize]),
                    ];
                    // The copy kernels expect the destination to be contiguous along the inner loop.
                    if places[0][2] == 1 {
                        loops.reverse();
                    }
                    let mut nest = Nest::new();
                    loops.into_iter().for_each(|(len, strides)| nest.push(len, strides));
                    copy_unchecked(nest.loops(), places[0][4] as usize, address(1), address(0));
                }
                Action::Map(ref kernel) => {
                    let mut operands = [(address(0).cast_const(), false); MAX_OPERANDS];
                    for (index, operand) in (1..places.len()).zip(&mut operands) {
                        *operand = (address(index), matches!(places[index], [_, _, 0, 0, _]) && rows * columns > 1);
                    }
                    kernel.run_block(operands, address(0), rows * columns);
                }
                Action::Reduce(ref reducer) => {
                    let len = self.rows * self.columns / (rows * columns);
                    let extent = Extent { outer: rows, len, inner: columns };
                    let source =
                        |width: usize| std::slice::from_raw_parts(address(1), self.rows * self.columns * width);
                    match *reducer {
                        Reducer::Fold(fold) => {
                            let out = std::slice::from_raw_parts_mut(address(0), rows * columns * fold.width());
                            fold.pass(extent, source(fold.width()), out);
                        }
                        Reducer::Search(search, flip) => {
                            let out = std::slice::from_raw_parts_mut(address(0).cast(), rows * columns);
                            search.run(extent, source(search.width), flip, out);
                        }
                    }
                }
            }
        }
    }
}
