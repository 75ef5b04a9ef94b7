// NumPy's files. This is an entry point of its own, so that only those who use it download fflate.
import '../methods.js';
import {expected} from '../core/errors.js';
import {op} from '../core/op.js';
import type {Tensor, Tensor1D, TensorInput} from '../core/tensor.js';
import {flag, optionsOf} from '../data/checks.js';
import {asBytes, type Bytes} from '../files/bytes.js';
import {readArchive, writeArchive} from './archive.js';
import {planArray, readArray} from './array.js';
import {readMatrix, type LoadTextOptions} from './text/matrix.js';
import {writeMatrix, type SaveTextOptions} from './text/save.js';
import {readTable, type LoadTableOptions} from './text/table.js';

export type {Bytes, LoadTableOptions, LoadTextOptions, SaveTextOptions};

export interface LoadNpzOptions {
  /** The arrays to read. The others may hold anything, such as pickled objects. By default all are read. */
  names?: readonly string[];
  /** The most that the members may take together once inflated. By default 1 GiB, or the archive's size if greater. */
  maxBytes?: number;
}

export interface SaveNpzOptions {
  /** Whether to deflate the members, as `savez_compressed` does. By default they are stored. */
  compressed?: boolean;
}

/**
 * The array in a .npy file. float16 widens to float32, and dates and durations give their int64 counts.
 * Pickled and structured arrays are an error.
 * @example
 * loadNpy(saveNpy(tf.tensor([[1, 2], [3, 4]]))).print();
 */
export const loadNpy = op('loadNpy', (bytes: Bytes): Tensor => readArray(asBytes(bytes)));

/**
 * The contents of a .npy file that holds `x`.
 * @example
 * loadNpy(saveNpy(tf.tensor([1, 2]))).print(); // → [1, 2]
 */
export const saveNpy = op('saveNpy', (x: TensorInput): Uint8Array<ArrayBuffer> => planArray(x, 'x').write());

/**
 * The arrays in a .npz file, by name. `tf.dispose` of the result frees them all.
 * @example
 * const {xs} = loadNpz(saveNpz({xs: tf.tensor([1, 2]), ys: tf.scalar(3)}));
 */
export const loadNpz = op('loadNpz', (bytes: Bytes, options: LoadNpzOptions = {}): Record<string, Tensor> => {
  const file = asBytes(bytes);
  const {names, maxBytes = Math.max(2 ** 30, file.length)} = optionsOf(options, 'names', 'maxBytes');
  if (typeof maxBytes !== 'number' || !(maxBytes >= 0)) expected('maxBytes', '0 or more', maxBytes);
  if (names !== undefined && !Array.isArray(names)) expected('names', 'a list', names);
  return readArchive(file, maxBytes, names);
});

/** The contents of a .npz file that holds `arrays`. Those of a list are named `arr_0`, `arr_1` and so on, as in NumPy. */
export const saveNpz = op(
  'saveNpz',
  (
    arrays: Readonly<Record<string, TensorInput>> | readonly TensorInput[],
    options: SaveNpzOptions = {},
  ): Uint8Array<ArrayBuffer> =>
    writeArchive(arrays, flag(optionsOf(options, 'compressed').compressed ?? false, 'compressed')),
);

/**
 * The table of numbers in `text`, whose cells are separated by blanks, tabs, commas, semicolons or bars. What could be read in two ways
 * is an error, with the line and the option that settles it.
 * @example
 * loadText('x;y\n1,5;2\n3;4,25', {skipRows: 1}).print();
 */
export const loadText = op('loadText', (text: string, options: LoadTextOptions = {}): Tensor =>
  readMatrix(text, options),
);

/**
 * The columns of a CSV file or another table with a header, by name: float64 with NaN for missing cells, bool or string.
 * `tf.dispose` of the result frees them all.
 * @example
 * const {name, width} = loadTable('name,width\nbolt,1.5\n"nut, small",');
 */
export const loadTable = op('loadTable', (text: string, options: LoadTableOptions = {}): Record<string, Tensor1D> =>
  readTable(text, options),
);

/** A matrix, or a vector as a column, in text that `loadText` and NumPy's `loadtxt` read back exactly. */
export const saveText = op('saveText', (x: TensorInput, options: SaveTextOptions = {}): string =>
  writeMatrix(x, options),
);
