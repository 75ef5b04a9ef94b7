// TypeScript as it is written for tfjs. It must compile against tilewise and, with only this import changed, against tfjs.
import * as tf from 'tilewise';

/** Compiles only where `value` has exactly the type `Want`, which a plain annotation would steer rather than check. */
declare function typeOf<Have>(value: Have): {
  is<Want>(...mismatch: (<X>() => X extends Have ? 1 : 2) extends <X>() => X extends Want ? 1 : 2 ? [] : [never]): void;
};

tf.enableProdMode();
const matrix = tf.tensor2d([1, 2, 3, 4], [2, 2]);
const vector = tf.tensor1d([0, 1], 'int32');
const anyRank = tf.tensor([1, 2]);
const images = tf.ones<tf.Rank.R4>([1, 4, 4, 1]);

// The rank decides the types of the shape and of the nested values.
typeOf(matrix).is<tf.Tensor<tf.Rank.R2>>();
typeOf(matrix.shape).is<[number, number]>();
typeOf(matrix.arraySync()[0][1]).is<number>();
typeOf(await images.array()).is<number[][][][]>();
typeOf(tf.scalar(1).arraySync()).is<number>();
typeOf(anyRank.arraySync() as number[][]).is<number[][]>();
typeOf(anyRank.shape[0]).is<number>();
export const shape: tf.ShapeMap[tf.Rank.R3] = [...matrix.shape, 3];
export const rank: tf.Rank = tf.Rank.R2;
export const wider: tf.Tensor[] = [matrix, vector, images];
// @ts-expect-error: the ranks differ.
export const wrong: tf.Tensor3D = matrix;
// @ts-expect-error: the rank is not known.
export const unknown: tf.Tensor2D = anyRank;
// @ts-expect-error: relu keeps the rank.
export const changed: tf.Tensor3D = tf.relu(matrix);

// Ops that keep the type of their input.
export function generic<T extends tf.Tensor>(x: T): T[] {
  const copy = x.clone().toFloat().neg();
  return [tf.tidy(() => tf.relu(x)), tf.keep(copy), x.relu(), x.add(1).mul(2), tf.cast(x, 'int32'), tf.softmax(x)];
}
export const ranked = <R extends tf.Rank>(x: tf.Tensor<R>): tf.Tensor<R> => tf.zeros<R>(x.shape).add(x);
typeOf(tf.transpose(matrix)).is<tf.Tensor2D>();
typeOf(tf.concat([matrix, matrix], 1)).is<tf.Tensor2D>();
typeOf(tf.where(matrix.greater(1), matrix, 0)).is<tf.Tensor2D>();
typeOf(tf.topk(matrix).values).is<tf.Tensor2D>();
typeOf(matrix.topk().indices).is<tf.Tensor2D>();
typeOf(vector.unique().indices).is<tf.Tensor1D>();
typeOf(matrix.slice(0, 1).sqrt()).is<tf.Tensor2D>();
typeOf(anyRank.reshapeAs(matrix)).is<tf.Tensor2D>();
typeOf(tf.maxPool(tf.conv2d(images, images, 1, 'same'), 2, 2, 'valid')).is<tf.Tensor4D>();
typeOf(tf.fused.conv2d({x: images, filter: images, strides: 1, pad: 'same'})).is<tf.Tensor4D>();
typeOf(tf.image.resizeBilinear(images, matrix.shape)).is<tf.Tensor4D>();
typeOf(tf.batchNorm(matrix, vector, vector)).is<tf.Tensor2D>();
typeOf(matrix.batchNorm(vector, vector)).is<tf.Tensor2D>();
typeOf(tf.relu([1, 2])).is<tf.Tensor>();

