import {count} from '../../core/arguments.js';
import {op} from '../../core/op.js';
import type {Tensor2D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {classIds} from './arguments.js';

/**
 * An int32 matrix that counts, at `[i, j]`, the examples of class `i` that were predicted to be of class `j`.
 * @example
 * tf.math.confusionMatrix([0, 1, 1], [0, 0, 1], 2).print();
 */
export const confusionMatrix = op(
  'math.confusionMatrix',
  (labels: TensorInput, predictions: TensorInput, numClasses: number): Tensor2D =>
    rust.confusion_matrix(
      classIds(labels, 'labels'),
      classIds(predictions, 'predictions'),
      count(numClasses, 'numClasses'),
    ),
);
