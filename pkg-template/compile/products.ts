// Matrix products and convolutions in the graph: what is folded into their windows and their epilogues.
import {withMoreMargins} from '../core/window.js';
import {callOf, tensorsOf, type Call, type ExportName} from './calls.js';
import {fold, followerOf, productCall, type Arithmetic, type Follower, type Product} from './epilogue.js';
import {ACTIONS, Varies, handleOf, scalarOf, stridesFor, valuesOf} from './graph.js';
import type {Context, Graph, Lowering, Node, Shape} from './graph.js';
import {apply, cast, reshape} from './primitives.js';

function callFor(product: Product<Node>, shape: Shape): Call<Node> {
  const [exported, ...args] = productCall(product, shape);
  return callOf(exported, ...args);
}

/** Lets the window do the work of a `pad` with zeros before it. */
function withoutPad(product: Product<Node>): Product<Node> {
  const call = product.x.form.kind === 'result' && product.x.inputs[0].call;
  if (!call || call.op.name !== 'pad') return product;
  const [x, margins, filler] = call.args as [Node, Shape, Node];
  const isSpatial = margins.length === 8 && [0, 1, 6, 7].every((at) => margins[at] === 0);
  const geometry =
    isSpatial && x.size > 0 && scalarOf(filler) === 0 && withMoreMargins(product.geometry, margins.slice(2, 6));
  return geometry ? {...product, x, geometry} : product;
}

/** Lets a matrix product read an operand whose last two axes were swapped where it lies. */
function withoutTransposes(product: Product<Node>): Product<Node> {
  const geometry = [...product.geometry];
  const swapped = (items: Shape) => [...items.slice(0, -2), items.at(-1), items.at(-2)].join();
  const [x, weights] = [product.x, product.weights].map((operand, side) => {
    const [{form, shape}, [source]] = [operand, operand.inputs];
    if (form.kind !== 'view' || swapped(source.shape) !== `${shape}`) return operand;
    if (swapped(stridesFor(source.shape)) !== `${form.strides}`) return operand;
    geometry[side] ^= 1;
    return source;
  });
  return {...product, x, weights, geometry};
}

/** The last four parameters of a fused export. */
type Fusion = [bias?: Node, activation?: Shape, slopes?: Node, alpha?: number];

/** Adds the bare product, and then its bias and activation as nodes of their own, which `foldEpilogues` takes back in. */
function lowerProduct({graph, result}: Context, given: Product<Node>, ...fusion: Fusion): Node | undefined {
  const {kind, x, weights} = given;
  if (x.dtype !== 'float32' || weights.dtype !== 'float32') return;
  const product = kind === 'matMul' ? withoutTransposes(given) : kind === 'conv2dTranspose' ? given : withoutPad(given);
  let node = graph.add({kind: 'product', product, shape: result.shape}, result, callFor(product, result.shape));
  const [bias, word = [], slopes, alpha] = fusion;
  if (bias) node = apply(graph, 'add', node, cast(graph, bias, 'float32'));
  const activation = String.fromCharCode(...word) || 'linear';
  if (activation === 'leakyrelu') return apply(graph, 'prelu', node, graph.scalar(alpha!, 'float32'));
  if (activation === 'prelu') return apply(graph, 'prelu', node, cast(graph, slopes!, 'float32'));
  return activation === 'linear' ? node : apply(graph, activation, node);
}

const matMul = (context: Context, x: Node, weights: Node, first: number, second: number, ...fusion: Fusion) =>
  lowerProduct(context, {kind: 'matMul', x, weights, geometry: [first, second]}, ...fusion);

const windowed =
  (kind: Product<Node>['kind']) =>
  (context: Context, x: Node, weights: Node, geometry: Shape, channelsFirst: number, ...fusion: Fusion) =>
    channelsFirst || weights.shape.length !== 4
      ? undefined
      : lowerProduct(context, {kind, x, weights, geometry}, ...fusion);

const transposed = (
  context: Context,
  x: Node,
  weights: Node,
  _: Shape,
  __: number,
  geometry: Shape,
  channelsFirst = 0,
) => windowed('conv2dTranspose')(context, x, weights, geometry, channelsFirst);

