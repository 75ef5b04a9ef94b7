// Each takes `image`, float32 of shape [height, width, 3] from 0 to 1. They are text so that the page shows what it runs.
export const FILTERS = {
  Edges: `const sobel = tf.tensor([[1, 0, -1], [2, 0, -2], [1, 0, -1]]);
const both = tf.stack([sobel, sobel.transpose()], 2).expandDims(2);
const grey = image.mean(2, true).mirrorPad([[1, 1], [1, 1], [0, 0]], 'symmetric');
return tf.conv2d(grey, both, 1, 'valid').norm(2, 2, true).mul([1.5, 2.2, 3]);`,

  Blur: `const bell = tf.range(-10, 11).square().div(-50).softmax();
const along = (shape) => bell.reshape(shape).tile([1, 1, 3, 1]);
return image.padWith([[10, 10], [10, 10], [0, 0]], 'edge')
  .depthwiseConv2d(along([21, 1, 1, 1]), 1, 'valid')
  .depthwiseConv2d(along([1, 21, 1, 1]), 1, 'valid');`,

  Mosaic: `const [height, width] = image.shape;
const tiles = tf.avgPool(image, 16, 16, 'same');
return tf.image.resizeNearestNeighbor(tiles, [height, width]);`,

  Kaleidoscope: `const [height, width] = image.shape.map((size) => Math.ceil(size / 3));
const small = tf.image.resizeBilinear(image, [height, width]);
return small.mirrorPad([[height, height], [width, width], [0, 0]], 'symmetric');`,
};
