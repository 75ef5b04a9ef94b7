import * as rust from '../generated/exports.js';
import {runtime} from '../runtime/loader.js';
import {LateRefusal, Refusal} from './errors.js';
import {closeScope, madeInScope, openScope} from './scope.js';
import {Tensor} from './tensor.js';
import {recoverFromLostWorker} from './threads.js';
import {tracing} from './tracing.js';

/** Apart from `op`, because V8 builds an array of the arguments in any function that writes to them. */
function withoutNulls(body: (...args: never[]) => unknown, first: number, ...args: unknown[]): unknown {
  for (let i = first; i < args.length; i++) args[i] ??= undefined;
  return body(...(args as never[]));
}

/**
 * Makes a public op of `body`. The op starts the module if need be, frees every tensor that `body` made but does not return,
 * puts `name` in front of a refusal, and never returns a bare tensor that was passed in, but a clone of it.
 * As in tfjs, null asks for a parameter's default, unless `keepsNull` says that it means something else to this op.
 */
/* @__NO_SIDE_EFFECTS__ */
export function op<F extends (...args: never[]) => unknown>(name: string, body: F, keepsNull = false): F {
  // A function's length counts the parameters before the first that has a default.
  const firstDefault = keepsNull ? Infinity : body.length;
  return ((...args: never[]) => {
    const outer = openScope();
    const tracer = tracing.tracer?.op ? undefined : tracing.tracer;
    if (tracer) tracer.op = name;
    let result: unknown;
    try {
      runtime();
      const value = args.length > firstDefault ? withoutNulls(body, firstDefault, ...args) : body(...args);
      return (result = value instanceof Tensor && !madeInScope(value) ? rust.share(value) : value);
    } catch (error) {
      if (error instanceof LateRefusal) throw error;
      if (error instanceof Refusal) throw new Refusal(error.reason, name);
      if (!recoverFromLostWorker(error)) throw error;
      return (result = op(name, body, keepsNull)(...args));
    } finally {
      if (tracer) tracer.op = undefined;
      closeScope(outer, result);
    }
  }) as F;
}
