import type {Kernels} from '../kernel.js';
import {create} from './create.js';
import {dense} from './dense.js';
import {elementwise} from './elementwise.js';
import {image} from './image.js';
import {indexing} from './indexing.js';
import {layout} from './layout.js';
import {random} from './random.js';
import {reduce} from './reduce.js';
import {signal} from './signal.js';
import {windows} from './windows.js';

/** Every kernel, under tfjs's name for it. */
export const kernels: Kernels = {
  ...create,
  ...dense,
  ...elementwise,
  ...image,
  ...indexing,
  ...layout,
  ...random,
  ...reduce,
  ...signal,
  ...windows,
};
