//! A fused loop of `compile`: decodes its program, which pkg-template/compile/loops/program.ts writes, and makes its results.

use arrayvec::ArrayVec;

use super::elementwise::{Row, power, select_kernel};
use super::reduce;
use crate::error::Result;
use crate::kernels::elementwise::cast;
use crate::kernels::fusion::{
    self, Action, Axis, Instruction, MAX_INSTRUCTIONS, MAX_POINTERS, Module, Place, Pointer, Program,
};
use crate::pool::SharedPtr;
use crate::tensor::{DType, Output, Shape, Tensor};

const MAX_RESULTS: usize = 16;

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
    let mut shapes = ArrayVec::<Shape, MAX_RESULTS>::new();
    let dtypes = words.list();
    for _ in dtypes {
        shapes.push(Shape::parse(words.list(), "shape")?);
    }
    let mut outputs = ArrayVec::<Output, MAX_RESULTS>::new();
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
        pointers.push(Pointer { start, steps: words.take(turns.len()) });
    }
    let mut instructions = ArrayVec::<Instruction, MAX_INSTRUCTIONS>::new();
    for _ in 0..words.next() {
        let (loops, extent, action) = (words.next(), words.next(), action(words.list()));
        let places: &[Place] = words.list().as_chunks().0;
        instructions.push(Instruction {
            action,
            loops,
            has_rows: extent & 2 != 0,
            has_columns: extent & 1 != 0,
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

/// The first word is an index into `ACTIONS` in pkg-template/compile/graph.ts.
#[optimize(size)]
fn action(words: &[i32]) -> Action {
    let dtype = |code: i32| DType::ALL[code as usize];
    let kernel = match *words {
        [0, function] => return Action::Generated(function as usize),
        [1, width] => return Action::Copy { width: width as usize },
        [2, kind, code] => return Action::Reduce(reduce::reducer(kind as usize, dtype(code))),
        [3, row, code] => Row::at(row as usize).kernel_for(dtype(code)),
        [4, from, to] => cast::step(dtype(from), dtype(to)).1,
        [5, code] => Some(select_kernel(dtype(code))),
        [6, exponent] => power::kernel_for_exponent(f32::from_bits(exponent as u32)),
        _ => None,
    };
    Action::Map(kernel.expect("the planner found this kernel"))
}
