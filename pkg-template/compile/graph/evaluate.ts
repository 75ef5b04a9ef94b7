// Computes nodes while planning.
import {dtypeCode, isBigInt, isReal, type DataType} from '../../core/dtype.js';
import {viewOf} from '../../core/heap.js';
import {sameShape} from '../../core/shape.js';
import {EXPORTS} from '../../generated/exports.js';
import * as wasm from '../../generated/wasm.js';
import {callRaw, makeRaw, mapOperands, releaseAll, shareRaw, type Shape, type Sized} from '../raw.js';
import {callFor} from './calls.js';
import type {Node} from './graph.js';

/** Whether a number can stand for a tensor of this type. */
export const fitsLiteral = ({dtype, size}: Sized): boolean => size === 1 && !isBigInt(dtype) && isReal(dtype);

export const numberIn = (handle: number, dtype: DataType): number =>
  Number(viewOf(dtype, wasm.address_of(handle), 1)[0]);

/** Takes over `handle`. */
function reshaped(handle: number, shape: Shape): number {
  try {
    return makeRaw(EXPORTS.reshape, handle, shape);
  } finally {
    wasm.release(handle);
  }
}

/** A new handle for a node that reads no input of the trace but those in `inputHandles`, computed op by op. */
export function evaluate(node: Node, inputHandles: readonly (number | undefined)[] = []): number {
  const {form, shape, dtype} = node;
  if (form.kind === 'input') return shareRaw(inputHandles[form.value]!);
  if (form.kind === 'constant') return shareRaw(form.handle);
  if (form.kind === 'literal') {
    const scalar = makeRaw(EXPORTS.scalar, form.value, dtypeCode(dtype));
    return shape.length ? reshaped(scalar, shape) : scalar;
  }
  const call = callFor(form.kind === 'result' ? node.inputs[0] : node);
  const spent: number[] = [];
  try {
    const args = mapOperands(call, (operand) => {
      spent.push(evaluate(operand, inputHandles));
      return spent.at(-1)!;
    });
    const results = callRaw({exported: call.exported, args}, Number);
    const [result] = results.splice(form.kind === 'result' ? form.index : 0, 1);
    releaseAll(results);
    return form.kind === 'product' && !sameShape(form.shape, shape) ? reshaped(result, shape) : result;
  } finally {
    releaseAll(spent);
  }
}

/** The value of a node that `fitsLiteral`. */
export function evaluateLiteral(node: Node, inputHandles?: readonly (number | undefined)[]): number {
  const handle = evaluate(node, inputHandles);
  const value = numberIn(handle, node.dtype);
  wasm.release(handle);
  return value;
}
