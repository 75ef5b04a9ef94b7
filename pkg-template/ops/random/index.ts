export * from './distributions.js';
export * from './sampling.js';
