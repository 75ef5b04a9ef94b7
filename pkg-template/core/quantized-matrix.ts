import {asTensor} from './convert.js';
import {KIND, Refusal} from './errors.js';
import type {Tensor} from './tensor.js';

/** @internal What Rust's `Format` is made of. An int8 matrix has no blocks, and room for zero points in any case. */
export type QuantizedFormat = readonly [axis: number, bits: number, blockSize: number, hasZeroPoints: number];

/**
 * A matrix in int8 or in four bits, made by `quantize`. `matMul` and `fused.matMul` take it as `b`, `gather` takes its rows, and `dequantize` makes
 * a tensor of it. `tidy`, `keep` and `dispose` treat it like a tensor.
 */
export class QuantizedMatrix {
  /** The rows and columns of the matrix that it was made from. */
  readonly shape: readonly [number, number];
  /** The axis, 0 or 1, along which each index has its own scales. */
  readonly axis: number;
  /** The bits of a value: 8 or 4. */
  readonly bits: number;
  /** With four bits, how many values share a scale. */
  readonly blockSize: number | undefined;
  /** @internal */
  readonly format: QuantizedFormat;
  /** @internal The values and their scales, as src/kernels/dense/quantized lays them out. */
  readonly panels: Tensor;

  /** @internal */
  constructor(shape: readonly number[], format: QuantizedFormat, panels: Tensor) {
    if (!panels) throw new Refusal('it comes from tf.quantize(), not from `new`', 'QuantizedMatrix');
    this.shape = Object.freeze([shape[0], shape[1]] as const);
    this.axis = (format[0] + 2) % 2;
    this.bits = format[1];
    this.blockSize = format[2] || undefined;
    this.format = Object.freeze(format);
    this.panels = panels;
    Object.freeze(this);
  }

  /** Whether its memory has been freed. */
  get isDisposed(): boolean {
    return this.panels.isDisposed;
  }

  /** @internal Not a `Symbol.toStringTag`, since `compile` takes an argument with one to be a host's object, which may change. */
  get [KIND](): string {
    return 'QuantizedMatrix';
  }

  /** Frees its memory. Disposing twice is harmless. */
  dispose(): void {
    this.panels.dispose();
  }

  /** Lets `using` dispose of it. */
  declare [Symbol.dispose]: () => void;
}

QuantizedMatrix.prototype[(Symbol.dispose ?? Symbol.for('Symbol.dispose')) as typeof Symbol.dispose] =
  QuantizedMatrix.prototype.dispose;

/** @internal The three parameters by which an export takes a quantized matrix. */
export function quantizedArguments(
  {panels, shape, format}: QuantizedMatrix,
  name: string,
): [Tensor, readonly number[], QuantizedFormat] {
  return [asTensor(panels, name), shape, format];
}
