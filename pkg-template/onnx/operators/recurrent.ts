// RNN, GRU and LSTM. The inputs of all steps are multiplied by their weights at once, and only the state goes step by step.
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {plain, transposed} from '../values/layout.js';
import {wholesIn} from '../values/reading.js';
import {Sequence, shapeOf, upTo, type Value} from '../values/value.js';
import {activationNamed, type Activation} from './activations.js';
import {COUNT, NUMBER, NUMBERS, TEXTS, oneOf, operator, optional, type NodeInfo, type Settings} from './operator.js';
import {flipped, plusAny, product, type Factor} from './products.js';
import {quantizedFactor} from './quantized-weights.js';
import {squeezed} from './shapes.js';
import {cut} from './slicing.js';

const RECURRENT = {
  activation_alpha: optional(NUMBERS, []),
  activation_beta: optional(NUMBERS, []),
  activations: optional(TEXTS),
  clip: optional(NUMBER),
  direction: oneOf('forward', 'reverse', 'bidirectional'),
  hidden_size: optional(COUNT),
  layout: oneOf(0, 1),
};

type RecurrentSettings = Settings<typeof RECURRENT>;

/** What one direction of a layer has. */
interface Direction {
  /** The weights of the state. */
  readonly weights: Factor;
  /** The bias of the state's product, if that is not added with the input's. */
  readonly bias: Tensor | undefined;
  readonly peepholes: Tensor[] | undefined;
  readonly activations: readonly Activation[];
}

interface Cell {
  readonly defaultActivations: readonly string[];
  /** How many tensors its state is. The first is also its output. */
  readonly states: number;
  readonly keepsBiasesApart?: boolean;
  /** The next state, from the input's share of the gates. */
  step(input: Tensor, state: readonly Tensor[], direction: Direction): Tensor[];
}

const times = (x: Tensor, weights: Factor): Tensor => plain(product(x, weights));

const RNN_CELL: Cell = {
  defaultActivations: ['Tanh'],
  states: 1,
  step: (input, [h], {weights, activations: [activate]}) => [activate(tf.add(times(h, weights), input))],
};

const gruCell = (resetsLast: boolean): Cell => ({
  defaultActivations: ['Sigmoid', 'Tanh'],
  states: 1,
  keepsBiasesApart: resetsLast,
  step(input, [h], {weights, bias, activations: [gate, activate]}) {
    const width = h.shape[1]!;
    const [gateInput, candidateInput] = tf.split(input, [2 * width, width], 1);
    const sums = (state: Tensor) => {
      const all = times(state, weights);
      return tf.split(bias ? tf.add(all, bias) : all, [2 * width, width], 1);
    };
    const [gateSums, candidateSums] = sums(h);
    const [update, reset] = tf.split(gate(tf.add(gateInput, gateSums)), 2, 1);
    const recalled = resetsLast ? tf.mul(reset, candidateSums) : sums(tf.mul(reset, h))[1];
    const candidate = activate(tf.add(candidateInput, recalled));
    return [tf.add(candidate, tf.mul(update, tf.sub(h, candidate)))];
  },
});

const lstmCell = (couplesGates: boolean): Cell => ({
  defaultActivations: ['Sigmoid', 'Tanh', 'Tanh'],
  states: 2,
  step(input, [h, c], {weights, peepholes, activations: [gate, activate, squash]}) {
    const sums = tf.split(tf.add(times(h, weights), input), 4, 1);
    const open = (at: number, cell: Tensor) =>
      gate(peepholes ? tf.add(sums[at], tf.mul(peepholes[at], cell)) : sums[at]);
    const admitted = open(0, c);
    const retained = couplesGates ? tf.sub(1, admitted) : open(2, c);
    const next = tf.add(tf.mul(retained, c), tf.mul(admitted, activate(sums[3])));
    return [tf.mul(open(1, next), squash(next)), next];
  },
});

/** The activations of each direction. Each takes the next alpha and beta, if it has such a parameter. */
function activationsOf(p: RecurrentSettings, {defaultActivations: defaults}: Cell, directions: number): Activation[][] {
  const parameters = [[...p.activation_alpha], [...p.activation_beta]];
  return upTo(directions).map((direction) =>
    defaults.map((fallback, at) => {
      const name = p.activations?.[direction * defaults.length + at] ?? fallback;
      const activate = activationNamed(name, (place) => parameters[place].shift());
      // An LSTM's third is that of its cell, which is not clipped.
      return p.clip === undefined || at === 2 ? activate : (x) => activate(tf.clipByValue(x, -p.clip!, p.clip!));
    }),
  );
}

