// What a rule is. docs/contributing/gradients.md says how to write one.
import type {Tensor} from '../core/tensor.js';
import type {ExportName, Parameters, Results} from '../generated/exports.js';

/** Tensors that a gradient reads. The tape keeps copies, and hands those back, as the originals may be disposed of by then. */
export type Uses = (Tensor | undefined)[];

/** A call that is being recorded. `Dy` is the gradient for its result, or what `first` has made of that. */
export interface Call<Result = Tensor, Dy = Result> {
  readonly result: Result;
  /**
   * Says how `dy` passes to `input`, if anyone needs that. The tape sums what `gradient` gives over the axes along which
   * `input` was broadcast, and casts it.
   */
  pass<U extends Uses>(input: Tensor | undefined, uses: [...U], gradient: (dy: Dy, ...saved: U) => Tensor): void;
  /** Says that a small change of `input` does not change the result. */
  ignore(input: Tensor | undefined): void;
  /** Does work that the gradients of several inputs share. Each then gets its outcome in place of `dy`. */
  first<U extends Uses, Next>(uses: [...U], prepare: (dy: Dy, ...saved: U) => Next): Call<Result, Next>;
  /** Takes every gradient from other ops that give the same result. The backward pass then has to run those too. */
  sameAs<U extends Uses>(this: Call<Result, Tensor>, inputs: [...U], equivalent: (...saved: U) => Tensor): void;
}

/** Runs with the call, if one of its inputs needs a gradient. Needing that of an input which it does not mention is an error. */
export type Rule<Name extends ExportName> = (call: Call<Results[Name]>, ...args: Parameters[Name]) => void;

export type Rules = {[Name in ExportName]?: Rule<Name>};

export const unchanged = (dy: Tensor): Tensor => dy;

/** The rule of an op that gives the same result all around almost every input, such as `floor` or `argMax`. */
export function stepwise(call: Call<unknown>, ...args: unknown[]): void {
  for (const input of args.flat()) if (typeof input === 'object') call.ignore(input as Tensor);
}
