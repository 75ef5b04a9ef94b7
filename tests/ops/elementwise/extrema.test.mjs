// scripts/build/relaxed.mjs turns each relaxed minimum and maximum back into `pmin` and `pmax`, which is right only if the
// compiler kept the operands in order. Were they swapped, a NaN in the first operand would be lost.
import * as tf from 'tilewise';
import {FLOATS, assertTensor, test} from '../../support/index.mjs';

// Long enough for whole vectors and a tail.
const LENGTH = 70;

for (const dtype of FLOATS) {
  const filled = (value) => tf.fill([LENGTH], value, dtype);
  const assertAllNaN = (x, label) => assertTensor(x, [LENGTH], () => NaN, {dtype, label});

  test(`a NaN in either ${dtype} operand survives minimum and maximum`, () => {
    for (const name of ['minimum', 'maximum']) {
      assertAllNaN(tf[name](filled(NaN), filled(1)), `${name}(NaN, 1)`);
      assertAllNaN(tf[name](filled(1), filled(NaN)), `${name}(1, NaN)`);
    }
  });

  test(`a ${dtype} NaN survives each op that clamps`, () => {
    assertAllNaN(tf.relu(filled(NaN)), 'relu');
    assertAllNaN(tf.relu6(filled(NaN)), 'relu6');
    assertAllNaN(tf.clipByValue(filled(NaN), -1, 1), 'clipByValue');
  });
}
