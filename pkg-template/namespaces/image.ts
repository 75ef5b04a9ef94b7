// Images have shape `[batch, height, width, channels]` unless an op says otherwise.
export * from '../ops/image/bicubic.js';
export * from '../ops/image/colour.js';
export * from '../ops/image/geometry.js';
export * from '../ops/image/suppression.js';
