// `compile` for tfjs's tensors, whose variables are inputs and outputs of a plan.
import {Optimizer, Tensor as TfjsTensor, Variable, engine, tidy as tfjsTidy} from '@tensorflow/tfjs-core';
import {compileFor, type Compiled, type Effects, type Entry} from '../compile/compiled.js';
import {Refusal} from '../core/errors.js';
import type {Tensor} from '../core/tensor.js';
import {clone} from '../ops/layout/shape.js';
import {tidy} from '../utilities/lifetimes.js';
import {TilewiseBackend} from './backend.js';

const backend = () => engine().backend as TilewiseBackend;

const isTensor = (value: unknown): value is TfjsTensor => value instanceof TfjsTensor;
const wrap = (tensor: Tensor): TfjsTensor => engine().makeTensorFromTensorInfo(backend().output(tensor));
const unwrap = (tensor: TfjsTensor): Tensor => backend().input(tensor);
const alias = (tensor: TfjsTensor): TfjsTensor => tidy(() => wrap(clone(unwrap(tensor))));

/** Makes `value` the variable's own. */
function assign(variable: Variable, value: TfjsTensor): void {
  variable.assign(value);
  value.dispose();
}

/** The same tensor on every call, until the variable is assigned. */
function valueOf(variable: Variable): Tensor {
  // Data that tfjs has reshaped would be reshaped again for each read.
  if (!unwrap(variable).kept) assign(variable, alias(variable));
  return unwrap(variable);
}

const allVariables = (): Variable[] => Object.values(engine().registeredVariables);
const isOurs = ({dataId}: Variable): boolean => engine().state.tensorInfo.get(dataId)?.backend === backend();

/**
 * Runs `body`, and says whether it may have drawn from `Math.random`. tfjs's random ops draw in JavaScript and upload the
 * result, which looks like any other constant to a backend. Comparing two runs would miss a draw of one coin.
 */
function drawsRandomly(body: () => void): boolean {
  const {random} = Math;
  let hasDrawn = false;
  const isWatched = Reflect.set(Math, 'random', () => {
    hasDrawn = true;
    return random();
  });
  try {
    body();
  } finally {
    Reflect.set(Math, 'random', random);
  }
  return hasDrawn || !isWatched;
}

/** An optimizer, with the protected method that ends each of its steps. */
interface Stepping {
  [field: string]: unknown;
  incrementIterations(this: Stepping): void;
}

/** An optimizer's step, and the fields that it depended on: the rates, and the lists of variables that `setWeights` replaces. */
type Step = [optimizer: Stepping, fields: [string, unknown][]];

/** Runs `body`, and adds each step that an optimizer takes to `steps`. */
function noteSteps(body: () => void, steps: Step[]): void {
  const prototype = Optimizer.prototype as unknown as Stepping;
  const {incrementIterations} = prototype;
  prototype.incrementIterations = function () {
    steps.push([this, Object.entries(this).filter(([name]) => name !== 'iterations_')]);
    incrementIterations.call(this);
  };
  try {
    body();
  } finally {
    prototype.incrementIterations = incrementIterations;
  }
}

function watch(body: () => void, addInput: (tensor: Tensor) => void): Effects {
  const variables = allVariables().filter(isOurs);
  // A variable shares its data with the tensor that it was made from, which is a constant.
  for (const variable of variables) {
    assign(variable, alias(variable));
    addInput(unwrap(variable));
  }
  const before = new Map(variables.map((variable) => [variable, variable.dataId]));
  const {nextTapeNodeId} = engine().state;
  const steps: Step[] = [];
  const hasDrawn = drawsRandomly(() => noteSteps(body, steps));

  const assigned = variables.filter((variable) => !variable.isDisposed && variable.dataId !== before.get(variable));
  for (const variable of assigned) assign(variable, alias(variable));
  const isSettled = allVariables().every((variable) => before.has(variable) || !isOurs(variable));
  // Gradients leave out the variables that are frozen.
  const tookGradients = engine().state.nextTapeNodeId !== nextTapeNodeId;
  const trainable = tookGradients ? variables.map((variable) => variable.trainable) : [];
  const drawing = 'it draws from Math.random, as dropout and the random ops of tfjs do without a seed';
  return {
    outputs: assigned.map(unwrap),
    unsettled: hasDrawn ? drawing : isSettled ? undefined : 'it makes new variables',
    isOutdated: (indices) =>
      assigned.some(({isDisposed}) => isDisposed) ||
      indices.some((index) => variables[index].isDisposed) ||
      steps.some(([optimizer, fields]) => fields.some(([name, was]) => !Object.is(optimizer[name], was))) ||
      trainable.some((was, index) => was !== variables[index].trainable),
    read: (index) => valueOf(variables[index]),
    write(values) {
      values.forEach((value, index) => assign(assigned[index], wrap(value)));
      for (const [optimizer] of steps) optimizer.incrementIterations();
    },
  };
}

const entry: Entry<TfjsTensor> = {
  isTensor,
  isInput(value): value is TfjsTensor {
    if (isTensor(value) && value.isDisposed) throw new Refusal('an argument is disposed', 'compile');
    return isTensor(value) && !(value instanceof Variable);
  },
  hindrance() {
    if (!(engine().backend instanceof TilewiseBackend)) return `the backend is '${engine().backendName}'`;
    if (engine().state.gradientDepth > 0) return 'tfjs is taking its gradient';
  },
  tidy: <R>(body: () => R) => tfjsTidy(body as () => undefined) as R,
  unwrap,
  wrap,
  watch,
  alias,
};

export function compile<Args extends unknown[], Result>(fn: (...args: Args) => Result): Compiled<Args, Result> {
  return compileFor(entry, fn);
}
