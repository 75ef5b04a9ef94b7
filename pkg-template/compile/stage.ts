// Steps that are replayed in one call into wasm.
import {list} from '../core/boundary.js';
import {Refusal} from '../core/errors.js';
import {wordsTo} from '../core/heap.js';
import {op} from '../core/op.js';
import {adoptAll} from '../core/results.js';
import type {Tensor} from '../core/tensor.js';
import * as wasm from '../generated/wasm.js';
import {seededGenerator, stateWords} from '../ops/random/seed.js';
import {encode} from './encode.js';
import {explain} from './explain.js';
import type {Graph, Node, Shape} from './graph.js';
import {GeneratedModule} from './loops/module.js';
import {stepsFor, type Step} from './steps.js';

/** The steps, with generated loops unless the host refuses to compile them. */
function arrange(
  graph: Graph,
  outputs: readonly Node[],
  module: GeneratedModule,
): {steps: Step[]; canGenerate: boolean} {
  const nodes = graph.live(outputs);
  const form = {kind: 'constant' as const, handle: 0, address: 0};
  const moduleNode = graph.append(form, {dtype: 'uint8', shape: []});
  const steps = stepsFor(graph, nodes, outputs, module, moduleNode);
  if (module.isEmpty) return {steps, canGenerate: true};
  const bytes = module.compile();
  if (!bytes) return {steps: stepsFor(graph, nodes, outputs, undefined, moduleNode), canGenerate: false};
  Object.assign(form, graph.upload(bytes, 'uint8'));
  return {steps, canGenerate: true};
}

const replay = op('compile', (numbers: number, lists: number, inputs: readonly Tensor[]): Tensor[] =>
  adoptAll(wasm.replay(numbers, lists, list(inputs.map(({handle}) => handle)))),
);

export class Stage {
  /** The ids of the input nodes that it reads, in the order in which `run` takes them. */
  readonly inputs: number[];
  readonly description: string;
  /** Those of the graph's handles that must last as long as it does. */
  readonly handles: number[];
  readonly #module = new GeneratedModule();
  readonly #labels: string[];
  readonly #numbers: number;
  readonly #lists: number;
  /** The word of memory at which each unseeded generator's state starts. */
  readonly #freshAt: number[];

  constructor(graph: Graph, outputs: readonly Node[], freshStates: ReadonlySet<Shape>) {
    try {
      const {steps, canGenerate} = arrange(graph, outputs, this.#module);
      const encoded = encode(steps, outputs, freshStates);
      const lists = graph.upload(encoded.lists, 'int32');
      this.#numbers = graph.upload(encoded.numbers, 'float64').handle;
      this.#lists = lists.handle;
      this.#freshAt = encoded.freshAt.map((at) => lists.address / 4 + at);
      this.#labels = steps.map(({label}) => label);
      this.inputs = encoded.inputs.map(({id}) => id);
      this.description = explain(steps, encoded.peakBytes, canGenerate);
      this.handles = [...encoded.handles, this.#numbers, this.#lists];
    } catch (error) {
      this.#module.release();
      throw error;
    }
  }

  run(inputs: readonly Tensor[]): Tensor[] {
    for (const at of this.#freshAt) wordsTo(at + 4).set(stateWords(seededGenerator(undefined)), at);
    try {
      return replay(this.#numbers, this.#lists, inputs);
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(error.reason, this.#labels[wasm.replay_step()] ?? 'compile') : error;
    }
  }

  release(): void {
    this.#module.release();
  }
}
