// The paths for many short rows or small blocks.
import * as tf from 'tilewise';
import {assertTensor, reader, seeded, test} from '../support/index.mjs';

test('transposing and reversing many small matrices matches a plain loop', () => {
  const random = seeded(1);
  for (const dtype of ['uint8', 'int16', 'float32', 'float64']) {
    for (const [count, rows, columns] of [
      [16, 2, 2],
      [300, 3, 3],
      [129, 4, 4],
      [70, 7, 2],
      [15, 5, 6],
    ]) {
      const x = random.tensor([count, rows, columns], dtype);
      const at = reader(x);
      assertTensor(x.transpose([0, 2, 1]), [count, columns, rows], ([n, j, i]) => at([n, i, j]), {dtype});
      assertTensor(x.reverse(1), x.shape, ([n, i, j]) => at([n, rows - 1 - i, j]), {dtype});
    }
  }
});

test('cumsum along a short axis, or across any number of columns, matches a plain loop', () => {
  const random = seeded(2);
  for (const dtype of ['float32', 'float64', 'int32', 'int64']) {
    for (const shape of [
      [40, 1, 1],
      [2100, 2, 1],
      [33, 7, 1],
      [50, 3, 3],
      [2, 3, 9],
      [1, 2, 258],
    ]) {
      const x = random.tensor(shape, 'int8').cast(dtype);
      const at = reader(x);
      for (const [exclusive, reverse] of [
        [false, false],
        [true, false],
        [false, true],
        [true, true],
      ]) {
        const want = ([n, end, j]) => {
          const counts = (i) => (i === end ? !exclusive : i > end === reverse);
          const terms = Array.from({length: shape[1]}, (_, i) => i).filter(counts);
          return terms.reduce((sum, i) => sum + at([n, i, j]), dtype === 'int64' ? 0n : 0);
        };
        assertTensor(tf.cumsum(x, 1, exclusive, reverse), shape, want, {dtype});
      }
    }
  }
});
