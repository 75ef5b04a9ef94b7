// Runs programs. This is the JavaScript that every run of a session goes through, under `compile`.
import {Refusal, refuse} from '../../core/errors.js';
import {closeScope, openScope} from '../../core/scope.js';
import type {Tensor} from '../../core/tensor.js';
import {at} from '../errors.js';
import {Body, type Declared} from '../operators/operator.js';
import {forEachTensor, type Held} from '../values/value.js';
import {Failure, withoutFailure} from './failure.js';
import {NO_SLOT, type Block, type Program, type Step} from './nodes.js';

export class Machine {
  /** The value of each edge. Runs are synchronous, so one list serves them all. */
  slots: Held[] = [];
  /** How many slots need each tensor, as an op may pass its input on. Weights are kept, and not counted. */
  readonly #holders = new Map<Tensor, number>();

  readonly #hold = (tensor: Tensor): void => {
    if (!tensor.kept) this.#holders.set(tensor, (this.#holders.get(tensor) ?? 0) + 1);
  };

  /** Gives whether that was its last holder. */
  readonly #letGo = (tensor: Tensor): boolean => {
    const holders = this.#holders.get(tensor) ?? 0;
    if (holders > 1) this.#holders.set(tensor, holders - 1);
    else this.#holders.delete(tensor);
    return holders === 1;
  };

  readonly #free = (tensor: Tensor): void => {
    if (this.#letGo(tensor)) tensor.dispose();
  };

  /** The outputs of `program` for `inputs`, where `constants` has the value of each constant's slot. Call it within a scope. */
  start(program: Program, constants: readonly Held[], inputs: readonly Held[]): Held[] {
    this.slots = [...constants];
    try {
      return this.#run(program, inputs);
    } finally {
      this.slots = [];
      this.#holders.clear();
    }
  }

  readonly bodyOf = ({inputs, program}: Block, outputs: readonly Declared[]): Body =>
    new Body(inputs.length, outputs, (values) => withoutFailure(this.#run(program, values)));

  #run(program: Program, inputs: readonly Held[]): Held[] {
    // The inputs are the caller's, so this hold outlasts that of their slots.
    for (const input of inputs) forEachTensor(input, this.#hold);
    program.inputs.forEach((slot, place) => this.#store(slot, inputs[place]));
    for (const step of program.steps) this.#step(step);
    const outputs = program.outputs.map((slot) => this.slots[slot]);
    for (const slot of program.left) this.#clear(slot, this.#letGo);
    for (const input of inputs) forEachTensor(input, this.#letGo);
    return outputs;
  }

  #step({label, run, inputs, outputs, spent, isEarly}: Step): void {
    const operands = inputs.map((slot) => this.slots[slot]);
    const given: Tensor[] = [];
    const outer = openScope();
    try {
      const result = run(...(withoutFailure(operands) as never[]));
      picked(Array.isArray(result) ? result : [result], outputs).forEach((value, place) => {
        this.#store(outputs[place], value);
        forEachTensor(value, (tensor) => given.push(tensor));
      });
    } catch (error) {
      if (!isEarly || !(error instanceof Refusal)) throw at(label, error);
      for (const slot of outputs) if (slot !== NO_SLOT) this.#store(slot, new Failure(at(label, error)));
    } finally {
      closeScope(outer, given);
    }
    for (const slot of spent) this.#clear(slot, this.#free);
  }

  #store(slot: number, value: Held): void {
    this.slots[slot] = value;
    forEachTensor(value, this.#hold);
  }

  #clear(slot: number, release: (tensor: Tensor) => unknown): void {
    forEachTensor(this.slots[slot], release);
    this.slots[slot] = undefined;
  }
}

/** Those of a node's results that have a slot. */
function picked(results: readonly Held[], slots: readonly number[]): Held[] {
  return slots.map((slot, place) => {
    if (slot !== NO_SLOT && place >= results.length) refuse(`output ${place} is not supported`);
    return slot === NO_SLOT ? undefined : results[place];
  });
}
