// One call of every op that takes a tensor, for the sweep in tests/ops/dtypes.test.mjs.
import * as tf from 'tilewise';
import {FLOATS, INTEGERS, REALS} from './index.mjs';

const NUMBERS = [...FLOATS, ...INTEGERS];
const COMPLEX = ['complex64', 'complex128'];
const NUMERIC = [...REALS, ...COMPLEX];
const ORDERED = [...REALS, 'string'];
export const DTYPES = [...NUMERIC, 'string'];
/** tfjs's specs demand that two ops refuse int32, although they only move elements. */
const BUT_INT32 = DTYPES.filter((dtype) => dtype !== 'int32');

/** Name to `{dtypes, call, ...traits}`. */
export const TABLE = {};

/**
 * The ops `names` take `dtypes` and refuse the rest. `call(op, x)` calls one; `x(...shape)` makes an operand of the dtype
 * under test, and `x.of(values)` one with these values. The traits:
 * - `selects`: the result holds only elements of the operands and zeros, or depends only on their order;
 * - `degree`: scaling every operand by k scales the result by k to this power;
 * - `skipsNaN`: a NaN need not show where its element counts;
 * - `round`: how an integer result comes of the float64 one, if that has a fraction.
 */
function ops(names, dtypes, call, traits) {
  for (const name of names.split(' ')) TABLE[name] = {dtypes, call, ...traits};
}

const [selects, linear, bilinear, skipsNaN] = [{selects: true}, {degree: 1}, {degree: 2}, {skipsNaN: true}];
const picks = {...selects, ...skipsNaN};
const truncates = {round: Math.trunc};
const ints = (values) => tf.tensor(values, undefined, 'int32');
const withArguments =
  (shape, ...rest) =>
  (op, x) =>
    op(x(...shape), ...rest);
const one = (...rest) => withArguments([2, 19], ...rest);
const two = (op, x) => op(x(2, 19), x(19));
const byPositive = (op, x) => op(x(2, 19), x.of([[3], [2]]));
/** For functions whose real and complex forms differ at 0 or below. */
const ofPositive = (op, x) => op(x.of(Array.from({length: 38}, (_, i) => 1 + (i % 5))));
const image = (...rest) => withArguments([2, 4, 5, 3], ...rest);
const volume = (...rest) => withArguments([1, 3, 4, 2, 5], ...rest);
const alongEach = (op, x) => [0, 1].map((axis) => op(x(2, 19), axis));
const overEach = (op, x) => [0, 1, undefined].map((axis) => op(x(2, 19), axis));
const margins = (rank) => Array(rank).fill([1, 1]);
const ofRank = (rank) => [1, 2, 3, 5].slice(-rank).map((length) => length + 1);

// Elementwise.
ops('abs neg', NUMERIC, one(), linear);
ops('square', NUMERIC, one(), bilinear);
ops('round', NUMERIC, one(), linear);
ops('relu', REALS, one(), linear);
ops('isNaN isInf isFinite exp sinh', NUMERIC, one());
ops('reciprocal log2 log10', NUMERIC, ofPositive);
ops('sin cos tan cosh tanh', [...FLOATS, ...COMPLEX], one());
ops('sqrt log', [...FLOATS, ...COMPLEX], ofPositive);
ops('relu6 leakyRelu selu softplus logSigmoid erf expm1 log1p', REALS, one());
ops('asin acos atan asinh acosh atanh gelu silu', REALS, one());
ops('sign step', REALS, one(), skipsNaN);
ops('clipByValue', REALS, one(1, 4));
ops('ceil floor rsqrt sigmoid elu', FLOATS, one());
ops('add sub', NUMERIC, two, linear);
ops('mul', NUMERIC, two, bilinear);
ops('squaredDifference', REALS, two, bilinear);
ops('maximum minimum', REALS, two, selects);
ops('atan2 prelu', REALS, two);
ops('pow', NUMERIC, byPositive);
ops('div divNoNan', NUMERIC, byPositive, {round: Math.floor});
ops('floorDiv', REALS, byPositive, {degree: 0});
ops('mod', REALS, byPositive, linear);
ops('equal notEqual', DTYPES, two, selects);
ops('isClose allClose', NUMERIC, two);
ops('less lessEqual greater greaterEqual', ORDERED, two, selects);
ops('addN', NUMERIC, (op, x) => op([x(2, 19), x(2, 19), x(2, 19)]), linear);
ops('where', DTYPES, (op, x) => op([[true], [false]], x(2, 19), x(19)), selects);
ops('real imag conj angle', NUMERIC, one());
ops('complex', REALS, (op, x) => op(x(19), x(19)));
ops('cast', NUMERIC, (op, x) => ['float32', 'int8', 'int64', 'bool'].map((dtype) => op(x(19), dtype)));
ops('onesLike', NUMERIC, one());

