import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, seeded, test} from '../support/index.mjs';

const random = seeded(8);

/** Calls `fn`, compiled and not, on fresh arguments. As it is pure, it must run only twice. */
function assertReplays(fn, makeArguments) {
  let runs = 0;
  const compiled = tf.compile((...args) => (runs++, fn(...args)), {pure: true});
  for (let call = 0; call < 4; call++) {
    const args = makeArguments(call);
    const want = fn(...args);
    assertTensor(compiled(...args), want.shape, want.dataSync(), {tolerance: 1e-6});
  }
  assert.equal(runs, 2, compiled.explain());
  compiled.dispose();
}

test('a quantized matrix may be captured, passed as an argument or made within', () => {
  const [q, bias] = [tf.quantize(random.tensor([11, 9]), 0), random.tensor([11])];
  const layer = (ids, b) => tf.gelu(tf.fused.matMul({a: tf.layerNorm(tf.gather(b, ids)), b, bias, transposeB: true}));
  const ids = (call) => tf.range(call, call + 7, 1, 'int32');
  assertReplays(
    (picks) => layer(picks, q),
    (call) => [ids(call)],
  );
  assertReplays(
    (picks, {b}) => layer(picks, b),
    (call) => [ids(call), {b: q}],
  );
  assertReplays(
    (picks, matrix) => layer(picks, tf.quantize(matrix, 0)),
    (call) => [ids(call), random.tensor([11, 9])],
  );
});

test('another matrix is never taken for an earlier one, and a stray index is refused', () => {
  const rows = tf.compile((q, ids) => tf.gather(q, ids), {pure: true});
  const [first, stray, matrices] = [
    tf.zeros([1], 'int32'),
    tf.ones([1], 'int32'),
    [1, 2].map((x) => tf.quantize([[x]], 0)),
  ];
  for (const i of [0, 0, 0, 1, 1, 1, 0]) assertTensor(rows(matrices[i], first), [1, 1], [i + 1], {tolerance: 1e-6});
  assertRefuses(() => rows(matrices[0], stray), /gather: indices holds 1/);
  rows.dispose();
});

test('a cache with a fixed length and a mask needs one plan for all positions', () => {
  const slots = tf.range(0, 8, 1, 'int32');
  const step = (key, position, keys) => {
    const scores = tf.matMul(
      tf.rmsNorm(key).silu(),
      tf.where(slots.equal(position).expandDims(1), key, keys),
      false,
      true,
    );
    return tf.softmax(tf.where(slots.greater(position), -Infinity, scores));
  };
  assertReplays(step, (call) => [random.tensor([1, 5]), tf.scalar(call, 'int32'), random.tensor([8, 5])]);
});
