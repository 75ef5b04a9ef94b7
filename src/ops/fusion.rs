//! A fused loop of `compile`: decodes its program, which pkg-template/compile/loops/program.ts writes, and makes its results.

use arrayvec::ArrayVec;

use super::elementwise::{Row, power, select_kernel};
use super::reduce::{self, Reduction};
use crate::error::Result;
use crate::kernels::elementwise::cast;
use crate::kernels::fusion::{
    self, Action, Axis, COLUMNS, Instruction, MAX_INSTRUCTIONS, MAX_POINTERS, Module, Place, Pointer, Program, ROWS,
};
use crate::pool::SharedPtr;
use crate::tensor::{DType, Output, Shape, Tensor};

shared! {
    pub const MAX_LOOP_RESULTS: usize = 16;
}

shared! {
    /// The first word of an instruction's action. The words after it choose its kernel.
    pub enum ActionKind { Generated, Copy, Reduce, Row, Cast, Select, Power }
}

struct Words<'a>(&'a [i32]);

impl<'a> Words<'a> {
    fn take(&mut self, count: usize) -> &'a [i32] {
        self.0.split_off(..count).expect("the program is whole")
    }

    fn next(&mut self) -> usize {
        self.take(1)[0] as usize
    }

    fn list(&mut self) -> &'a [i32] {
        let len = self.next();
        self.take(len)
    }

    fn axis(&mut self) -> Axis {
        Axis { outer_loop: self.next(), len: self.next(), tile_len: self.next() }
    }
}

/// `module` holds the bytes of the generated loops, if the program has any.
pub fn run(program: &[i32], inputs: &[Tensor], module: Option<&Tensor>) -> Result<Vec<Tensor>> {
    let mut words = Words(program);
    let mut shapes = ArrayVec::<Shape, MAX_LOOP_RESULTS>::new();
    let dtypes = words.list();
    for _ in dtypes {
        shapes.push(Shape::parse(words.list(), "shape")?);
    }
    let mut outputs = ArrayVec::<Output, MAX_LOOP_RESULTS>::new();
    for (shape, &dtype) in shapes.iter().zip(dtypes) {
        outputs.push(Output::new(DType::ALL[dtype as usize], shape)?);
    }

    let (turns, rows, columns, tiles_per_task) = (words.list(), words.axis(), words.axis(), words.next());
    let (slot, id) = (words.next(), words.next() as i32);
    let mut pointers = ArrayVec::<Pointer, MAX_POINTERS>::new();
    for _ in 0..words.next() {
        let (tensor, len) = (words.next(), words.next());
        let bytes: *mut [u8] = match inputs.get(tensor) {
            Some(input) => std::ptr::from_ref(input.bytes()).cast_mut(),
            None => outputs[tensor - inputs.len()].data::<u8>(),
        };
        // The planner's addresses hold only for a tensor of the size that it saw.
        assert!(bytes.len() == len);
        let start = SharedPtr::new(bytes.cast::<u8>().wrapping_add(words.next()));
        pointers.push(Pointer {
            start,
            steps: words.take(turns.len()),
            #[cfg(debug_assertions)]
            bounds: bytes.addr()..bytes.addr() + len,
        });
    }
    let mut instructions = ArrayVec::<Instruction, MAX_INSTRUCTIONS>::new();
    for _ in 0..words.next() {
        let (loops, extent, action) = (words.next(), words.next(), action(words.list()));
        let places: &[Place] = words.list().as_chunks().0;
        instructions.push(Instruction {
            action,
            loops,
            has_rows: extent & ROWS != 0,
            has_columns: extent & COLUMNS != 0,
            places,
        });
    }
    let module = module.map(|bytes| Module { slot, id, bytes: bytes.bytes() });
    fusion::run(&Program {
        turns,
        rows,
        columns,
        tiles_per_task,
        pointers: &pointers,
        instructions: &instructions,
        module,
    });

    let mut results = Vec::with_capacity(outputs.len());
    results.extend(outputs.drain(..).map(Output::finish));
    Ok(results)
}

#[optimize(size)]
fn action(words: &[i32]) -> Action {
    let dtype = |code: i32| DType::ALL[code as usize];
    let kernel = match ActionKind::at(words[0]) {
        ActionKind::Generated => return Action::Generated(words[1] as usize),
        ActionKind::Copy => return Action::Copy,
        ActionKind::Reduce => return Action::Reduce(reduce::reducer(Reduction::at(words[1]), dtype(words[2]))),
        ActionKind::Row => Row::at(words[1] as usize).kernel_for(dtype(words[2])),
        ActionKind::Cast => cast::step(dtype(words[1]), dtype(words[2])).1,
        ActionKind::Select => Some(select_kernel(dtype(words[1]))),
        ActionKind::Power => power::kernel_for_exponent(f32::from_bits(words[1] as u32)),
    };
    Action::Map(kernel.expect("the planner found this kernel"))
}
