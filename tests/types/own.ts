// What the types offer beyond tfjs's.
import * as tf from 'tilewise';

const matrix = tf.tensor2d([[1n, 2n]]);
export const big: bigint = matrix.arraySync<bigint>()[0][1];
export const floats: Float32Array = matrix.dataSync<'float32'>();
export const numbers: number[] = tf.util.flatten([[1], [2, 3]]);
// An input may have any rank, as far as the compiler goes.
tf.conv2d(tf.ones([1, 4, 4, 1]), tf.ones([1, 1, 1, 1]), 1, 'same');

// @ts-expect-error: it may also be a Float64Array or the like.
export const narrow: Float32Array | Int32Array | Uint8Array = matrix.dataSync();
// @ts-expect-error: chained methods check their arguments.
matrix.reshape('flat');

// A parameter of a compiled function is a tensor unless it says otherwise.
export const scaled: tf.Tensor = tf.compile((x, by: number) => x.mul(by))(matrix, 2);
export const named: tf.Tensor = tf.compile<[tf.Tensor], tf.Tensor>((x) => x.neg())(matrix);
export const compileAny = <Args extends unknown[], Result>(fn: (...args: Args) => Result) => tf.compile(fn);
// @ts-expect-error: a tensor has no such method.
tf.compile((x) => x.nothing());

export const tidyAny = <T>(fn: () => T): T => tf.tidy(fn);
export const pair: [tf.Tensor, number] = tf.tidy(() => [matrix.neg(), 1]);
// @ts-expect-error: the scope would close at the first await.
tf.tidy(async () => matrix.neg());
// @ts-expect-error: the same.
tf.tidy('name', () => Promise.resolve(matrix));
// @ts-expect-error: the trace would end there.
tf.compile(async (x) => x.neg());

export const corner: number = matrix.T.at(0, '::-1', null)
  .with([matrix.greater(1), '...'], 0)
  .item();
export const changed: tf.Tensor2D = matrix.with(0, 1);