export const PRODUCT_LOWERINGS: Partial<Record<ExportName, Lowering>> = {
  mat_mul: matMul,
  fused_mat_mul: matMul,
  convolve: (context, x: Node, weights: Node, _axes: number, geometry: Shape, channelsFirst: number) =>
    windowed('conv2d')(context, x, weights, geometry, channelsFirst),
  fused_conv2d: windowed('conv2d'),
  convolve_depthwise: windowed('depthwiseConv2d'),
  fused_depthwise: windowed('depthwiseConv2d'),
  conv_transpose: transposed,
  conv_input_gradient: transposed,
};

/** Only values that are computed apart from the replays are combined: constants, and state if that `isSteady`. */
function arithmeticOf(graph: Graph, isSteady: boolean): Arithmetic<Node> {
  const isFixed = (x: Node) => handleOf(x) || (isSteady && x.varies === Varies.byState);
  return {
    add: (a, b) => (isFixed(a) && isFixed(b) ? apply(graph, 'add', a, b) : undefined),
    scaled: (x, scale, shape) =>
      isFixed(x) && isFixed(scale) ? apply(graph, 'mul', x, reshape(graph, scale, shape)) : undefined,
    values: (x) => valuesOf(x) as Float32Array | undefined,
  };
}

/** What an elementwise node does to its input with the index `side`. */
function followerAt(
  graph: Graph,
  {form, inputs}: Node,
  side: number,
  arithmetic: Arithmetic<Node>,
): Follower<Node> | undefined {
  if (form.kind !== 'map' || form.action[0] !== ACTIONS.row) return;
  const {name} = form;
  const other = inputs[1 - side];
  if (name === 'clipByValue') return {clamp: [scalarOf(inputs[1])!, scalarOf(inputs[2])!]};
  if (side === 1 && (name === 'sub' || name === 'prelu')) return;
  if (name === 'sub') return handleOf(other) ? {add: apply(graph, 'neg', other)} : undefined;
  return followerOf(name, other, arithmetic) ?? (other ? undefined : {row: form.action[1]});
}

/** Folding a scale copies the weights, which an unrolled loop would do for each of its turns. */
const MOST_SCALED_COPIES = 8;

/** Turns each of `nodes` that only finishes a product into that product. They are all live, and in order. */
export function foldEpilogues(graph: Graph, nodes: readonly Node[], outputs: readonly Node[], isSteady: boolean): void {
  const uses = new Uint32Array(graph.nodes.length);
  const use = ({id}: Node) => uses[id]++;
  for (const {inputs} of nodes) inputs.forEach(use);
  outputs.forEach(use);
  const arithmetic = arithmeticOf(graph, isSteady);
  for (const node of nodes) {
    if (!node.inputs.some(({form}) => form.kind === 'product')) continue;
    const sides = node.form.kind === 'map' || node.form.kind === 'reshape' ? node.inputs.length : 0;
    // Of two products that are added, the later takes the earlier as its residual, so that neither waits long.
    for (const side of sides === 2 && node.inputs[1].id > node.inputs[0].id ? [1, 0] : [0, 1].slice(0, sides)) {
      const {form, id, size, shape, label, varies} = node.inputs[side];
      const keepsLayout = size === node.size && shape.at(-1) === node.shape.at(-1) && node.dtype === 'float32';
      // A product of state alone is left, as it would be prepared together with folded weights that come after it in the graph.
      if (form.kind !== 'product' || (isSteady && varies !== Varies.byCall) || uses[id] > 1 || !keepsLayout) continue;
      const next = followerAt(graph, node, side, arithmetic);
      if (next && 'multiply' in next && uses[form.product.weights.id] > MOST_SCALED_COPIES) continue;
      const product =
        node.form.kind === 'reshape' ? form.product : next && fold(form.product, node.shape, next, arithmetic);
      if (!product) continue;
      const call = callFor(product, form.shape);
      Object.assign(node, {form: {...form, product}, call, inputs: tensorsOf(call), label});
      break;
    }
  }
}

/**
 * The call for a product node, which gives the product's own shape. Operands that were matched against a reshaping of that
 * are passed through `reshaped`.
 */
export function finishedCall(
  product: Product<Node>,
  shape: Shape,
  reshaped: (x: Node, shape: Shape) => Node,
): Call<Node> {
  const {bias, residual, activation} = product;
  const fitted = (x: Node) => (x.shape.length > shape.length ? reshaped(x, [x.size]) : x);
  return callFor(
    {
      ...product,
      bias: bias && fitted(bias),
      residual: residual && reshaped(residual, shape),
      activation: activation && 'slopes' in activation ? {slopes: fitted(activation.slopes)} : activation,
    },
    shape,
  );
}
