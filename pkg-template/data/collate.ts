// Makes one batch of many elements. These run within an op, which frees what they made after an error.
import {intArray} from '../core/arguments.js';
import {asTensor} from '../core/convert.js';
import {dtypeCode, storedDtype, type DataType} from '../core/dtype.js';
import {Refusal, describe, expected, refuse} from '../core/errors.js';
import {commonDtype, firstDtype} from '../core/infer.js';
import {MAX_RANK} from '../core/shape.js';
import {Tensor, type ScalarLike} from '../core/tensor.js';
import {nestingOf, upload} from '../core/upload.js';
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

/** A dtype for each component, laid out like the element, or one dtype for all. */
export type DataTypes = DataType | readonly (DataTypes | null)[] | {readonly [key: string]: DataTypes | undefined};

export interface CollateOptions {
  /** The dtype of plain numbers, which by default is what `tf.tensor` gives them. Tensors and strings keep their own. */
  dtype?: DataTypes;
}

export interface PaddingOptions extends CollateOptions {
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

/** The dtype that the option gives to the plain values of a component, if it has any say. */
function chosenDtype(values: readonly unknown[], option: unknown, path: string): DataType | undefined {
  if (option == null) return undefined;
  dtypeCode(option, `dtype for ${path}`);
  return values.some((value) => value instanceof Tensor || firstDtype(value) === 'string')
    ? undefined
    : (option as DataType);
}

/** Unless one is chosen, plain values take the dtype of a tensor among them, or else the one that they have together. */
function asTensorsOfOneDtype(values: readonly unknown[], chosen?: DataType): Tensor[] {
  const model = values.find((value) => value instanceof Tensor);
  if (model) return values.map((value) => asTensor(value, 'each value', model.dtype));
  const filled = values.filter((value) => !Array.isArray(value) || !nestingOf(value).includes(0));
  const dtype = chosen ?? commonDtype(filled, 'the values');
  return values.map((value) => upload(value, undefined, dtype, 'each value'));
}

function stackValues(values: readonly unknown[], dtype?: DataType): Tensor {
  try {
    return values.some((value) => value instanceof Tensor)
      ? stack(asTensorsOfOneDtype(values))
      : upload(values, undefined, dtype, 'values');
  } catch (error) {
    const shapes = new Set(values.map((value) => `[${value instanceof Tensor ? value.shape : nestingOf(value)}]`));
    if (shapes.size === 1 || !(error instanceof Refusal)) throw error;
    refuse(`its values have shapes ${[...shapes].slice(0, 2).join(' and ')}; paddedBatch takes different lengths`);
  }
}

export function collate(elements: readonly unknown[], {dtype}: CollateOptions = {}): unknown {
  return combineComponents<unknown>(
    elements,
    (values, path, option) => {
      const chosen = chosenDtype(values, option, path);
      return forComponent(path, values, () => stackValues(values, chosen));
    },
    dtype,
    (option, ...child) => entryOrAll(option, 'dtype', ...child),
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

/** Like `entry`, for an option that may also be one value for every component. */
function entryOrAll(...[option, ...rest]: Parameters<typeof entry>): unknown {
  return typeof option === 'object' && !(option instanceof Tensor) ? entry(option, ...rest) : option;
}

/** What the options say about one component. */
interface Padding {
  shape?: number[];
  value?: ScalarLike;
  dtype?: DataType;
}

/** A shape with -1 for each length that is null. */
export function lengthsOf(shape: unknown, name: string): number[] {
  const isShort = Array.isArray(shape) && shape.length <= MAX_RANK;
  return [...intArray(isShort ? shape.map((length) => length ?? -1) : shape, name)];
}

/** Like `combineComponents`, giving each component its own part of the options. */
export function combinePadded(
  elements: readonly unknown[],
  options: PaddingOptions,
  combine: (values: readonly unknown[], path: string, padding: Padding) => unknown,
): unknown {
  return combineComponents<unknown[]>(
    elements,
    (values, path, [shape, value, dtype]) => {
      const lengths = shape == null ? undefined : lengthsOf(shape, `paddedShapes for ${path}`);
      if (value instanceof Tensor) {
        if (value.rank) refuse(`paddingValues for ${path} must be a scalar, got shape [${value.shape}]`);
        value = asTensor(value, 'paddingValues').arraySync();
      }
      return combine(values, path, {
        shape: lengths,
        value: (value ?? undefined) as ScalarLike | undefined,
        dtype: chosenDtype(values, dtype, path),
      });
    },
    [options.paddedShapes, options.paddingValues, options.dtype],
    ([shapes, values, dtypes], ...child) => [
      entry(shapes, 'paddedShapes', ...child),
      entryOrAll(values, 'paddingValues', ...child),
      entryOrAll(dtypes, 'dtype', ...child),
    ],
  );
}

/** Writes plain vectors straight into their batch. It gives nothing for other values, which first become tensors. */
function padVectors(
  values: readonly unknown[],
  {shape, value: padding = 0, dtype: chosen}: Padding,
): Tensor | undefined {
  const dtype = chosen ?? firstDtype(values[0]);
  const storesNumbers = /^(float|u?int(?!64))/.test(dtype) && (chosen || dtype === 'float32');
  const isVector = (value: unknown): value is ArrayLike<number> =>
    Array.isArray(value)
      ? !!storesNumbers && value.findIndex((item) => typeof item !== 'number') < 0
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
  return combinePadded(elements, options, (values, path, padding) =>
    forComponent(
      path,
      values,
      () =>
        padVectors(values, padding) ??
        paddedStack(asTensorsOfOneDtype(values, padding.dtype), padding.shape, padding.value),
      padding.value,
    ),
  );
}
