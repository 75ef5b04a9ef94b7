// Starts a chain at each convolution, and extends it with the kernels that the convolution can take on.
import type {FusedConv2DAttrs, KernelFunc, NamedTensorInfoMap, TensorInfo} from '@tensorflow/tfjs-core';
import {op} from '../core/op.js';
import type {Tensor} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import type {TilewiseBackend} from './backend.js';
import {Chain, type Fused} from './chain.js';
import {folds, type Fold} from './folds.js';
import {convert, type Inputs, type Kernel} from './kernel.js';
import {kernels} from './kernels/index.js';

/** Gives a kernel's result without computing it, or nothing if the kernel must run now. */
type Postponer = (backend: TilewiseBackend, infos: NamedTensorInfoMap, attrs: never) => TensorInfo | undefined;

/** The fused kernel that stands in for each convolution. */
const FUSED: Record<string, string> = {
  Conv2D: 'FusedConv2D',
  FusedConv2D: 'FusedConv2D',
  DepthwiseConv2dNative: 'FusedDepthwiseConv2D',
  FusedDepthwiseConv2D: 'FusedDepthwiseConv2D',
};

const isFloat = (info: TensorInfo | undefined): boolean => info?.dtype === 'float32';

/** The caller may change its arrays before the chain runs. */
const copied = <T>(value: T): T => (Array.isArray(value) ? (value.map(copied) as T) : value);

function starter(name: string): Postponer {
  const fusedKernel = kernels[FUSED[name]];
  const start = op(name, (backend: TilewiseBackend, infos: NamedTensorInfoMap, attrs: FusedConv2DAttrs) => {
    const {x, filter, bias} = convert(backend, infos);
    const [strides, pad, dilations] = [copied(attrs.strides), copied(attrs.pad), copied(attrs.dilations)];
    const {dataFormat, dimRoundingMode} = attrs;
    const convolve = (x: Tensor, {activation, ...operands}: Fused) =>
      fusedKernel({x, ...operands}, {
        strides,
        pad,
        dilations,
        dataFormat,
        dimRoundingMode,
        activation,
      } as never) as Tensor;
    // A batch of no images meets every check, and gives the shape, at no cost.
    const {shape} = convolve(allocate([0, ...x.shape.slice(1)], 'float32'), {filter, bias, activation: 'linear'});
    const chain = new Chain([x.shape[0], ...shape.slice(1)], name.includes('Depthwise'), (fused) =>
      convolve(held, fused),
    );
    const held: Tensor = chain.hold(x);
    return backend.promise(
      chain.append({filter: chain.hold(filter), bias: bias && chain.hold(bias), activation: 'linear'}),
      chain,
    );
  });
  return (backend, infos, attrs: FusedConv2DAttrs) => {
    const {x, filter, bias} = infos;
    const isPlain = (attrs.activation ?? 'linear') === 'linear' && (!bias || (isFloat(bias) && bias.shape.length <= 1));
    if (!isPlain || !isFloat(x) || !isFloat(filter) || attrs.dataFormat === 'NCHW') return;
    if (x!.shape.length !== 4 || x!.shape.includes(0)) return;
    backend.limitChains();
    return start(backend, infos, attrs);
  };
}

function extender(name: string, kernel: Kernel, fold: Fold): Postponer {
  const extend = op(
    name,
    (backend: TilewiseBackend, infos: NamedTensorInfoMap, attrs: never, key: string, otherKey?: string) => {
      // This runs the other operand's chain, which may be the same one.
      const given = otherKey ? backend.input(infos[otherKey]!) : undefined;
      const chain = backend.chainEndingIn(infos[key]!);
      const changes = chain && fold(chain, given!, attrs);
      if (!changes) return;
      const fused: Record<string, unknown> = {...chain.last.fused};
      for (const [part, value] of Object.entries(changes))
        fused[part] = typeof value === 'string' ? value : chain.hold(value);
      const others: Inputs = otherKey ? {[otherKey]: chain.hold(given!)} : {};
      const follow = (previous: Tensor) => kernel({[key]: previous, ...others}, attrs) as Tensor;
      return backend.promise(chain.append(fused as unknown as Fused, follow), chain);
    },
  );
  return (backend, infos, attrs) => {
    const keys = Object.keys(infos);
    // Prelu's slopes cannot be the convolution's result.
    const at = keys.findLastIndex((key) => key !== 'alpha' && infos[key] && backend.chainEndingIn(infos[key]));
    if (at < 0 || keys.length > 2 || !keys.every((key) => isFloat(infos[key]))) return;
    return extend(backend, infos, attrs, keys[at], keys[1 - at]);
  };
}

/** `eager`, which runs the kernel `name` at once, preceded by an attempt to postpone it where that can pay. */
export function postponing(name: string, eager: KernelFunc): KernelFunc {
  const postpone = name in FUSED ? starter(name) : name in folds && extender(name, kernels[name], folds[name]);
  if (!postpone) return eager;
  return (call) => postpone(call.backend as TilewiseBackend, call.inputs, (call.attrs ?? {}) as never) ?? eager(call);
}
