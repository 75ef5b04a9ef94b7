// Seeded random programs whose surroundings change between calls, with reads and errors in the middle.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {seeded} from '../support/index.mjs';

const WIDTH = 24;

/** Everything that a program can depend on, beside its arguments. Its values are small integers, so every sum is exact. */
class World {
  numbers = [2, -1];
  flags = [true, false];
  array = new Float32Array(WIDTH).fill(1);
  index = 0;
  throws = false;
  tensors = [3, 4].map((value) => tf.keep(tf.fill([WIDTH], value)));
  matrix = tf.keep(tf.eye(WIDTH));
  variables = [1, 2].map((value) => tf.tidy(() => tf.variable(tf.fill([WIDTH], value))));
  kept = tf.keep(tf.zeros([WIDTH]));

  replace(holder, key, tensor) {
    holder[key].dispose();
    holder[key] = tf.keep(tensor);
  }

  /** What a call may have changed. */
  state() {
    return this.variables.map((variable) => variable.arraySync());
  }

  dispose() {
    tf.dispose([this.tensors, this.matrix, this.variables, this.kept]);
  }
}

const small = (x) => x.clipByValue(-9, 9);

/** Each takes the latest value, any earlier one, the world, and 0 or 1. */
const STEPS = [
  (x, y) => small(x.add(y)),
  (x, y) => small(x.mul(y)),
  (x, y) => x.maximum(y.neg()),
  (x) => small(x.sub(x.max(-1, true))),
  (x, _, {numbers}, i) => small(x.mul(numbers[i])),
  (x, _, {numbers}, i) => x.clipByValue(-9, 5 + numbers[i]),
  (x, _, {tensors}, i) => small(x.sub(tensors[i].abs().add(1))),
  (x, _, {array}) => small(x.add(array)),
  (x, _, {matrix, numbers}, i) => small(x.matMul(matrix.transpose().mul(2)).mul(numbers[i]).relu()),
  (x, y, {flags}, i) => (flags[i] ? x.neg() : y.abs()),
  (x, _, {variables}, i) => small(x.add(variables[i])),
  (x, _, {variables}, i) => {
    if (variables[i].trainable) variables[i].assign(small(variables[i].add(x.min(0))));
    return x;
  },
  (x, y) => (+x.sum() > 0 ? x.sub(1) : y),
  (x, y) => small(x.add(y.dataSync()[0])),
  (x) => small(x.add(+tf.tensor(x.shape).sum())),
  (x) => small(x.add(tf.unique(x.flatten()).values.size)),
  (x, y) => tf.tidy(() => small(x.square().sub(y))),
  (x, _, {index, tensors}, i) => small(x.add(tensors[i].gather([index]))),
  (x, _, {numbers, tensors}, i) => small(x.add(tensors[i].slice(numbers[i] + 3, 1))),
  (x, _, {throws}) => (throws ? x.reshape([5, 5]) : x),
];

/** These need a tensor that outlives a call, which an error that is found late may take with it. */
const keeping = (x, _, world) => {
  world.replace(world, 'kept', small(world.kept.add(x.max(0))));
  return small(x.add(world.kept));
};

/** Each changes the world by a number from -3 to 3, and 0 or 1. */
const CHANGES = [
  (world, value, i) => (world.numbers[i] = value),
  (world, _, i) => (world.flags[i] = !world.flags[i]),
  (world, value, i) => world.array.fill(value, i),
  (world, value, i) => world.replace(world.tensors, i, tf.range(0, WIDTH).mod(4).add(value)),
  (world, value) => world.replace(world, 'matrix', tf.eye(WIDTH).roll(value, 0)),
  (world, value, i) => world.variables[i].assign(tf.fill([WIDTH], value)),
  (world, _, i) => (world.variables[i].trainable = !world.variables[i].trainable),
];

function outcomeOf(call, world) {
  try {
    return [tf.tidy(() => call().map((result) => result.arraySync())), world.state()];
  } catch (error) {
    return [error.message, world.state()];
  }
}

/** Runs one program compiled and plain, each in a world of its own, and returns the last explanation. */
export function checkChangingProgram(seed) {
  const random = seeded(seed);
  const {int, pick, next} = random;
  const keeps = next() < 0.3;
  const steps = Array.from({length: pick([3, 6, 12, 24])}, (_, at) => ({
    run: keeps && next() < 0.15 ? keeping : pick(STEPS),
    other: int(0, at),
    choice: int(0, 1),
  }));
  const outputs = [steps.length, int(0, steps.length)];
  const programIn = (world) => (x) => {
    const values = [x];
    for (const {run, other, choice} of steps) values.push(run(values.at(-1), values[other], world, choice));
    return outputs.map((index) => values[index]);
  };
  const worlds = [new World(), new World()];
  const compiled = tf.compile(programIn(worlds[0]));
  const calls = [compiled, (x) => tf.tidy(() => programIn(worlds[1])(x))];
  try {
    for (let turn = 0; turn < 24; turn++) {
      const [change, value, choice] = [next() < 0.4 ? pick(CHANGES) : () => {}, int(-3, 3), int(0, 1)];
      const faults = {index: !keeps && next() < 0.1 ? WIDTH : int(0, 3), throws: next() < 0.1};
      const x = random
        .tensor([next() < 0.85 ? 2 : 3, WIDTH], 'int32')
        .mod(5)
        .toFloat();
      const [got, want] = worlds.map((world, side) => {
        tf.tidy(() => void change(Object.assign(world, faults), value, choice));
        return outcomeOf(() => calls[side](x), world);
      });
      assert.equal(JSON.stringify(got), JSON.stringify(want), `seed ${seed}, turn ${turn}`);
    }
    return compiled.explain();
  } finally {
    for (const owner of [compiled, ...worlds]) owner.dispose();
  }
}
