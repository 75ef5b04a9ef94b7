// The backward pass over what a tape has recorded.
//
// A complex gradient is carried as its conjugate, dL/dRe - i dL/dIm, for which a holomorphic op has the rule of the real one.
import {floatDtype} from '../core/convert.js';
import {isComplex, type DataType} from '../core/dtype.js';
import {op} from '../core/op.js';
import {sameShape} from '../core/shape.js';
import {nextTensorId, type Tensor} from '../core/tensor.js';
import * as rust from '../generated/exports.js';
import {zeros} from '../ops/create/values.js';
import {add} from '../ops/elementwise/arithmetic.js';
import {cast} from '../ops/elementwise/cast.js';

/** A tensor that depends on those whose gradients are wanted. */
export interface Node {
  readonly shape: readonly number[];
  /** The dtype of its gradient. */
  readonly dtype: DataType;
  /** Whether its gradient is known to pass nothing on, and so is never computed. */
  readonly isConstant: boolean;
  /** Whether the function's result depends on it, if only through constant nodes. */
  isReached: boolean;
  /** The sum so far, which the node owns. */
  gradient: Tensor | undefined;
  /** The latest entry whose rule mentioned it. */
  mentionedBy: Entry | undefined;
}

export interface Edge {
  readonly input: Node;
  gradient(dy: unknown): Tensor;
}

/** One recorded call. */
export interface Entry {
  readonly inputs: readonly Node[];
  readonly outputs: Node | readonly Node[];
  readonly edges: readonly Edge[];
  readonly prepare: ((dy: unknown) => unknown) | undefined;
  /** Frees the tensors that it saved. */
  dispose(): void;
}

/** As in tfjs, any tensor has a gradient, as if it held floats. */
export const gradientDtype = (dtype: DataType): DataType => (dtype === 'string' ? 'float32' : floatDtype(dtype));

/** Whether `x` holds floats or complex numbers. */
export const isContinuous = ({dtype}: Tensor): boolean => gradientDtype(dtype) === dtype;

export const conjugate = (x: Tensor): Tensor => (isComplex(x.dtype) ? rust.conjugate(x) : x);

/** Undoes broadcasting and promotion. */
function fitted(gradient: Tensor, {shape, dtype}: Node): Tensor {
  let result = gradient;
  if (!sameShape(result.shape, shape)) {
    const axes = [];
    for (let axis = 0; axis < result.rank; axis++) {
      const wanted = shape[axis - result.rank + shape.length];
      if (wanted !== result.shape[axis]) axes.push(axis);
    }
    if (axes.length) result = rust.sum(result, axes, result.rank === shape.length);
    if (result.rank !== shape.length) result = rust.reshape(result, shape);
  }
  return result.dtype === dtype ? result : cast(result, dtype);
}

/** What each edge passes on. Every part is a new tensor, except that one may be `dy` itself. */
const partsOf = op('grad', ({outputs, edges, prepare}: Entry): Tensor[] => {
  const filled = (node: Node) => node.gradient ?? (node.isConstant ? undefined : zeros(node.shape, node.dtype));
  const dy = 'dtype' in outputs ? outputs.gradient : outputs.map(filled);
  const prepared = prepare ? prepare(dy) : dy;
  let spare = dy;
  return edges.map((edge) => {
    const firstNew = nextTensorId();
    const part = fitted(edge.gradient(prepared), edge.input);
    if (part !== spare) return part.id >= firstNew ? part : rust.share(part);
    spare = undefined;
    return part;
  });
});

function accumulate(node: Node, part: Tensor): void {
  const earlier = node.gradient;
  node.gradient = earlier ? add(earlier, part) : part;
  if (!earlier) return;
  earlier.dispose();
  part.dispose();
}

/** Passes the gradients of an entry's outputs on to its inputs, and frees them. */
export function passBack(entry: Entry): void {
  const outputs = 'dtype' in entry.outputs ? [entry.outputs] : entry.outputs;
  if (!outputs.some((node) => node.isReached)) return;
  for (const input of entry.inputs) input.isReached = true;
  if (!outputs.some((node) => node.gradient)) return;
  const parts = partsOf(entry);
  for (const node of outputs) {
    const isHandedOn = node === entry.outputs && parts.includes(node.gradient!);
    if (!isHandedOn) node.gradient?.dispose();
    node.gradient = undefined;
  }
  parts.forEach((part, at) => accumulate(entry.edges[at].input, part));
}
