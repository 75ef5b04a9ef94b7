import * as tf from 'tilewise';
import {check} from '../differences.mjs';

export const ACTIVATIONS = ['linear', 'relu', 'relu6', 'elu', 'sigmoid', 'leakyrelu', 'prelu', 'gelu', 'silu'];

const BATCHES = [[[], []], [[2], []], [[], [2]], [[2, 1], [3]], [[0], []]]; // prettier-ignore
const FLAGS = [[false, false], [false, true], [true, false], [true, true]]; // prettier-ignore

const products = BATCHES.flatMap(([first, second]) =>
  FLAGS.map(([transposeA, transposeB]) => {
    const shapes = [
      [...first, ...(transposeA ? [4, 3] : [3, 4])],
      [...second, ...(transposeB ? [2, 4] : [4, 2])],
    ];
    return check(`matMul ${JSON.stringify([...shapes, transposeA, transposeB])}`, shapes, (a, b) =>
      a.matMul(b, transposeA, transposeB),
    );
  }),
);

const einsum = (equation, ...shapes) => check(`einsum ${equation}`, shapes, (...xs) => tf.einsum(equation, ...xs));

// prettier-ignore
export default [
  ...products,
  check('matMul of no depth', [[2, 0], [0, 3]], tf.matMul),
  check('dot and outerProduct', [[3], [3, 2]], (v, m) => [v.dot(m), v.dot(v), v.outerProduct(v)]),
  einsum('bij,bjk->kib', [2, 3, 4], [2, 4, 2]),
  einsum('iij->ji', [3, 3, 2]),
  einsum('...i,...i', [2, 1, 3], [4, 3]),
  ...ACTIVATIONS.map((activation) =>
    check(`fused.matMul ${activation}`, [[2, 3, 4], [2, 4], [2], [2]], (a, b, bias, slopes) =>
      tf.fused.matMul({a, b, transposeB: true, bias, activation, preluActivationWeights: slopes, leakyreluAlpha: -0.3}))),
  // The op rounds `a`, which only a large step sees past.
  check('matMul with int8 weights', [[2, 3, 4], [2]], (a, bias) => tf.fused.matMul({a: a.mul(0.05), b: tf.quantize([[1, 2], [3, 4], [-2, 1], [0, 1]], 1), bias}), {single: true, orders: 1, step: 100}),
  check('attention', [[3, 4], [5, 4], [5, 2]], tf.attention),
  check('attention with shared heads and a learned mask', [[2, 4, 3, 2], [2, 5, 2], [1, 2, 5, 3], [4, 1, 5]], (q, k, v, mask) => tf.attention(q, k, v, {mask, scale: 2, causal: true, length: 4})),
  check('attention that leaves a query no key', [[2, 4, 3], [1, 3, 3]], (q, k) => [{causal: true}, {mask: tf.eye(4, 3).toBool()}, {mask: tf.eye(4, 3).log()}].map((options) => tf.attention(q, k, k, options))),
  check('attention with NaN past its length', [[2, 3], [3, 3]], (q, k) => tf.attention(q, ...[k, k].map((x) => x.pad([[0, 1], [0, 0]], NaN)), {length: 3}), {orders: 1}),
  check('attention in two blocks of queries', [[130, 70, 1], [1, 130, 1], [70, 130]], (q, k, mask) => tf.attention(q, k, k, {mask, causal: true}).mean(0), {orders: 1}),
  check('attention of no queries or keys', [[2, 0, 3], [2, 2, 3]], (none, x) => [tf.attention(none, x, x), tf.attention(x, none, none)]),
  check('rotary', [[2, 3, 4]], (x) => [x.rotary([0, 5, 2]), x.rotary([1, 2, 3], {base: 9, interleaved: true})]),
  check('basicLSTMCell', [[], [5, 8], [8], [2, 3], [2, 2], [2, 2]], tf.basicLSTMCell),
  ...[[5, 5], [2, 6, 3], [2, 4], [0, 2]].map((shape) => check(`qr [${shape}]`, [shape], (x) => tf.linalg.qr(x))),
  check('gramSchmidt', [[3, 5]], tf.linalg.gramSchmidt),
];
