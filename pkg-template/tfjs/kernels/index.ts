import type {Kernels} from '../kernel.js';
import {dense} from './dense.js';
import {elementwise} from './elementwise.js';
import {layout} from './layout.js';
import {reductions} from './reductions.js';
import {signal} from './signal.js';

/** Every kernel, under tfjs's name for it. */
export const kernels: Kernels = {...elementwise, ...layout, ...reductions, ...dense, ...signal};
