// An optimizer keeps all that changes in variables, so that a compiled step reads it afresh even when its JavaScript is skipped.
import {float} from '../core/arguments.js';
import {asTensor} from '../core/convert.js';
import type {DataType} from '../core/dtype.js';
import {Refusal, expected, refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import {sameShape} from '../core/shape.js';
import {Tensor, type Scalar} from '../core/tensor.js';
import {Variable, variables} from '../core/variable.js';
import {byName, gradientsOfVariables} from '../gradients/grad.js';
import {within} from '../gradients/pullback.js';
import {scalar} from '../ops/create/values.js';
import {add} from '../ops/elementwise/arithmetic.js';
import {cast} from '../ops/elementwise/cast.js';
import {clone, reshape} from '../ops/layout/shape.js';
import {tidy, type NamedTensorMap} from '../utilities/lifetimes.js';
import type {Method, Update} from './methods.js';
import {Slots, hidden, type NamedTensor} from './slots.js';

type Pair = readonly [Variable, Tensor | null];

const STEPS = 'iter';

function checkedPair(name: unknown, given: unknown): Pair {
  const variable = variables.get(name as string) ?? expected('each name', 'that of a live variable', name);
  if (given == null) return [variable, null];
  const label = `the gradient for '${variable.name}'`;
  const gradient = asTensor(given instanceof Tensor ? given : expected(label, 'a tensor', given), label);
  if (gradient.dtype.startsWith('float') && sameShape(gradient.shape, variable.shape)) return [variable, gradient];
  refuse(`${label} must be floats of shape [${variable.shape}], got ${gradient.dtype} [${gradient.shape}]`);
}

function pairsIn(given: unknown): Pair[] {
  if (Array.isArray(given)) return Array.from(given, (item?: NamedTensor) => checkedPair(item?.name, item?.tensor));
  if (typeof given !== 'object' || given === null || given instanceof Tensor) {
    expected('variableGradients', 'tensors by name, or a list of {name, tensor}', given);
  }
  return Object.entries(given).map(([name, gradient]) => checkedPair(name, gradient));
}

const finite = (value: unknown, name: string): number =>
  Number.isFinite(float(value, name)) ? (value as number) : expected(name, 'finite', value);

/** Changes variables so as to lower a loss. The functions of `train` make one. */
export class Optimizer {
  private readonly method: Method;
  private readonly slots: Slots;
  private readonly rate: Variable;
  private readonly steps: Variable;

  /** @internal */
  constructor(learningRate: number, method: Method) {
    if (!method?.slots) throw new Refusal('it comes from the functions of tf.train, not from `new`', 'Optimizer');
    this.method = method;
    this.slots = new Slots(method.slots);
    this.rate = hidden(scalar(finite(learningRate, 'learningRate'), 'float64'));
    this.steps = hidden(scalar(0, 'int32'));
  }

  /** The size of a step. It may be set at any time, and holds from the next step on, also for a compiled one. */
  get learningRate(): number {
    within('learningRate', () => this.expectLive());
    return this.rate.dataSync()[0];
  }

  set learningRate(value: number) {
    within('learningRate', () => {
      this.expectLive();
      this.rate.assign(scalar(finite(value, 'the value'), 'float64'));
    });
  }

  /** Sets `learningRate`. */
  setLearningRate(learningRate: number): void {
    this.learningRate = learningRate;
  }

  /** How many steps it has taken. */
  get iterations(): number {
    within('iterations', () => this.expectLive());
    return this.steps.dataSync()[0];
  }

  /**
   * Takes one step to lower the scalar that `f` gives, for every trainable variable or those of `varList`. With `returnCost`,
   * it gives that scalar, from before the step.
   */
  minimize(f: () => Scalar, returnCost = false, varList?: readonly Variable[]): Scalar | null {
    return tidy(() => {
      const {value, pairs} = gradientsOfVariables('minimize', f, varList);
      minimizeStep(this, pairs);
      return returnCost ? value : null;
    });
  }

  /** `variableGrads`: the first half of `minimize`. */
  computeGradients(f: () => Scalar, varList?: readonly Variable[]): {value: Scalar; grads: NamedTensorMap} {
    const {value, pairs} = gradientsOfVariables('computeGradients', f, varList);
    return {value, grads: byName(pairs)};
  }

  /** Takes one step with gradients that go by their variables' names. They stay the caller's to dispose of. */
  applyGradients(variableGradients: NamedTensorMap | readonly NamedTensor[]): void {
    applyStep(this, variableGradients);
  }

  /** @internal */
  step(given: readonly Pair[]): void {
    this.expectLive();
    const pairs = given.filter((pair): pair is [Variable, Tensor] => pair[1] !== null);
    const slots = this.slots.of(pairs.map(([variable]) => variable));
    const count = add(this.steps, scalar(1, 'int32'));
    const updates: Partial<Record<DataType, Update>> = {};
    pairs.forEach(([variable, gradient], at) => {
      const {dtype} = variable;
      const update = (updates[dtype] ??= this.method.prepare(cast(this.rate, dtype), count));
      tidy(() => {
        const slope = gradient.dtype === dtype ? gradient : cast(gradient, dtype);
        const [value, ...state] = update(variable, slope, ...slots[at]);
        variable.assign(value);
        state.forEach((next, slot) => slots[at][slot].assign(next));
      });
    });
    this.steps.assign(count);
  }

  /** A copy of its state, which later steps do not change: the number of steps, and what it keeps for each variable. */
  async getWeights(): Promise<NamedTensor[]> {
    return within('getWeights', () => {
      this.expectLive();
      return [{name: STEPS, tensor: this.steps}, ...this.slots.list()].map(({name, tensor}) => ({
        name,
        tensor: clone(tensor),
      }));
    });
  }

  /** Takes the state that `getWeights` gave, in any order, from an optimizer of the same kind. */
  async setWeights(weightValues: readonly NamedTensor[]): Promise<void> {
    within('setWeights', () => {
      this.expectLive();
      if (!Array.isArray(weightValues)) expected('weightValues', 'a list of {name, tensor}', weightValues);
      const weights = Array.from(weightValues, (item: NamedTensor | undefined, at) => {
        const isNamed = typeof item?.name === 'string' && item.tensor instanceof Tensor;
        if (!isNamed) expected(`weightValues[${at}]`, '{name, tensor}', item);
        return {name: item.name, tensor: asTensor(item.tensor, `the tensor '${item.name}'`)};
      });
      const steps = weights.find(({name}) => name === STEPS);
      if (steps?.tensor.size !== 1) refuse(`weightValues must hold the number of steps, as '${STEPS}'`);
      const count = reshape(cast(steps.tensor, 'int32'), []);
      this.slots.restore(weights.filter((weight) => weight !== steps));
      this.steps.assign(count);
    });
  }

  /** Frees its state. The variables that it trained stay. */
  dispose(): void {
    this.slots.dispose();
    this.rate.dispose();
    this.steps.dispose();
  }

  private expectLive(): void {
    if (this.steps.isDisposed) refuse('the optimizer is disposed');
  }
}

const minimizeStep = op('minimize', (optimizer: Optimizer, pairs: readonly Pair[]) => optimizer.step(pairs));
const applyStep = op('applyGradients', (optimizer: Optimizer, given: unknown) => optimizer.step(pairsIn(given)));
