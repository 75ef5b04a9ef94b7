//! The Rust API on real wasm SIMD in a browser, with overflow checks and debug assertions on.
#![cfg(target_arch = "wasm32")]

use tilewise::error::Error;
use tilewise::ops::elementwise::{self, cast};
use tilewise::ops::layout::{self, broadcast, join, pad};
use tilewise::tensor::{Account, DType, Shape, Tensor, usage};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

/// On both sides of the kernels' vectors and tiles.
const LENGTHS: [usize; 9] = [1, 2, 3, 4, 5, 16, 17, 65, 256];

fn shape(lengths: &[usize]) -> Shape {
    Shape::new(lengths).unwrap()
}

/// 0, 1, 2 and so on.
fn counting(lengths: &[usize]) -> Tensor {
    let values: Vec<i32> = (0..lengths.iter().product::<usize>() as i32).collect();
    Tensor::from_slice(DType::I32, &shape(lengths), &values).unwrap()
}

fn for_each_matrix(check: impl Fn(usize, usize)) {
    LENGTHS.iter().for_each(|&rows| LENGTHS.iter().for_each(|&cols| check(rows, cols)));
}

#[track_caller]
fn assert_matrix(got: &Tensor, rows: usize, cols: usize, want: impl Fn(usize, usize) -> usize) {
    assert_eq!(*got.shape(), shape(&[rows, cols]));
    let wanted: Vec<i32> = (0..rows * cols).map(|at| want(at / cols, at % cols) as i32).collect();
    assert_eq!(cast::cast(got, DType::I32).unwrap().data::<i32>(), wanted, "{rows} x {cols}");
}

#[wasm_bindgen_test]
fn broadcast_to_repeats_rows_and_columns_of_every_width() {
    for dtype in [DType::U8, DType::I16, DType::F32, DType::I64] {
        for_each_matrix(|rows, cols| {
            let stretched = |from: &[usize]| {
                broadcast::broadcast_to(&cast::cast(&counting(from), dtype).unwrap(), &shape(&[rows, cols])).unwrap()
            };
            assert_matrix(&stretched(&[cols]), rows, cols, |_, col| col);
            assert_matrix(&stretched(&[rows, 1]), rows, cols, |row, _| row);
        });
    }
}

#[wasm_bindgen_test]
fn tile_repeats_along_both_axes() {
    for_each_matrix(|rows, cols| {
        let tiled = broadcast::tile(&counting(&[rows, cols]), &[2, 3]).unwrap();
        assert_matrix(&tiled, 2 * rows, 3 * cols, |row, col| row % rows * cols + col % cols);
    });
}

#[wasm_bindgen_test]
fn transpose_swaps_the_axes() {
    for_each_matrix(|rows, cols| {
        assert_matrix(&layout::transpose(&counting(&[cols, rows]), &[1, 0]).unwrap(), rows, cols, |row, col| {
            col * rows + row
        });
    });
}

#[wasm_bindgen_test]
fn binary_ops_stretch_both_operands() {
    for_each_matrix(|rows, cols| {
        let product = elementwise::apply("mul", &[&counting(&[rows, 1]), &counting(&[cols])]).unwrap();
        assert_matrix(&product, rows, cols, |row, col| row * col);
    });
}

#[wasm_bindgen_test]
fn concat_and_pad_place_each_row() {
    for_each_matrix(|rows, cols| {
        let (x, zero) = (counting(&[rows, cols]), counting(&[]));
        let shifted = |row: usize, col: usize| col.checked_sub(2).map_or(0, |col| row * cols + col);
        assert_matrix(&pad::pad(&x, &[0, 0, 2, 0], &zero).unwrap(), rows, cols + 2, shifted);
        let margin = Tensor::zeros(DType::I32, &shape(&[rows, 2])).unwrap();
        assert_matrix(&join::concat(&[margin, x], 1).unwrap(), rows, cols + 2, shifted);
    });
}

#[wasm_bindgen_test]
fn sizes_that_overflow_32_bits_are_refused_without_a_leak() {
    let before = usage(Account::Tensors).bytes;
    assert!(broadcast::tile(&counting(&[4, 4]), &[1 << 30, 1 << 30]).is_err());
    let message = Error::take_message();
    assert!(message.contains("past the limit"), "{message}");
    assert!(Tensor::zeros(DType::F64, &shape(&[1 << 29])).is_err());
    assert_eq!(usage(Account::Tensors).bytes, before);
}
