export * from '../ops/signal/frames.js';
export * from '../ops/signal/mel.js';
export * from '../ops/signal/synthesis.js';
