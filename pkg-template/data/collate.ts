// Makes one batch of many elements. These run within an op, which frees what they made after an error.
import {intArray} from '../core/arguments.js';
import {asTensor} from '../core/convert.js';
import {storedDtype} from '../core/dtype.js';
import {Refusal, describe, expected, refuse} from '../core/errors.js';
import {MAX_RANK} from '../core/shape.js';
import {Tensor, type ScalarLike} from '../core/tensor.js';
import {inferDtype, nestingOf, upload} from '../core/upload.js';
import {fill} from '../ops/create/values.js';
import {paddedStack, stack} from '../ops/layout/join.js';
import {checkHeld} from './checks.js';
import {combineComponents} from './components.js';
import {isRecord, type Container} from './element.js';

/** A shape for each component, laid out like the element. A length of -1 or null, or no shape, means the longest. */
export type PaddedShapes =
  readonly (number | null)[] | readonly PaddedShapes[] | {readonly [key: string]: PaddedShapes | undefined} | null;

/** A value for each component, laid out like the element, or one value for all. A value may be a scalar tensor. */
export type PaddingValues =
  ScalarLike | Tensor | readonly PaddingValues[] | {readonly [key: string]: PaddingValues | undefined};

export interface PaddingOptions {
  /** By default, each axis is as long as the longest in that batch. */
  paddedShapes?: PaddedShapes;
  /** By default 0, false or the empty string. */
  paddingValues?: PaddingValues;
}

/** The batch that `make` gives, if it holds the values unchanged. A refusal says which component it is about. */
function forComponent(path: string, values: readonly unknown[], make: () => Tensor, padding?: ScalarLike): Tensor {
  try {
    const batch = make();
    checkHeld(values, batch.dtype, 'each value');
    checkHeld(padding, batch.dtype, 'paddingValues');
    return batch;
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`cannot batch ${path}: ${error.reason}`) : error;
  }
}

/** Plain values take the dtype of the first component that shows one, which an empty array does not. */
function asTensorsOfOneDtype(values: readonly unknown[]): Tensor[] {
  const sample = values.find((value) => !Array.isArray(value) || !nestingOf(value).includes(0));
  const dtype = sample instanceof Tensor ? sample.dtype : inferDtype(sample);
  return values.map((value) => asTensor(value, 'each value', dtype));
}

export function collate(elements: readonly unknown[]): unknown {
  return combineComponents(elements, (values, path) =>
    forComponent(path, values, () =>
      values.some((value) => value instanceof Tensor)
        ? stack(asTensorsOfOneDtype(values))
        : upload(values, undefined, undefined, 'values'),
    ),
  );
}

/** An option's entry for one child of `container`. An object may leave keys out, but may not have others. */
function entry(option: unknown, name: string, container: object, key: string | number, path: string): unknown {
  if (option == null) return undefined;
  const mirrors = Array.isArray(container)
    ? Array.isArray(option) && option.length === container.length
    : isRecord(option);
  if (!mirrors) {
    expected(`${name} for ${path}`, Array.isArray(container) ? `a list of ${container.length}` : 'an object', option);
  }
  const stray = Object.keys(option).find((own) => !Object.hasOwn(container, own));
  if (stray !== undefined) refuse(`${name} has the key ${describe(stray)}, which ${path} lacks`);
  return Object.hasOwn(option, key) ? (option as Container)[key] : undefined;
}

/** A shape with -1 for each length that is null. */
export function lengthsOf(shape: unknown, name: string): number[] {
  const isShort = Array.isArray(shape) && shape.length <= MAX_RANK;
  return [...intArray(isShort ? shape.map((length) => length ?? -1) : shape, name)];
}

/** Like `combineComponents`, giving each component its own padded shape and padding value. */
export function combinePadded(
  elements: readonly unknown[],
  options: PaddingOptions,
  combine: (values: readonly unknown[], path: string, shape: number[] | undefined, value?: ScalarLike) => unknown,
): unknown {
  return combineComponents<[unknown, unknown]>(
    elements,
    (values, path, [shape, value]) => {
      const lengths = shape == null ? undefined : lengthsOf(shape, `paddedShapes for ${path}`);
      if (value instanceof Tensor) {
        if (value.rank) refuse(`paddingValues for ${path} must be a scalar, got shape [${value.shape}]`);
        value = asTensor(value, 'paddingValues').arraySync();
      }
      return combine(values, path, lengths, (value ?? undefined) as ScalarLike | undefined);
    },
    [options.paddedShapes, options.paddingValues],
    ([shapes, values], ...child) => [
      entry(shapes, 'paddedShapes', ...child),
      typeof values === 'object' && !(values instanceof Tensor) ? entry(values, 'paddingValues', ...child) : values,
    ],
  );
}

/** Writes plain vectors straight into their batch. It gives nothing for other values, which first become tensors. */
function padVectors(values: readonly unknown[], shape?: number[], padding: ScalarLike = 0): Tensor | undefined {
  const dtype = inferDtype(values[0]);
  const isVector = (value: unknown): value is ArrayLike<number> =>
    Array.isArray(value)
      ? dtype === 'float32' && value.findIndex((item) => typeof item !== 'number') < 0
      : storedDtype(value) === dtype;
  if (!values.every(isVector) || (shape != null && shape.length !== 1)) return undefined;
  const longest = values.reduce((most, {length}) => Math.max(most, length), 0);
  const width = shape && shape[0] !== -1 ? shape[0] : longest;
  if (!(width >= longest)) return undefined;
  const batch = fill([values.length, width], padding, dtype);
  const view = batch.view() as Float32Array;
  values.forEach((vector, row) => vector.length && view.set(vector, row * width));
  return batch;
}

export function collatePadded(elements: readonly unknown[], options: PaddingOptions): unknown {
  return combinePadded(elements, options, (values, path, shape, value) =>
    forComponent(
      path,
      values,
      () => padVectors(values, shape, value) ?? paddedStack(asTensorsOfOneDtype(values), shape, value),
      value,
    ),
  );
}
