// Ranks as types, under tfjs's names. They only describe a tensor to the compiler: no op looks at them.

/** The ranks that types tell apart, as in `Tensor<Rank.R2>`. `Rank` itself stands for any rank. */
export enum Rank {
  R0 = 'R0',
  R1 = 'R1',
  R2 = 'R2',
  R3 = 'R3',
  R4 = 'R4',
  R5 = 'R5',
  R6 = 'R6',
}

/** The type of `shape` for each rank. As in tfjs, that of a scalar also serves the ranks above 6. */
export interface ShapeMap {
  R0: number[];
  R1: [number];
  R2: [number, number];
  R3: [number, number, number];
  R4: [number, number, number, number];
  R5: [number, number, number, number, number];
  R6: [number, number, number, number, number, number];
}

/** What `arraySync` gives for each rank. */
export interface ArrayMap<T = number> {
  R0: T;
  R1: T[];
  R2: T[][];
  R3: T[][][];
  R4: T[][][][];
  R5: T[][][][][];
  R6: T[][][][][][];
}