// Ops whose result the caller names, by a type argument, an annotation or a cast.
typeOf(tf.add(matrix, 1)).is<tf.Tensor>();
typeOf(tf.add<tf.Tensor2D>(matrix, matrix)).is<tf.Tensor2D>();
typeOf(matrix.expandDims<tf.Tensor3D>(0)).is<tf.Tensor3D>();
typeOf(matrix.split<tf.Tensor2D>(2)).is<tf.Tensor2D[]>();
typeOf(tf.reshape<tf.Rank.R1>(matrix, [4])).is<tf.Tensor1D>();
typeOf(matrix.reshape([1, 2, 2, 1]) as tf.Tensor4D).is<tf.Tensor4D>();
export const named: tf.Tensor2D[] = [
  tf.zeros([2, 2]),
  tf.randomNormal([2, 2]),
  tf.matMul(matrix, matrix),
  anyRank.cast('bool'),
];
export const totals: tf.Scalar[] = [tf.sum(matrix), matrix.mean(), tf.losses.meanSquaredError(matrix, matrix)];

// Ops of one rank.
typeOf(matrix.flatten()).is<tf.Tensor1D>();
typeOf(vector.as3D(1, 1, 2)).is<tf.Tensor3D>();
typeOf(tf.range(0, 4)).is<tf.Tensor1D>();
typeOf(tf.eye(2)).is<tf.Tensor2D>();
typeOf(tf.slice2d(matrix, [0, 0], [1, 1])).is<tf.Tensor2D>();
typeOf(tf.concat2d([matrix, matrix], 0)).is<tf.Tensor2D>();
typeOf(await tf.whereAsync(anyRank)).is<tf.Tensor2D>();
typeOf(await tf.image.nonMaxSuppressionAsync(matrix, vector, 1)).is<tf.Tensor1D>();
export const read = (pixels: tf.PixelData): tf.Tensor3D => tf.browser.fromPixels(pixels);
const cell = (data: tf.Tensor2D, c: tf.Tensor2D, h: tf.Tensor2D) => tf.basicLSTMCell(1, matrix, vector, data, c, h);
typeOf(tf.multiRNNCell([cell], matrix, [matrix], [matrix])[1]).is<tf.Tensor2D[]>();

// Buffers.
const cells: tf.TensorBuffer<tf.Rank.R2, 'int32'> = tf.buffer([2, 2], 'int32');
typeOf(cells.toTensor()).is<tf.Tensor2D>();
typeOf(cells.get(0, 0)).is<number>();
typeOf(matrix.bufferSync()).is<tf.TensorBuffer<tf.Rank.R2>>();

// Containers and plain values.
const outputs: tf.NamedTensorMap = {matrix};
const object: tf.TensorContainerObject = {outputs, count: 1};
const list: tf.TensorContainerArray = [object, vector];
tf.dispose(list);
tf.dispose();
export const make = (values: tf.RecursiveArray<number>, value: tf.ScalarLike) => [tf.tensor(values), tf.scalar(value)];

// Gradients and training.
const weight = matrix.variable(true, 'weight');
typeOf(weight).is<tf.Variable<tf.Rank.R2>>();
typeOf(tf.variable(vector)).is<tf.Variable<tf.Rank.R1>>();
typeOf(tf.grad((x) => x.square())([1, 2])).is<tf.Tensor>();
typeOf(tf.grads((a, b) => a.mul(b))([matrix, vector])).is<tf.Tensor[]>();
typeOf(tf.valueAndGrad((x: tf.Tensor2D): tf.Scalar => x.sum())(matrix).grad).is<tf.Tensor2D>();
typeOf(tf.variableGrads(() => weight.sum(), [weight]).grads).is<tf.NamedTensorMap>();
export const doubled = tf.customGrad((x, save) => {
  (save as tf.GradSaveFunc)([x as tf.Tensor]);
  return {value: (x as tf.Tensor).mul(2), gradFunc: (dy: tf.Tensor, saved: tf.Tensor[]) => [dy.mul(saved[0])]};
});
const optimizer: tf.Optimizer = tf.train.adam();
optimizer.minimize(() => weight.square().sum(), true)?.print();
await optimizer.setWeights(await optimizer.getWeights());
