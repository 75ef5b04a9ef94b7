// The kernels for gradients have rules too, which give the gradients of gradients.
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {div, mul} from '../../ops/elementwise/arithmetic.js';
import {reshape, transpose} from '../../ops/layout/shape.js';
import {POOLINGS} from '../../ops/windows/arguments.js';
import {stepwise, type Rule, type Rules} from '../rule.js';
import {passFused} from './fused.js';
import {embedded} from './layout.js';
import {ofResult, rowsOrZeros} from './moves.js';

const convolution: Rule<'convolve'> = (call, x, filter, ...geometry) => {
  call.pass(x, [filter], (dy, filter) => rust.conv_input_gradient(dy, filter, x.shape, ...geometry));
  call.pass(filter, [x], (dy, x) => rust.conv_filter_gradient(x, dy, filter.shape, ...geometry));
};

/** A transposed convolution ignores the pixels of its input that lie past the result of the plain one. */
const transposedConvolution: Rule<'conv_input_gradient'> = (call, y, filter, _shape, ...geometry) => {
  call.pass(y, [filter], (dx, filter) => embedded(rust.convolve(dx, filter, ...geometry), y.shape, []));
  call.pass(filter, [y], (dx, y) => rust.conv_filter_gradient(dx, y, filter.shape, ...geometry));
};

const toChannelsLast = (x: Tensor): Tensor => transpose(x, x.rank === 4 ? [0, 2, 3, 1] : [1, 2, 0]);
const toChannelsFirst = (x: Tensor): Tensor => transpose(x, x.rank === 4 ? [0, 3, 1, 2] : [2, 0, 1]);

const depthwise: Rule<'convolve_depthwise'> = (call, x, filter, window, channelsFirst) => {
  if (channelsFirst) {
    return call.sameAs([x, filter], (x, filter) =>
      toChannelsFirst(rust.convolve_depthwise(toChannelsLast(x), filter, window, false)),
    );
  }
  call.pass(x, [filter], (dy, filter) => rust.depthwise_input_gradient(dy, filter, x.shape, window));
  call.pass(filter, [x], (dy, x) => rust.depthwise_filter_gradient(x, dy, filter.shape, window));
};

const atPlaces = (x: Tensor, places: Tensor): Tensor => rowsOrZeros(reshape(x, [x.size]), places);

export const WINDOWS: Rules = {
  convolve: convolution,
  fused_conv2d: (call, x, filter, window, channelsFirst, ...epilogue) =>
    passFused(
      call,
      {
        operands: [x, filter],
        compute: (x, filter) => rust.convolve(x, filter, 2, window, channelsFirst),
        rule: (sums) => convolution(sums, x, filter, 2, window, channelsFirst),
        channelsFirst,
      },
      epilogue,
    ),
  conv_input_gradient: transposedConvolution,
  conv_transpose: (call, ...args) => transposedConvolution(call, ...args, false),
  conv_filter_gradient(call, x, y, _shape, ...geometry) {
    call.pass(x, [y], (dFilter, y) => rust.conv_input_gradient(y, dFilter, x.shape, ...geometry));
    call.pass(y, [x], (dFilter, x) => embedded(rust.convolve(x, dFilter, ...geometry), y.shape, []));
  },

  convolve_depthwise: depthwise,
  fused_depthwise: (call, x, filter, window, channelsFirst, ...epilogue) =>
    passFused(
      call,
      {
        operands: [x, filter],
        compute: (x, filter) => rust.convolve_depthwise(x, filter, window, channelsFirst),
        rule: (sums) => depthwise(sums, x, filter, window, channelsFirst),
        channelsFirst,
      },
      epilogue,
    ),
  depthwise_input_gradient(call, y, filter, _shape, window) {
    call.pass(y, [filter], (dx, filter) => rust.convolve_depthwise(dx, filter, window, false));
    call.pass(filter, [y], (dx, y) => rust.depthwise_filter_gradient(dx, y, filter.shape, window));
  },
  depthwise_filter_gradient(call, x, y, _shape, window) {
    call.pass(x, [y], (dFilter, y) => rust.depthwise_input_gradient(y, dFilter, x.shape, window));
    call.pass(y, [x], (dFilter, x) => rust.convolve_depthwise(x, dFilter, window, false));
  },

  pool_windows(call, kind, x, size, window) {
    if (POOLINGS[kind] === 'max') return call.pass(x, [x], (dy, x) => rust.max_pool_gradient(dy, x, size, window));
    const isSum = POOLINGS[kind] === 'sum';
    call.pass(x, [], (dy) => rust.mean_pool_gradient(isSum ? mul(dy, sizeOf(size)) : dy, x.shape, size, window, isSum));
  },
  mean_pool_gradient: (call, y, _shape, size, window, countsPadding) =>
    call.pass(y, [], (dx) => {
      const pooled = rust.pool_windows(POOLINGS.indexOf(countsPadding ? 'sum' : 'avg'), dx, size, window);
      return countsPadding ? div(pooled, sizeOf(size)) : pooled;
    }),
  max_pool_with_argmax: (call, x, size, window) =>
    ofResult(call, 0).pass(x, [x], (dy, x) => rust.max_pool_gradient(dy, x, size, window)),
  max_pool_gradient(call, y, x, size, window) {
    call.pass(y, [x], (dx, x) => atPlaces(dx, rust.max_pool_places(x, size, window)));
    call.ignore(x);
  },
  max_pool_places: stepwise,

  dilate(call, x, filter, window) {
    call.pass(x, [x, filter], (dy, x, filter) => rust.dilation_gradient(x, filter, dy, window, false));
    call.pass(filter, [x, filter], (dy, x, filter) => rust.dilation_gradient(x, filter, dy, window, true));
  },
  dilation_gradient(call, x, filter, y, ...rest) {
    call.pass(y, [x, filter], (dx, x, filter) => atPlaces(dx, rust.dilation_places(x, filter, ...rest)));
    stepwise(call, x, filter);
  },
  dilation_places: stepwise,
};
