/** How a loss function combines its weighted losses. */
export const Reduction = {
  /** Not at all. */
  NONE: 0,
  /** Their sum over the sum of the weights. */
  MEAN: 1,
  SUM: 2,
  /** Their sum over the number of weights that are not zero. */
  SUM_BY_NONZERO_WEIGHTS: 3,
} as const;

export type Reduction = (typeof Reduction)[keyof typeof Reduction];
