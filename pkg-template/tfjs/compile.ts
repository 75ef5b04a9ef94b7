// `compile` for tfjs's tensors and variables.
import {Tensor as TfjsTensor, Variable, engine, tensor_util, tidy} from '@tensorflow/tfjs-core';
import type {DataType, TensorContainer} from '@tensorflow/tfjs-core';
import {compileFor, type Compile, type CompileOptions} from '../compile/compiled.js';
import type {Cell, Host} from '../compile/host.js';
import type {Typed} from '../compile/raw.js';
import type {Tensor} from '../core/tensor.js';
import {tracing} from '../core/tracing.js';
import {TilewiseBackend} from './backend.js';

const backend = () => engine().backend as TilewiseBackend;

/** Hands `value` over to tfjs. */
export function wrap(value: Tensor, {shape, dtype}: Typed): TfjsTensor {
  const {dataId} = backend().output(value);
  return engine().makeTensorFromTensorInfo({dataId, shape: shape as number[], dtype: dtype as DataType});
}

/** tfjs's own method, once `reportAssignments` has put another in its place. */
let assign: Variable['assign'] | undefined;

class VariableCell implements Cell {
  constructor(readonly variable: Variable) {}

  get value(): Tensor | undefined {
    return this.variable.isDisposed ? undefined : backend().holderOf(this.variable.dataId);
  }

  get trainable(): boolean {
    return this.variable.trainable;
  }

  replace(value: Tensor): void {
    const wrapped = wrap(value, this.variable);
    assign!.call(this.variable, wrapped);
    wrapped.dispose();
  }
}

const allVariables = (): Variable[] => Object.values(engine().registeredVariables);
const cells = new WeakMap<Variable, Cell>();

function cellOf(variable: Variable): Cell {
  if (!cells.has(variable)) cells.set(variable, new VariableCell(variable));
  return cells.get(variable)!;
}

/** The values that an undo would bring back must be on this backend. */
function reportAssignment(variable: Variable): void {
  const cell = cellOf(variable);
  if (!variable.isDisposed && !cell.value) engine().moveData(backend(), variable.dataId);
  tracing.tracer!.assigning(cell);
}

/** A backend is not told which variable an assignment is to, and a trace that fails must be able to undo it. */
function reportAssignments(): void {
  const original = (assign = Variable.prototype.assign);
  Variable.prototype.assign = function (newValue) {
    if (tracing.tracer && engine().backend instanceof TilewiseBackend) reportAssignment(this);
    original.call(this, newValue);
  };
}

const host: Host<TfjsTensor> = {
  isTensor: (value) => value instanceof TfjsTensor,
  isVariable: (tensor) => tensor instanceof Variable,
  prepare() {
    const {backend: present, backendName} = engine();
    if (!(present instanceof TilewiseBackend)) return `the backend is '${backendName}'`;
    if (!assign) reportAssignments();
    present.backlog.shorten(0);
  },
  isWatched: () => engine().state.gradientDepth > 0 || engine().state.profiling,
  tidy: <R>(body: () => R) => tidy(body as () => undefined) as R,
  disposeMadeSince(container, id) {
    for (const tensor of tensor_util.getTensorsInContainer(container as TensorContainer))
      if (tensor.id >= id && !tensor.kept && !(tensor instanceof Variable)) tensor.dispose();
  },
  nextId: () => (engine() as unknown as {nextTensorId(): number}).nextTensorId(),
  clone: (tensor) => tensor.clone(),
  valueOf: ({dataId}) => backend().holderOf(dataId),
  wrap,
  variableFinder() {
    const byHolder = new Map<Tensor | undefined, Cell[]>();
    for (const cell of allVariables().map(cellOf))
      byHolder.set(cell.value, [...(byHolder.get(cell.value) ?? []), cell]);
    return (holder) => byHolder.get(holder) ?? [];
  },
  disposeEmptyVariables() {
    for (const variable of allVariables()) if (cellOf(variable).value?.isDisposed) variable.dispose();
  },
};

export const compile: Compile<TfjsTensor> = (fn: (...args: unknown[]) => unknown, options?: CompileOptions) =>
  compileFor(host, fn, options);