// Reductions and scans.
ops('sum', NUMERIC, overEach, linear);
ops('mean', NUMERIC, overEach);
ops('prod', NUMERIC, withArguments([5, 19], 0), {degree: 5});
ops('min max', REALS, overEach, selects);
ops('argMin argMax', REALS, alongEach, selects);
ops('cumsum', NUMERIC, alongEach, linear);
ops('cumprod', NUMERIC, withArguments([3, 19]));
ops('moments logSumExp', REALS, overEach);
ops('euclideanNorm', NUMERIC, overEach);
ops('norm', NUMERIC, (op, x) => [1, 2, Infinity, -Infinity].map((order) => op(x(2, 19), order, 1)));
ops('softmax', FLOATS, one());
ops('logSoftmax', REALS, one());
ops('layerNorm', REALS, (op, x) => op(x(2, 19), x(19), x(19)));
ops('rmsNorm', REALS, two);
ops('quantize', REALS, (op, x) => tf.dequantize(op(x(2, 19), 0)));
ops('topk', REALS, one(3), picks);
ops('variance std', NUMERIC, overEach);
ops('median', REALS, overEach);
ops('nanMean nanVariance nanStd nanMedian', REALS, overEach, skipsNaN);
ops('nanQuantile', REALS, one([0.3, 1], 1), skipsNaN);
ops('cov corrcoef', REALS, one());
ops('average', NUMERIC, (op, x) => [op(x(2, 19), 1), op(x(2, 19), 0, x.of([3, 2]).real())]);
ops('isin', ORDERED, (op, x) => [op(x(2, 19), x(3)), op(x(2, 19), x(19))], picks);
ops('repeat', DTYPES, (op, x) => [op(x(2, 19), 3, 1), op(x(2, 19), [0, 2], 0)], selects);
ops('around', NUMERIC, one(1));
ops('interp', REALS, (op, x) => op(x(2, 19), [-1, 2, 4], x(3)));
ops('gradient', NUMERIC, (op, x) => [op(x(2, 19), 0.5), op(x(3, 4), [0, 1, 3, 4], 1)]);
ops('quantile', REALS, one([0.3, 1], 1));
ops('nanSum', REALS, overEach, {...linear, ...skipsNaN});
ops('nanMin nanMax', REALS, overEach, picks);
ops('sort argsort', ORDERED, alongEach, picks);
ops('histogram', REALS, one(4, [-2, 6]), skipsNaN);
ops('trace', NUMERIC, one(), linear);
ops('diff', NUMERIC, one());

