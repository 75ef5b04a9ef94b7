import {count, float} from '../../core/arguments.js';
import {asTensor, floatsAmong} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Scalar, Tensor1D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {scalar} from '../create/values.js';
import {pad} from '../layout/pad.js';

type Candidates = [boxes: TensorInput, scores: TensorInput, maxOutputSize: number];
type Thresholds = [iouThreshold?: number, scoreThreshold?: number];

function fraction(value: unknown, name: string): number {
  const number = float(value, name);
  return number >= 0 && number <= 1 ? number : expected(name, 'from 0 to 1', value);
}

function withScore(
  ...[boxes, scores, maxOutputSize, iouThreshold, scoreThreshold, softNmsSigma]: [
    ...Candidates,
    ...Thresholds,
    softNmsSigma?: number,
  ]
): {selectedIndices: Tensor1D; selectedScores: Tensor1D} {
  const plain = floatsAmong(boxes, scores);
  const [selectedIndices, selectedScores] = rust.suppress<Tensor1D>(
    asTensor(boxes, 'boxes', plain),
    asTensor(scores, 'scores', plain),
    count(Math.min(float(maxOutputSize, 'maxOutputSize'), 2 ** 31 - 1), 'maxOutputSize'),
    fraction(iouThreshold ?? 0.5, 'iouThreshold'),
    float(scoreThreshold ?? -Infinity, 'scoreThreshold'),
    fraction(softNmsSigma ?? 0, 'softNmsSigma'),
  );
  return {selectedIndices, selectedScores};
}

function indices(
  ...[boxes, scores, maxOutputSize, iouThreshold, scoreThreshold]: [...Candidates, ...Thresholds]
): Tensor1D {
  return withScore(boxes, scores, maxOutputSize, iouThreshold, scoreThreshold).selectedIndices;
}

function padded(
  ...[boxes, scores, maxOutputSize, iouThreshold, scoreThreshold, padToMaxOutputSize]: [
    ...Candidates,
    ...Thresholds,
    padToMaxOutputSize?: boolean,
  ]
): {selectedIndices: Tensor1D; validOutputs: Scalar} {
  const picked = indices(boxes, scores, maxOutputSize, iouThreshold, scoreThreshold);
  const spare = padToMaxOutputSize ? count(maxOutputSize, 'maxOutputSize') - picked.size : 0;
  return {selectedIndices: pad(picked, [[0, spare]]), validOutputs: scalar(picked.size, 'int32')};
}

/** An op that works at once, but gives its result or its error in a promise. */
/* @__NO_SIDE_EFFECTS__ */
function promised<A extends unknown[], R>(name: string, body: (...args: A) => R) {
  const run = op(name, body as (...args: unknown[]) => R);
  return (...args: A) => new Promise<R>((resolve) => resolve(run(...args)));
}

/**
 * The indices of up to `maxOutputSize` boxes, by falling score. It leaves out those that score no more than `scoreThreshold`,
 * and those whose intersection over union with a better one exceeds `iouThreshold` (0.5 unless given). A box is two
 * opposite corners, `[y1, x1, y2, x2]`.
 * @example
 * tf.image.nonMaxSuppression([[0, 0, 1, 1], [0, 0.1, 1, 1.1], [2, 2, 3, 3]], [0.8, 0.9, 0.5], 3).print();
 */
export const nonMaxSuppression = op('image.nonMaxSuppression', indices);

/** `nonMaxSuppression` with the scores too. With a `softNmsSigma`, an overlap within the threshold lowers a box's score. */
export const nonMaxSuppressionWithScore = op('image.nonMaxSuppressionWithScore', withScore);

/** `nonMaxSuppression` with the number of boxes picked. `padToMaxOutputSize` appends zeros up to `maxOutputSize`. */
export const nonMaxSuppressionPadded = op('image.nonMaxSuppressionPadded', padded);

/** `nonMaxSuppression` as a promise. */
export const nonMaxSuppressionAsync = promised('image.nonMaxSuppressionAsync', indices);

/** `nonMaxSuppressionWithScore` as a promise. */
export const nonMaxSuppressionWithScoreAsync = promised('image.nonMaxSuppressionWithScoreAsync', withScore);

/** `nonMaxSuppressionPadded` as a promise. */
export const nonMaxSuppressionPaddedAsync = promised('image.nonMaxSuppressionPaddedAsync', padded);
