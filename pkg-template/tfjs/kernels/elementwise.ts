import * as arithmetic from '../../ops/arithmetic.js';
import {bitwiseAnd} from '../../ops/bitwise.js';
import * as comparison from '../../ops/comparison.js';
import {reshape} from '../../ops/layout.js';
import {addN} from '../../ops/lists.js';
import {where} from '../../ops/select.js';
import type {Tensor} from '../../core/tensor.js';
import type {Kernel, Kernels} from '../kernel.js';

/** The kernels whose name is not that of their op with a capital. */
const RENAMED: Record<string, string> = {mul: 'Multiply', div: 'RealDiv', isNaN: 'IsNan'};

/** A kernel for each op, which takes `x`, or `a` and `b`. */
function byName(ops: object): Kernels {
  const kernels = Object.entries(ops).map(([name, apply]: [string, (...operands: Tensor[]) => Tensor]) => {
    const kernel: Kernel = ({x, a, b}) => (x ? apply(x) : apply(a, b));
    return [RENAMED[name] ?? name[0].toUpperCase() + name.slice(1), kernel];
  });
  return Object.fromEntries(kernels);
}

export const elementwise: Kernels = {
  ...byName({...arithmetic, ...comparison, bitwiseAnd}),
  AddN: (inputs) => addN(Object.values(inputs)),
  Prelu: ({x, alpha}) => arithmetic.prelu(x, alpha),
  // A vector of conditions picks whole rows.
  Select: ({condition, t, e}) =>
    where(
      condition.rank === 1 && t.rank > 1
        ? reshape(
            condition,
            t.shape.map((n, axis) => (axis ? 1 : n)),
          )
        : condition,
      t,
      e,
    ),
};
