// Records the calls that depend on some tensors, with what their rules need for the backward pass.
import {listeners, withTape, type Argument, type Export, type Tape} from '../core/calls.js';
import {refuse} from '../core/errors.js';
import {Tensor} from '../core/tensor.js';
import * as rust from '../generated/exports.js';
import {zeros} from '../ops/create/values.js';
import {tidy} from '../utilities/lifetimes.js';
import {gradientDtype, isContinuous, passBack, type Edge, type Entry, type Node} from './backward.js';
import {stepwise, type Call, type Rules, type Uses} from './rule.js';

function nodeFor({shape, dtype}: Tensor, isConstant: boolean): Node {
  return {
    shape,
    dtype: gradientDtype(dtype),
    isConstant,
    isReached: false,
    gradient: undefined,
    mentionedBy: undefined,
  };
}

/** What a rule sees as its `Call`, and the backward pass as an `Entry`. */
class RecordedCall implements Call<Tensor | Tensor[], never>, Entry {
  outputs: Node | Node[] = [];
  readonly edges: Edge[] = [];
  prepare: Entry['prepare'];
  /** Whether a gradient passes to floats. Whole numbers that come of those change only in steps. */
  hasContinuousInput = false;
  private readonly saved: Tensor[] = [];

  constructor(
    private readonly tape: GradientTape,
    readonly inputs: readonly Node[],
    readonly result: Tensor | Tensor[],
  ) {}

  /** The tapes further out record the copies, so that they can differentiate the backward pass. */
  private save<U extends Uses>(uses: U): U {
    if (!uses.length) return uses;
    const copy = (x: Tensor) => {
      const saved = rust.share(x);
      saved.kept = true;
      this.saved.push(saved);
      return saved;
    };
    return withTape(this.tape.outer, () => uses.map((x) => x && copy(x)) as U);
  }

  pass<U extends Uses>(input: Tensor | undefined, uses: [...U], gradient: (dy: never, ...saved: U) => Tensor): void {
    const node = this.tape.varying(input);
    if (!node) return;
    const saved = this.save(uses);
    node.mentionedBy = this;
    this.hasContinuousInput ||= isContinuous(input!);
    this.edges.push({input: node, gradient: (dy) => gradient(dy as never, ...saved)});
  }

  ignore(input: Tensor | undefined): void {
    const node = this.tape.varying(input);
    if (node) node.mentionedBy = this;
  }

  first<U extends Uses, Next>(uses: [...U], prepare: (dy: never, ...saved: U) => Next): Call<Tensor | Tensor[], Next> {
    const [earlier, saved] = [this.prepare, this.save(uses)];
    this.prepare = (dy) => prepare((earlier ? earlier(dy) : dy) as never, ...saved);
    return this;
  }

  sameAs<U extends Uses>(inputs: [...U], equivalent: (...saved: U) => Tensor): void {
    const needed = [...inputs.keys()].filter((at) => this.tape.varying(inputs[at]));
    const call = this.first<U, Tensor[]>(inputs, (dy: Tensor, ...saved) => {
      const sources = needed.map((at) => saved[at]!);
      return differentiate(this.tape.rules, sources, (tape) => {
        const y = tape.run(() => equivalent(...saved));
        return tape.gradients(y, rust.share(dy)).map((part, at) => part ?? zerosFor(sources[at]));
      });
    });
    needed.forEach((at, nth) => call.pass(inputs[at], [], (parts) => parts[nth]));
  }

  dispose(): void {
    for (const saved of this.saved) saved.dispose();
  }
}

const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

export class GradientTape implements Tape {
  /** The tape of the gradient that this one is taken within. */
  readonly outer = currentTape();
  /** By the ids of their tensors. */
  private readonly nodes = new Map<number, Node>();
  private readonly entries: RecordedCall[] = [];

  constructor(
    readonly rules: Rules,
    private readonly sources: readonly Tensor[],
  ) {
    for (const source of sources) this.nodes.set(source.id, nodeFor(source, false));
  }

  /** The node of `x`, if a gradient has to pass through it. */
  varying(x: Tensor | undefined): Node | undefined {
    const node = x && this.nodes.get(x.id);
    return node?.isConstant ? undefined : node;
  }

