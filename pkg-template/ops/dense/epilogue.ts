// The arguments that every fused op shares, for Rust's `Fusion`.
import {float, word} from '../../core/arguments.js';
import {operand, partnerAmong} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';

export type Activation = 'linear' | 'relu' | 'relu6' | 'elu' | 'prelu' | 'leakyrelu' | 'sigmoid' | 'gelu' | 'silu';

export interface Fusion {
  /** Added to the result, to whose shape it must broadcast. */
  bias?: TensorInput;
  /** Applied after the bias; 'linear' unless given. */
  activation?: Activation;
  /** The slopes of 'prelu'. */
  preluActivationWeights?: TensorInput;
  /** The slope of 'leakyrelu'; 0.2 unless given. */
  leakyreluAlpha?: number;
}

/** @internal The last four parameters of a fused export. It also checks that the op's one argument is an object. */
export function fusionArguments(options: Fusion): [Tensor | undefined, string, Tensor | undefined, number] {
  if (typeof options !== 'object' || options === null) expected('the argument', 'an object of options', options);
  // Plain numbers keep their precision beside float64 operands.
  const {a, b, x = a, filter = b} = options as Partial<Record<'a' | 'b' | 'x' | 'filter', unknown>>;
  const partner = partnerAmong([x, filter]);
  const optional = (value: unknown, name: string) => (value == null ? undefined : operand(value, name, partner));
  return [
    optional(options.bias, 'bias'),
    word(options.activation ?? 'linear', 'activation'),
    optional(options.preluActivationWeights, 'preluActivationWeights'),
    float(options.leakyreluAlpha ?? 0.2, 'leakyreluAlpha'),
  ];
}
