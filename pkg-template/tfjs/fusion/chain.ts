// A convolution that has not run yet, and the elementwise kernels called on its result since.
// docs/contributing/backend.md says why.
import {productArguments, type Product} from '../../compile/graph/epilogue.js';
import {op} from '../../core/op.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/** What a data id stands for: a tensor, or the chain that will give it one. */
export interface Entry {
  tensor: Tensor | undefined;
  chain: Chain | undefined;
  refCount: number;
}

export interface Link extends Entry {
  /** Gives this link's result straight from the convolution. */
  fused: Product<Tensor>;
  /** Gives it from that of the link before. */
  follow: ((previous: Tensor) => Tensor) | undefined;
}

/** Only a transposed convolution needs to be told its shape. */
const convolve = (fused: Product<Tensor>): Tensor => rust.fused_product(...productArguments(fused, []));

const isWanted = (link: Link): boolean => link.refCount > 0;

/** Fuses the links up to the first that is still referred to, and runs the rest one by one, so nothing is done twice. */
const compute = op('a postponed convolution', ({links}: Chain): void => {
  let first = 0;
  while (first < links.length - 1 && !isWanted(links[first])) first++;
  const results = [convolve(links[first].fused)];
  for (let i = first + 1; i < links.length; i++) results.push(links[i].follow!(results[i - first - 1]));
  // Only now, so that a failure leaves the chain as it was.
  for (let i = first; i < links.length; i++) {
    if (isWanted(links[i])) (links[i].tensor = results[i - first]).kept = true;
  }
});

export class Chain {
  readonly links: Link[] = [];
  /** Everything that it will read. */
  readonly operands: Tensor[] = [];
  /** Those of them that nothing else will free. */
  readonly owned: Tensor[] = [];

  constructor(
    /** That of every link's result. */
    readonly shape: number[],
  ) {}

  get last(): Link {
    return this.links[this.links.length - 1];
  }

  get isWanted(): boolean {
    return this.links.some(isWanted);
  }

  /** Makes an operand last until the chain has run. One that is kept already belongs to a data id. */
  hold(operand: Tensor): Tensor {
    this.operands.push(operand);
    if (!operand.kept) this.owned.push(operand);
    operand.kept = true;
    return operand;
  }

  append(fused: Product<Tensor>, follow: Link['follow']): void {
    this.links.push({tensor: undefined, chain: this, refCount: 1, fused, follow});
  }
}

/** The chains that have not run, oldest first. */
export class Backlog {
  private readonly chains: Chain[] = [];

  add(chain: Chain): void {
    this.chains.push(chain);
  }

  run(chain: Chain): void {
    compute(chain);
    this.drop(chain);
  }

  /** Runs the oldest until no more than `most` are left. */
  shorten(most: number): void {
    while (this.chains.length > most) this.run(this.chains[0]);
  }

  drop(chain: Chain): void {
    this.chains.splice(this.chains.indexOf(chain), 1);
    for (const link of chain.links) link.chain = undefined;
    for (const tensor of chain.owned) this.free(tensor);
  }

  clear(): void {
    while (this.chains.length) this.drop(this.chains[0]);
  }

  /** Disposes of a tensor, or leaves that to a chain that has yet to read it. */
  free(tensor: Tensor): void {
    for (const chain of this.chains) {
      if (chain.operands.includes(tensor)) return void chain.owned.push(tensor);
    }
    tensor.dispose();
  }
}
