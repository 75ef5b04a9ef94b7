import {Refusal} from '../core/errors.js';

export type QueueErrorCode = 'OutOfRange' | 'Cancelled' | 'InvalidArgument';

/** Why a call on a queue failed, with TensorFlow's code for it. */
export class QueueError extends Refusal {
  /** For an enqueue that was interrupted, how many of its elements went in and stay. */
  declare enqueued?: number;

  constructor(
    /** The kind of failure. */
    readonly code: QueueErrorCode,
    reason: string,
    call: string,
  ) {
    super(reason, call);
  }
}

/** @internal A refusal as an InvalidArgument of `call`. Other errors stay as they are. */
export function coded(error: unknown, call: string): unknown {
  const isPlain = error instanceof Refusal && !(error instanceof QueueError);
  return isPlain ? new QueueError('InvalidArgument', error.reason, call) : error;
}

/** @internal */
export function withCodes<T>(call: string, body: () => T): T {
  try {
    return body();
  } catch (error) {
    throw coded(error, call);
  }
}
