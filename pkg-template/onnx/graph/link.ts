// Turns the file's graphs, whose values go by name, into nodes and edges. Calls of the model's own functions are written out.
import {refuse} from '../../core/errors.js';
import {sizeOf} from '../../core/shape.js';
import {dtypeOfCode, elementType} from '../element-types.js';
import {at, quoted, within} from '../errors.js';
import type {
  AttributeProto,
  FunctionProto,
  GraphProto,
  Model,
  NodeProto,
  OpsetProto,
  TensorProto,
} from '../file/model.js';
import type {ExternalData} from '../file/sources.js';
import {readStored} from '../file/stored.js';
import {OPERATORS} from '../operators/index.js';
import type {Attribute, Body, Declared} from '../operators/operator.js';
import * as tf from '../tf.js';
import {MAX_SMALL, Small} from '../values/small.js';
import {elementsOf} from '../values/value.js';
import {keyOf, type Builder, type Origin} from './builder.js';
import type {Block, Edge, Inputs} from './nodes.js';
import {graphsIn, inRunningOrder} from './order.js';
import {addRewritten} from './rewrite.js';

/** Of graphs and functions within each other. */
const MAX_DEPTH = 64;

const isOwnDomain = (domain = ''): boolean => domain === '' || domain === 'ai.onnx';
const qualified = (domain: string | undefined, name = '', overload = ''): string =>
  `${isOwnDomain(domain) ? '' : `${domain}.`}${name}${overload && `:${overload}`}`;
const opOf = ({domain, op, overload}: NodeProto): string => qualified(domain, op, overload);

const opsetIn = (opsets: readonly OpsetProto[] = []): number | undefined =>
  opsets.find(({domain}) => isOwnDomain(domain))?.version;

/** The names that a node can see. */
interface Scope {
  readonly edges: Map<string, Edge | undefined>;
  readonly outer?: Scope;
  readonly opset: number;
  readonly depth: number;
  /** Within a function, the attributes that it was called with. */
  readonly passed: readonly AttributeProto[];
}

function lookUp(scope: Scope | undefined, name: string): Edge | undefined {
  if (name === '') return undefined;
  if (!scope) refuse(`nothing gives the value ${quoted(name)}`);
  return scope.edges.has(name) ? scope.edges.get(name) : lookUp(scope.outer, name);
}

/** A node's attributes, with those of the function's caller in place of references to them. */
function attributesOf({attributes = []}: NodeProto, {passed}: Scope): AttributeProto[] {
  return attributes.flatMap((attribute) => {
    if (!attribute.reference) return attribute;
    const given = passed.find(({name}) => name === attribute.reference);
    return given ? {...given, name: attribute.name} : [];
  });
}

/** The numbers of `AttributeProto.AttributeType` and `TensorProto.DataType` that are needed by name. */
const [FLOAT, INT, STRING, INT64, STRING_ELEMENTS] = [1, 2, 3, 7, 8];

/** The tensor that a `Constant` node gives, in whichever attribute. */
function tensorOf({tensor, float, floats, int, ints, text, texts, name}: AttributeProto): TensorProto {
  if (tensor) return tensor;
  const dims = name?.endsWith('s') ? [(floats ?? ints ?? texts ?? []).length] : [];
  const stored = (type: number, {buffer}: ArrayBufferView) => ({type, dims, raw: new Uint8Array(buffer)});
  if (name === 'value_float' || name === 'value_floats')
    return stored(FLOAT, Float32Array.from(dims.length ? (floats ?? []) : [float ?? 0]));
  if (name === 'value_int' || name === 'value_ints')
    return stored(INT64, BigInt64Array.from(dims.length ? (ints ?? []) : [int ?? 0n]));
  if (name === 'value_string' || name === 'value_strings')
    return {type: STRING_ELEMENTS, dims, texts: dims.length ? texts : [text ?? '']};
  refuse(`the attribute ${name} is not supported`);
}

function declaredOutputs({outputs = []}: GraphProto): Declared[] {
  return outputs.map(({type}) => ({
    dtype: dtypeOfCode(type?.tensor?.type || FLOAT),
    shape: type?.tensor?.shape?.dims?.map(({length = 0}) => Math.max(0, length)) ?? [],
  }));
}

export class Linker {
  readonly #functions: Map<string, FunctionProto>;

  constructor(
    private readonly model: Model,
    private readonly external: ExternalData,
    private readonly builder: Builder,
    /** Makes what an op calls to run a graph that is its attribute. */
    private readonly bodyOf: (block: Block, outputs: readonly Declared[]) => Body,
  ) {
    const {functions = []} = model;
    this.#functions = new Map(functions.map((each) => [qualified(each.domain, each.name, each.overload), each]));
  }

  link(): Block {
    const lacking = this.#lackingOps();
    if (lacking.length) refuse(`the model needs ops that tilewise lacks: ${lacking.join(', ')}`);
    const opset = opsetIn(this.model.opsets) ?? Infinity;
    return this.#graph(this.model.graph, {edges: new Map(), opset, depth: 0, passed: []});
  }

