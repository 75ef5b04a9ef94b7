// Calls of the module's exports, as data that a plan can replay (src/bindings/call.rs).
import * as wasm from '../generated/wasm.js';
import {callbacks} from '../runtime/callbacks.js';

export type ExportName = keyof typeof wasm;

export interface Op {
  /** The number by which a plan names it. */
  index: number;
  name: ExportName;
  /** A letter for each parameter: a `n`umber, a `t`ensor, a `l`ist of numbers, or a list of `h`andles. */
  kinds: string;
}

/** With `T` standing for a tensor. An optional tensor that is absent is `undefined`. */
export type Argument<T> = number | readonly number[] | T | undefined | readonly T[];

export interface Call<T> {
  op: Op;
  args: readonly Argument<T>[];
}

type Export = (...args: never[]) => number;
type Observer = (op: Op, numbers: Float64Array) => boolean;

const opsByIndex: Op[] = [];
const opsByExport = new Map<Export, Op>();
let observer: Observer | undefined;

function observeCall(index: number, numbers: Float64Array): boolean {
  // Asking for the signature allocates, which may detach the view.
  if (!opsByIndex[index]) {
    numbers = numbers.slice();
    const [name, kinds] = wasm.op_signature(index).split(' ');
    opsByIndex[index] = {index, name: name as ExportName, kinds};
  }
  return observer!(opsByIndex[index], numbers);
}

/** Runs `body`, during which `next` is told of each call and says whether it is to run. Without one, calls go unobserved. */
export function observing<T>(next: Observer | undefined, body: () => T): T {
  const outer = observer;
  callbacks.observeCall = observeCall;
  wasm.observe_calls(!!(observer = next));
  try {
    return body();
  } finally {
    wasm.observe_calls(!!(observer = outer));
  }
}

export function callOf<T>(exported: Export, ...args: Argument<T>[]): Call<T> {
  if (!opsByExport.has(exported)) observing((op) => !opsByExport.set(exported, op), exported);
  return {op: opsByExport.get(exported)!, args};
}

export function tensorsOf<T>({op, args}: Call<T>): T[] {
  const tensors: T[] = [];
  args.forEach((argument, i) => {
    if (op.kinds[i] === 't' && argument) tensors.push(argument as T);
    if (op.kinds[i] === 'h') for (const tensor of argument as T[]) tensors.push(tensor);
  });
  return tensors;
}
