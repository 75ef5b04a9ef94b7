import type {Kernels} from '../kernel.js';
import {elementwise} from './elementwise.js';
import {layout} from './layout.js';

/** Every kernel, under tfjs's name for it. */
export const kernels: Kernels = {...elementwise, ...layout};
