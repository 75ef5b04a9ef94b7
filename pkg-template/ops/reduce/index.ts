export * from './histogram.js';
export * from './loss-reduction.js';
export * from './normalization.js';
export * from './quantiles.js';
export * from './reductions.js';
export * from './skip-nan.js';
export * from './softmax.js';
export * from './statistics.js';
