// Ops that carry a state from one step to the next.
import {asTensor, asTensors, floatsAmong, operand, partnerAmong} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sameShape} from '../../core/shape.js';
import {Tensor, type Tensor2D, type TensorInput} from '../../core/tensor.js';
import {sigmoid} from '../elementwise/activations.js';
import {add, div, mul, sub} from '../elementwise/arithmetic.js';
import {asFloat} from '../elementwise/cast.js';
import {pow, tanh} from '../elementwise/math.js';
import {concat} from '../layout/join.js';
import {split} from '../layout/shape.js';
import {matMul} from './matmul.js';

/** One step of a cell, which returns the new `[c, h]`. */
export type LSTMCellFunc = (data: Tensor2D, c: Tensor2D, h: Tensor2D) => [Tensor2D, Tensor2D];

/**
 * One step of an LSTM, which returns the new cell state and output, `[c, h]`. `lstmKernel` maps a row of `data` followed by one
 * of `h` to the input gate, the candidate, the forget gate and the output gate, in that order.
 */
export const basicLSTMCell = op(
  'basicLSTMCell',
  (
    forgetBias: TensorInput,
    lstmKernel: TensorInput,
    lstmBias: TensorInput,
    data: TensorInput,
    c: TensorInput,
    h: TensorInput,
  ): [Tensor2D, Tensor2D] => {
    const plain = floatsAmong(forgetBias, lstmKernel, lstmBias, data, c, h);
    const kernel = asTensor(lstmKernel, 'lstmKernel', plain);
    const inputs = concat([asTensor(data, 'data', plain), asTensor(h, 'h', plain)], 1);
    if (inputs.rank !== 2) refuse(`data and h must be matrices, got rank ${inputs.rank}`);
    if (kernel.rank !== 2 || kernel.shape[0] !== inputs.shape[1] || kernel.shape[1]! % 4) {
      refuse(`lstmKernel must have shape [${inputs.shape[1]},4 * units], got [${kernel.shape}]`);
    }
    const gates = add(matMul(inputs, kernel), asTensor(lstmBias, 'lstmBias', plain));
    const [input, candidate, forget, output] = split(gates, 4, 1);
    const remembered = mul(asTensor(c, 'c', plain), sigmoid(add(forget, asTensor(forgetBias, 'forgetBias', plain))));
    const state = add<Tensor2D>(mul(sigmoid(input), tanh(candidate)), remembered);
    return [state, mul(tanh(state), sigmoid(output))];
  },
);

/** One step of stacked cells, each of which takes the output of the one before. Returns the new `[c, h]`, as two lists. */
export const multiRNNCell = op(
  'multiRNNCell',
  (
    lstmCells: readonly LSTMCellFunc[],
    data: TensorInput,
    c: readonly TensorInput[],
    h: readonly TensorInput[],
  ): [Tensor2D[], Tensor2D[]] => {
    const read: typeof operand = (value, name, partner) => operand(value, name, partnerAmong([data, partner]));
    const [states, outputs] = [asTensors(c, 'c', read), asTensors(h, 'h', read)];
    let input = operand(data, 'data', partnerAmong([states[0], outputs[0]]));
    if (!Array.isArray(lstmCells)) expected('lstmCells', 'a list of functions', lstmCells);
    if (Math.min(states.length, outputs.length) < lstmCells.length) {
      refuse(
        `c and h must hold a tensor for each of ${lstmCells.length} cells, got ${states.length} and ${outputs.length}`,
      );
    }
    const next: [Tensor2D[], Tensor2D[]] = [[], []];
    for (const [i, cell] of (lstmCells as LSTMCellFunc[]).entries()) {
      if (typeof cell !== 'function') expected(`lstmCells[${i}]`, 'a function', cell);
      const pair = cell(...([input, states[i], outputs[i]] as Parameters<LSTMCellFunc>));
      if (!(pair?.[0] instanceof Tensor && pair[1] instanceof Tensor)) {
        expected(`the result of lstmCells[${i}]`, 'a pair of tensors', pair);
      }
      next[0].push(pair[0]);
      next[1].push((input = pair[1]));
    }
    return next;
  },
);

/**
 * Moves the average `v` towards `x` by `1 - decay` of the way. `zeroDebias` corrects for an average that started at zero, and
 * needs the `step`, counted from 1.
 */
export const movingAverage = op(
  'movingAverage',
  <T extends Tensor>(
    v: TensorInput<T>,
    x: TensorInput,
    decay: TensorInput,
    step?: TensorInput,
    zeroDebias: boolean = true,
  ): T => {
    const pair = [operand(v, 'v', x), operand(x, 'x', v)];
    if (pair[0].dtype !== pair[1].dtype || !sameShape(pair[0].shape, pair[1].shape)) {
      refuse(`v and x must be alike, got ${pair.map(({dtype, shape}) => `${dtype} [${shape}]`).join(' and ')}`);
    }
    const [average, value] = pair.map(asFloat);
    const kept = asFloat(operand(decay, 'decay', average));
    const move = mul(sub(value, average), sub(1, kept));
    return add(average, zeroDebias ? div(move, sub(1, pow(kept, operand(step, 'step', kept)))) : move);
  },
  /* keepsNull */ true,
);
