// Puts the graph in order, as calls of exports: a fused loop for each group, and a call of its own for every other node.
import * as wasm from '../generated/wasm.js';
import {callOf, tensorsOf, type Call} from './calls.js';
import type {Graph, Node, Shape} from './graph.js';
import {findGroups, type Group} from './loops/groups.js';
import type {GeneratedModule} from './loops/module.js';
import {programmer} from './loops/program.js';
import {reductionCall} from './primitives.js';
import {finishedCall} from './products.js';
import {sameShape} from '../core/shape.js';

export interface Step {
  call: Call<Node>;
  results: readonly Node[];
  /** The op whose name goes on an error. */
  label: string;
  /** The nodes that it computes together, in order, if it is a fused loop. */
  fused?: readonly Node[];
}

const isStored = ({form}: Node): boolean => form.kind === 'input' || form.kind === 'constant';

class Sequencer {
  readonly steps: Step[] = [];
  readonly #computed = new Set<Node>();

  constructor(
    readonly graph: Graph,
    readonly programFor: ReturnType<typeof programmer>,
    /** Stands for the module's bytes. */
    readonly moduleNode: Node,
  ) {}

  /** Adds the steps that put `node` in memory, one op at a time, unless it is there. */
  require(node: Node): void {
    if (isStored(node) || this.#computed.has(node)) return;
    const {form, label} = node;
    if (form.kind === 'result') return this.require(node.inputs[0]);
    this.#computed.add(node);
    if (form.kind !== 'product')
      return this.#push({call: node.call!, results: form.kind === 'opaque' ? form.results : [node], label});
    const sums = sameShape(form.shape, node.shape) ? node : this.#temporary(node, form.shape);
    const call = finishedCall(form.product, form.shape, (x, shape) =>
      sameShape(x.shape, shape) ? x : this.#reshape(x, this.#temporary({...x, form: {kind: 'reshape'}}, shape)),
    );
    this.#push({call, results: [sums], label});
    if (sums !== node) this.#reshape(sums, node);
  }

  runGroup(group: Group): void {
    const {root, stores, members} = group;
    const fused = [...new Set(members)].filter(({form}) => form.kind !== 'reshape').reverse();
    const [{term}] = stores;
    // One op does as well on its own, and a view of a view is one strided copy.
    const isCopy =
      root.form.kind === 'view' &&
      !group.isUnrolled &&
      stores.length === 1 &&
      fused.every(({form}) => form.kind === 'view');
    if (isCopy) {
      let source = term;
      while (source.inputs) [source] = source.inputs;
      let axis = 0;
      const strides = root.shape.map((length) => (length > 1 ? (source.access.strides[axis++] ?? 0) : 0));
      return this.#push({
        call: callOf(wasm.strided_view, source.node, source.access.offset, strides, root.shape),
        results: [root],
        label: root.label,
      });
    }
    const program = fused.length > 1 ? this.programFor(group) : undefined;
    if (!program) return [...stores].reverse().forEach(({node}) => this.require(node));

    const {words, inputs, results, partials, isGenerated} = program;
    const partial = partials > 1 ? this.#temporary(root, [partials, ...root.shape]) : undefined;
    const call = callOf<Node>(wasm.fused_loop, words, inputs, isGenerated ? this.moduleNode : undefined);
    this.#push({
      call,
      results: partial ? results.map((node) => (node === root ? partial : node)) : results,
      label: root.label,
      fused,
    });
    if (partial && root.form.kind === 'reduce') {
      this.#push({call: reductionCall(root.form.reduction, partial, [0]), results: [root], label: root.label});
    }
  }

  #temporary({form, dtype}: Node, shape: Shape): Node {
    return this.graph.append(form, {dtype, shape});
  }

  #reshape(x: Node, result: Node): Node {
    this.#push({call: callOf(wasm.reshape, x, result.shape), results: [result], label: x.label});
    return result;
  }

  #push(step: Step): void {
    for (const input of tensorsOf(step.call)) this.require(input);
    for (const result of step.results) this.#computed.add(result);
    this.steps.push(step);
  }
}

/** `nodes` are the live ones, in order. */
export function stepsFor(
  graph: Graph,
  nodes: readonly Node[],
  outputs: readonly Node[],
  module: GeneratedModule | undefined,
  moduleNode: Node,
): Step[] {
  const {groups, alone} = findGroups(nodes, outputs, !!module);
  const sequencer = new Sequencer(graph, programmer(module), moduleNode);
  for (const node of nodes) {
    if (groups.has(node)) sequencer.runGroup(groups.get(node)!);
    else if (alone.has(node)) sequencer.require(node);
  }
  for (const output of outputs) sequencer.require(output);
  return sequencer.steps;
}