// Moving elements.
const moves = (names, call) => ops(names, DTYPES, call, selects);
moves('clone stopGradient zerosLike expandDims squeeze transpose reverse unstack', one());
moves('reshape', one([-1]));
moves('ensureShape', one([null, null]));
moves('broadcastTo', withArguments([19], [2, 19]));
moves('tile', one([2, 3]));
moves('slice', one([1, 2]));
moves('sliceUpdate', (op, x) => op(x(2, 19), x(1, 5), [1, 2]));
moves('stridedSlice', one([1, 17], [2, 0], [1, -3]));
moves('split', one(2));
moves('gather', (op, x) => [op(x(2, 19), ints([18, 0]), 1), op(x(2, 19), ints([[3], [7]]), 1, 1)]);
moves('gatherND', (op, x) => op(x(2, 19), ints([[1, 18]])));
moves('pad', one(margins(2)));
moves('mirrorPad', one(margins(2), 'reflect'));
moves('padWith', one(margins(2), 'wrap'));
moves('concat stack', (op, x) => op([x(2, 19), x(2, 19)], 1));
moves('paddedStack broadcastArrays', (op, x) => op([x(2, 19), x(1, 19)]));
moves('meshgrid', (op, x) => op(x(3), x(19)));
moves('diag', withArguments([5]));
moves('linalg.bandPart', withArguments([4, 5], 1, 2));
moves('signal.frame', withArguments([19], 4, 3, true));
moves('spaceToBatchND', image([2], margins(1)));
moves('batchToSpaceND', image([2], margins(1)));
ops('depthToSpace', BUT_INT32, withArguments([1, 2, 3, 8], 2), selects);
moves('copySliceToElement', one(1));
moves('copyElementToSlice', (op, x) => op(x(2, 19), x(19), 1));
moves('copyElementToLargerSlice', (op, x) => op(x(2, 19), x(5), 1));
moves('tensorScatterUpdate', (op, x) => op(x(2, 19), ints([[1]]), x(1, 19)));
moves('sparseToDense', (op, x) => op(ints([4, 0, 2]), x(3), [5], x()));
moves('booleanMask booleanMaskAsync', one([false, true]));
moves('roll', one(5, 1));
moves('diagonal', one());
moves('takeAlongAxis', one([[18, -2]], 1));
ops('image.flipLeftRight', BUT_INT32, image(), selects);
ops('image.grayscaleToRGB', REALS, withArguments([4, 5, 1]), selects);
moves('raggedGather', (op, x) => op([ints([0, 2, 5])], x(5, 3), ints([1, 0]), 1));
moves('raggedTensorToTensor', (op, x) => op(ints([2, 4]), x(5), x(), [ints([0, 2, 5])], ['ROW_SPLITS']));
moves('sparse.sparseFillEmptyRows', (op, x) =>
  op(
    ints([
      [0, 1],
      [2, 0],
    ]),
    x(2),
    ints([4, 2]),
    x(),
  ),
);
for (const rank of [1, 2, 3, 4]) {
  moves(`slice${rank}d`, withArguments(ofRank(rank), 1));
  moves(`reverse${rank}d`, withArguments(ofRank(rank)));
  moves(`pad${rank}d`, withArguments(ofRank(rank), rank === 1 ? [1, 1] : margins(rank)));
  moves(`concat${rank}d`, (op, x) => op([x(...ofRank(rank)), x(...ofRank(rank))]));
}

// Searching and grouping.
ops('unique', DTYPES, withArguments([19]), picks);
ops('setdiff1dAsync', DTYPES, (op, x) => op(x(19), x(2)), picks);
ops('searchSorted lowerBound upperBound', ORDERED, (op, x) => op(x.of([1, 2, 2, 5]), x(19)), selects);
ops('inTopKAsync', REALS, (op, x) => op(x(2, 19), ints([3, 4]), 6), selects);
ops('scatterND', NUMERIC, (op, x) => op(ints([[1], [1], [3]]), x(3, 7), [4, 7]), linear);
ops('unsortedSegmentSum', NUMERIC, (op, x) => op(x(3, 19), ints([2, 0, 2]), 4), linear);
const unsorted = (op, x) => op(x(3, 19), ints([1, 0, 1]), 2);
ops('unsortedSegmentMin unsortedSegmentMax', REALS, unsorted, selects);
ops('unsortedSegmentMean', NUMERIC, unsorted);
ops('nonzero', REALS, one(), skipsNaN);
const segmented = (op, x) => op(x(3, 19), ints([2, 0, 1]), ints([0, 0, 2]));
ops('sparse.sparseSegmentSum', NUMERIC, segmented, linear);
ops('sparse.sparseSegmentMean', [...NUMBERS, ...COMPLEX], segmented, truncates);
ops('bincount denseBincount', NUMERIC, (op, x) => op(ints([2, 0, 2]), x(3), 4), linear);
ops('raggedRange', NUMBERS, (op, x) => op(x.of([0, 1]), x.of([5, 3]), x.of([2, 1])));

