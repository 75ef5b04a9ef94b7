// Adapts a function of our tensors to the way that tfjs calls a kernel.
import type {KernelFunc, NamedTensorInfoMap, TensorInfo} from '@tensorflow/tfjs-core';
import {isTfjsDtype, type DataType} from '../core/dtype.js';
import {expected} from '../core/errors.js';
import {op} from '../core/op.js';
import type {Tensor} from '../core/tensor.js';
import type {TilewiseBackend} from './backend.js';

/** A kernel's inputs by name, or by position where it takes a list. An optional one may be missing. */
export type Inputs = Record<string, Tensor>;
/** Each kernel declares its own attributes, with tfjs's types. */
export type Kernel = (inputs: Inputs, attrs: never) => Tensor | Tensor[];
export type Kernels = Record<string, Kernel>;

/** An op's named results as a kernel's list. */
export const inOrder = <Name extends string>(results: Record<Name, Tensor>, ...names: Name[]): Tensor[] =>
  names.map((name) => results[name]);

/** Kernels whose result, as in tfjs's own backends, has the data id of their one input. */
const VIEWS = ['Reshape', 'ExpandDims'];

function convert(backend: TilewiseBackend, infos: NamedTensorInfoMap): Inputs {
  const inputs: Record<string, Tensor | Tensor[]> = {};
  for (const name in infos) {
    const info = infos[name] as TensorInfo | TensorInfo[] | undefined;
    if (info) inputs[name] = Array.isArray(info) ? info.map((item) => backend.input(item)) : backend.input(info);
  }
  return inputs as Inputs;
}

export function kernelFunction(name: string, kernel: Kernel): KernelFunc {
  const run = op(name, (backend: TilewiseBackend, infos: NamedTensorInfoMap, attrs?: {dtype?: unknown}) => {
    // tfjs would throw on such a result only after it had taken it, and never free it.
    if (attrs?.dtype != null && !isTfjsDtype(attrs.dtype as DataType)) expected('dtype', "one of tfjs's", attrs.dtype);
    return kernel(convert(backend, infos), (attrs ?? {}) as never);
  });
  const isView = VIEWS.includes(name);
  return ({inputs, attrs, backend: given}) => {
    const backend = given as TilewiseBackend;
    const result = run(backend, inputs, attrs);
    if (Array.isArray(result)) return result.map((tensor) => backend.output(tensor));
    if (!isView) return backend.output(result);
    const {dataId, dtype} = (inputs.x ?? inputs.input)!;
    result.dispose();
    backend.incRef(dataId);
    return {dataId, dtype, shape: result.shape};
  };
}

/** The kernel behind `clone`. It does not look at the data, so a postponed result stays so. */
export const identity: KernelFunc = ({inputs, backend}) => {
  const {dataId, shape, dtype} = inputs.x!;
  (backend as TilewiseBackend).incRef(dataId);
  return {dataId, shape, dtype};
};
