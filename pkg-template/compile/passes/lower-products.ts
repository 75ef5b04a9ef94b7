// Lowers matrix products and convolutions to bare products, with their bias and activation as nodes of their own.
import type {Product} from '../graph/epilogue.js';
import {stridesFor, type Node} from '../graph/graph.js';
import {apply, cast, literal, product} from '../graph/primitives.js';
import type {Shape} from '../raw.js';
import type {Context, Lowerings} from './lowering.js';

/** Lets a matrix product read an operand whose last two axes were swapped where it lies. */
function withoutTransposes(given: Product<Node>): Product<Node> {
  const geometry = [...given.geometry];
  const swapped = (items: Shape) => [...items.slice(0, -2), items.at(-1), items.at(-2)].join();
  const [x, weights] = [given.x, given.weights].map((operand, side) => {
    const [{form, shape}, [source]] = [operand, operand.inputs];
    if (form.kind !== 'view' || swapped(source.shape) !== `${shape}`) return operand;
    if (form.start !== 0 || swapped(stridesFor(source.shape)) !== `${form.strides}`) return operand;
    geometry[side] ^= 1;
    return source;
  });
  return {...given, x, weights, geometry};
}

/** The last four parameters of a fused export. */
type Fusion = [bias?: Node, activation?: string, slopes?: Node, alpha?: number];

function lowerProduct({builder, result}: Context, given: Product<Node>, ...fusion: Fusion): Node | undefined {
  if (given.x.dtype !== 'float32' || given.weights.dtype !== 'float32') return;
  const [bias, activation = 'linear', slopes, alpha] = fusion;
  let node = product(builder, given.kind === 'matMul' ? withoutTransposes(given) : given, result.shape);
  if (bias) node = apply(builder, 'add', node, cast(builder, bias, 'float32'));
  if (activation === 'leakyrelu') return apply(builder, 'prelu', node, literal(builder, alpha!, 'float32'));
  if (activation === 'prelu') return apply(builder, 'prelu', node, cast(builder, slopes!, 'float32'));
  return activation === 'linear' ? node : apply(builder, activation, node);
}

const matMul = (context: Context, x: Node, weights: Node, first: boolean, second: boolean, ...fusion: Fusion) =>
  lowerProduct(context, {kind: 'matMul', x, weights, geometry: [+first, +second]}, ...fusion);

const windowed =
  (kind: Product<Node>['kind']) =>
  (context: Context, x: Node, weights: Node, geometry: Shape, channelsFirst: boolean, ...fusion: Fusion) =>
    channelsFirst || weights.shape.length !== 4
      ? undefined
      : lowerProduct(context, {kind, x, weights, geometry}, ...fusion);

export const PRODUCT_LOWERINGS: Lowerings = {
  mat_mul: matMul,
  fused_mat_mul: matMul,
  convolve: (context, x, weights, _axes, window, channelsFirst) =>
    windowed('conv2d')(context, x, weights, window, channelsFirst),
  fused_conv2d: windowed('conv2d'),
  convolve_depthwise: windowed('depthwiseConv2d'),
  fused_depthwise: windowed('depthwiseConv2d'),
  conv_transpose: (context, x, weights, _shape, _axes, window) =>
    windowed('conv2dTranspose')(context, x, weights, window, false),
  conv_input_gradient: (context, dy, weights, _shape, _axes, window, channelsFirst) =>
    windowed('conv2dTranspose')(context, dy, weights, window, channelsFirst),
};
