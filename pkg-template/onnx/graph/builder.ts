// Adds nodes to a graph. A node that repeats an earlier one is not added again, and one on constants alone runs at loading.
import {refuse} from '../../core/errors.js';
import {OPERATORS} from '../operators/index.js';
import type {AnyRun, Attribute, NodeInfo} from '../operators/operator.js';
import {Small} from '../values/small.js';
import {NO_SLOT, emptyProgram, type Block, type Call, type Edge, type Inputs, type Node} from './nodes.js';

const MAX_NODES = 2 ** 20;

/** Where in the file a call comes from. */
export interface Origin {
  readonly label: string;
  readonly opset: number;
}

/** What tells an attribute from others, unless it is too large for that. */
export function keyOf(value: Attribute | undefined): string | undefined {
  if (value instanceof Small) return `${value.dtype}[${value.shape}]${keyOf(value.values as number[])}`;
  if (Array.isArray(value)) return `[${value.map(keyOf)}]`;
  if (typeof value === 'object') return undefined;
  return typeof value === 'string' ? JSON.stringify(value) : Object.is(value, -0) ? '-0' : `${value}`;
}

function keyOfCall({op, attributes}: Call, opset: number, wanted: readonly boolean[]): string | undefined {
  let key = `${op} ${opset} ${wanted}`;
  for (const name in attributes) {
    const value = keyOf(attributes[name]);
    if (value === undefined) return undefined;
    key += ` ${name}=${value}`;
  }
  return key;
}

type Draft = Omit<Node, 'outputs' | 'isEarly'>;

export class Builder {
  slotCount = NO_SLOT + 1;
  /** The nodes on constants alone, of all graphs. */
  readonly constants: Node[] = [];
  #nodeCount = 0;
  /** The open graphs, innermost last, each with its nodes by what they compute. */
  readonly #open: {nodes: Node[]; known: Map<string, Node>}[] = [{nodes: this.constants, known: new Map()}];

  /** A graph of `inputCount` inputs. `fill` adds its nodes and gives its outputs. */
  block(inputCount: number, fill: (inputs: readonly Edge[]) => readonly Edge[]): Block {
    const inputs = Array.from({length: inputCount}, () => ({slot: this.slotCount++, isConstant: false}));
    const nodes: Node[] = [];
    this.#open.push({nodes, known: new Map()});
    const outputs = fill(inputs);
    this.#open.pop();
    return {inputs, nodes, outputs, program: emptyProgram()};
  }

  /** Counts a node of the file. Functions that call each other can make a small file stand for any number. */
  count(): void {
    if (++this.#nodeCount > MAX_NODES) refuse(`the model has more than the limit of ${MAX_NODES} nodes`);
  }

  /** The result of `run` on `inputs`. Another with the same `key` and inputs is taken to be equal. */
  derive(label: string, key: string | undefined, inputs: Inputs, run: AnyRun): Edge {
    const draft = {op: '', label, inputs, operands: inputs, attributes: {}, run, blocks: []};
    return this.#merged(key, inputs, () => this.#append(draft, [true], false))[0]!;
  }

  /** Adds a node for `call`, and gives those of its outputs that are `wanted`. */
  add(call: Call, origin: Origin, wanted: readonly boolean[] = [true], blocks: readonly Block[] = []): Inputs {
    const [{inputs, attributes}, {label, opset}] = [call, origin];
    const operator = OPERATORS.get(call.op)!;
    const key = operator.isRandom ? undefined : keyOfCall(call, opset, wanted);
    return this.#merged(key, inputs, () => {
      const operands = [...inputs];
      const info: NodeInfo = {
        opset,
        outputCount: wanted.length,
        wants: (output) => !!wanted[output],
        storedType: (input) => inputs[input]?.stored?.type,
        prepare: (sources, purpose, arrange) => {
          const edges = sources.map((at) => inputs[at]);
          for (const at of sources) operands[at] = undefined;
          operands[sources[0]] = this.derive(label, purpose, edges, arrange);
        },
      };
      const run = operator.make(inputs.map(Boolean), attributes, info);
      const draft = {op: call.op, inputs, attributes, label, operands, run, blocks};
      return this.#append(draft, wanted, !!operator.isRandom || blocks.length > 0);
    });
  }

  #merged(purpose: string | undefined, inputs: Inputs, make: () => Node): Inputs {
    if (purpose === undefined) return make().outputs;
    const key = `${inputs.map((edge) => edge?.slot)} ${purpose}`;
    for (const {known} of this.#open) if (known.has(key)) return known.get(key)!.outputs;
    const node = make();
    this.#home(node.outputs.some((edge) => edge?.isConstant)).known.set(key, node);
    return node.outputs;
  }

  #home(isConstant: boolean) {
    return this.#open.at(isConstant ? 0 : -1)!;
  }

  #append(draft: Draft, wanted: readonly boolean[], varies: boolean): Node {
    const {op, inputs, attributes, label, operands, run, blocks} = draft;
    const isConstant = !varies && operands.every((edge) => !edge || edge.isConstant);
    // The first two open graphs are the constants and the main one. A stored tensor has no operands, and must be sound wherever it is.
    const isEarly = isConstant && this.#open.length > 2 && operands.length > 0;
    // Spreading the draft would take a fifth of the time to load a graph of many nodes.
    const node: Node = {op, inputs, attributes, label, operands, run, blocks, isEarly, outputs: []};
    for (const isWanted of wanted) node.outputs.push(isWanted ? {slot: this.slotCount++, isConstant, node} : undefined);
    this.#home(isConstant).nodes.push(node);
    return node;
  }
}
