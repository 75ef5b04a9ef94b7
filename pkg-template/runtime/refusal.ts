/** A call that cannot be carried out, usually for bad input. `op` (core/op.ts) puts its name in front of the reason. */
export class Refusal extends Error {
  constructor(
    readonly reason: string,
    op?: string,
  ) {
    super(op ? `${op}: ${reason}` : reason);
  }
}
