// Lowers slices with steps, whose bounds and masks src/ops/layout/rearrange.rs has checked.
import {spanOf} from '../../ops/layout/spans.js';
import {stridesFor, type Node} from '../graph/graph.js';
import {view} from '../graph/primitives.js';
import type {Shape} from '../raw.js';
import type {Lowerings} from './lowering.js';

export const SLICE_LOWERINGS: Lowerings = {
  strided_slice(
    {builder, result},
    x: Node,
    starts: Shape,
    _stops: Shape,
    steps: Shape,
    openStarts,
    _openStops,
    ...masks
  ) {
    // These masks part the entries from the axes. `at` sets none of them, and reshapes instead.
    if (masks.some((mask) => mask !== 0)) return;
    const strides = stridesFor(x.shape);
    let first = 0;
    steps.forEach((step, axis) => {
      const start = (openStarts >> axis) & 1 ? undefined : starts[axis];
      first += spanOf(x.shape[axis], start, undefined, step).start * strides[axis];
      if (result.shape[axis] > 1) strides[axis] *= step;
    });
    return view(builder, x, result.shape, first, strides);
  },
};
