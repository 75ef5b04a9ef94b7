// The ops that ONNX's are made of. The main entry would bring every chained method with it, and so keep all of them in a bundle.
export * from '../ops/create/index.js';
export * from '../ops/dense/index.js';
export * from '../ops/elementwise/index.js';
export * from '../ops/indexing/index.js';
export * from '../ops/layout/index.js';
export * from '../ops/random/index.js';
export * from '../ops/reduce/index.js';
export * from '../ops/signal/index.js';
export * from '../ops/windows/index.js';
export * from '../utilities/lifetimes.js';
