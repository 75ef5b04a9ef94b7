// The call that computes a node on its own, where it is not fused.
import type {Argument} from '../../core/calls.js';
import {dtypeCode, type DataType} from '../../core/dtype.js';
import {EXPORTS, type ExportName, type Parameters} from '../../generated/exports.js';
import {ActionKind, type Reduction} from '../../generated/shared.js';
import {mapOperands, type Call, type Shape} from '../raw.js';
import {mapProduct, productArguments} from './epilogue.js';
import type {Node} from './graph.js';

export function callOf<Name extends ExportName>(name: Name, ...args: Parameters<Node>[Name]): Call<Node> {
  return {exported: EXPORTS[name], args: args as Argument<Node>[]};
}

/** A node that is in no graph. */
export const looseLiteral = (value: number, dtype: DataType): Node => ({
  id: -1,
  dtype,
  shape: [],
  size: 1,
  form: {kind: 'literal', value},
  inputs: [],
  label: '',
});

export function reductionCall(reduction: Reduction, x: Node, axes: Shape): Call<Node> {
  if (reduction === 'argMin' || reduction === 'argMax')
    return callOf(reduction === 'argMin' ? 'arg_min' : 'arg_max', x, axes[0]);
  return callOf(reduction, x, axes, false);
}

/** An action holds a float32 as its bits. */
export const bitsOf = (value: number): number => new Int32Array(Float32Array.of(value).buffer)[0];
const fromBits = (bits: number): number => new Float32Array(Int32Array.of(bits).buffer)[0];

function mapCall([kind, detail]: readonly number[], {dtype, inputs}: Node): Call<Node> {
  const [a, b, c] = inputs;
  switch (kind) {
    case ActionKind.row:
      return callOf('apply_row', detail, inputs);
    case ActionKind.select:
      return callOf('select', a, b, c);
    case ActionKind.power:
      return callOf('power', a, looseLiteral(fromBits(detail), 'float32'));
    default:
      return callOf('convert', a, dtypeCode(dtype));
  }
}

/** For a product, the result has the product's own shape. */
export function callFor(node: Node): Call<Node> {
  const {form, inputs, shape} = node;
  switch (form.kind) {
    case 'call':
      return {exported: form.exported, args: mapOperands(form, (index) => inputs[index])};
    case 'map':
      return mapCall(form.action, node);
    case 'reshape':
      return callOf('reshape', inputs[0], shape);
    case 'view':
      return callOf('strided_view', inputs[0], form.start, form.strides, shape);
    case 'reduce':
      return reductionCall(form.reduction, inputs[0], form.axes);
    case 'concat':
      return callOf('concat', inputs, form.axis);
    case 'product':
      return callOf('fused_product', ...productArguments(productOf(node)!, form.shape));
    default:
      throw new Error(`no call computes a node of kind ${form.kind}`);
  }
}

/** With nodes for its operands. */
export const productOf = ({form, inputs}: Node) =>
  form.kind === 'product' ? mapProduct(form.product, (index) => inputs[index]) : undefined;
