import type * as tfjs from '@tensorflow/tfjs-core';
import {diag} from '../../ops/create/grids.js';
import {fill, linspace, onesLike, range, zerosLike} from '../../ops/create/values.js';
import type {Kernels} from '../kernel.js';

export const create: Kernels = {
  Fill: (_, {shape, value, dtype}: tfjs.FillAttrs) => fill(shape, value, dtype),
  LinSpace: (_, {start, stop, num}: tfjs.LinSpaceAttrs) => linspace(start, stop, num),
  Range: (_, {start, stop, step, dtype}: tfjs.RangeAttrs) => range(start, stop, step, dtype),
  Diag: ({x}) => diag(x),
  OnesLike: ({x}) => onesLike(x),
  ZerosLike: ({x}) => zerosLike(x),
};
