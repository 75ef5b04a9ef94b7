// Starts a chain at each convolution, and extends it with the kernels that the convolution can take on.
import type {FusedConv2DAttrs, KernelFunc, NamedTensorInfoMap, TensorInfo} from '@tensorflow/tfjs-core';
import {isPerChannel, productArguments, type Product} from '../../compile/graph/epilogue.js';
import {dryRun} from '../../compile/tracing/dry-run.js';
import {Refusal} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import {tracing} from '../../core/tracing.js';
import {windowOptions} from '../../core/window.js';
import {EXPORTS} from '../../generated/exports.js';
import type {TilewiseBackend} from '../backend.js';
import {kernels} from '../kernels/index.js';
import {Chain} from './chain.js';
import {folded, folds} from './folds.js';

/** Describes a kernel's result without computing it, or gives nothing if the kernel must run now. */
type Postponer = (backend: TilewiseBackend, infos: NamedTensorInfoMap, attrs: never) => TensorInfo | undefined;

const CONVOLUTIONS = ['Conv2D', 'FusedConv2D', 'DepthwiseConv2dNative', 'FusedDepthwiseConv2D'];

/** Each holds on to its convolution's input. Branches of a network that run in turns seldom need more than two. */
const MAX_CHAINS = 4;

/** A larger result may well not fit in memory, which the call itself should report. */
const MAX_SIZE = 2 ** 26;

const isFloat = (info: TensorInfo | undefined): info is TensorInfo => info?.dtype === 'float32';

/** The shape of the convolution's result. Throws what the convolution would. */
function resultShape(fused: Product<Tensor>): number[] {
  const [{shape}] = dryRun({exported: EXPORTS.fused_product, args: productArguments(fused, [])});
  return [...shape];
}

function starter(name: string): Postponer {
  const kind = name.includes('Depthwise') ? 'depthwiseConv2d' : 'conv2d';
  return op(name, (backend: TilewiseBackend, {x, filter, bias}: NamedTensorInfoMap, attrs: FusedConv2DAttrs) => {
    if ((attrs.activation ?? 'linear') !== 'linear' || (attrs.dataFormat ?? 'NHWC') !== 'NHWC') return;
    if (!isFloat(x) || !isFloat(filter) || (bias && !isFloat(bias)) || x.shape.length !== 4 || x.shape.includes(0))
      return;
    const operands = {x: backend.input(x), weights: backend.input(filter), bias: bias && backend.input(bias)};
    let fused: Product<Tensor>, shape: number[];
    try {
      fused = {kind, geometry: [...windowOptions(2, attrs)], ...operands};
      shape = resultShape(fused);
    } catch (error) {
      // The kernel itself reports it.
      if (error instanceof Refusal) return;
      throw error;
    }
    if (sizeOf(shape) > MAX_SIZE || (fused.bias && !isPerChannel(fused.bias, shape))) return;
    backend.backlog.shorten(MAX_CHAINS - 1);
    const chain = new Chain(shape);
    for (const operand of Object.values(operands)) if (operand) chain.hold(operand);
    chain.append(fused, undefined);
    backend.backlog.add(chain);
    return backend.promise(chain);
  });
}

function extender(name: string): Postponer {
  const [roles] = folds[name];
  const extend = op(name, (backend: TilewiseBackend, infos: NamedTensorInfoMap, attrs: never, role: string[]) => {
    const [key, otherKey] = role;
    // This runs the other operand's chain, which may be the same one.
    const other = otherKey ? backend.input(infos[otherKey]!) : undefined;
    const chain = backend.chainEndingIn(infos[key]!);
    const fused = chain && folded(name, chain, other, attrs);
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
  return (call) => {
    // A trace must see each kernel as it is called, and its plan does its own folding.
    if (tracing.tracer) return eager(call);
    return postpone(call.backend as TilewiseBackend, call.inputs, (call.attrs ?? {}) as never) ?? eager(call);
  };
}
