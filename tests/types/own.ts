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
