// tfjs leaves `dimRoundingMode` out when it asks for the gradient of a 2-D pool or convolution. The shape of `dy` tells it.
import {perAxis, type Padding, type RoundingMode} from '../core/window.js';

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
  const first = dataFormat === 'NCHW' ? 2 : 1;
  const steps = perAxis(strides, 2, 'strides');
  const lengths = perAxis(filter, 2, 'filterSize').map((taps, i) => {
    const [before, after] = typeof pad === 'number' ? [pad, pad] : pad[first + i];
    return (before + input[first + i] + after - taps) / steps[i] + 1;
  });
  const modes = ['floor', 'round', 'ceil'] as const;
  return modes.find((mode) => lengths.every((length, i) => Math[mode](length) === dy[first + i]));
}
