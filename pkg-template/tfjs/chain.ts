// A convolution that has not run yet, and the elementwise kernels called on its result since. docs/tfjs-backend.md says why.
import {op} from '../core/op.js';
import type {Tensor} from '../core/tensor.js';
import {clone} from '../ops/layout.js';

/** What a data id stands for: a tensor, or the chain that will give it one. */
export interface Entry {
  tensor?: Tensor;
  chain?: Chain;
  refCount: number;
}

/** The part of a fused convolution's arguments that later kernels can be folded into. */
export interface Fused {
  filter: Tensor;
  bias?: Tensor;
  residual?: Tensor;
  preluActivationWeights?: Tensor;
  activation: 'linear' | 'relu' | 'relu6' | 'prelu';
}

interface Link {
  entry: Entry;
  /** Gives this link's result straight from the convolution. */
  fused: Fused;
  /** Gives it from that of the link before. */
  follow?: (previous: Tensor) => Tensor;
}

export class Chain {
  private readonly links: Link[] = [];
  private readonly held: Tensor[] = [];

  constructor(
    /** That of every link's result. */
    readonly shape: number[],
    readonly isDepthwise: boolean,
    private readonly convolve: (fused: Fused) => Tensor,
  ) {}

  get last(): Link {
    return this.links[this.links.length - 1];
  }

  get isWanted(): boolean {
    return this.links.some(({entry}) => entry.refCount > 0);
  }

  /** A reference to an operand that lasts until the chain has run, whoever disposes of theirs. */
  hold(operand: Tensor): Tensor {
    const tensor = clone(operand);
    tensor.kept = true;
    this.held.push(tensor);
    return tensor;
  }

  append(fused: Fused, follow?: Link['follow']): Entry {
    const entry = {chain: this, refCount: 1};
    this.links.push({entry, fused, follow});
    return entry;
  }

  /** Fuses the links up to the first that is still referred to, and runs the rest one by one, so nothing is done twice. */
  run(): void {
    const first = this.links.findIndex((link) => link.entry.refCount > 0 || link === this.last);
    const links = this.links.slice(first);
    compute(links, this.convolve).forEach((tensor, i) => {
      const {entry} = links[i];
      tensor.kept = true;
      if (entry.refCount > 0) entry.tensor = tensor;
      else tensor.dispose();
    });
    this.release();
  }

  release(): void {
    for (const {entry} of this.links) entry.chain = undefined;
    for (const tensor of this.held) tensor.dispose();
  }
}

const compute = op('convolution', ([first, ...rest]: Link[], convolve: (fused: Fused) => Tensor): Tensor[] => {
  const results = [convolve(first.fused)];
  rest.forEach(({follow}, i) => results.push(follow!(results[i])));
  return results;
});