// Products and windows.
ops('matMul', NUMERIC, (op, x) => op(x(2, 1, 3, 5), x(1, 2, 5, 19)), bilinear);
ops('attention', REALS, (op, x) => op(x(4, 3, 5), x(2, 19, 5), x(2, 19, 6), {scale: 0.01}));
ops('rotary', REALS, withArguments([2, 3, 6], [0, 1, 7]));
ops('fused.matMul', NUMERIC, (op, x) => op({a: x(3, 5), b: x(5, 19), bias: x(19)}));
ops('dot', NUMERIC, two, bilinear);
ops('outerProduct', NUMERIC, (op, x) => op(x(3), x(19)), bilinear);
ops('einsum', NUMERIC, (op, x) => op('ij,kj->ki', x(2, 19), x(3, 19)), bilinear);
ops('conv1d', FLOATS, (op, x) => op(x(2, 7, 3), x(2, 3, 5), 1, 'same'));
ops('conv2d depthwiseConv2d', FLOATS, (op, x) => op(x(1, 4, 5, 3), x(2, 2, 3, 7), 1, 'same'));
ops('fused.conv2d fused.depthwiseConv2d', FLOATS, (op, x) =>
  op({x: x(1, 4, 5, 3), filter: x(3, 3, 3, 1), strides: 1, pad: 'same', activation: 'relu6'}),
);
ops('conv3d', FLOATS, (op, x) => op(x(1, 3, 4, 2, 5), x(2, 2, 2, 5, 3), 1, 'same'));
ops('conv2dTranspose', FLOATS, (op, x) => op(x(1, 2, 2, 5), x(3, 3, 7, 5), [1, 4, 4, 7], 2, 'same'));
ops('conv3dTranspose', FLOATS, (op, x) => op(x(1, 2, 2, 2, 5), x(2, 2, 2, 3, 5), [1, 4, 4, 4, 3], 2, 'same'));
ops('separableConv2d', FLOATS, (op, x) => op(x(1, 4, 5, 3), x(2, 2, 3, 2), x(1, 1, 6, 7), 1, 'same'));
ops('dilation2d', REALS, (op, x) => op(x(1, 4, 5, 3), x(2, 2, 3), 1, 'same'), skipsNaN);
ops('maxPool maxPoolWithArgmax', REALS, image(2, 1, 'same'), picks);
ops('pool', REALS, image(2, 'max', 'same'), picks);
ops('maxPool3d', REALS, volume(2, 1, 'same'), picks);
ops('avgPool', FLOATS, image(2, 1, 'same'));
ops('avgPool3d', FLOATS, volume(2, 1, 'same'));
ops('localResponseNormalization', FLOATS, image(1));
for (const rank of [2, 3, 4]) {
  ops(`batchNorm batchNorm${rank}d`, REALS, (op, x) => op(x(...ofRank(rank)), x(6), x.of(4), x(6), x(6)));
}

// Images.
ops('image.resizeBilinear image.resizeBicubic', REALS, image([7, 6]));
ops('image.resizeNearestNeighbor', DTYPES, image([7, 6]), selects);
ops('image.cropAndResize', REALS, image([[0.1, 0.1, 0.8, 0.9]], [1], [2, 3]));
ops('image.transform', FLOATS, image([[1, 0, 1, 0, 1, 0, 0, 0]]));
ops('image.rotateWithOffset', REALS, image(1), selects);
// Greys, which every integer dtype keeps, and whose brightness in floats is just below their value.
ops(
  'image.rgbToGrayscale',
  REALS,
  (op, x) =>
    op(
      x.of([
        [0, 0, 0],
        [1, 1, 1],
        [100, 100, 100],
      ]),
    ),
  {round: Math.ceil},
);
ops('image.threshold', REALS, withArguments([4, 5, 1], 'binary', false, 0.01), skipsNaN);
for (const kind of ['', 'WithScore', 'Padded']) {
  const names = `image.nonMaxSuppression${kind} image.nonMaxSuppression${kind}Async`;
  ops(names, FLOATS, (op, x) => op(x(7, 4), x(7), 3), skipsNaN);
}

