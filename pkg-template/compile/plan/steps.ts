// Puts the graph in order, as calls of exports: a fused loop for each group, and a call of its own for every other node.
import {sameShape, sizeOf} from '../../core/shape.js';
import {callFor, callOf, productOf, reductionCall} from '../graph/calls.js';
import {mapProduct, productArguments} from '../graph/epilogue.js';
import {isGiven, type Form, type Graph, type Node} from '../graph/graph.js';
import {findGroups, type Group} from '../loops/groups.js';
import {HostRefusal, type Modules} from '../loops/module.js';
import {programmer} from '../loops/program.js';
import {operandsOf, type Call, type Shape, type Typed} from '../raw.js';
import type {Entry} from '../tracing/trace.js';

export interface Step {
  call: Call<Node>;
  results: readonly Node[];
  /** The op that the user called. */
  label: string;
  /** The nodes that it computes together, in order, if it is a fused loop. */
  fused?: readonly Node[];
  /** The entry that gives its loose arguments anew on each run. */
  varying?: Entry;
}

/** A value that only the steps know of. */
function temporary(form: Form, {dtype, shape}: Typed): Node {
  return {id: -1, dtype, shape, size: sizeOf(shape), form, inputs: [], label: ''};
}

class Sequencer {
  readonly steps: Step[] = [];
  readonly #computed = new Set<Node>();
  /** For each call that gives a list: the nodes of its results that are read. */
  readonly #results = new Map<Node, Node[]>();
  readonly #programFor: ReturnType<typeof programmer>;

  constructor({nodes}: Graph, modules: Modules) {
    this.#programFor = programmer(modules);
    for (const node of nodes) {
      if (node.form.kind === 'call' && node.form.results) this.#results.set(node, []);
      if (node.form.kind === 'result') this.#results.get(node.inputs[0])![node.form.index] = node;
    }
  }

  /** Adds the steps that put `node` in memory, one op at a time, unless it is there. */
  require(node: Node): void {
    if (isGiven(node) || this.#computed.has(node)) return;
    const {form, label} = node;
    if (form.kind === 'result') return this.require(node.inputs[0]);
    this.#computed.add(node);
    if (form.kind === 'product') return this.#runProduct(node, form.shape);
    if (form.kind !== 'call') return this.#push({call: callFor(node), results: [node], label});
    const read = this.#results.get(node);
    const results = form.results?.map((type, index) => read![index] ?? temporary({kind: 'result', index}, type));
    this.#push({call: callFor(node), results: results ?? [node], label, varying: form.varying});
  }

  runGroup(group: Group): void {
    const {root, stores, members} = group;
    const fused = [...new Set(members)].filter(({form}) => form.kind !== 'reshape').reverse();
    // A view of a view is one strided copy.
    const isCopy = !group.isUnrolled && stores.length === 1 && fused.every(({form}) => form.kind === 'view');
    if (root.form.kind === 'view' && isCopy) return this.#runCopy(group);
    // One op does as well on its own.
    const program = fused.length > 1 ? this.#programFor(group) : undefined;
    if (!program) return [...stores].reverse().forEach(({node}) => this.require(node));

    const {words, inputs, results, partials, module} = program;
    const partial =
      partials > 1 ? temporary(root.form, {dtype: root.dtype, shape: [partials, ...root.shape]}) : undefined;
    const bytes = module && temporary({kind: 'constant', handle: module.handle}, {dtype: 'uint8', shape: []});
    this.#push({
      call: callOf('fused_loop', words, inputs, bytes),
      results: partial ? results.map((node) => (node === root ? partial : node)) : results,
      label: root.label,
      fused,
    });
    if (partial && root.form.kind === 'reduce')
      this.#push({call: reductionCall(root.form.reduction, partial, [0]), results: [root], label: root.label});
  }

  #runCopy({root, stores: [{term}]}: Group): void {
    let source = term;
    while (source.inputs) [source] = source.inputs;
    const {offset, strides} = source.access;
    let axis = 0;
    const spread = root.shape.map((length) => (length > 1 ? (strides[axis++] ?? 0) : 0));
    const call = callOf('strided_view', source.node, offset, spread, root.shape);
    this.#push({call, results: [root], label: root.label});
  }

  /** The product has the shape `own`, and its epilogue's operands may have been matched against a reshaping of that. */
  #runProduct(node: Node, own: Shape): void {
    const {x, weights, residual, ...epilogue} = productOf(node)!;
    const fitted = (operand: Node) =>
      operand.shape.length > own.length ? this.#reshaped(operand, [operand.size]) : operand;
    const others = mapProduct({...epilogue, x: node, weights: node}, (each) => (each === node ? each : fitted(each)));
    const product = {...others, x, weights, residual: residual && this.#reshaped(residual, own)};
    const sums = sameShape(own, node.shape) ? node : temporary(node.form, {dtype: node.dtype, shape: own});
    this.#push({call: callOf('fused_product', ...productArguments(product, own)), results: [sums], label: node.label});
    if (sums !== node) this.#push({call: callOf('reshape', sums, node.shape), results: [node], label: node.label});
  }

  #reshaped(x: Node, shape: Shape): Node {
    if (sameShape(x.shape, shape)) return x;
    const result = temporary({kind: 'reshape'}, {dtype: x.dtype, shape});
    this.#push({call: callOf('reshape', x, shape), results: [result], label: x.label});
    return result;
  }

  #push(step: Step): void {
    for (const input of operandsOf(step.call)) this.require(input);
    for (const result of step.results) this.#computed.add(result);
    this.steps.push(step);
  }
}

function sequence(graph: Graph, modules: Modules): Step[] {
  const {groups, alone} = findGroups(graph, modules.canGenerate);
  const sequencer = new Sequencer(graph, modules);
  for (const node of graph.nodes) {
    if (groups.has(node)) sequencer.runGroup(groups.get(node)!);
    else if (alone.has(node)) sequencer.require(node);
  }
  for (const output of graph.outputs) sequencer.require(output);
  return sequencer.steps;
}

/** The steps, with generated loops unless the host refuses to compile them. */
export function stepsFor(graph: Graph, modules: Modules): Step[] {
  try {
    return sequence(graph, modules);
  } catch (error) {
    if (!(error instanceof HostRefusal)) throw error;
    return sequence(graph, modules);
  }
}
