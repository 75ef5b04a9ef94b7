export * from './loss-reduction.js';
export * from './normalization.js';
export * from './reductions.js';
export * from './softmax.js';
export * from './statistics.js';
