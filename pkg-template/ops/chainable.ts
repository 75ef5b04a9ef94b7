// The families whose every function takes a tensor first. Each is also a method: `x.add(y)` is `add(x, y)`.
export * from './activations.js';
export * from './arithmetic.js';
export * from './batch.js';
export * from './bitwise.js';
export * from './comparison.js';
export * from './complex.js';
export * from './conv.js';
export * from './groups.js';
export * from './layout.js';
export * from './math.js';
export * from './matmul.js';
export * from './pad.js';
export * from './spectral.js';
export * from './rearrange.js';
export * from './reductions.js';
export * from './statistics.js';
