import type {Kernels} from '../kernel.js';
import {dense} from './dense.js';
import {elementwise} from './elementwise.js';
import {image} from './image.js';
import {indexing} from './indexing.js';
import {irregular} from './irregular.js';
import {layout} from './layout.js';
import {reductions} from './reductions.js';
import {signal} from './signal.js';
import {windows} from './windows.js';

/** Every kernel, under tfjs's name for it. */
export const kernels: Kernels = {
  ...elementwise,
  ...layout,
  ...reductions,
  ...dense,
  ...windows,
  ...image,
  ...signal,
  ...indexing,
  ...irregular,
};
