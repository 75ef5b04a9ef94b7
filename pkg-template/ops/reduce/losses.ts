// Each loss is computed in floats for each element, multiplied by `weights`, which broadcast, and combined by `reduction`.
import {float} from '../../core/arguments.js';
import {operand} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sameShape} from '../../core/shape.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {scalar} from '../create/values.js';
import {relu, softplus} from '../elementwise/activations.js';
import {add, divNoNan, minimum, mul, squaredDifference, sub} from '../elementwise/arithmetic.js';
import {asFloat, cast} from '../elementwise/cast.js';
import {abs, log, neg} from '../elementwise/math.js';
import {Reduction} from './loss-reduction.js';
import {sum} from './reductions.js';
import {logSoftmax} from './softmax.js';

type Weights = TensorInput | null;

function floats(value: unknown, name: string, partner?: unknown): Tensor {
  const x = asFloat(operand(value, name, partner));
  return x.dtype.startsWith('float') ? x : refuse(`${name} must hold real numbers, got dtype ${x.dtype}`);
}

function pair(labels: unknown, outputs: unknown, [first, second] = ['labels', 'predictions']): [Tensor, Tensor] {
  const [a, b] = [floats(labels, first, outputs), floats(outputs, second, labels)];
  if (!sameShape(a.shape, b.shape)) refuse(`${first} has shape [${a.shape}], but ${second} has shape [${b.shape}]`);
  return [a, b];
}

/** Moves the share `amount` of each label towards an even spread over `classes`. */
function smoothed(labels: Tensor, amount: number, classes: number): Tensor {
  return float(amount, 'labelSmoothing') > 0 ? add(mul(labels, 1 - amount), amount / classes) : labels;
}

/** Weights `losses` and combines them. As in TensorFlow, an average over no weight at all is 0. */
export const computeWeightedLoss = op(
  'losses.computeWeightedLoss',
  <T extends Tensor, O extends Tensor>(
    losses: TensorInput<T>,
    weights?: Weights,
    reduction: Reduction = Reduction.SUM_BY_NONZERO_WEIGHTS,
  ): O => {
    if (!Object.values(Reduction).includes(reduction)) expected('reduction', 'one of tf.Reduction', reduction);
    const plain = floats(losses, 'losses', weights);
    const factors = weights == null ? undefined : floats(weights, 'weights', plain);
    const weighted = factors ? mul(plain, factors) : plain;
    if (reduction === Reduction.NONE) return weighted as O;
    if (reduction === Reduction.SUM || !weighted.size) return sum(weighted);
    if (!factors) return divNoNan(sum(weighted), scalar(weighted.size, weighted.dtype));
    const counted = cast(reduction === Reduction.MEAN ? factors : cast(factors, 'bool'), weighted.dtype);
    return divNoNan(sum(weighted), mul(sum(counted), weighted.size / factors.size));
  },
);

/* @__NO_SIDE_EFFECTS__ */
function elementwiseLoss(name: string, loss: (labels: Tensor, predictions: Tensor) => Tensor) {
  return op(
    `losses.${name}`,
    <T extends Tensor, O extends Tensor>(
      labels: TensorInput<T>,
      predictions: TensorInput,
      weights?: Weights,
      reduction?: Reduction,
    ): O => computeWeightedLoss(loss(...pair(labels, predictions)), weights, reduction),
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
  ): O => computeWeightedLoss(sub(1, sum(mul(...pair(labels, predictions)), axis, true)), weights, reduction),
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
    const error = abs(sub(...pair(labels, predictions)));
    const slope = minimum(error, float(delta, 'delta'));
    return computeWeightedLoss(mul(slope, sub(error, mul(slope, 0.5))), weights, reduction);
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
    const [truth, chance] = pair(labels, predictions);
    const term = (share: Tensor, p: Tensor) => mul(share, log(add(p, float(epsilon, 'epsilon'))));
    return computeWeightedLoss(neg(add(term(truth, chance), term(sub(1, truth), sub(1, chance)))), weights, reduction);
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
    const [labels, x] = pair(multiClassLabels, logits, ['multiClassLabels', 'logits']);
    // The large terms cancel before the small one is added, which keeps it for a confident, right prediction.
    const linear = sub(relu(x), mul(x, smoothed(labels, labelSmoothing, 2)));
    // At 0 this takes the same side as `relu`, so that their gradients add up to the true one.
    const negativeMagnitude = minimum(x, neg(x));
    return computeWeightedLoss(add(linear, softplus(negativeMagnitude)), weights, reduction);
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
    const [labels, x] = pair(onehotLabels, logits, ['onehotLabels', 'logits']);
    const classes = x.shape.at(-1) ?? refuse('logits must have an axis of classes, got a scalar');
    const losses = neg(sum(mul(smoothed(labels, labelSmoothing, classes), logSoftmax(x)), -1));
    return computeWeightedLoss(losses, weights, reduction);
  },
);
