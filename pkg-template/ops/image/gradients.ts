import {asTensor} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/* @__NO_SIDE_EFFECTS__ */
function resizeGradient(name: string, nearest: boolean) {
  return op(name, (dy: Tensor, images: Tensor, alignCorners?: boolean, halfPixelCenters?: boolean): Tensor =>
    rust.resize_gradient(
      asTensor(dy, 'dy'),
      asTensor(images, 'images').shape,
      nearest,
      !!alignCorners,
      !!halfPixelCenters,
    ),
  );
}

export const resizeBilinearGrad = resizeGradient('resizeBilinearGrad', false);
export const resizeNearestNeighborGrad = resizeGradient('resizeNearestNeighborGrad', true);