  #lackingOps(): string[] {
    const lacking = new Set<string>();
    const reached = new Set<GraphProto | FunctionProto>([this.model.graph]);
    for (const {nodes = []} of reached) {
      for (const node of nodes) {
        const op = opOf(node);
        for (const graph of graphsIn(node)) reached.add(graph);
        if (OPERATORS.has(op) || op === 'Constant') continue;
        if (this.#functions.has(op)) reached.add(this.#functions.get(op)!);
        else lacking.add(op);
      }
    }
    return [...lacking].sort();
  }

  #graph(graph: GraphProto, outer: Scope): Block {
    const {nodes = [], initializers = [], outputs = []} = graph;
    if (graph.sparseInitializers) refuse('sparse initializers are not supported');
    const scope = {...outer, edges: new Map<string, Edge | undefined>(), outer, depth: outer.depth + 1};
    for (const tensor of initializers) scope.edges.set(tensor.name ?? '', this.#stored(tensor, tensor.name ?? ''));
    const names = fedInputs(graph).map(({name = ''}) => name);
    return this.builder.block(names.length, (inputs) => {
      names.forEach((name, place) => scope.edges.set(name, inputs[place]));
      const results = outputs.map(({name = ''}) => name);
      return this.#nodes(nodes, results, scope).map((edge) => edge ?? refuse('an output of a graph has no value'));
    });
  }

  #nodes(nodes: readonly NodeProto[], outputs: readonly string[], scope: Scope): Inputs {
    if (scope.depth > MAX_DEPTH) refuse(`graphs and functions nest deeper than the limit of ${MAX_DEPTH}`);
    for (const node of inRunningOrder(nodes, outputs)) {
      const names = node.outputs ?? [];
      const label = `${opOf(node)} node ${quoted(node.name || (names[0] ?? ''))}`;
      try {
        const edges = this.#node(node, {label, opset: scope.opset}, scope);
        names.forEach((name, place) => scope.edges.set(name, edges[place]));
      } catch (error) {
        throw at(label, error);
      }
    }
    return outputs.map((name) => lookUp(scope, name));
  }

  #node(node: NodeProto, origin: Origin, scope: Scope): Inputs {
    this.builder.count();
    const [op, given] = [opOf(node), attributesOf(node, scope)];
    if (op === 'Constant') return [this.#stored(tensorOf(given[0] ?? {name: 'value'}), node.outputs?.[0] ?? '')];
    const inputs = (node.inputs ?? []).map((name) => lookUp(scope, name));
    if (!OPERATORS.has(op)) return this.#call(this.#functions.get(op)!, inputs, given, scope);

    const blocks: Block[] = [];
    const attributes: Record<string, Attribute> = Object.create(null);
    for (const attribute of given) {
      const {name = '', graph} = attribute;
      if (graph) blocks.push(this.#graph(graph, scope));
      attributes[name] = graph ? this.bodyOf(blocks.at(-1)!, declaredOutputs(graph)) : this.#valueOf(attribute);
    }
    const wanted = (node.outputs ?? []).map(Boolean);
    return addRewritten(this.builder, {op, inputs, attributes}, origin, wanted, blocks);
  }

  #call(callee: FunctionProto, inputs: Inputs, given: readonly AttributeProto[], caller: Scope): Inputs {
    return this.#nodes(callee.nodes ?? [], callee.outputs ?? [], {
      edges: new Map(callee.inputs?.map((name, place) => [name, inputs[place]])),
      opset: opsetIn(callee.opsets) ?? caller.opset,
      depth: caller.depth + 1,
      passed: [...given, ...(callee.defaults ?? [])],
    });
  }

  /** Some writers leave out a value that is zero or empty, and only the type says which that was. */
  #valueOf({type, float, int, text, tensor, floats, ints, texts}: AttributeProto): Attribute {
    if (tensor) return this.#small(tensor) ?? refuse('a tensor that is an attribute must be small, and hold numbers');
    if (type === FLOAT || type === INT) return float ?? Number(int ?? 0);
    if (type === STRING) return text ?? '';
    return floats ?? ints?.map(Number) ?? texts ?? float ?? text ?? (int === undefined ? [] : Number(int));
  }

  #small(proto: TensorProto): Small | undefined {
    if (sizeOf(proto.dims ?? []) > MAX_SMALL || proto.type === STRING_ELEMENTS) return undefined;
    return tf.tidy(() => {
      const tensor = readStored(proto, this.external);
      return new Small(tensor.dtype, tensor.shape, elementsOf(tensor));
    });
  }

  /** A large tensor is read only if it is used, and just before that, so that few are in memory in two forms at once. */
  #stored(proto: TensorProto, name: string): Edge {
    const label = `the tensor ${quoted(name)}`;
    return within(label, () => {
      const [type, small] = [elementType(proto.type ?? 0), this.#small(proto)];
      const key = small && `${type} ${keyOf(small)}`;
      const edge = this.builder.derive(label, key, [], () => small ?? readStored(proto, this.external));
      edge.stored = {type, shape: proto.dims ?? []};
      return edge;
    });
  }
}

/** Old files list their weights among the inputs too. */
export function fedInputs({inputs = [], initializers = []}: GraphProto): NonNullable<GraphProto['inputs']> {
  const stored = new Set(initializers.map(({name}) => name));
  return inputs.filter(({name}) => !stored.has(name));
}
