// The functions that recipes call.
import * as tf from 'tilewise';
import * as npy from 'tilewise/npy';
import * as onnx from 'tilewise/onnx';
import * as safetensors from 'tilewise/safetensors';
import {modelOf} from '../onnx/files.mjs';
import {sizeOf} from '../support/index.mjs';
import {EXTREMES} from './recipes.mjs';

const MAX_SIZE = 20000;

const FILLINGS = {
  small: (noise) => noise % 2,
  sorted: (noise, position) => position,
  extreme: (noise) => (noise % 3 ? noise % 2 : EXTREMES[noise % EXTREMES.length]),
};

let made;

function make(dtype, shape, filling = 'small') {
  const size = sizeOf(shape);
  if (!(size <= MAX_SIZE)) throw new Error('too large to be quick');
  const values = new Float64Array(size);
  const salt = 31 * (made.length + size);
  for (let i = 0; i < size; i++) values[i] = FILLINGS[filling](Math.imul(i + salt, 2654435761) >>> 20, i);
  const x = tf.tidy(() =>
    dtype === 'string' ? tf.tensor(Array.from(values, String), shape, dtype) : tf.tensor(values, shape).cast(dtype),
  );
  made.push(x);
  return x;
}

function valuesOf([dtype, shape, filling], read) {
  if (sizeOf(shape.map((length) => length || 1)) > MAX_SIZE) throw new Error('too large to be quick');
  const x = make(dtype, shape, filling);
  const values = x[read]();
  made.pop().dispose();
  return values;
}

/** A model that gives `y`, the rows of `x` at `ids`. */
export const onnxFile = () =>
  modelOf((graph) => {
    const inputs = [graph.input({type: 'float32'}, ['rows', 3], 'x'), graph.input({type: 'int32'}, undefined, 'ids')];
    return graph.named('y', 'Gather', inputs);
  }).bytes;

const INGREDIENTS = {
  tf,
  npy,
  onnx,
  safetensors,
  make,
  nested: (...contents) => valuesOf(contents, 'arraySync'),
  flat: (...contents) => valuesOf(contents, 'dataSync'),
  vector: (...values) => made[made.push(tf.tensor1d(values, 'int32')) - 1],
  quantized(matrix, axis, options) {
    const q = tf.quantize(matrix, axis, options);
    made.push(q.panels);
    return q;
  },
  returning: (value) => () => value,
  disposed() {
    const x = make('float32', [2]);
    x.dispose();
    return x;
  },
  detached() {
    const values = new Float32Array(2);
    structuredClone(values, {transfer: [values.buffer]});
    return values;
  },
  cyclic() {
    const list = [];
    list.push(list, list);
    return list;
  },
  /** The bytes of a file, with one overwritten and the last few cut off. */
  damaged(file, position, byte, cut) {
    file[position % file.length] = byte;
    return file.subarray(0, file.length - cut);
  },
  onnxFile,
  /** As much of a canvas as a library gives in Node. */
  canvas(width, height) {
    const pixels = (width, height) => ({
      width,
      height,
      data: new Uint8ClampedArray(Math.min(4 * width * height, 2 ** 24)),
    });
    const context = {getImageData: (x, y, ...size) => pixels(...size), createImageData: pixels, putImageData() {}};
    return (context.canvas = {width, height, getContext: () => context});
  },
};

const [names, values] = [Object.keys(INGREDIENTS).join(), Object.values(INGREDIENTS)];

/** Compiling costs more than most calls, and a mutation leaves most recipes as they were. */
const compiled = new Map();

function compile(recipe) {
  if (compiled.size > 5000) compiled.clear();
  if (!compiled.has(recipe)) compiled.set(recipe, new Function(names, `return ${recipe}`));
  return compiled.get(recipe);
}

/** The values of some recipes, and every live tensor within them. Gives nothing if one cannot be made. */
export function cook(recipes) {
  const steps = recipes.map(compile);
  made = [];
  try {
    const args = steps.map((step) => step(...values));
    return {args, tensors: made.filter((x) => !x.isDisposed)};
  } catch (error) {
    tf.dispose(made);
    if (error instanceof WebAssembly.RuntimeError) throw error;
  }
}