  record({name, kinds}: Export, args: readonly Argument[], result: Tensor | Tensor[]): void {
    const inputs: Tensor[] = [];
    for (let at = 0; at < kinds.length; at++) {
      if (kinds[at] === 'tensor' && args[at]) inputs.push(args[at] as Tensor);
      if (kinds[at] === 'tensors') for (const x of args[at] as Tensor[]) inputs.push(x);
    }
    if (!inputs.length) return;
    this.derive(name, inputs, result, (call) => {
      const rule = this.rules[name] as ((call: unknown, ...args: unknown[]) => void) | undefined;
      const copied = (arg: Argument, at: number) => (kinds[at] === 'list' ? [...(arg as number[])] : arg);
      rule?.(call, ...(kinds.includes('list') ? args.map(copied) : args));
    });
  }

  recordConstant(input: Tensor, result: Tensor): void {
    this.derive('', [input], result, (call) => stepwise(call, input));
  }

  /** Records, here and further out, that the op called `name` made `result` of `inputs`. */
  derive<Result extends Tensor | Tensor[]>(
    name: string,
    inputs: readonly Tensor[],
    result: Result,
    rule: (call: Call<Result>) => void,
  ): void {
    this.outer?.derive(name, inputs, result, rule);
    const nodes: Node[] = [];
    for (const input of inputs) {
      const node = this.nodes.get(input.id);
      if (node) nodes.push(node);
    }
    if (!nodes.length) return;
    const call = new RecordedCall(this, nodes, result);
    this.entries.push(call);
    if (nodes.some((node) => !node.isConstant)) rule(call as unknown as Call<Result>);
    const hasRule = nodes.some((node) => node.mentionedBy === call);
    for (const input of nodes) {
      if (input.isConstant || input.mentionedBy === call) continue;
      const gradient = () => refuse(`${camelCase(name)} has no gradient${hasRule ? ' for that argument' : ''}`);
      call.edges.push({input, gradient});
    }
    const output = (y: Tensor) => {
      const node = nodeFor(y, !call.edges.length || (call.hasContinuousInput && !isContinuous(y)));
      this.nodes.set(y.id, node);
      return node;
    };
    call.outputs = result instanceof Tensor ? output(result) : result.map(output);
  }

  /** Records `f`, and frees all that it made but for its result and what the backward pass needs. */
  run<T>(f: () => T): T {
    return withTape(this, () => tidy(f));
  }

  /**
   * The gradient of `y` for each source, or undefined where none arrives. It takes over `dy`. Unless it is to run `again`, it
   * frees what the calls saved as it goes.
   */
  gradients(y: Tensor, dy: Tensor, again = false): (Tensor | undefined)[] {
    const last = this.nodes.get(y.id);
    if (last) last.isReached = true;
    if (last && !last.isConstant) last.gradient = dy;
    for (let at = this.entries.length - 1; at >= 0; at--) {
      passBack(this.entries[at]);
      if (!again) this.entries[at].dispose();
    }
    const nodes = this.sources.map((source) => this.nodes.get(source.id)!);
    const gradients = nodes.map((node) => node.gradient);
    // A source may be listed twice.
    return nodes.map((node, at) => {
      const isFirst = node.gradient !== undefined;
      node.gradient = undefined;
      return isFirst ? gradients[at] : gradients[at] && rust.share(gradients[at]);
    });
  }

  /** After `gradients`, whether `y` was computed from this source, if only by ops whose gradient is zero. */
  reaches(source: Tensor): boolean {
    return this.nodes.get(source.id)!.isReached;
  }

  dispose(): void {
    for (const entry of this.entries) entry.dispose();
  }
}

export const currentTape = (): GradientTape | undefined => listeners.tape as GradientTape | undefined;

export const zerosFor = (x: Tensor): Tensor => zeros(x.shape, gradientDtype(x.dtype));

/** Runs `body` like `tidy`, with a tape that watches `sources`. */
export function differentiate<T>(rules: Rules, sources: readonly Tensor[], body: (tape: GradientTape) => T): T {
  return tidy(() => {
    const tape = new GradientTape(rules, sources);
    try {
      return body(tape);
    } finally {
      tape.dispose();
    }
  });
}
