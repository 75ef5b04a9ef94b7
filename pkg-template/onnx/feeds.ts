// Checks the inputs of a run, and copies them into wasm memory.
import {intArray} from '../core/arguments.js';
import {isInteger, type DataType} from '../core/dtype.js';
import {describe, expected, refuse} from '../core/errors.js';
import {sameShape, sizeOf} from '../core/shape.js';
import type {Tensor as Stored} from '../core/tensor.js';
import {bytesIn} from '../files/bytes.js';
import {quoted, within} from './errors.js';
import {fromBytes} from './file/stored.js';
import type {ValueMetadata} from './metadata.js';
import {Tensor, holdsType, isUnread, type TensorData, type TensorType} from './tensor.js';
import * as tf from './tf.js';
import {MAX_SMALL, Small, type Element, type Shape} from './values/small.js';
import {elementsOf} from './values/value.js';

/** A `Tensor`, or one of onnxruntime's, which is what Transformers.js passes. */
export interface Feed {
  readonly type: string;
  readonly dims: readonly number[];
  readonly data: ArrayLike<unknown>;
}

function checkedData(feed: Feed, {type, shape}: ValueMetadata): TensorData {
  if (typeof feed?.type !== 'string') expected('it', 'a Tensor', feed);
  if (feed.type !== type) refuse(`it must be ${type}, got ${feed.type}`);
  const dims = intArray(feed.dims, 'its dims');
  const fits = (length: number | string, axis: number) => typeof length === 'string' || length === dims[axis];
  // As in onnxruntime, an empty shape allows any. Files use it for one that is unknown, and apps pass a scalar as a list of one.
  if (shape.length > 0 && (dims.length !== shape.length || !shape.every(fits)))
    refuse(`it must have shape [${shape.map((length) => (length === '' ? '?' : length))}], got [${dims}]`);
  const data = feed instanceof Tensor ? (feed.peek() ?? refuse('it is disposed')) : feed.data;
  if (!holdsType(data, type)) refuse(`its data must hold ${type}, got ${describe(data)}`);
  if (data.length !== sizeOf(dims)) refuse(`its dims [${dims}] do not fit its ${data.length} elements`);
  return data as TensorData;
}

function upload(type: TensorType, dims: readonly number[], data: TensorData): Stored {
  if (Array.isArray(data)) return tf.tensor(data, dims, 'string');
  // A detached array looks empty, and refuses to be viewed.
  return fromBytes(type, dims, data.length ? bytesIn(data) : new Uint8Array(0));
}

/**
 * @internal An input as a compiled function takes it. A flag or a few lengths choose a model's branches and shapes, so those are plain
 * data, by which `compile` tells one kind of run from another.
 */
export type Argument = Stored | {dtype: DataType; shape: Shape; values: readonly Element[]};

/** @internal */
export const valueOfArgument = (argument: Argument): Stored | Small =>
  'values' in argument ? new Small(argument.dtype, argument.shape, argument.values) : argument;

const isSetting = ({dtype, rank, size}: Stored): boolean =>
  rank <= 1 && size <= MAX_SMALL && (isInteger(dtype) || dtype === 'bool');

/** @internal */
export class Feeds {
  /**
   * The copies of those inputs of the last run that were outputs of some run, and whose data nobody has asked for. A decoder is given
   * the same keys and values of its encoder at every step, and they are larger than its weights.
   */
  #copies = new Map<Feed, Stored>();

  constructor(private readonly inputs: readonly ValueMetadata[]) {}

  /** The values of the model's inputs. Call it within a scope. */
  read(feeds: Readonly<Record<string, Feed>>): Argument[] {
    if (typeof feeds !== 'object' || !feeds || Array.isArray(feeds) || feeds instanceof Tensor)
      expected('feeds', 'an object of tensors by name', feeds);
    const names = this.inputs.map(({name}) => name);
    const missing = names.filter((name) => feeds[name] === undefined);
    if (missing.length)
      refuse(`feeds lacks the input${missing.length > 1 ? 's' : ''} ${missing.map(quoted).join(', ')}`);
    const stray = Object.keys(feeds).find((name) => !names.includes(name));
    if (stray !== undefined)
      refuse(`${quoted(stray)} is not among the model's inputs, ${names.map(quoted).join(', ')}`);

    const given = names.map((name) => feeds[name]);
    this.#forget((feed, copy) => !given.includes(feed) || !isUnread(feed) || !sameShape(feed.dims, copy.shape));
    return given.map((feed, at) =>
      within(`the input ${quoted(names[at])}`, () => this.#valueOf(feed, this.inputs[at])),
    );
  }

  dispose(): void {
    this.#forget(() => true);
  }

  #forget(isStale: (feed: Feed, copy: Stored) => boolean): void {
    for (const [feed, copy] of this.#copies) {
      if (!isStale(feed, copy)) continue;
      copy.dispose();
      this.#copies.delete(feed);
    }
  }

  #valueOf(feed: Feed, input: ValueMetadata): Argument {
    const data = checkedData(feed, input);
    const tensor = this.#copies.get(feed) ?? upload(input.type, feed.dims, data);
    if (isSetting(tensor)) return {dtype: tensor.dtype, shape: tensor.shape, values: elementsOf(tensor)};
    if (isUnread(feed)) this.#copies.set(feed, tf.keep(tensor));
    return tensor;
  }
}
