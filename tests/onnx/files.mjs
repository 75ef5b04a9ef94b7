// Writes small ONNX files for tests.
import {BinaryWriter, WireType} from '@bufbuild/protobuf/wire';
import {Tensor} from 'tilewise/onnx';
import {seeded, sizeOf} from '../support/index.mjs';

export const TYPE_CODES = {
  ...{float32: 1, uint8: 2, int8: 3, uint16: 4, int16: 5, int32: 6, int64: 7, string: 8, bool: 9, float16: 10},
  ...{float64: 11, uint32: 12, uint64: 13, bfloat16: 16, uint4: 21, int4: 22},
};

/** A float among a message's fields, where a plain number is an integer. */
export class Float {
  constructor(value) {
    this.value = value;
  }
}

/** The bytes of a message, which is an object of its fields by number. A list repeats its field. */
export function encode(message) {
  const writer = new BinaryWriter();
  for (const [number, values] of Object.entries(message)) {
    for (const value of [values].flat().filter((each) => each !== undefined)) {
      const tagged = (wire) => writer.tag(Number(number), wire);
      if (value instanceof Float) tagged(WireType.Bit32).float(value.value);
      else if (typeof value === 'string') tagged(WireType.LengthDelimited).string(value);
      else if (typeof value !== 'object') tagged(WireType.Varint).int64(value);
      else tagged(WireType.LengthDelimited).bytes(value instanceof Uint8Array ? value : encode(value));
    }
  }
  return writer.finish();
}

export const bytesOf = (data) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

export const tensorProto = ({type, dims, data}, name) => ({
  1: [...dims],
  2: TYPE_CODES[type],
  8: name,
  9: bytesOf(data),
});

/** The fields of a float32 tensor whose values are in another file. */
export const externalTensor = (dims, location, offset) => ({
  1: dims,
  2: 1,
  13: [
    {1: 'location', 2: location},
    {1: 'offset', 2: `${offset}`},
  ],
  14: 1,
});

function valueInfo(name, type, dims) {
  const shape = dims && {1: dims.map((length) => (typeof length === 'string' ? {2: length} : {1: length}))};
  return {1: name, 2: type && {1: {1: TYPE_CODES[type], 2: shape}}};
}

function attribute(name, value) {
  const isFloat = (each) => each instanceof Float || (typeof each === 'number' && !Number.isInteger(each));
  const asFloat = (each) => (each instanceof Float ? each : new Float(each));
  if (value instanceof Graph) return {1: name, 20: 5, 6: value.proto()};
  if (value.reference) return {1: name, 21: value.reference};
  if (value.dims) return {1: name, 20: 4, 5: tensorProto(value)};
  if (typeof value === 'string') return {1: name, 20: 3, 4: value};
  if (!Array.isArray(value)) return isFloat(value) ? {1: name, 20: 1, 2: asFloat(value)} : {1: name, 20: 2, 3: value};
  if (typeof value[0] === 'string') return {1: name, 20: 8, 9: value};
  return value.some(isFloat) ? {1: name, 20: 6, 7: value.map(asFloat)} : {1: name, 20: 7, 8: value};
}

/** `op` has any domain in front, as in 'com.microsoft.Gelu'. */
export function nodeProto(op, inputs, outputs, attributes = {}) {
  const [, domain, name] = op.match(/^(?:(.*)\.)?(\w+)$/);
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return {1: inputs, 2: outputs, 4: name, 5: given.map((entry) => attribute(...entry)), 7: domain};
}

let names = 0;

/** A graph that is being written. Its values go by name. */
export class Graph {
  feeds = {};
  nodes = [];
  initializers = [];
  #inputs = [];
  #outputs = [];

  /** `fill` adds the nodes, and gives the outputs unless it has declared them itself. */
  constructor(fill) {
    for (const name of [fill(this) ?? []].flat()) this.output(name);
  }

  /** An input that is fed `tensor`, if that has data. */
  input(tensor, dims = tensor.dims, name = `input${names++}`) {
    this.#inputs.push(valueInfo(name, tensor.type, dims));
    if (tensor.data) this.feeds[name] = tensor;
    return name;
  }

  output(name, type, dims) {
    this.#outputs.push(valueInfo(name, type, dims));
  }

  /** Stores a tensor, or the fields of a `TensorProto`. */
  constant(tensor) {
    const name = `constant${names++}`;
    this.initializers.push(tensor.dims ? tensorProto(tensor, name) : {...tensor, 8: name});
    return name;
  }

  /** Adds a node and gives its output, or a list of `count` of them. Among `inputs`, a tensor is a constant and a list holds int64s. */
  node(op, inputs, attributes, count) {
    const named = inputs.map((input) => {
      if (!input || typeof input === 'string') return input ?? '';
      return this.constant(Array.isArray(input) ? new Tensor('int64', input) : input);
    });
    const outputs = Array.from({length: count ?? 1}, () => `value${names++}`);
    this.nodes.push(nodeProto(op, named, outputs, attributes));
    return count ? outputs : outputs[0];
  }

  /** Like `node`, for an output called `name`. */
  named(name, op, inputs, attributes) {
    this.node(op, inputs, attributes);
    this.nodes.at(-1)[2] = [name];
    return name;
  }

  proto() {
    return {1: this.nodes, 2: 'graph', 5: this.initializers, 11: this.#inputs, 12: this.#outputs};
  }
}

export const opsets = (opset) => [{2: opset}, {1: 'com.microsoft', 2: 1}, {1: 'own', 2: 1}];

/** The bytes of a model whose graph `fill` writes, and the feeds for its inputs. */
export function modelOf(fill, {opset = 21, functions} = {}) {
  const graph = new Graph(fill);
  return {bytes: encode({1: 10, 7: graph.proto(), 8: opsets(opset), 25: functions}), feeds: graph.feeds};
}

export const scalar = (value, type = 'float32') => new Tensor(type, [value], []);

/** A seeded source of tensors. */
export function randomTensors(seed) {
  const random = seeded(seed);
  const filled = (type, dims, draw) => new Tensor(type, Array.from({length: sizeOf(dims)}, draw), dims);
  return {
    ...random,
    floats: (dims, low = -1, high = 1) => filled('float32', dims, () => low + (high - low) * random.next()),
    wholes: (type, dims, low, high) => filled(type, dims, () => random.int(low, high)),
  };
}
