// Copies the outputs of a run out of wasm memory.
import {expected, refuse} from '../core/errors.js';
import type {Tensor as Stored} from '../core/tensor.js';
import {narrowToHalves} from '../files/halves.js';
import type {ValueMetadata} from './metadata.js';
import {Tensor, type TensorData, type TensorType} from './tensor.js';
import {quoted} from './errors.js';
import {sameShape} from '../core/shape.js';

/** @internal The output that `stored` holds, in `into` if the caller has given a tensor for it. */
export function resultOf(stored: Stored, {name, type: declared}: ValueMetadata, into?: Tensor | null): Tensor {
  const isHalves = declared === 'float16' && stored.dtype === 'float32';
  const type = isHalves ? declared : (stored.dtype as TensorType);
  const data = isHalves ? narrowToHalves(stored.view() as Float32Array) : (stored.dataSync() as TensorData);
  if (!into) return Tensor.unread(type, data, [...stored.shape]);
  if (typeof into.type !== 'string') expected(`what fetches has for ${quoted(name)}`, 'a Tensor or null', into);
  if (into.type !== type || !sameShape(into.dims, stored.shape))
    refuse(`the output ${quoted(name)} is ${type} [${stored.shape}], but its tensor is ${into.type} [${into.dims}]`);
  const [source, target] = [new Tensor(type, data).data, into.data];
  if (Array.isArray(target)) Object.assign(target, source);
  else target.set(source as never);
  return into;
}
