// Images have shape `[batch, height, width, channels]` unless an op says otherwise.
export * from './image/colour.js';
export * from './image/geometry.js';
export * from './image/suppression.js';
