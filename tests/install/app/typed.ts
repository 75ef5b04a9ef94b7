import byDefault, * as tf from 'tilewise';
import {loadNpy, saveNpy} from 'tilewise/npy';
import {InferenceSession} from 'tilewise/onnx';

const x: tf.Tensor = loadNpy(saveNpy(tf.tensor([1, 2, 3])));
export const shape: number[] = tf.linalg.bandPart(x.add(1).tile([2]).reshape([2, 3]), 0, 0).shape;
export const same: byDefault.Tensor = byDefault.clone(x);
export const session: Promise<InferenceSession> = InferenceSession.create('model.onnx');

// @ts-expect-error: handles are internal.
export const handle = x.handle;
// @ts-expect-error: chained methods check their arguments.
x.reshape('flat');
