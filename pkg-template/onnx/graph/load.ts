// Makes a function of a model's file.
import {Tensor} from '../../core/tensor.js';
import type {Model} from '../file/model.js';
import type {ExternalData} from '../file/sources.js';
import * as tf from '../tf.js';
import {plain} from '../values/layout.js';
import {MAX_SMALL, Small} from '../values/small.js';
import {Permuted, elementsOf, forEachTensor, type Held} from '../values/value.js';
import {Builder} from './builder.js';
import {withoutFailure} from './failure.js';
import {Linker} from './link.js';
import {Machine} from './machine.js';
import type {Program} from './nodes.js';
import {schedule, scheduleBlock} from './schedule.js';

/** A model's graph and its weights. It holds nothing of the file. */
export class LoadedGraph {
  constructor(
    private readonly machine: Machine,
    private readonly program: Program,
    private readonly constants: readonly Held[],
  ) {}

  /** Call it within a scope. An output may be an input or a weight. */
  run(inputs: readonly Held[]): Held[] {
    return withoutFailure(this.machine.start(this.program, this.constants, inputs));
  }

  dispose(): void {
    for (const constant of this.constants) forEachTensor(constant, (tensor) => tensor.dispose());
  }
}

/** A small constant is kept both in JavaScript and as a tensor, so that no run converts it. */
function inBothForms(held: Held): Held {
  const isValue = held instanceof Tensor || held instanceof Small || held instanceof Permuted;
  if (!isValue || held.size > MAX_SMALL || held.dtype === 'string') return held;
  const tensor = plain(held);
  return new Small(tensor.dtype, tensor.shape, elementsOf(tensor), tensor);
}

export function loadGraph(model: Model, external: ExternalData): LoadedGraph {
  const [builder, machine] = [new Builder(), new Machine()];
  const main = new Linker(model, external, builder, machine.bodyOf).link();
  const used = scheduleBlock(main);
  const constants = new Array<Held>(builder.slotCount).fill(undefined);
  tf.tidy(() => {
    const values = machine.start(schedule(builder.constants, [], used).program, constants, []).map(inBothForms);
    used.forEach(({slot}, place) => (constants[slot] = values[place]));
    for (const value of values) forEachTensor(value, tf.keep);
  });
  return new LoadedGraph(machine, main.program, constants);
}