/** The outputs of all steps, and the last state. Past its length, a sequence keeps its state and gives zeros. */
function unrolled(
  cell: Cell,
  direction: Direction,
  inputs: Tensor,
  initial: Tensor[],
  isReverse: boolean,
  lengths?: number[],
) {
  const steps = tf.unstack(inputs);
  const outputs: Tensor[] = [];
  let state = initial;
  for (const time of isReverse ? upTo(steps.length).reverse() : upTo(steps.length)) {
    [outputs[time], ...state] = tf.tidy(() => {
      const next = cell.step(steps[time], state, direction);
      if (!lengths?.some((length) => length <= time)) return [next[0], ...next];
      const isActive = tf.tensor(lengths.map((length) => [time < length]));
      return [tf.where(isActive, next[0], 0), ...next.map((each, at) => tf.where(isActive, each, state[at]))];
    });
  }
  return [outputs.length ? tf.stack(outputs) : tf.zeros([0, ...initial[0].shape], inputs.dtype), ...state];
}

type Weights = Sequence<Factor>;

function recurrent(p: RecurrentSettings, cell: Cell) {
  const directions = p.direction === 'bidirectional' ? 2 : 1;
  const activations = activationsOf(p, cell, directions);
  const timeFirst = (x: Value) => (p.layout ? transposed(x, [1, 0, 2]) : x);
  return (x: Value, w: Weights, r: Weights, biases?: Value, lens?: Value, h?: Value, c?: Value, peepholes?: Value) => {
    if (w.items.length !== directions || r.items.length !== directions)
      refuse(`W and R must have ${directions} directions`);
    const input = plain(timeFirst(x));
    const batch = shapeOf(input, 'X', 3)[1];
    const width = p.hidden_size ?? Math.min(...r.items[0].shape);
    const lengths = lens && wholesIn(lens, 'sequence_lens');
    const results = upTo(directions).map((at) => {
      const own = (all: Value) => plain(squeezed(cut(all, 0, at, at + 1), [0]));
      const [inputBias, stateBias] = biases ? tf.split(own(biases), 2) : [];
      const bias = biases && (cell.keepsBiasesApart ? inputBias : tf.add(inputBias, stateBias));
      const direction = {
        weights: r.items[at],
        bias: cell.keepsBiasesApart ? stateBias : undefined,
        peepholes: peepholes && tf.split(own(peepholes), 3),
        activations: activations[at],
      };
      const initial = [h, c]
        .slice(0, cell.states)
        .map((given) => (given ? own(timeFirst(given)) : tf.zeros([batch, width], x.dtype)));
      const inputs = plain(plusAny(product(input, w.items[at]), bias));
      return tf.tidy(() => unrolled(cell, direction, inputs, initial, at === 1 || p.direction === 'reverse', lengths));
    });
    const [outputs, ...states] = results[0].map((_, at) => tf.stack(results.map((each) => each[at])));
    return [transposed(outputs, p.layout ? [2, 1, 0, 3] : [1, 0, 2, 3]), ...states.map(timeFirst)];
  };
}

const byDirection = (weights: Value): Tensor[] => tf.unstack(plain(weights));

function prepareWeights(node: NodeInfo): void {
  for (const input of [1, 2])
    node.prepare([input], 'by direction', (weights) => new Sequence(byDirection(flipped(weights))));
}

/** These have the state's or the input's axis first, and a scale and a zero point for each direction or each column. */
function quantizedByDirection(weights: Value, scales: Value, zeroPoints: Value): Weights {
  const [directions] = shapeOf(weights, 'each of W and R', 3);
  if (scales.shape[0] !== directions || zeroPoints.shape[0] !== directions)
    refuse(`scales [${scales.shape}] and zero points [${zeroPoints.shape}] must have ${directions} directions`);
  const [ownScales, ownZeroPoints] = [scales, zeroPoints].map(byDirection);
  return new Sequence(byDirection(weights).map((own, at) => quantizedFactor(own, ownScales[at], ownZeroPoints[at], 1)));
}

const INPUTS = 'X W R B? sequence_lens? initial_h?';
const LSTM_INPUTS = `${INPUTS} initial_c? P?`;
const LSTM = {...RECURRENT, input_forget: 0};

export const RECURRENCES = {
  RNN: operator(INPUTS, RECURRENT, (p, node) => {
    prepareWeights(node);
    return recurrent(p, RNN_CELL);
  }),
  GRU: operator(INPUTS, {...RECURRENT, linear_before_reset: 0}, (p, node) => {
    prepareWeights(node);
    return recurrent(p, gruCell(!!p.linear_before_reset));
  }),
  LSTM: operator(LSTM_INPUTS, LSTM, (p, node) => {
    prepareWeights(node);
    return recurrent(p, lstmCell(!!p.input_forget));
  }),
  'com.microsoft.DynamicQuantizeLSTM': operator(
    `${LSTM_INPUTS} W_scale W_zero_point R_scale R_zero_point`,
    LSTM,
    (p, node) => {
      node.prepare([1, 8, 9], 'quantized by direction', quantizedByDirection);
      node.prepare([2, 10, 11], 'quantized by direction', quantizedByDirection);
      return recurrent(p, lstmCell(!!p.input_forget));
    },
  ),
};
