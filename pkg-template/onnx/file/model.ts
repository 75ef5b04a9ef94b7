// The messages of onnx.proto, as far as running a model needs them.
import {refuse} from '../../core/errors.js';
import {decode, type Fields} from './protobuf.js';

export interface ModelProto {
  graph?: GraphProto;
  opsets?: OpsetProto[];
  functions?: FunctionProto[];
}

export interface OpsetProto {
  domain?: string;
  version?: number;
}

export interface FunctionProto {
  name?: string;
  domain?: string;
  overload?: string;
  inputs?: string[];
  outputs?: string[];
  nodes?: NodeProto[];
  opsets?: OpsetProto[];
  defaults?: AttributeProto[];
}

export interface GraphProto {
  nodes?: NodeProto[];
  initializers?: TensorProto[];
  sparseInitializers?: Uint8Array[];
  inputs?: ValueInfoProto[];
  outputs?: ValueInfoProto[];
}

export interface NodeProto {
  inputs?: string[];
  outputs?: string[];
  name?: string;
  op?: string;
  domain?: string;
  overload?: string;
  attributes?: AttributeProto[];
}

export interface AttributeProto {
  name?: string;
  type?: number;
  /** Within a function, the attribute of its caller that this one stands for. */
  reference?: string;
  float?: number;
  int?: bigint;
  text?: string;
  tensor?: TensorProto;
  graph?: GraphProto;
  floats?: number[];
  ints?: bigint[];
  texts?: string[];
}

export interface TensorProto {
  name?: string;
  dims?: number[];
  type?: number;
  raw?: Uint8Array;
  floats?: Uint8Array[];
  doubles?: Uint8Array[];
  int32s?: Uint8Array[];
  int64s?: Uint8Array[];
  uint64s?: Uint8Array[];
  texts?: string[];
  isExternal?: number;
  external?: {key?: string; value?: string}[];
}

export interface ValueInfoProto {
  name?: string;
  type?: {tensor?: {type?: number; shape?: {dims?: {length?: number; symbol?: string}[]}}};
}

const ENTRY = {key: [1, 'text'], value: [2, 'text']} as const;
const OPSET: Fields<OpsetProto> = {domain: [1, 'text'], version: [2, 'int']};
const DIMENSION = {length: [1, 'int'], symbol: [2, 'text']} as const;
const SHAPE = {dims: [1, () => DIMENSION, 'repeated']} as const;
const TENSOR_TYPE = {type: [1, 'int'], shape: [2, () => SHAPE]} as const;
const TYPE = {tensor: [1, () => TENSOR_TYPE]} as const;
const VALUE_INFO: Fields<ValueInfoProto> = {name: [1, 'text'], type: [2, () => TYPE]};

const TENSOR: Fields<TensorProto> = {
  dims: [1, 'int', 'repeated'],
  type: [2, 'int'],
  floats: [4, 'encoded', 'repeated'],
  int32s: [5, 'encoded', 'repeated'],
  texts: [6, 'text', 'repeated'],
  int64s: [7, 'encoded', 'repeated'],
  name: [8, 'text'],
  raw: [9, 'bytes'],
  doubles: [10, 'encoded', 'repeated'],
  uint64s: [11, 'encoded', 'repeated'],
  external: [13, () => ENTRY, 'repeated'],
  isExternal: [14, 'int'],
};

const ATTRIBUTE: Fields<AttributeProto> = {
  name: [1, 'text'],
  float: [2, 'float'],
  int: [3, 'int64'],
  text: [4, 'text'],
  tensor: [5, () => TENSOR],
  graph: [6, () => GRAPH],
  floats: [7, 'float', 'repeated'],
  ints: [8, 'int64', 'repeated'],
  texts: [9, 'text', 'repeated'],
  type: [20, 'int'],
  reference: [21, 'text'],
};

const NODE: Fields<NodeProto> = {
  inputs: [1, 'text', 'repeated'],
  outputs: [2, 'text', 'repeated'],
  name: [3, 'text'],
  op: [4, 'text'],
  attributes: [5, () => ATTRIBUTE, 'repeated'],
  domain: [7, 'text'],
  overload: [8, 'text'],
};

const GRAPH: Fields<GraphProto> = {
  nodes: [1, () => NODE, 'repeated'],
  initializers: [5, () => TENSOR, 'repeated'],
  inputs: [11, () => VALUE_INFO, 'repeated'],
  outputs: [12, () => VALUE_INFO, 'repeated'],
  sparseInitializers: [15, 'bytes', 'repeated'],
};

const FUNCTION: Fields<FunctionProto> = {
  name: [1, 'text'],
  inputs: [4, 'text', 'repeated'],
  outputs: [5, 'text', 'repeated'],
  nodes: [7, () => NODE, 'repeated'],
  opsets: [9, () => OPSET, 'repeated'],
  domain: [10, 'text'],
  defaults: [11, () => ATTRIBUTE, 'repeated'],
  overload: [13, 'text'],
};

const MODEL: Fields<ModelProto> = {
  graph: [7, () => GRAPH],
  opsets: [8, () => OPSET, 'repeated'],
  functions: [25, () => FUNCTION, 'repeated'],
};

export type Model = ModelProto & Required<Pick<ModelProto, 'graph' | 'opsets'>>;

/** What people get in place of a model, by how it starts. */
const IMPOSTORS = [
  [/^version https:\/\/git-lfs/, "a pointer to a file in Git LFS; fetch the model with 'git lfs pull'"],
  [/^\s*<(!doctype|html)/i, 'a web page, so its address is probably wrong'],
  [/^.{4}ORTM/s, "in onnxruntime's own .ort format; use the .onnx file that it was made from"],
] as const;

export function readModel(bytes: Uint8Array): Model {
  const start = String.fromCharCode(...bytes.subarray(0, 64));
  for (const [pattern, what] of IMPOSTORS) if (pattern.test(start)) refuse(`the file is ${what}`);
  const model = decode(bytes, MODEL);
  const lacking = !model.graph ? 'graph' : !model.opsets ? 'opset' : undefined;
  if (lacking) refuse(`the file is cut short, or is no ONNX model (its ${bytes.length} bytes hold no ${lacking})`);
  return model as Model;
}
