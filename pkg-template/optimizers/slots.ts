// What an optimizer keeps for each variable, such as Adam's two averages.
import {expected, refuse} from '../core/errors.js';
import {sameShape} from '../core/shape.js';
import type {Tensor} from '../core/tensor.js';
import {Variable} from '../core/variable.js';
import {fill} from '../ops/create/values.js';
import {clone} from '../ops/layout/shape.js';

export interface NamedTensor {
  name: string;
  tensor: Tensor;
}

/** @internal A variable that takes over `value`, and that only its maker knows of. */
export const hidden = (value: Tensor): Variable => new Variable(value, false, '');

function expectAlike(name: string, state: Tensor, {dtype, shape}: Tensor): void {
  if (state.dtype === dtype && sameShape(state.shape, shape)) return;
  refuse(`the state for '${name}' is ${state.dtype} [${state.shape}], but the variable is ${dtype} [${shape}]`);
}

const listed = (names: readonly string[]): string => `[${names.slice(0, 8)}${names.length > 8 ? ',...' : ''}]`;

/**
 * Saved `states` under the `names` of the variables at hand. Variables that were given no name are numbered as they are made,
 * so a second copy of a model has other numbers, and the two are paired in order. Other names say nothing of an order.
 */
function renamed<T>(states: Map<string, T>, names: readonly string[]): Map<string, T> {
  const shared = names.filter((name) => states.has(name)).length;
  if (shared === Math.min(states.size, names.length)) return states;
  const areNumbered = [...states.keys(), ...names].every((name) => /^\d+$/.test(name));
  if (states.size !== names.length || !areNumbered) {
    if (shared) return states;
    refuse(`the weights that were set are for the variables ${listed([...states.keys()])}, not for ${listed(names)}`);
  }
  const inOrder = (list: Iterable<string>) => [...list].sort((a, b) => Number(a) - Number(b));
  const saved = inOrder(states.keys());
  return new Map(inOrder(names).map((name, at) => [name, states.get(saved[at])!]));
}

/** @internal */
export class Slots {
  /** By the name of the variable that is trained. */
  private states = new Map<string, Variable[]>();
  /** The variables that have taken a step. */
  private readonly trained = new Set<Variable>();
  /** Whether the names still are those of the saved weights. */
  private isRestored = false;
  private readonly kinds: string[];

  /** `initial` has the first value of each slot, by its name. */
  constructor(private readonly initial: Readonly<Record<string, number>>) {
    this.kinds = Object.keys(initial);
  }

  private fresh({shape, dtype}: Tensor): Tensor[] {
    return this.kinds.map((kind) => fill(shape, this.initial[kind], dtype));
  }

  /** A new variable that takes the name of a disposed one must not inherit its state. */
  private forgetDisposed(): void {
    for (const variable of this.trained) {
      if (!variable.isDisposed) continue;
      for (const slot of this.states.get(variable.name) ?? []) slot.dispose();
      this.states.delete(variable.name);
      this.trained.delete(variable);
    }
  }

  /** The slots of each variable, which are made at its first step. */
  of(variables: readonly Variable[]): Variable[][] {
    this.forgetDisposed();
    const states = this.isRestored
      ? renamed(
          this.states,
          variables.map(({name}) => name),
        )
      : this.states;
    for (const variable of variables) {
      const {name, dtype} = variable;
      if (!dtype.startsWith('float')) refuse(`the variable '${name}' must hold floats, got dtype ${dtype}`);
      for (const slot of states.get(name) ?? []) expectAlike(name, slot, variable);
    }
    this.states = states;
    this.isRestored &&= variables.length === 0;
    return variables.map((variable) => {
      if (!this.kinds.length) return [];
      this.trained.add(variable);
      if (!states.has(variable.name)) states.set(variable.name, this.fresh(variable).map(hidden));
      return states.get(variable.name)!;
    });
  }

  /** With tfjs's names, in its order. */
  list(): NamedTensor[] {
    const states = [...this.states];
    return this.kinds.flatMap((kind, at) =>
      states.map(([name, slots]) => ({name: `${name}/${kind}`, tensor: slots[at]})),
    );
  }

  private parse(weights: readonly NamedTensor[]): Map<string, Tensor[]> {
    const saved = new Map<string, Tensor[]>();
    for (const {name, tensor} of weights) {
      const slash = name.lastIndexOf('/');
      const [owner, at] = [name.slice(0, slash), this.kinds.indexOf(name.slice(slash + 1))];
      if (slash < 0 || at < 0)
        expected('each name', `'iter', or a variable's with '/' and one of [${this.kinds}]`, name);
      if (!saved.has(owner)) saved.set(owner, []);
      saved.get(owner)![at] = tensor;
    }
    for (const [owner, tensors] of saved) {
      this.kinds.forEach((kind, at) => tensors[at] ?? refuse(`weightValues lacks '${owner}/${kind}'`));
    }
    return saved;
  }

  /** Slots that exist are assigned to, as a compiled step may go on reading them. */
  restore(weights: readonly NamedTensor[]): void {
    this.forgetDisposed();
    const saved = renamed(this.parse(weights), [...this.states.keys()]);
    for (const [name, slots] of this.states) {
      for (const tensor of saved.get(name) ?? []) expectAlike(name, tensor, slots[0]);
    }
    this.isRestored ||= this.states.size === 0;
    for (const [name, slots] of this.states) {
      (saved.get(name) ?? this.fresh(slots[0])).forEach((tensor, at) => slots[at].assign(tensor));
    }
    for (const [name, tensors] of saved) {
      if (!this.states.has(name))
        this.states.set(
          name,
          tensors.map((tensor) => hidden(clone(tensor))),
        );
    }
  }

  dispose(): void {
    for (const slots of this.states.values()) for (const slot of slots) slot.dispose();
    this.states.clear();
    this.trained.clear();
  }
}
