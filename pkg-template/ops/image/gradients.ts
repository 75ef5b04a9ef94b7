import {handle} from '../../core/convert.js';
import {op} from '../../core/op.js';
import {adopt} from '../../core/results.js';
import type {Tensor} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';

/* @__NO_SIDE_EFFECTS__ */
function resizeGradient(name: string, nearest: boolean) {
  return op(name, (dy: Tensor, images: Tensor, alignCorners?: boolean, halfPixelCenters?: boolean): Tensor =>
    adopt(
      wasm.resize_gradient(handle(dy, 'dy'), handle(images, 'images'), nearest, !!alignCorners, !!halfPixelCenters),
    ),
  );
}

export const resizeBilinearGrad = resizeGradient('resizeBilinearGrad', false);
export const resizeNearestNeighborGrad = resizeGradient('resizeNearestNeighborGrad', true);
