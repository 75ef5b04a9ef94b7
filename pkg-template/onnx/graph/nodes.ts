// A model's graph once its names are resolved.
import type {ElementType} from '../element-types.js';
import type {AnyRun, Attributes} from '../operators/operator.js';
import type {Shape} from '../values/small.js';

export interface Edge {
  /** Where a run keeps its value. */
  readonly slot: number;
  /** Whether its value is known once the model is loaded. */
  readonly isConstant: boolean;
  /** The node that it is an output of, unless it is an input of a graph. */
  readonly node?: Node;
  /** What the file says of it, if it is one of the file's tensors. */
  stored?: {type: ElementType; shape: Shape};
}

export type Inputs = readonly (Edge | undefined)[];

/** An op and what it is given. */
export interface Call {
  /** The op's name, after its domain unless that is ONNX's own. */
  readonly op: string;
  readonly inputs: Inputs;
  readonly attributes: Attributes;
}

export interface Node extends Call {
  /** Names it in errors. */
  readonly label: string;
  readonly outputs: (Edge | undefined)[];
  /** What `run` gets: `inputs`, or what was prepared from them. */
  readonly operands: Inputs;
  readonly run: AnyRun;
  /** The graphs among its attributes. */
  readonly blocks: readonly Block[];
  /** Whether it runs at loading, but only a branch or a loop may need it. */
  readonly isEarly: boolean;
}

/** A graph whose nodes are in an order in which they can run. */
export interface Block {
  readonly inputs: readonly Edge[];
  readonly nodes: Node[];
  readonly outputs: readonly Edge[];
  /** What runs it, once all of the model is known. */
  readonly program: Program;
}

/** A node, with slots for edges. It holds nothing of the file. */
export interface Step {
  readonly label: string;
  readonly run: AnyRun;
  readonly inputs: readonly number[];
  readonly outputs: readonly number[];
  /** The slots that no later step reads. */
  readonly spent: readonly number[];
  readonly isEarly: boolean;
}

export interface Program {
  inputs: readonly number[];
  steps: readonly Step[];
  outputs: readonly number[];
  /** Its own slots that no step spends. */
  left: readonly number[];
}

/** The slot of an input that is absent, or of an output that nothing reads. It stays empty. */
export const NO_SLOT = 0;

export const emptyProgram = (): Program => ({inputs: [], steps: [], outputs: [], left: []});
