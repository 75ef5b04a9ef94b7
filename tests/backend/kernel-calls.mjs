// Seeded, well-formed calls of every tfjs kernel that has attributes, gathered by watching tfjs's ops and their gradients.
import {seeded} from '../support/index.mjs';
import {random, tf} from './support.mjs';

/** Calls ops with attributes that vary with the seed. */
function callOps(seed) {
  const {int, pick} = seeded(seed);
  let made = 0;
  const floats = (...shape) => random(shape, 100 * seed + made++);
  const ints = (...values) => tf.tensor(values, undefined, 'int32');
  const [x, image, volume, matrix] = [floats(3, 4, 3), floats(2, 6, 5, 3), floats(1, 4, 5, 4, 2), floats(4, 4)];
  const [filter, filter3d, bias] = [floats(2, 2, 3, 3), floats(2, 2, 2, 2, 2), floats(3)];
  const [axis, flag, stride, pad] = [int(0, 2), seed % 2 === 0, 1 + (seed % 2), pick(['same', 'valid'])];
  const [strides, margin] = [pick([stride, [stride, stride]]), pick([pad, 0, 1])];
  const boxes = tf.tensor([0, 0, 1, 1, 0, 0.1, 1, 0.9, 0, 0.5, 0.5, 1], [3, 4]);
  const [scores, words, ids] = [tf.tensor([0.9, 0.8, 0.3]), tf.tensor(['a  1', '2 b']), ints(0, 2, 1)];
  const margins = () => [int(0, 1), int(0, 2)];
  const fusion = {activation: 'leakyrelu', leakyreluAlpha: 0.5};
  const withGradient = (apply, ...inputs) => tf.grads((...args) => tf.sum(tf.square(apply(...args))))(inputs);
  const kernel = (name, inputs, attrs) => tf.engine().runKernel(name, inputs, attrs);

  for (const name of ['sum', 'prod', 'mean', 'min', 'max']) tf[name](x, pick([axis, [0, 2]]), flag);
  for (const name of ['all', 'any']) tf[name](tf.greater(x, 0), axis, flag);
  for (const name of ['argMax', 'argMin', 'expandDims', 'unstack', 'reverse', 'unique']) tf[name](x, axis);
  for (const name of ['cumsum', 'cumprod']) tf[name](x, axis, flag, !flag);
  for (const name of ['concat', 'stack']) tf[name]([x, x], axis);
  tf.softmax(x);
  tf.topk(x, int(1, 3), true);

  tf.fill([2, 3], 2, 'float32');
  tf.linspace(1, 3, int(2, 5));
  tf.range(1, 7, stride, 'float32');
  tf.cast(x, 'int32');
  tf.reshape(x, pick([[36], [4, -1]]));
  tf.tile(x, [1, 2, stride]);
  tf.tile(bias, [2]);
  tf.transpose(x, [2, 0, 1]);
  tf.slice(x, [1, int(0, 2), 0], [2, 2, -1]);
  tf.slice(x, 1, 2);
  tf.stridedSlice(x, [0, 1, 0], [3, 4, 2], [1, stride, 1], 0, pick([0, 4]), 0, 0, pick([0, 1]));
  tf.split(x, pick([2, [1, 3]]), 1);
  tf.split(x, 3, 0);
  tf.pad(x, [margins(), margins(), margins()], pick([0, 2]));
  tf.mirrorPad(x, [margins(), margins(), margins()], 'reflect');
  tf.batchToSpaceND(tf.spaceToBatchND(image, [2], [[1, 1]]), [2], [[1, 1]]);
  tf.depthToSpace(floats(1, 2, 2, 4), 2);

  tf.gather(x, ids, axis, 0);
  tf.oneHot(ids, 4, 2, pick([0, 1]));
  tf.scatterND(tf.reshape(ids, [3, 1]), bias, [4]);
  tf.sparseToDense(ids, bias, [4], 0);
  tf.bincount(ids, bias, 4);
  tf.denseBincount(tf.reshape(ids, [1, 3]), tf.tensor([]), 4, flag);
  tf.unsortedSegmentSum(x, ids, 4);
  tf.searchSorted([1, 2, 3], [2], pick(['left', 'right']));
  tf.raggedGather([ints(0, 1, 2, 3)], bias, ids, 1);
  tf.raggedTensorToTensor(ints(3, 2), bias, tf.scalar(0), [ints(0, 1, 2, 3)], ['ROW_SPLITS']);
  tf.string.staticRegexReplace(words, '1', '2', flag);
  tf.string.stringNGrams(words, ints(0, 2), '1', [2], '2', '3', int(0, 1), flag);
  tf.string.stringSplit(words, ' ', flag);
  tf.string.stringToHashBucketFast(words, 7);

  tf.clipByValue(x, pick([0, -0.5]), 0.5);
  tf.leakyRelu(x, 0.5);
  tf.step(x, 2);
  tf.multinomial([0, 100, 0], 3, 5, false);
  tf.matMul(matrix, matrix, flag, !flag);
  tf.fused.matMul({a: matrix, b: matrix, transposeA: flag, ...fusion});
  tf.einsum('ij,jk->ik', matrix, matrix);
  tf.batchNorm(image, bias, tf.abs(bias), bias, bias, 0.5);

  withGradient((a, w) => tf.conv2d(a, w, strides, margin), image, filter);
  withGradient((a, w) => tf.depthwiseConv2d(a, w, strides, margin), image, filter);
  withGradient((a, w) => tf.conv3d(a, w, stride, 'valid'), volume, filter3d);
  withGradient((a, w) => tf.dilation2d(a, w, strides, pad), image, floats(2, 2, 3));
  withGradient((a) => tf.localResponseNormalization(a, 1, 2, 1, 0.5), image);
  tf.conv2d(image, filter, 1, pad, 'NHWC', [2, 2]);
  for (const name of ['conv2d', 'depthwiseConv2d']) tf.fused[name]({x: image, filter, strides, pad, ...fusion});
  for (const name of ['maxPool', 'avgPool']) withGradient((a) => tf[name](a, pick([2, [2, 3]]), strides, pad), image);
  for (const name of ['maxPool3d', 'avgPool3d']) withGradient((a) => tf[name](a, 2, stride, 'valid'), volume);
  tf.maxPoolWithArgmax(image, 2, strides, 'valid', flag);

  // The cpu backend's gradients are right only for one square image.
  const first = tf.slice(image, 0, [1, 5, 5]);
  for (const name of ['resizeBilinear', 'resizeNearestNeighbor'])
    withGradient((a) => tf.image[name](a, [3, 4], flag), first);
  tf.image.cropAndResize(image, tf.mul(boxes, 1.25), ints(0, 1, 0), [2, 3], 'bilinear', pick([0, 2]));
  tf.image.rotateWithOffset(image, 1, pick([2, [1, 2, 3]]), pick([0.5, [0.25, 0.5]]));
  tf.image.transform(image, [[1, 0, 1, 0, 1, 2, 0, 0]], 'nearest', 'constant', 2, [4, 4]);
  const limits = {maxOutputSize: 2, iouThreshold: 0.5, scoreThreshold: 0.25};
  kernel('NonMaxSuppressionV3', {boxes, scores}, limits);
  kernel('NonMaxSuppressionV4', {boxes, scores}, {...limits, padToMaxOutputSize: flag});
  kernel('NonMaxSuppressionV5', {boxes, scores}, {...limits, softNmsSigma: pick([0, 0.5])});
}

/** Runs on the current backend, and gives a few calls of each kernel as `{name, inputs, attrs}`, with clones as inputs. */
export function kernelCalls(seed) {
  const engine = tf.engine();
  const calls = [];
  const kept = (input) => (Array.isArray(input) ? input.map(kept) : input && tf.keep(tf.clone(input)));
  engine.runKernel = (name, inputs, attrs) => {
    if (attrs && calls.filter((call) => call.name === name).length < 2) {
      const entries = Object.entries(inputs).map(([key, input]) => [key, kept(input)]);
      calls.push({
        name,
        inputs: Array.isArray(inputs) ? entries.map(([, x]) => x) : Object.fromEntries(entries),
        attrs,
      });
    }
    return Object.getPrototypeOf(engine).runKernel.call(engine, name, inputs, attrs);
  };
  try {
    tf.tidy(() => callOps(seed));
  } finally {
    delete engine.runKernel;
  }
  return calls;
}
