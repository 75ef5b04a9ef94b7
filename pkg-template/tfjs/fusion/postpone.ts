// Starts a chain at each convolution, and extends it with the kernels that the convolution can take on.
import type {FusedConv2DAttrs, KernelFunc, NamedTensorInfoMap, TensorInfo} from '@tensorflow/tfjs-core';
import {Refusal} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import {allocate} from '../../core/upload.js';
import type {TilewiseBackend} from '../backend.js';
import {kernels} from '../kernels/index.js';
import {Chain, convolve, type Fused} from './chain.js';
import {folds, isPerChannel} from './folds.js';

/** Describes a kernel's result without computing it, or gives nothing if the kernel must run now. */
type Postponer = (backend: TilewiseBackend, infos: NamedTensorInfoMap, attrs: never) => TensorInfo | undefined;

const CONVOLUTIONS = ['Conv2D', 'FusedConv2D', 'DepthwiseConv2dNative', 'FusedDepthwiseConv2D'];

/** Each holds on to its convolution's input. Branches of a network that run in turns seldom need more than two. */
const MAX_CHAINS = 4;

/** A larger result may well not fit in memory, which the call itself should report. */
const MAX_SIZE = 2 ** 26;

const isFloat = (info: TensorInfo | undefined): info is TensorInfo => info?.dtype === 'float32';

/** The caller may change its arrays before the chain runs. */
const copied = <T>(value: T): T => (Array.isArray(value) ? (value.map(copied) as T) : value);

function equal(a: unknown, b: unknown): boolean {
  if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return a === b;
  for (let i = 0; i < a.length; i++) if (!equal(a[i], b[i])) return false;
  return true;
}

/** The shape that each filter gave when it was last used, and everything else that this depends on. */
const lastUses = new WeakMap<Tensor, {geometry: unknown[]; shape: number[]}>();

/** The shape of the convolution's result, unless it is too large or would be refused. */
function resultShape(fused: Fused, input: number[], isDepthwise: boolean): number[] | undefined {
  const geometry = [
    isDepthwise,
    input,
    fused.strides,
    fused.pad,
    fused.dilations,
    fused.dataFormat,
    fused.dimRoundingMode,
  ];
  const lastUse = lastUses.get(fused.filter);
  if (lastUse && equal(lastUse.geometry, geometry)) return lastUse.shape;
  try {
    // A batch of no images meets every check, with nothing to compute.
    const empty = convolve({...fused, x: allocate([0, ...input.slice(1)], 'float32'), bias: undefined}, isDepthwise);
    const shape = [input[0], ...empty.shape.slice(1)];
    if (sizeOf(shape) > MAX_SIZE) return;
    lastUses.set(fused.filter, {geometry, shape});
    return shape;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

function starter(name: string): Postponer {
  const isDepthwise = name.includes('Depthwise');
  return op(name, (backend: TilewiseBackend, {x, filter, bias}: NamedTensorInfoMap, attrs: FusedConv2DAttrs) => {
    if ((attrs.activation ?? 'linear') !== 'linear' || attrs.dataFormat === 'NCHW') return;
    if (!isFloat(x) || !isFloat(filter) || (bias && !isFloat(bias)) || x.shape.length !== 4 || x.shape.includes(0))
      return;
    const input = backend.input(x);
    const fused: Fused = {
      x: input,
      filter: backend.input(filter),
      strides: copied(attrs.strides),
      pad: copied(attrs.pad) as Fused['pad'],
      dilations: copied(attrs.dilations),
      dataFormat: attrs.dataFormat,
      dimRoundingMode: attrs.dimRoundingMode,
      bias: bias && backend.input(bias),
      residual: undefined,
      activation: 'linear',
      preluActivationWeights: undefined,
    };
    const shape = resultShape(fused, input.shape, isDepthwise);
    if (!shape || (fused.bias && !isPerChannel(fused.bias, shape))) return;
    backend.backlog.shorten(MAX_CHAINS - 1);
    const chain = new Chain(shape, isDepthwise);
    chain.hold(input);
    chain.hold(fused.filter);
    if (fused.bias) chain.hold(fused.bias);
    chain.append(fused, undefined);
    backend.backlog.add(chain);
    return backend.promise(chain);
  });
}

function extender(name: string): Postponer {
  const [roles, fold] = folds[name];
  const extend = op(name, (backend: TilewiseBackend, infos: NamedTensorInfoMap, attrs: never, role: string[]) => {
    const [key, otherKey] = role;
    // This runs the other operand's chain, which may be the same one.
    const other = otherKey ? backend.input(infos[otherKey]!) : undefined;
    const chain = backend.chainEndingIn(infos[key]!);
    const fused = chain && fold(chain.last.fused, chain, other!, attrs);
    if (!fused) return;
    if (other) chain.hold(other);
    chain.append(
      fused,
      (previous) => kernels[name](other ? {[key]: previous, [otherKey]: other} : {[key]: previous}, attrs) as Tensor,
    );
    return backend.promise(chain);
  });
  return (backend, infos, attrs) => {
    // AddN may have more than two operands.
    if (infos[2]) return;
    for (const role of roles) {
      const result = infos[role[0]];
      if (isFloat(result) && backend.chainEndingIn(result) && (!role[1] || isFloat(infos[role[1]])))
        return extend(backend, infos, attrs, role);
    }
  };
}

/** `eager`, which runs the kernel `name` at once, preceded by an attempt to postpone it where that can pay. */
export function postponing(name: string, eager: KernelFunc): KernelFunc {
  const postpone = CONVOLUTIONS.includes(name) ? starter(name) : name in folds && extender(name);
  if (!postpone) return eager;
  return (call) => postpone(call.backend as TilewiseBackend, call.inputs, (call.attrs ?? {}) as never) ?? eager(call);
}
