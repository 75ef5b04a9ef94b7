// Each loss is computed in floats for each element, multiplied by `weights`, which broadcast, and combined by `reduction`.
import {float} from '../../core/arguments.js';
import {floatsAmong, operand} from '../../core/convert.js';
import {isIntegral} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sameShape, sizeOf} from '../../core/shape.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {relu, softplus} from '../elementwise/activations.js';
import {add, div, divNoNan, maximum, minimum, mul, squaredDifference, sub} from '../elementwise/arithmetic.js';
import {asFloat, cast} from '../elementwise/cast.js';
import {abs, log, neg} from '../elementwise/math.js';
import {broadcastShapes} from '../layout/join.js';
import {inParts, type Compute} from '../layout/parts.js';
import {realTensor} from './arguments.js';
import {Reduction} from './loss-reduction.js';
import {sum} from './reductions.js';
import {logSoftmax} from './softmax.js';
import {reduceTerms} from './terms.js';

type Weights = TensorInput | null;

const reals = (value: unknown, name: string, partner: unknown): Tensor =>
  realTensor(operand(value, name, partner), name);

function pair(labels: unknown, outputs: unknown, [first, second] = ['labels', 'predictions']): [Tensor, Tensor] {
  const [a, b] = [reals(labels, first, outputs), reals(outputs, second, labels)];
  if (!sameShape(a.shape, b.shape)) refuse(`${first} has shape [${a.shape}], but ${second} has shape [${b.shape}]`);
  return [a, b];
}

/** Moves the share `amount` of each label towards an even spread over `classes`. */
function smoothed(labels: Tensor, amount: number, classes: number): Tensor {
  return float(amount, 'labelSmoothing') > 0 ? add(mul(labels, 1 - amount), amount / classes) : labels;
}

/** `loss` for operands of any real dtype. Two integers are subtracted in float64, as float32 could round them to one number. */
function inFloats(loss: Compute): Compute {
  return (a, b) => {
    const couldRound = isIntegral(a.dtype) && isIntegral(b.dtype) && (a.dtype === 'int32' || b.dtype === 'int32');
    if (!couldRound) return loss(asFloat(a), asFloat(b));
    return cast(loss(cast(a, 'float64'), cast(b, 'float64')), floatsAmong(a, b));
  };
}

/** Weights and combines what the elementwise `loss` makes of one or two `operands`. */
function combine<O extends Tensor>(operands: Tensor[], loss: Compute, weights?: Weights, given?: Reduction): O {
  const reduction = given ?? Reduction.SUM_BY_NONZERO_WEIGHTS;
  if (!Object.values(Reduction).includes(reduction)) expected('reduction', 'one of tf.Reduction', reduction);
  const factors = weights == null ? undefined : realTensor(weights, 'weights', floatsAmong(...operands));
  const inputs = factors ? [...operands, factors] : operands;
  const weighted: Compute = factors ? (...parts) => mul(loss(...parts), asFloat(parts[operands.length])) : loss;
  if (reduction === Reduction.NONE) return inParts(inputs, weighted) as O;
  const total = reduceTerms(sum, inputs, weighted);
  const count = factors ? sizeOf(broadcastShapes(operands[0].shape, factors.shape)) : operands[0].size;
  if (reduction === Reduction.SUM || !count) return total as O;
  if (!factors) return div(total, count);
  const counted = (part: Tensor) => cast(reduction === Reduction.MEAN ? part : cast(part, 'bool'), total.dtype);
  return divNoNan(total, mul(reduceTerms(sum, [factors], counted), count / factors.size));
}

/** Weights `losses` and combines them. As in TensorFlow, an average over no weight at all is 0. */
export const computeWeightedLoss = op(
  'losses.computeWeightedLoss',
  <T extends Tensor, O extends Tensor>(
    losses: TensorInput<T>,
    weights?: Weights,
    reduction: Reduction = Reduction.SUM_BY_NONZERO_WEIGHTS,
  ): O => combine([reals(losses, 'losses', weights)], asFloat, weights, reduction),
);

/* @__NO_SIDE_EFFECTS__ */
function elementwiseLoss(name: string, loss: Compute) {
  const converting = inFloats(loss);
  return op(
    `losses.${name}`,
    <T extends Tensor, O extends Tensor>(
      labels: TensorInput<T>,
      predictions: TensorInput,
      weights?: Weights,
      reduction?: Reduction,
    ): O => combine(pair(labels, predictions), converting, weights, reduction),
  );
}

