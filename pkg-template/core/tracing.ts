// What the core tells `compile` while that traces a function (compile/tracing/tracer.ts). A tensor whose op has been deferred has a
// negative handle.

export interface TraceListener {
  /** The name of the outermost op that is running. */
  op: string | undefined;
  /** Stands in for a call of an export (calls.ts). */
  call(exported: object, args: readonly unknown[]): unknown;
  /** JavaScript is about to see the tensor's elements. Gives a real handle that has them. */
  read(tensor: object): number;
  /** The handle is being released. Says whether deferred ops read it, in which case the tracer releases it after them. */
  takesOver(handle: number): boolean;
  /** The variable is about to be assigned. */
  assigning(variable: object): void;
}

export const tracing: {tracer: TraceListener | undefined} = {tracer: undefined};
