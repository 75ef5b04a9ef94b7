import {expected} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {alongAxis, arranged, converted, elementwise, orderOf, plain, reshaped, storedAs} from '../values/layout.js';
import {numberIn} from '../values/reading.js';
import {Small} from '../values/small.js';
import {axisOf, type Value} from '../values/value.js';
import {add, maximum, minimum} from './arithmetic.js';
import {NUMBER, oneOf, operator, optional, simple, type Operator} from './operator.js';
import {flattened} from './shapes.js';

export type Activation = (x: Tensor) => Tensor;

/** A function of each element, and its parameters with their defaults. */
interface Family {
  readonly defaults: Readonly<Record<string, number>>;
  make(parameters: Record<string, number>): Activation;
}

const family = <P extends Record<string, number>>(defaults: P, make: (parameters: P) => Activation): Family => ({
  defaults,
  make,
});
const fixed = (activation: Activation): Family => family({}, () => activation);

const scaled = (x: Tensor, factor: number): Tensor => (factor === 1 ? x : tf.mul(x, factor));
const elu = (x: Tensor, alpha: number): Tensor =>
  alpha === 1 ? tf.elu(x) : tf.where(tf.greater(x, 0), x, tf.mul(tf.expm1(x), alpha));
const hardSigmoid = (x: Tensor, alpha: number, beta: number): Tensor =>
  tf.clipByValue(tf.add(tf.mul(x, alpha), beta), 0, 1);
const swish = (x: Tensor, alpha: number): Tensor =>
  alpha === 1 ? tf.silu(x) : tf.mul(x, tf.sigmoid(tf.mul(x, alpha)));

/** These are ops, and other ops take them by name. */
const FAMILIES = {
  Relu: fixed(tf.relu),
  Sigmoid: fixed(tf.sigmoid),
  Tanh: fixed(tf.tanh),
  Softplus: fixed(tf.softplus),
  Softsign: fixed((x) => tf.div(x, tf.add(tf.abs(x), 1))),
  Mish: fixed((x) => tf.mul(x, tf.tanh(tf.softplus(x)))),
  HardSwish: fixed((x) => tf.mul(x, hardSigmoid(x, 1 / 6, 0.5))),
  HardSigmoid: family({alpha: 0.2, beta: 0.5}, (p) => (x) => hardSigmoid(x, p.alpha, p.beta)),
  LeakyRelu: family({alpha: 0.01}, (p) => (x) => tf.leakyRelu(x, p.alpha)),
  ThresholdedRelu: family({alpha: 1}, (p) => (x) => tf.where(tf.greater(x, p.alpha), x, 0)),
  Elu: family({alpha: 1}, (p) => (x) => elu(x, p.alpha)),
  Celu: family({alpha: 1}, (p) => (x) => tf.where(tf.greater(x, 0), x, tf.mul(tf.expm1(tf.div(x, p.alpha)), p.alpha))),
  Selu: family({alpha: 1.67326319, gamma: 1.05070102}, (p) => (x) => scaled(elu(x, p.alpha), p.gamma)),
  Swish: family({alpha: 1}, (p) => (x) => swish(x, p.alpha)),
  Shrink: family({bias: 0, lambd: 0.5}, (p) => (x) => {
    const above = tf.where(tf.greater(x, p.lambd), tf.sub(x, p.bias), 0);
    return converted(tf.where(tf.less(x, -p.lambd), tf.add(x, p.bias), above), x.dtype);
  }),
  'com.microsoft.QuickGelu': family({alpha: 1.702}, (p) => (x) => swish(x, p.alpha)),
  'com.microsoft.Gelu': fixed((x) => tf.gelu(x)),
};

const BY_NAME = new Map(
  Object.entries({
    ...FAMILIES,
    Affine: family({alpha: 1, beta: 0}, (p) => (x) => tf.add(scaled(x, p.alpha), p.beta)),
    ScaledTanh: family({alpha: 1, beta: 1}, (p) => (x) => scaled(tf.tanh(scaled(x, p.beta)), p.alpha)),
    Clip: family({min: -Infinity, max: Infinity}, (p) => (x) => clipped(x, p.min, p.max)),
  }).map(([name, each]) => [name.toLowerCase(), each]),
);

