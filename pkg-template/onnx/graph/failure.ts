// Nodes on constants run at loading, also those in a branch that is never taken. So the error of such a node waits until a run needs
// its result.
import {Sequence, type Held} from '../values/value.js';

/** It takes the place of a result, and holds no tensors. */
export class Failure extends Sequence {
  constructor(readonly error: unknown) {
    super([]);
  }
}

/** `values`, unless one of them is a failure, whose error is then thrown. */
export function withoutFailure(values: Held[]): Held[] {
  for (const value of values) if (value instanceof Failure) throw value.error;
  return values;
}