/** `|labels - predictions|`. */
export const absoluteDifference = elementwiseLoss('absoluteDifference', (a, b) => abs(sub(a, b)));

/**
 * `(labels - predictions)²`.
 * @example
 * tf.losses.meanSquaredError([1, 2, 3], [1, 2, 5]).print();
 */
export const meanSquaredError = elementwiseLoss('meanSquaredError', (a, b) => squaredDifference(a, b));

/** How far each prediction falls short of 1 for a label of 1, or exceeds -1 for a label of 0. */
export const hingeLoss = elementwiseLoss('hingeLoss', (labels, predictions) =>
  relu(sub(1, mul(sub(mul(labels, 2), 1), predictions))),
);

/** One less the dot product along `axis`, of vectors that should already have length 1. */
export const cosineDistance = op(
  'losses.cosineDistance',
  <T extends Tensor, O extends Tensor>(
    labels: TensorInput<T>,
    predictions: TensorInput,
    axis: number,
    weights?: Weights,
    reduction?: Reduction,
  ): O => {
    const dots = reduceTerms(sum, pair(labels, predictions), inFloats(mul), axis, true);
    return computeWeightedLoss(sub(1, dots), weights, reduction);
  },
);

/** Half the squared error up to an error of `delta`, and a straight line from there on. */
export const huberLoss = op(
  'losses.huberLoss',
  <T extends Tensor, O extends Tensor>(
    labels: TensorInput<T>,
    predictions: TensorInput,
    weights?: Weights,
    delta: number = 1,
    reduction?: Reduction,
  ): O => {
    const loss: Compute = (a, b) => {
      const error = sub(a, b);
      const slope = maximum(minimum(error, float(delta, 'delta')), -delta);
      return mul(slope, sub(error, mul(slope, 0.5)));
    };
    return combine(pair(labels, predictions), inFloats(loss), weights, reduction);
  },
);

/** The cross-entropy of predicted probabilities. `epsilon` keeps the logarithms finite. */
export const logLoss = op(
  'losses.logLoss',
  <T extends Tensor, O extends Tensor>(
    labels: TensorInput<T>,
    predictions: TensorInput,
    weights?: Weights,
    epsilon: number = 1e-7,
    reduction?: Reduction,
  ): O => {
    const term = (share: Tensor, p: Tensor) => mul(share, log(add(p, float(epsilon, 'epsilon'))));
    const loss: Compute = (truth, chance) => neg(add(term(truth, chance), term(sub(1, truth), sub(1, chance))));
    return combine(pair(labels, predictions), inFloats(loss), weights, reduction);
  },
);

/** The cross-entropy of `sigmoid(logits)`, with each class judged on its own. */
export const sigmoidCrossEntropy = op(
  'losses.sigmoidCrossEntropy',
  <T extends Tensor, O extends Tensor>(
    multiClassLabels: TensorInput<T>,
    logits: TensorInput,
    weights?: Weights,
    labelSmoothing: number = 0,
    reduction?: Reduction,
  ): O => {
    const loss: Compute = (labels, x) => {
      // The large terms cancel before the small one is added, which keeps it for a confident, right prediction.
      const linear = sub(relu(x), mul(x, smoothed(labels, labelSmoothing, 2)));
      // At 0 this takes the same side as `relu`, so that their gradients add up to the true one.
      const negativeMagnitude = minimum(x, neg(x));
      return add(linear, softplus(negativeMagnitude));
    };
    return combine(pair(multiClassLabels, logits, ['multiClassLabels', 'logits']), inFloats(loss), weights, reduction);
  },
);

/**
 * The cross-entropy of `softmax(logits)`, whose last axis holds the classes.
 * @example
 * tf.losses.softmaxCrossEntropy([[0, 1, 0]], [[1, 5, 2]]).print();
 */
export const softmaxCrossEntropy = op(
  'losses.softmaxCrossEntropy',
  <T extends Tensor, O extends Tensor>(
    onehotLabels: TensorInput<T>,
    logits: TensorInput,
    weights?: Weights,
    labelSmoothing: number = 0,
    reduction?: Reduction,
  ): O => {
    const operands = pair(onehotLabels, logits, ['onehotLabels', 'logits']);
    const classes = operands[1].shape.at(-1) ?? refuse('logits must have an axis of classes, got a scalar');
    const loss: Compute = (labels, x) => neg(sum(mul(smoothed(labels, labelSmoothing, classes), logSoftmax(x)), -1));
    return computeWeightedLoss(inParts(operands, inFloats(loss), [], true), weights, reduction);
  },
);
