// Builds graph models in the form that TensorFlow's converter writes.
import converter from '@tensorflow/tfjs-converter';
import {tf, values} from './support.mjs';

const text = (value) => ({s: btoa(value)});
const ints = (...items) => ({list: {i: items.map(String)}});
const FLOAT = {type: 'DT_FLOAT'};

/** The attributes of a convolution or pooling node. */
export const window = (stride = 1, size = 1) => ({
  strides: ints(1, stride, stride, 1),
  ksize: ints(1, size, size, 1),
  dilations: ints(1, 1, 1, 1),
  padding: text('SAME'),
  data_format: text('NHWC'),
});

/** The attributes of a node with a bias and perhaps an activation built in. */
export const fusing = (...ops) => ({
  fused_ops: {list: {s: ['BiasAdd', ...ops].map((op) => btoa(op))}},
  num_args: {i: ops.includes('Prelu') ? '2' : '1'},
});

/** `describe` gets the input's name and functions that add a node and give its name. Unused nodes are the outputs. */
export function graphModel(inputShape, describe) {
  const [nodes, weightSpecs, weightData] = [[], [], []];
  const node = (op, input, attr = {}) => {
    nodes.push({name: `n${nodes.length}`, op, input, attr: {T: FLOAT, ...attr}});
    return nodes.at(-1).name;
  };
  const constant = (data, shape) => {
    const name = node('Const', []);
    weightSpecs.push({name, shape, dtype: data instanceof Int32Array ? 'int32' : 'float32'});
    weightData.push(data.buffer);
    return name;
  };
  const weights = (...shape) => constant(values(shape, nodes.length, 0.4), shape);
  const input = node('Placeholder', [], {dtype: FLOAT, shape: {shape: {dim: inputShape.map((size) => ({size}))}}});
  describe(input, {node, constant, weights});
  const artifacts = {modelTopology: {node: nodes, versions: {producer: 1}}, weightSpecs, weightData};
  return converter.loadGraphModelSync(tf.io.fromMemorySync(artifacts));
}
