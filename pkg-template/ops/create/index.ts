export * from './buffer.js';
export * from './grids.js';
export * from './values.js';
