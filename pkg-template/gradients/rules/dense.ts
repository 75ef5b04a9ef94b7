import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {matMul} from '../../ops/dense/matmul.js';
import {reshape, transpose} from '../../ops/layout/shape.js';
import type {Rule, Rules} from '../rule.js';
import {attentionRule} from './attention.js';
import {passFused} from './fused.js';
import {qrGradient} from './qr.js';

/** A batch of matrices as one tall matrix. */
const tall = (x: Tensor): Tensor => (x.rank === 2 ? x : reshape(x, [sizeOf(x.shape.slice(0, -1)), x.shape.at(-1)!]));

const leftGradient = (dy: Tensor, b: Tensor, transposeA: boolean, transposeB: boolean): Tensor =>
  transposeA ? matMul(b, dy, transposeB, true) : matMul(dy, b, false, !transposeB);

const product: Rule<'mat_mul'> = (call, a, b, transposeA, transposeB) => {
  call.pass(a, [b], (dy, b) => leftGradient(dy, b, transposeA, transposeB));
  call.pass(b, [a], (dy, a) => {
    // Where the whole batch shares `b`, one product sums over it too.
    const [left, right] = b.rank === 2 && !transposeA ? [tall(a), tall(dy)] : [a, dy];
    return transposeB ? matMul(right, left, true, transposeA) : matMul(left, right, !transposeA, false);
  });
};

export const DENSE: Rules = {
  mat_mul: product,
  fused_mat_mul: (call, a, b, transposeA, transposeB, ...epilogue) =>
    passFused(
      call,
      {
        operands: [a, b],
        compute: (a, b) => matMul(a, b, transposeA, transposeB),
        rule: (sums) => product(sums, a, b, transposeA, transposeB),
      },
      epilogue,
    ),
  // The rounding of `a` is taken to change nothing.
  quantized_mat_mul(call, a, panels, shape, format, transposeA, transposeB, ...epilogue) {
    const weights = (panels: Tensor) => rust.quantized_rows(panels, shape, format, undefined);
    passFused(
      call,
      {
        operands: [a, panels],
        compute: (a, panels) => matMul(a, weights(panels), transposeA, transposeB),
        rule: (sums) =>
          sums.pass(a, [panels], (dy, panels) => leftGradient(dy, weights(panels), transposeA, transposeB)),
      },
      epilogue,
    );
  },

  attention: attentionRule,

  qr: (call, x) =>
    call.pass(x, [x, call.result[0], call.result[1]], ([dq, dr], x, q, r) => qrGradient(x, q, r, dq, dr)),
  gram_schmidt: (call, xs) =>
    call.pass(xs, [xs, call.result], (dy, xs, y) =>
      transpose(qrGradient(transpose(xs), transpose(y), matMul(y, xs, false, true), transpose(dy))),
    ),
};
