// complex128 is the one dtype of 16 bytes, so these hold the loops that stage, broadcast and move elements to its parts.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertTensor, seeded, test} from '../../support/index.mjs';

const random = seeded(1);
const randomComplex = (shape) => tf.complex(random.tensor(shape, 'float64'), random.tensor(shape, 'float64'));

/** `f` treats both parts alike, and must give the same whether or not it is compiled. */
function assertPartwise(f, operands, label) {
  const compiled = tf.compile(f);
  for (const got of [f(...operands), compiled.profile(...operands).result]) {
    assert.equal(got.dtype, 'complex128', label);
    for (const part of [tf.real, tf.imag]) {
      const want = f(...operands.map((x) => part(x)));
      assertTensor(part(got), want.shape, want.dataSync(), {tolerance: 1e-13, label});
    }
  }
  compiled.dispose();
}

test('operands broadcast at every length of row', () => {
  for (const length of [1, 3, 100, 255, 257, 513, 1100]) {
    const rows = Math.ceil(3000 / length);
    const condition = random.tensor([rows, 1], 'bool');
    for (const shape of [[], [length], [rows, 1], [2, 1, 1]]) {
      const operands = [randomComplex([rows, length]), randomComplex(shape)];
      assertPartwise((a, b) => tf.where(condition, b.sub(a), b).neg(), operands, `[${rows},${length}] with [${shape}]`);
    }
  }
});

test('layout ops and reductions keep both parts', () => {
  const order = tf.tensor([4, 0, 4, 36], undefined, 'int32');
  const ops = [
    (x) => x.transpose([2, 0, 1]).add(x.reshape([3, 70, 37])),
    (x) => x.reverse([0, 2]).slice([1, 2, 1]),
    (x) => x.slice(0, [-1, -1, 1]).tile([1, 2, 3]),
    (x) => tf.concat([x, x.gather(order, 1)], 1),
    (x) => x.pad(Array(3).fill([1, 2])),
    (x) => x.add(x).sum(1),
    (x) => x.mean([0, 2]),
  ];
  for (const f of ops) assertPartwise(f, [randomComplex([70, 37, 3])], `${f}`);
});

test('the modulus and the quotient of very small numbers keep their precision', () => {
  const z = tf.complex(Float64Array.of(3 * 2 ** -1070, 3 * 2 ** -540), Float64Array.of(4 * 2 ** -1070, 4 * 2 ** -540));
  assertTensor(z.abs(), [2], [5 * 2 ** -1070, 5 * 2 ** -540], {dtype: 'float64'});
  assert.deepEqual(z.div(z).arraySync(), [1, 0, 1, 0]);
});

test('plain numbers beside it are not rounded, and it prints every digit', () => {
  const z = tf.complex(tf.tensor([1 / 3], [1], 'float64'), [0.1]);
  assert.equal(z.toString(), 'Tensor\n    [0.3333333333333333 + 0.1j]');
  assert.deepEqual(z.add(0.1).arraySync(), [1 / 3 + 0.1, 0.1]);
  assert.deepEqual(tf.fill([1], 0.1, 'complex128').arraySync(), [0.1, 0]);
});
