// Branches, loops, and the sequences and optional values that they pass around.
import {refuse} from '../../core/errors.js';
import {nextTensorId, type Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {plain} from '../values/layout.js';
import {numberIn, wholesIn} from '../values/reading.js';
import {smallScalar} from '../values/small.js';
import {Sequence, axisOf, forEachTensor, type Held, type Value} from '../values/value.js';
import {gathered} from './indexing.js';
import {COUNT, GRAPH, IGNORED, INTS, NUMBER, operator, optional, type Body} from './operator.js';
import {squeezed, unsqueezed} from './shapes.js';
import {joined, portions, split} from './slicing.js';

/** An optional value that is not there. No op takes it for a tensor. */
const ABSENT = new Sequence([]);

const isTrue = (condition: Held): boolean => numberIn(condition as Value, 'the condition') !== 0;
const boolean = (value: boolean): Value => smallScalar(+value, 'bool');

function checkBody(body: Body, inputs: number, leastOutputs: number): void {
  if (body.inputCount !== inputs || body.outputs.length < leastOutputs)
    refuse(
      `a graph has ${body.inputCount} inputs and ${body.outputs.length} outputs, where ${inputs} and ${leastOutputs} are needed`,
    );
}

/** Runs a body again and again. Each round's first outputs are the next one's state, and its others are collected. */
class Rounds {
  readonly collected: Value[][];
  /** The tensors of the state that a round made, and that are not collected. They are freed when they leave it. */
  #passing = new Set<Tensor>();

  constructor(
    private readonly body: Body,
    public state: readonly Held[],
  ) {
    this.collected = body.outputs.slice(state.length).map(() => []);
  }

  run(inputsFor: (state: readonly Held[]) => Held[]): void {
    const firstId = nextTensorId();
    const outputs = tf.tidy(() => this.body.run(inputsFor(this.state)));
    const [state, items] = [outputs.slice(0, this.state.length), outputs.slice(this.state.length)];
    const [left, passing] = [this.#passing, new Set<Tensor>()];
    forEachTensor(new Sequence(state), (tensor) => {
      if (left.delete(tensor) || tensor.id >= firstId) passing.add(tensor);
    });
    forEachTensor(new Sequence(items), (tensor) => {
      left.delete(tensor);
      passing.delete(tensor);
    });
    for (const tensor of left) tensor.dispose();
    this.#passing = passing;
    this.state = state;
    this.collected.forEach((list, at) => list.push(items[at] as Value));
  }

  /** The collected output `at`, along a new `axis`. After no round, only what the body declares says what it would have been. */
  stacked(at: number, axis = 0, isReversed = false): Value {
    const items = this.collected[at].map(plain);
    if (isReversed) items.reverse();
    if (items.length) return tf.stack(items, axisOf(axis, items[0].rank + 1));
    const {dtype, shape} = this.body.outputs[this.state.length + at];
    const place = axis < 0 ? axis + shape.length + 1 : axis;
    return tf.zeros([...shape.slice(0, place), 0, ...shape.slice(place)], dtype);
  }
}

const Loop = operator(
  'M? cond? v_initial?...',
  {body: GRAPH},
  ({body}) =>
    (most?: Value, condition?: Value, ...initial: Held[]) => {
      checkBody(body, 2 + initial.length, 1 + initial.length);
      const count = most ? numberIn(most, 'M') : Infinity;
      const rounds = new Rounds(body, [condition ?? boolean(true), ...initial]);
      for (let round = 0; round < count && isTrue(rounds.state[0]); round++)
        rounds.run((state) => [smallScalar(round, 'int64'), ...state]);
      return [...rounds.state.slice(1), ...rounds.collected.map((_, at) => rounds.stacked(at))];
    },
);

const Scan = operator(
  'initial_state_and_scan_inputs...',
  {
    body: GRAPH,
    num_scan_inputs: COUNT,
    scan_input_axes: optional(INTS),
    scan_input_directions: optional(INTS),
    scan_output_axes: optional(INTS),
    scan_output_directions: optional(INTS),
  },
  (p, {opset}) => {
    if (opset < 9) refuse('it is supported from opset 9 on');
    return (...inputs) => {
      const [initial, scanned] = [inputs.slice(0, -p.num_scan_inputs), inputs.slice(-p.num_scan_inputs)];
      checkBody(p.body, inputs.length, initial.length);
      const axes = scanned.map((x, at) => axisOf(p.scan_input_axes?.[at] ?? 0, x.shape.length));
      const rounds = new Rounds(p.body, initial);
      for (let round = 0; round < scanned[0].shape[axes[0]]; round++) {
        const place = (at: number) => smallScalar(p.scan_input_directions?.[at] ? -1 - round : round, 'int64');
        rounds.run((state) => [...state, ...scanned.map((x, at) => gathered(x, place(at), axes[at]))]);
      }
      const results = rounds.collected.map((_, at) =>
        rounds.stacked(at, p.scan_output_axes?.[at], !!p.scan_output_directions?.[at]),
      );
      return [...rounds.state, ...results];
    };
  },
);

const itemsOf = (sequence: Held): readonly Value[] =>
  sequence instanceof Sequence ? (sequence.items as Value[]) : refuse('an input must be a sequence, got a tensor');

/** A place among `count`, from the start. One that is not given is the last. */
function placeAmong(count: number, length: number, position?: Value): number {
  const given = position ? numberIn(position, 'position') : count - 1;
  const place = given < 0 ? given + length : given;
  return place >= 0 && place < count ? place : refuse(`position ${given} is out of range for ${length} items`);
}

const withoutSettings = (signature: string, run: (...inputs: never[]) => Held) => operator(signature, {}, () => run);

export const CONTROL = {
  Identity: withoutSettings('input', (held: Held) => held),
  If: operator('cond', {then_branch: GRAPH, else_branch: GRAPH}, (p, {outputCount}) => {
    for (const branch of [p.then_branch, p.else_branch]) checkBody(branch, 0, outputCount);
    return (condition) => (isTrue(condition) ? p.then_branch : p.else_branch).run([]);
  }),
  Loop,
  Scan,

  SequenceEmpty: operator('', {dtype: IGNORED}, () => () => new Sequence([])),
  SequenceConstruct: withoutSettings('inputs...', (...items: Value[]) => new Sequence(items)),
  SequenceLength: withoutSettings('input_sequence', (sequence: Held) => smallScalar(itemsOf(sequence).length, 'int64')),
  SequenceAt: withoutSettings('input_sequence position', (sequence: Held, position: Value) => {
    const items = itemsOf(sequence);
    return items[placeAmong(items.length, items.length, position)];
  }),
  SequenceInsert: withoutSettings(
    'input_sequence tensor position?',
    (sequence: Held, item: Value, position?: Value) => {
      const items = [...itemsOf(sequence)];
      items.splice(placeAmong(items.length + 1, items.length, position), 0, item);
      return new Sequence(items);
    },
  ),
  SequenceErase: withoutSettings('input_sequence position?', (sequence: Held, position?: Value) => {
    const items = [...itemsOf(sequence)];
    items.splice(placeAmong(items.length, items.length, position), 1);
    return new Sequence(items);
  }),
  SequenceMap: operator('input_sequence additional_inputs?...', {body: GRAPH}, ({body}) => (...inputs: Held[]) => {
    checkBody(body, inputs.length, 1);
    const rounds = new Rounds(body, []);
    for (const at of itemsOf(inputs[0]).keys())
      rounds.run(() => inputs.map((input) => (input instanceof Sequence ? input.items[at] : input)));
    return rounds.collected.map((items) => new Sequence(items));
  }),
  SplitToSequence: operator('input split?', {axis: 0, keepdims: 1}, (p) => (x, given) => {
    const axis = axisOf(p.axis, x.shape.length);
    const [total, lengths] = [x.shape[axis], given ? wholesIn(given, 'split') : [1]];
    const isList = given?.shape.length > 0;
    if (!isList && lengths[0] < 1) refuse(`split must be 1 or more, got ${lengths}`);
    const parts = split(x, axis, isList ? lengths : portions(total, lengths[0], Math.ceil(total / lengths[0])));
    return new Sequence(given || p.keepdims ? parts : parts.map((part) => squeezed(part, [axis])));
  }),
  ConcatFromSequence: operator('input_sequence', {axis: NUMBER, new_axis: 0}, (p) => (sequence: Held) => {
    const items = itemsOf(sequence);
    if (items.length === 0) refuse('the sequence is empty');
    return joined(p.new_axis ? items.map((item) => unsqueezed(item, [p.axis])) : items, p.axis);
  }),

  Optional: operator('input?', {type: IGNORED}, () => (held: Held) => held ?? ABSENT),
  OptionalHasElement: withoutSettings('input?', (held: Held) => boolean(!!held && held !== ABSENT)),
  OptionalGetElement: withoutSettings('input', (held: Held) =>
    held === ABSENT ? refuse('the optional value is absent') : held,
  ),
};
