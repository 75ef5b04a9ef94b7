// Callers for tilewise/tfjs, which hand our tensors to tfjs and take its results back.
import tfjs from '@tensorflow/tfjs-core';
import {Tensor, tidy} from 'tilewise';
import 'tilewise/tfjs';
import {lookUp} from './callers.mjs';

const TFJS_DTYPES = ['float32', 'int32', 'bool', 'complex64', 'string'];

/** Replaces each instance of `type` within lists and plain objects. */
function replacing(type, replace, value, depth = 0) {
  if (value instanceof type) return replace(value);
  const inner = (item) => replacing(type, replace, item, depth + 1);
  if (depth > 2) return value;
  if (value?.length > 1e6) throw new Error('tfjs would itself loop over all of this');
  if (Array.isArray(value)) return value.map(inner);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
}

function theirs(x) {
  const copy = x.isDisposed ? undefined : x.cast(TFJS_DTYPES.includes(x.dtype) ? x.dtype : 'int32');
  const tensor = copy ? tfjs.engine().makeTensorFromTensorInfo(tfjs.backend().output(copy)) : tfjs.scalar(0);
  if (!copy) tensor.dispose();
  return tensor;
}

async function inTfjs(call, args) {
  // tfjs's own checks throw without closing their scopes.
  const {scopeStack} = tfjs.engine().state;
  tfjs.engine().startScope();
  try {
    const results = [];
    replacing(tfjs.Tensor, (x) => results.push(x), await call(...replacing(Tensor, theirs, args)));
    return tidy(() => results.map((x) => tfjs.backend().input(x).clone()));
  } finally {
    while (scopeStack.length) tfjs.engine().endScope();
  }
}

export const callers = {
  tfjs: (path) => (args) => inTfjs(lookUp(tfjs, path), args),
  kernel: (name) => (args) => inTfjs((inputs, attrs) => tfjs.engine().runKernel(name, inputs, attrs), args),
};