/** The activation that an attribute names. `parameter` is asked for each that it has, in order, and may leave it its default. */
export function activationNamed(name: string, parameter: (place: number) => number | undefined): Activation {
  const {defaults, make} = BY_NAME.get(name.toLowerCase()) ?? expected('an activation', "such as 'Relu'", name);
  return make(Object.fromEntries(Object.entries(defaults).map(([key, value], at) => [key, parameter(at) ?? value])));
}

/** A convolution can apply `relu6` as it stores its result. */
function clipped(x: Tensor, low: number, high: number): Tensor {
  return low === 0 && high === 6 ? tf.relu6(x) : tf.clipByValue(x, Math.min(low, high), high);
}

function clip(x: Value, low?: Value, high?: Value): Value {
  const isKnown = (bound?: Value) => !bound || (bound instanceof Small && !Number.isNaN(bound.values[0]));
  if (x.dtype.startsWith('float') && isKnown(low) && isKnown(high)) {
    const bounds = [low ? numberIn(low, 'min') : -Infinity, high ? numberIn(high, 'max') : Infinity] as const;
    return elementwise((tensor) => clipped(tensor, ...bounds), x);
  }
  const raised = low ? maximum(x, reshaped(low, [])) : x;
  return high ? minimum(raised, reshaped(high, [])) : raised;
}

const activate = (x: Value, activation: Activation): Value => elementwise(activation, x);
const gelu = (x: Value, isApproximate: boolean): Value => activate(x, (tensor) => tf.gelu(tensor, isApproximate));

function fromFamily({defaults, make}: Family): Operator {
  return operator('X', defaults, (parameters) => {
    const activation = make(parameters);
    return (x) => activate(x, activation);
  });
}

/** Before opset 13 a softmax took all axes from `axis` on as one. */
export function likeSoftmax(onRows: (x: Tensor) => Tensor, x: Value, given: number, opset: number): Value {
  const rank = x.shape.length;
  const axis = axisOf(given, rank);
  if (opset < 13 && axis < rank - 1) return reshaped(onRows(plain(flattened(x, axis))), x.shape);
  const order = [...orderOf(x).filter((each) => each !== axis), axis];
  return storedAs(onRows(arranged(x, order)), order);
}

function alongOneAxis(onRows: (x: Tensor) => Tensor): Operator {
  return operator('input', {axis: optional(NUMBER)}, (p, {opset}) => {
    const axis = p.axis ?? (opset < 13 ? 1 : -1);
    return (x) => likeSoftmax(onRows, x, axis, opset);
  });
}

const hardmax = (rows: Tensor): Tensor => tf.oneHot(tf.argMax(rows, -1), rows.shape.at(-1)!, 1, 0, rows.dtype);

export const ACTIVATIONS = {
  ...(Object.fromEntries(Object.entries(FAMILIES).map(([name, each]) => [name, fromFamily(each)])) as {
    [Name in keyof typeof FAMILIES]: Operator;
  }),
  PRelu: operator('X slope', {}, (_, {opset}) => (x, slope) => {
    const slopes = opset < 7 && slope.shape.length === 1 ? alongAxis(slope, 1, x.shape.length) : slope;
    return elementwise((a, b) => converted(tf.prelu(a, b), a.dtype), x, slopes);
  }),
  Clip: operator('input min? max?', {min: optional(NUMBER), max: optional(NUMBER)}, ({min, max}) => {
    if (min === undefined && max === undefined) return clip;
    return (x: Value) => activate(x, (tensor) => clipped(tensor, min ?? -Infinity, max ?? Infinity));
  }),
  Gelu: operator('X', {approximate: oneOf('none', 'tanh')}, (p) => (x) => gelu(x, p.approximate === 'tanh')),
  'com.microsoft.FastGelu': simple('X bias?', (x, bias) => gelu(bias ? add(x, bias) : x, true)),
  'com.microsoft.BiasGelu': simple('A B', (x, bias) => gelu(add(x, bias), false)),
  'com.microsoft.BiasSplitGelu': simple('X bias', (x, bias) => {
    const [values, gates] = tf.split(plain(add(x, bias)), 2, -1);
    return tf.mul(values, tf.gelu(gates));
  }),
  'com.microsoft.BiasAdd': simple('X bias skip', (x, bias, skip) => add(add(x, bias), skip)),
  Softmax: alongOneAxis(tf.softmax),
  LogSoftmax: alongOneAxis(tf.logSoftmax),
  Hardmax: alongOneAxis(hardmax),
};
