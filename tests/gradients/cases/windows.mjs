import * as tf from 'tilewise';
import {check} from '../differences.mjs';
import {ACTIVATIONS} from './dense.mjs';

const MARGINS = [[0, 0], [1, 2], [0, 1], [0, 0]]; // prettier-ignore
/** Strides, padding and dilations. */
const GEOMETRIES = [[1, 'same', 1], [[2, 1], 'valid', 1], [3, 'same', 1], [2, MARGINS, 1], [1, 1, [2, 1]]]; // prettier-ignore
const IMAGES = [2, 6, 5, 3];

const planar = GEOMETRIES.flatMap(([strides, pad, dilations]) => {
  const named = (name) => `${name} ${JSON.stringify([strides, pad, dilations])}`;
  return [
    check(named('conv2d'), [IMAGES, [3, 2, 3, 2]], (x, w) => x.conv2d(w, strides, pad, 'NHWC', dilations)),
    check(named('depthwiseConv2d'), [IMAGES, [3, 2, 3, 2]], (x, w) =>
      x.depthwiseConv2d(w, strides, pad, 'NHWC', dilations),
    ),
    ...['max', 'avg'].map((kind) =>
      check(named(`${kind} pool`), [IMAGES], (x) => x.pool([3, 2], kind, pad, dilations, strides)),
    ),
    check(named('dilation2d'), [IMAGES, [3, 2, 3]], (x, w) => x.dilation2d(w, strides, pad, dilations)),
  ];
});

const fused = ['conv2d', 'depthwiseConv2d'].flatMap((name) =>
  [...ACTIVATIONS.map((activation) => [activation, 'NHWC']), ['prelu', 'NCHW'], ['linear', 'NCHW']].map(
    ([activation, dataFormat]) => {
      const channels = name === 'conv2d' ? 2 : 6;
      return check(
        `fused.${name} ${activation} ${dataFormat}`,
        [[1, 3, 4, 3], [2, 2, 3, 2], [channels], [channels]],
        (x, filter, bias, slopes) =>
          tf.fused[name]({
            x,
            filter,
            strides: 1,
            pad: 'same',
            dataFormat,
            bias,
            activation,
            preluActivationWeights: slopes,
          }),
      );
    },
  ),
);

// prettier-ignore
export default [
  ...planar,
  ...fused,
  check('conv1d', [[2, 7, 2], [3, 2, 3]], (x, w) => x.conv1d(w, 2, 'same')),
  check('conv2d, channels first and with no batch', [[2, 4, 5], [2, 3, 2, 3]], (x, w) => x.conv2d(w, 1, 'valid', 'NCHW')),
  check('conv2d of no images', [[0, 4, 4, 2], [2, 2, 2, 3]], (x, w) => [x.conv2d(w, 1, 'same'), x.depthwiseConv2d(w, 1, 'same')]),
  check('conv2d with two geometries', [IMAGES, [2, 2, 3, 3]], (x, w) => x.conv2d(w, 2, 'same').conv2d(w, 1, 'valid')),
  check('conv3d', [[1, 3, 4, 4, 2], [2, 2, 3, 2, 2]], (x, w) => x.conv3d(w, [1, 2, 1], 'same')),
  check('conv2dTranspose', [[2, 3, 2, 2], [3, 3, 4, 2]], (x, w) => x.conv2dTranspose(w, [2, 5, 4, 4], 2, 'same')),
  check('conv2dTranspose of spare pixels', [[1, 3, 3, 2], [2, 2, 1, 2]], (x, w) => x.conv2dTranspose(w, [1, 3, 3, 1], 1, 'valid')),
  check('conv3dTranspose', [[1, 2, 2, 2, 2], [2, 2, 2, 3, 2]], (x, w) => x.conv3dTranspose(w, [1, 4, 4, 3, 3], 2, 'same')),
  check('depthwiseConv2d, channels first', [[2, 4, 5], [2, 2, 2, 1]], (x, w) => x.depthwiseConv2d(w, 2, 'same', 'NCHW')),
  check('separableConv2d', [[4, 4, 2], [2, 2, 2, 2], [1, 1, 4, 3]], (x, d, p) => x.separableConv2d(d, p, 1, 'same')),
  check('pooling that rounds up', [[5, 5, 2]], (x) => [x.maxPool(2, 2, 0, 'ceil'), x.avgPool(2, 2, 0, 'ceil'), x.avgPool(5, 1, 'same')]),
  check('pooling in three dimensions', [[1, 3, 4, 4, 2]], (x) => [x.maxPool3d(2, 1, 'same'), x.avgPool3d(3, 2, 'same')]),
  check('pooling of no images', [[0, 4, 4, 2]], (x) => [x.maxPool(2, 2, 'same'), x.avgPool(2, 2, 'same')]),
  check('maxPool of tied copies', [[2, 2, 2]], (x) => x.tile([2, 2, 1]).maxPool(3, 1, 'same')),
  check('maxPoolWithArgmax', [IMAGES], (x) => Object.values(x.maxPoolWithArgmax(3, 2, 'same'))),
  check('dilation2d, three times', [[3, 3, 1], [2, 2, 1]], (x, w) => [x.dilation2d(w, 1, 'same'), x.maxPool(2, 1, 'same')], {orders: 3}),
  check('localResponseNormalization', [[2, 2, 6]], (x) => x.localResponseNormalization(2, 1, 0.5, 0.75), {orders: 3}),
];
