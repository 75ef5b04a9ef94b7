// tfjs leaves `dimRoundingMode` out when it asks for the gradient of a 2-D pool or convolution. The shape of `dy` tells it.
import type {Padding, RoundingMode} from '../core/window.js';
import * as rust from '../generated/exports.js';
import {poolWindow} from '../ops/windows/arguments.js';

interface Attrs {
  strides: number | number[];
  pad: Padding;
  dataFormat?: string;
  dimRoundingMode?: RoundingMode;
}

/** The mode that was given, or else one under which sliding `filter` over `input` gives the shape `dy`. */
export function roundingOf(input: number[], filter: unknown, dy: number[], attrs: Attrs): RoundingMode | undefined {
  const {strides, pad, dataFormat, dimRoundingMode} = attrs;
  if (dimRoundingMode || typeof pad === 'string' || input.length !== 4) return dimRoundingMode;
  const channelsFirst = dataFormat === 'NCHW';
  const first = channelsFirst ? 2 : 1;
  const image = [input[first], input[first + 1], 1];
  return (['floor', 'round', 'ceil'] as const).find((mode) => {
    const window = poolWindow(2, filter, {strides, pad, dimRoundingMode: mode, channelsFirst});
    const [height, width] = rust.pooled_shape(image, ...window);
    return height === dy[first] && width === dy[first + 1];
  });
}
