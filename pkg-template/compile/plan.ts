// A recorded function, ready to replay. What it computes from variables alone, such as weights with a batch norm folded in,
// is a stage of its own, which runs again only when one of them has changed.
import {op} from '../core/op.js';
import type {Tensor} from '../core/tensor.js';
import * as wasm from '../generated/wasm.js';
import {Varies, type Graph, type Node, type Shape} from './graph.js';
import {foldEpilogues} from './products.js';
import {Stage} from './stage.js';

/** The values made from state alone that steps on the arguments read. One that would take more room than its inputs is left. */
function preparable(graph: Graph, outputs: readonly Node[]): Node[] {
  const [found, seen] = [[] as Node[], new Set<Node>()];
  for (const {varies, inputs} of graph.live(outputs))
    if (varies === Varies.byCall) for (const input of inputs) seen.add(input);
  for (const node of seen) {
    const {varies, form, size, inputs} = node;
    if (varies !== Varies.byState || form.kind === 'input') continue;
    const isStretched = form.kind !== 'result' && size > inputs.reduce((sum, input) => sum + input.size, 0);
    if (form.kind === 'reshape' || isStretched) for (const input of inputs) seen.add(input);
    else found.push(node);
  }
  return found;
}

export class Plan {
  readonly description: string;
  readonly #main: Stage;
  readonly #preparation: Stage | undefined;
  /** The index of each of the preparation's results, by its node's id. */
  readonly #preparedAt = new Map<number, number>();
  /** The preparation's latest inputs, and what it gave for them. */
  #state: readonly Tensor[] = [];
  #prepared: readonly Tensor[] = [];
  readonly #handles: Set<number>;

  /** Takes over from `graph` the handles that it needs. State that the function itself changes is not `isSteady`. */
  constructor(graph: Graph, outputs: readonly Node[], freshStates: ReadonlySet<Shape>, isSteady: boolean) {
    foldEpilogues(graph, graph.live(outputs), outputs, isSteady);
    const prepared = isSteady ? preparable(graph, outputs) : [];
    if (prepared.length) this.#preparation = new Stage(graph, prepared, freshStates);
    prepared.forEach((node, index) => {
      Object.assign(node, {form: {kind: 'input'}, inputs: []});
      this.#preparedAt.set(node.id, index);
    });
    try {
      this.#main = new Stage(graph, outputs, freshStates);
    } catch (error) {
      this.#preparation?.release();
      throw error;
    }
    const preparing = this.#preparation ? `\nWhen a variable has changed, first ${this.#preparation.description}` : '';
    this.description = this.#main.description + preparing;
    this.#handles = new Set([...this.#main.handles, ...(this.#preparation?.handles ?? [])]);
    for (const handle of this.#handles) graph.handles.delete(handle);
  }

  /** The ids of the input nodes that it reads. */
  get inputs(): number[] {
    return [...this.#main.inputs, ...(this.#preparation?.inputs ?? [])].filter((id) => !this.#preparedAt.has(id));
  }

  /** `inputOf` gives the tensor for an input node's id. */
  run(inputOf: (id: number) => Tensor): Tensor[] {
    const preparation = this.#preparation;
    if (!preparation) return this.#main.run(this.#main.inputs.map(inputOf));
    const state = preparation.inputs.map(inputOf);
    if (state.some((tensor, index) => tensor !== this.#state[index])) {
      this.#dropPrepared();
      this.#prepared = preparation.run(state);
      this.#state = state;
      for (const tensor of this.#prepared) tensor.kept = true;
    }
    return this.#main.run(this.#main.inputs.map((id) => this.#prepared[this.#preparedAt.get(id)!] ?? inputOf(id)));
  }

  dispose(): void {
    this.#dropPrepared();
    for (const handle of this.#handles) wasm.release(handle);
    this.#main.release();
    this.#preparation?.release();
  }

  #dropPrepared(): void {
    for (const tensor of this.#prepared) tensor.dispose();
    this.#state = this.#prepared = [];
  }
}

/** An op, because folding constants may use the threads, and so lose one. */
export const makePlan = op('compile', (...args: ConstructorParameters<typeof Plan>): Plan => new Plan(...args));