// Signals, factorisations and training.
ops('rfft spectral.rfft', REALS, one());
ops('signal.stft', REALS, withArguments([19], 8, 4));
ops('linalg.qr linalg.gramSchmidt', REALS, (op, x) =>
  op(
    x.of([
      [1, 0, 2],
      [0, 3, 1],
    ]),
  ),
);
ops('losses.computeWeightedLoss', REALS, two);
const loss =
  (...rest) =>
  (op, x) =>
    op(x(2, 19), x(2, 19), ...rest);
ops(
  'losses.absoluteDifference losses.meanSquaredError losses.hingeLoss losses.huberLoss losses.logLoss',
  REALS,
  loss(),
);
ops('losses.sigmoidCrossEntropy losses.softmaxCrossEntropy', REALS, loss());
ops('losses.cosineDistance', REALS, loss(1));
ops('movingAverage', NUMERIC, loss(0.5, 2));
ops('basicLSTMCell', FLOATS, (op, x) => op(x(), x(5, 8), x(8), x(1, 3), x(1, 2), x(1, 2)));
ops('dropout', FLOATS, one(0.5, null, 1));
ops('multinomial', FLOATS, (op, x) => op(x.of([[1, 0, 2]]), 19, 1));

// These take no float64, so they are held to the first of their dtypes.
ops('logicalAnd logicalOr logicalXor', ['bool'], two);
ops('logicalNot all any whereAsync', ['bool'], one());
const bits = ['int64', ...INTEGERS];
ops('bitwiseAnd bitwiseOr bitwiseXor', [...bits, 'bool'], two);
// Only the lowest bit is the same for a bool and an integer.
ops('bitwiseNot', [...bits, 'bool'], (op, x) => tf.tidy(() => tf.bitwiseAnd(op(x(2, 19)), x.of(1))));
ops('leftShift rightShift', bits, byPositive);
ops('populationCount', bits, (op, x) => op(x.of([0, 1, 7, 100])));
ops('oneHot', bits, one(8));
ops('math.confusionMatrix', REALS, (op, x) => op(x.of([0, 1, 1]), x.of([1, 1, 0]), 2));
ops('broadcastArgs', ['int32'], (op, x) => op(x.of([3, 1]), x.of([4])));
ops('sparse.sparseReshape', bits, (op, x) => op(x.of([[1, 2]]), x.of([2, 3]), x.of([6])));
ops('fft ifft irfft spectral.fft spectral.ifft spectral.irfft', NUMERIC, one());
ops('fft2 ifft2', NUMERIC, one());
ops('fftshift ifftshift', DTYPES, one(), selects);
ops('convolve correlate', NUMERIC, (op, x) => op(x(19), x(4), 'same'), bilinear);
ops('signal.inverseStft', COMPLEX, withArguments([2, 5], 8, 4));
ops('string.stringSplit', ['string'], withArguments([5], ' '));
ops('string.stringToHashBucketFast', ['string'], one(5));
ops('string.staticRegexReplace', ['string'], one('1', '2'));
ops('string.stringNGrams', ['string'], (op, x) => op(x(5), ints([0, 5]), '', [2], '', '', 0, false));

/** The public functions that compute on no tensor. */
export const OTHERS = `
  tensor scalar tensor1d tensor2d tensor3d tensor4d tensor5d tensor6d fill zeros ones range linspace eye buffer rand
  randomUniform randomUniformInt randomNormal truncatedNormal randomStandardNormal randomGamma cosineWindow
  enclosingPowerOfTwo signal.hannWindow signal.hammingWindow signal.linearToMelWeightMatrix signal.inverseStftWindowFn
  fftfreq rfftfreq broadcastShapes upcastType multiRNNCell
  compile tidy keep dispose memory print time nextFrame ready getBackend setBackend getThreadsCount setThreadsCount Tensor TensorBuffer
  grad grads valueAndGrad valueAndGrads variableGrads customGrad jacobian hessian variable Variable disposeVariables Optimizer train
  QuantizedMatrix dequantize enableProdMode default browser data queue util`
  .trim()
  .split(/\s+/);
